#include "model/plan.h"

bool plan_init(Plan *plan, const Cluster *cluster, Arena *arena)
{
    *plan = (Plan){
        .rooms = ARENA_NEW(arena, Room, cluster->nodes.count),
        .added = ARENA_NEW(arena, uint32_t, cluster->nodes.count),
        .is_added = cluster_node_set(cluster, arena, NULL),
    };
    return plan->rooms && plan->added && plan->is_added && walk_init(&plan->walk, cluster, arena);
}

void plan_reset(Plan *plan, const Attempt *attempt, const Word *scope)
{
    while (plan->added_count > 0)
        bits_remove(plan->is_added, plan->added[--plan->added_count]);
    plan->attempt = attempt;
    plan->scope = scope;
    plan->core_rule = CORES_FOLLOW_GPUS;
    plan->goal = plan->count = plan->settled = plan->settled_added = 0;
    plan->tasks = 0;
    for (uint32_t kind = 0; kind < MAX_KINDS; kind++)
        plan->gpus[kind] = 0;
    plan->offered.node = NONE;
    plan->breach.rule = NULL;
}

static bool measure_room(const Plan *plan, uint32_t node, Room *room)
{
    bool has_room = !bits_has(plan->is_added, node) && room_measure(plan->attempt, node, room) &&
                    (plan->core_rule != CORES_NEAR_GPUS || room_keep_near(plan->attempt, room));
    room->node = has_room ? node : NONE;
    return has_room;
}

bool plan_measure(const Plan *plan, uint32_t node, Room *room)
{
    return node < cluster_node_count(plan->attempt->state->cluster) &&
           bits_has(plan->scope, node) && measure_room(plan, node, room);
}

void plan_walk(Plan *plan, WalkOrder order)
{
    walk_start(&plan->walk, plan->attempt, plan->scope, order);
}

uint32_t plan_next(Plan *plan)
{
    for (uint32_t node; (node = walk_next(&plan->walk)) != NONE;)
        if (measure_room(plan, node, &plan->offered))
            return node;
    plan->offered.node = NONE;
    return NONE;
}

static void tally(Plan *plan, const Room *room, int64_t sign)
{
    plan->tasks += sign * room->tasks;
    for (uint32_t kind = 0; kind < MAX_KINDS; kind++)
        plan->gpus[kind] += sign * room->gpus[kind];
}

void plan_settle(Plan *plan)
{
    plan->settled = plan->count;
    plan->settled_added = plan->added_count;
}

void plan_take_back(Plan *plan)
{
    while (plan->added_count > plan->settled_added)
        bits_remove(plan->is_added, plan->added[--plan->added_count]);
    while (plan->count > plan->settled)
        tally(plan, &plan->rooms[--plan->count], -1);
}

static double missing_share(int64_t held, int64_t wanted)
{
    return held < wanted ? (double)(wanted - held) / (double)wanted : 0;
}

/* How much of the job would be left without room if `in` took the place of `out`. */
static double shortfall(const Plan *plan, const Room *in, const Room *out)
{
    const Demand *demand = &plan->attempt->shape->demand;
    double missing = missing_share(plan->tasks + in->tasks - out->tasks, demand->tasks);
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        missing += missing_share(plan->gpus[kind] + in->gpus[kind] - out->gpus[kind],
                                 demand->gpus[kind].total);
    return missing;
}

static void displace_poorest(Plan *plan, const Room *room)
{
    Room *poorest = NULL;
    double least = shortfall(plan, room, room);
    for (uint32_t i = plan->count; i-- > plan->settled;) {
        double missing = shortfall(plan, room, &plan->rooms[i]);
        if (missing < least) {
            least = missing;
            poorest = &plan->rooms[i];
        }
    }
    if (poorest) {
        tally(plan, poorest, -1);
        tally(plan, room, 1);
        *poorest = *room;
    }
}

static Breach why_not_added(const Plan *plan, uint32_t node)
{
    const State *state = plan->attempt->state;
    if (node >= cluster_node_count(state->cluster))
        return (Breach){"unknown-node", "the cluster has no such node", NONE};
    if (bits_has(plan->is_added, node))
        return (Breach){"node-twice", "the node was already chosen", node};
    if (!state->nodes[node].in_service)
        return (Breach){"out-of-service", "the node is down or drained", node};
    if (!bits_has(plan->scope, node))
        return (Breach){"not-eligible", "the job may not use the node", node};
    return (Breach){"no-room", "the node has too little free for the job", node};
}

void plan_add(Plan *plan, uint32_t node)
{
    if (plan->breach.rule)
        return;
    if (!plan_wants_more(plan)) {
        plan->breach = (Breach){"wrong-count", "the job was given more nodes than it wants", NONE};
        return;
    }
    Room room = plan->offered;
    plan->offered.node = NONE;
    if ((node == NONE || room.node != node) && !plan_measure(plan, node, &room)) {
        plan->breach = why_not_added(plan, node);
        return;
    }
    bits_add(plan->is_added, node);
    plan->added[plan->added_count++] = node;
    if (plan->count == plan->attempt->shape->demand.max_nodes) {
        displace_poorest(plan, &room);
        return;
    }
    plan->rooms[plan->count++] = room;
    tally(plan, &room, 1);
}

void plan_fill(Plan *plan, WalkOrder order)
{
    plan_walk(plan, order);
    for (uint32_t node; plan_wants_more(plan) && (node = plan_next(plan)) != NONE;)
        plan_add(plan, node);
}
