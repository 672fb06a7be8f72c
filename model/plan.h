/* The nodes chosen for a job so far, and whether they are enough. */
#ifndef CHUNKSIM_MODEL_PLAN_H
#define CHUNKSIM_MODEL_PLAN_H

#include "model/walk.h"

/* A rule of placement that a chooser broke. */
typedef struct {
    const char *rule; /* NULL if none was */
    const char *detail;
    uint32_t node; /* or NONE */
} Breach;

/* On nodes whose GPUs are tied to sockets. All but the first choose cores before GPUs. */
typedef enum { CORES_FOLLOW_GPUS, CORES_ANYWHERE, CORES_NEAR_GPUS } CoreRule;

typedef struct {
    const Attempt *attempt;
    CoreRule core_rule;
    const Word *scope; /* the nodes that may be added now */
    uint32_t goal;     /* if not 0, wants nodes only until it has this many */

    Room *rooms; /* of the nodes chosen, in order of choice */
    uint32_t count;
    uint32_t settled;               /* the first so many cannot be displaced */
    int64_t tasks, gpus[MAX_KINDS]; /* that the rooms can hold together */

    uint32_t *added;    /* the nodes chosen, and those that they displaced */
    uint64_t *added_in; /* by node, the last try that it was added in... */
    uint64_t tries;     /* ...counting from 1, so that emptying the plan visits no node */
    uint32_t added_count, settled_added;

    /* While a plan has batches, they stand in for `rooms`, `added` and `added_in`. */
    NodeBatch *batches;
    uint32_t batch_count;

    Walk walk;
    Room offered; /* by plan_next(), so that adding it need not measure it again */
    Breach breach;
} Plan;

/* Gives a plan its memory. False when that runs out. */
bool plan_init(Plan *plan, const Cluster *cluster, Arena *arena);

/*
 * Makes a plan that was filled in bulk as it would have been without. Call it before reading the
 * rooms directly, and only while the attempt lasts.
 */
void plan_list_nodes(Plan *plan);

/* Writes out its `count` nodes, in order of choice. The attempt may be over. */
void plan_copy_nodes(const Plan *plan, uint32_t *nodes);

/* Keeps the nodes chosen so far from being displaced or taken back. */
void plan_settle(Plan *plan);

/* Removes the nodes chosen since the plan was last settled. */
void plan_take_back(Plan *plan);

/* Whether a node is in scope, not yet added, and has room. */
bool plan_accepts(Plan *plan, uint32_t node);

/* The same; and if so, how much. */
bool plan_measure(Plan *plan, uint32_t node, Room *room);

/* Starts going through the nodes that could be added. */
void plan_walk(Plan *plan, WalkOrder order);

/* The next node that could be added, or NONE. */
uint32_t plan_next(Plan *plan);

/* The next such nodes, as the bits of the word from walk_word_start() on; or 0. It is quicker. */
Word plan_next_word(Plan *plan);

/*
 * Adds a node. If the plan has all the nodes that it may but they hold too little, the new one
 * displaces the one that helps least, if that is a gain. A node that cannot be added is a breach.
 */
void plan_add(Plan *plan, uint32_t node);

/* Adds a node only if the plan accepts it, and returns whether it does. */
bool plan_add_if_usable(Plan *plan, uint32_t node);

/*
 * Of the groups of a constraint's terms that lack most nodes, the smallest; or NULL. Any further
 * node of it is a gain.
 */
const NodeQuota *plan_neediest_group(const Plan *plan);

/* Adds nodes in the given order for as long as the plan wants more. */
void plan_fill(Plan *plan, WalkOrder order);

/* Empties the plan for a new try within `scope`. */
static inline void plan_reset(Plan *plan, const Attempt *attempt, const Word *scope)
{
    plan->attempt = attempt;
    plan->scope = scope;
    plan->tries++;
    plan->core_rule = CORES_FOLLOW_GPUS;
    plan->goal = plan->count = plan->settled = plan->added_count = plan->settled_added = 0;
    plan->batch_count = 0;
    plan->tasks = 0;
    for (uint32_t kind = 0; kind < MAX_KINDS; kind++)
        plan->gpus[kind] = 0;
    plan->offered.node = NONE;
    plan->breach.rule = NULL;
}

/* Whether a node was added, though it may since have been displaced. See plan_list_nodes(). */
static inline bool plan_has_added(const Plan *plan, uint32_t node)
{
    return plan->added_in[node] == plan->tries;
}

/* Whether the job could run on the nodes chosen. */
static inline bool plan_is_enough(const Plan *plan)
{
    const Demand *demand = &plan->attempt->shape->demand;
    if (plan->count < demand->min_nodes || plan->tasks < demand->tasks)
        return false;
    uint32_t divided_kinds = demand->is_uniform ? 0 : demand->gpu_kinds;
    for (uint32_t kind = 0; UNLIKELY(kind < divided_kinds); kind++)
        if (plan->gpus[kind] < demand->gpus[kind].total)
            return false;
    return true;
}

/* Whether the plan has reached its goal, or is enough if it has none. */
static inline bool plan_is_done(const Plan *plan)
{
    return plan->goal > 0 ? plan->count == plan->goal : plan_is_enough(plan);
}

/* Whether another node would be of use. */
static inline bool plan_wants_more(const Plan *plan)
{
    const Demand *demand = &plan->attempt->shape->demand;
    if (plan->breach.rule)
        return false;
    if (plan->goal > 0)
        return plan->count < plan->goal;
    return !plan_is_enough(plan) || (demand->wants_most_nodes && plan->count < demand->max_nodes);
}

#endif
