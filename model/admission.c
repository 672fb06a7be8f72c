#include "model/admission.h"

#include "model/base/hints.h"

enum { MOST_ROUTES = 64 };

bool admission_init(Admission *admission, const Cluster *cluster, Arena *arena)
{
    *admission = (Admission){.maker = {.cluster = cluster, .arena = arena}};
    return state_init(&admission->empty, cluster, arena) &&
           search_init(&admission->search, cluster, arena);
}

static void forget_memory(Route *route)
{
    route->fits_memory = -1;
    route->unfit_memory = INT64_MAX;
}

void admission_set_shortfall(Admission *admission, uint32_t node, const Shortfall *shortfall)
{
    state_set_shortfall(&admission->empty, node, shortfall);
    for (size_t i = 0; i < admission->routes.count; i++)
        for (size_t j = 0; j < admission->routes.items[i].count; j++)
            forget_memory(admission->routes.items[i].items[j]);
}

/* A job that gives no limit takes the partition's. */
static bool is_too_long(const Partition *partition, const Request *request, Time limit)
{
    return (limit != NEVER || (request->flags & ASK_UNLIMITED_TIME)) && limit > partition->max_time;
}

/* A default of 0 is how a site makes its users give limits. */
static bool lacks_limit(const Partition *partition, const Request *request, Time limit)
{
    return partition->default_time == 0 && limit == NEVER && !(request->flags & ASK_UNLIMITED_TIME);
}

static bool add_route(Admission *admission, Routes *routes, const Request *request,
                      uint32_t partition, uint32_t reservation)
{
    for (size_t i = 0; i < routes->count; i++)
        if (routes->items[i]->shape.partition == partition &&
            routes->items[i]->shape.reservation == reservation)
            return true;
    Arena *arena = admission->maker.arena;
    Route *route = ARENA_NEW(arena, Route, 1);
    if (!route || !shape_make(&route->shape, &admission->maker, request, partition, reservation))
        return false;
    const Partition *own = &admission->maker.cluster->partitions.items[partition];
    bool is_shut = own->state == PARTITION_DOWN || is_too_long(own, request, NEVER);
    route->open_until = is_shut || lacks_limit(own, request, NEVER) ? -1 : own->max_time;
    route->number = admission->route_count++;
    forget_memory(route);
    return VECTOR_PUSH(arena, routes, route);
}

/* A job that names no reservation may also run in any magnetic one. */
static bool add_magnetic_routes(Admission *admission, const Request *request, Routes *routes)
{
    const Cluster *cluster = admission->maker.cluster;
    for (size_t i = 0, named = routes->count; i < named; i++)
        for (uint32_t reservation = 0;
             reservation < cluster->reservations.count && routes->count < (size_t)2 * MOST_ROUTES;
             reservation++)
            if ((cluster->reservations.items[reservation].flags & RESERVE_MAGNETIC) &&
                !add_route(admission, routes, request, routes->items[i]->shape.partition,
                           reservation))
                return false;
    return true;
}

static bool find_routes(Admission *admission, const Request *request, Routes *routes)
{
    const Cluster *cluster = admission->maker.cluster;
    uint32_t reservation = request->reservation ? interner_find_string(&cluster->reservation_names,
                                                                       request->reservation)
                                                : NONE;
    bool is_valid = true;
    Span rest = span_of(request->partition ? request->partition : "");
    for (Span name; is_valid && span_next_word(&rest, ",", &name);) {
        uint32_t partition = cluster_find_partition(cluster, name);
        is_valid = partition != NONE && routes->count < MOST_ROUTES;
        if (is_valid && !add_route(admission, routes, request, partition, reservation))
            return false;
    }
    if (routes->count == 0 &&
        !add_route(admission, routes, request, cluster->default_partition, reservation))
        return false;
    for (size_t i = 0; !is_valid && i < routes->count; i++)
        routes->items[i]->shape.refusal = RULE_INVALID_PARTITION;
    return !is_valid || request->reservation || add_magnetic_routes(admission, request, routes);
}

const Routes *admission_routes(Admission *admission, const Request *request)
{
    Arena *arena = admission->maker.arena;
    uintptr_t address = (uintptr_t)request;
    uint32_t number = interner_add(&admission->requests, arena, &address, sizeof address);
    Routes routes = {0};
    if (number == admission->routes.count && !(find_routes(admission, request, &routes) &&
                                               VECTOR_PUSH(arena, &admission->routes, routes)))
        return NULL;
    return number != NONE ? &admission->routes.items[number] : NULL;
}

APART bool admission_fits_empty(Admission *admission, Attempt attempt)
{
    attempt.state = &admission->empty;
    attempt.is_aligned = true;
    return search_nodes(&admission->search, &attempt, &FIRST_CHOOSER) == FIT_FOUND;
}

/* Less memory never fits worse, so few amounts need trying. */
static bool could_run(Admission *admission, Route *route, int64_t memory)
{
    if (memory <= route->fits_memory || memory >= route->unfit_memory)
        return memory <= route->fits_memory;
    bool fits =
        admission_fits_empty(admission, (Attempt){.shape = &route->shape, .memory = memory});
    *(fits ? &route->fits_memory : &route->unfit_memory) = memory;
    return fits;
}

static Verdict over_limit(const Cluster *cluster, Rule rule)
{
    if (cluster->limit_policy != LIMITS_HOLD)
        return (Verdict){.rule = rule, .is_over_limit = true};
    if (rule == RULE_TIME_LIMIT)
        return (Verdict){.hold = REASON_PARTITION_TIME_LIMIT};
    return (Verdict){.hold = rule == RULE_NODE_COUNT ? REASON_PARTITION_NODE_LIMIT
                                                     : REASON_PARTITION_CONFIG};
}

Verdict admission_judge(Admission *admission, Route *route, const Amounts *amounts)
{
    const Cluster *cluster = admission->maker.cluster;
    const Shape *shape = &route->shape;
    if (shape->refusal != RULE_NONE)
        return (Verdict){.rule = shape->refusal};
    const Partition *partition = &cluster->partitions.items[shape->partition];
    if (lacks_limit(partition, shape->request, amounts->time_limit))
        return (Verdict){.rule = RULE_TIME_REQUIRED};
    if (shape->over_limit != RULE_NONE)
        return over_limit(cluster, shape->over_limit);
    if (!could_run(admission, route, demand_memory(&shape->demand, amounts->memory)))
        return (Verdict){.rule = shape->nearest_rule};
    if (is_too_long(partition, shape->request, amounts->time_limit))
        return over_limit(cluster, RULE_TIME_LIMIT);
    bool is_down = partition->state == PARTITION_DOWN;
    return (Verdict){.hold = is_down ? REASON_PARTITION_DOWN : REASON_NONE};
}
