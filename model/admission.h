/* Decides whether a job could ever run, which depends on the cluster and on no allocator. */
#ifndef CHUNKSIM_MODEL_ADMISSION_H
#define CHUNKSIM_MODEL_ADMISSION_H

#include "model/search.h"

/* A shape, and what has been learnt about the memory that it can be given. */
typedef struct {
    Shape shape;
    uint32_t number;      /* counts routes from 0 */
    int64_t fits_memory;  /* the most that is known to fit the empty cluster, or -1 */
    int64_t unfit_memory; /* the least that is known not to */
    Time open_until;      /* the longest limit, if memory alone could keep a job out; else -1 */
    uint64_t arrivals;    /* of jobs whose first route it is */
} Route;

/* The ways in which a request might run: one for each partition that it names. */
typedef VECTOR(Route *) Routes;

typedef struct {
    ShapeMaker maker;
    State empty;
    Search search;
    Interner requests; /* by address */
    VECTOR(Routes) routes;
    uint32_t route_count;
} Admission;

/* What becomes of a job on one route. If neither field is set, it may run. */
typedef struct {
    Rule rule;   /* it is rejected */
    Reason hold; /* it waits for ever */
    bool is_over_limit;
} Verdict;

/* False when memory runs out. */
bool admission_init(Admission *admission, const Cluster *cluster, Arena *arena);

/* The routes of an interned request, valid until the next call. NULL when memory runs out. */
const Routes *admission_routes(Admission *admission, const Request *request);

/* Judges a job with these amounts on one route. */
Verdict admission_judge(Admission *admission, Route *route, const Amounts *amounts);

/* Whether admission_judge() is already known to let such a job run. */
static inline bool route_is_known_open(const Route *route, const Amounts *amounts)
{
    return demand_memory(&route->shape.demand, amounts->memory) <= route->fits_memory &&
           (amounts->time_limit == NEVER ? 0 : amounts->time_limit) <= route->open_until;
}

/* From now on, judges jobs by what a node really has. */
void admission_set_shortfall(Admission *admission, uint32_t node, const Shortfall *shortfall);

/* Whether the attempt would succeed if nothing were running. Its `state` is ignored. */
bool admission_fits_empty(Admission *admission, Attempt attempt);

#endif
