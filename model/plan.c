#include "model/plan.h"

#include "model/base/hints.h"
#include "model/bulk.h"

bool plan_init(Plan *plan, const Cluster *cluster, Arena *arena)
{
    *plan = (Plan){
        .rooms = ARENA_NEW(arena, Room, cluster->nodes.count),
        .added = ARENA_NEW(arena, uint32_t, cluster->nodes.count),
        .added_in = ARENA_NEW(arena, uint64_t, cluster->nodes.count),
        .batches = ARENA_NEW(arena, NodeBatch, cluster->node_words),
    };
    return plan->rooms && plan->added && plan->added_in && plan->batches &&
           walk_init(&plan->walk, cluster, arena);
}

void plan_copy_nodes(const Plan *plan, uint32_t *nodes)
{
    for (uint32_t i = 0; plan->batch_count == 0 && i < plan->count; i++)
        nodes[i] = plan->rooms[i].node;
    for (uint32_t i = 0; i < plan->batch_count; i++)
        for (Word left = plan->batches[i].bits; left != 0; left &= left - 1)
            *nodes++ = plan->batches[i].word * WORD_BITS + word_lowest(left);
}

static bool measure_room(const Plan *plan, uint32_t node, Room *room)
{
    bool has_room = !plan_has_added(plan, node) && room_measure(plan->attempt, node, room) &&
                    (plan->core_rule != CORES_NEAR_GPUS || room_keep_near(plan->attempt, room));
    room->node = has_room ? node : NONE;
    return has_room;
}

bool plan_measure(Plan *plan, uint32_t node, Room *room)
{
    plan_list_nodes(plan);
    return node < cluster_node_count(plan->attempt->state->cluster) &&
           bits_has(plan->scope, node) && measure_room(plan, node, room);
}

void plan_walk(Plan *plan, WalkOrder order)
{
    plan_list_nodes(plan);
    walk_start(&plan->walk, plan->attempt, plan->scope, order);
}

INLINED bool measure_plainly(const Plan *plan, uint32_t node, Room *room)
{
    const NodeState *state = state_node(plan->attempt->state, node);
    PlainNeed need = plain_need(plan->attempt, state->pool);
    *room = (Room){node, plain_need_tasks(&need, state), {need.gpus}};
    return room->tasks > 0 && !plan_has_added(plan, node);
}

bool plan_accepts(Plan *plan, uint32_t node)
{
    const Attempt *attempt = plan->attempt;
    const Shape *shape = attempt->shape;
    Room room;
    if (!shape->is_plain || !shape->has_short_walk || plan->batch_count > 0)
        return plan_measure(plan, node, &room);
    return node < cluster_node_count(attempt->state->cluster) && bits_has(plan->scope, node) &&
           walk_short_has_node(attempt, node) && measure_plainly(plan, node, &room);
}

uint32_t plan_next(Plan *plan)
{
    plan_list_nodes(plan);
    for (uint32_t node; (node = walk_next(&plan->walk)) != NONE;) {
        if (plan->attempt->shape->is_plain ? measure_plainly(plan, node, &plan->offered)
                                           : measure_room(plan, node, &plan->offered)) {
            walk_found_room(&plan->walk);
            return node;
        }
    }
    plan->offered.node = NONE;
    return NONE;
}

/* Of the walk's pending nodes, those that could be added for a plain shape. */
static Word sift_plainly(const Plan *plan)
{
    uint32_t first = walk_word_start(&plan->walk);
    const NodeState *nodes = state_nodes(plan->attempt->state) + first;
    PlainNeed need = {.pool = NONE};
    Word roomy = 0;
    for (Word left = plan->walk.pending; left != 0; left &= left - 1) {
        uint32_t bit = word_lowest(left);
        if (UNLIKELY(nodes[bit].pool != need.pool))
            need = plain_need(plan->attempt, nodes[bit].pool);
        roomy |= (Word)plain_need_is_met(&need, &nodes[bit]) << bit;
    }
    return roomy;
}

/* The same for any shape. */
static Word sift(const Plan *plan)
{
    if (plan->attempt->shape->is_plain && plan->added_count == 0)
        return sift_plainly(plan);
    Word roomy = 0;
    for (Word left = plan->walk.pending; left != 0; left &= left - 1) {
        Room room;
        if (measure_room(plan, walk_word_start(&plan->walk) + word_lowest(left), &room))
            roomy |= left & -left;
    }
    return roomy;
}

Word plan_next_word(Plan *plan)
{
    plan_list_nodes(plan);
    Walk *walk = &plan->walk;
    Word roomy = 0;
    for (; roomy == 0 && walk_has_pending(walk); walk->pending = 0)
        roomy = sift(plan);
    walk_found_room(walk);
    return roomy;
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
    plan_list_nodes(plan);
    while (plan->added_count > plan->settled_added)
        plan->added_in[plan->added[--plan->added_count]] = 0;
    while (plan->count > plan->settled)
        tally(plan, &plan->rooms[--plan->count], -1);
}

static double missing_share(int64_t held, int64_t wanted)
{
    return held < wanted ? (double)(wanted - held) / (double)wanted : 0;
}

/* How much of the job would be left without room if `in` took the place of `out`. */
static double left_without_room(const Plan *plan, const Room *in, const Room *out)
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
    double least = left_without_room(plan, room, room);
    for (uint32_t i = plan->count; i-- > plan->settled;) {
        double missing = left_without_room(plan, room, &plan->rooms[i]);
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
    if (plan_has_added(plan, node))
        return (Breach){"node-twice", "the node was already chosen", node};
    if (!state_is_in_service(state, node))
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
    plan->added_in[node] = plan->tries;
    plan->added[plan->added_count++] = node;
    if (plan->count == plan->attempt->shape->demand.max_nodes) {
        displace_poorest(plan, &room);
        return;
    }
    plan->rooms[plan->count++] = room;
    tally(plan, &room, 1);
}

/* Where CPUs or memory run out first, most of a walk is spent here, so it is kept short. */
static inline Word skip_cramped(const NodeState *word_of_nodes, Word pending, const PlainNeed *need)
{
    for (; pending != 0; pending &= pending - 1) {
        const NodeState *node = &word_of_nodes[word_lowest(pending)];
        if (node->pool != need->pool || plain_need_is_met(need, node))
            break;
    }
    return pending;
}

/* Fills an empty plan for a plain shape, until it has enough or a node could only displace one. */
static void fill_plainly(Plan *plan)
{
    const Demand *demand = &plan->attempt->shape->demand;
    const NodeState *nodes = state_nodes(plan->attempt->state);
    uint32_t least = demand->wants_most_nodes ? demand->max_nodes : demand->min_nodes;
    size_t count = 0;
    int64_t lacking_tasks = demand->tasks;
    PlainNeed need = {.pool = NONE};
    for (bool wants_more = true; wants_more && walk_has_pending(&plan->walk);) {
        uint32_t first = walk_word_start(&plan->walk);
        size_t before = count;
        Word pending = plan->walk.pending;
        while (wants_more && pending != 0) {
            uint32_t node = first + word_lowest(pending);
            pending &= pending - 1;
            if (UNLIKELY(nodes[node].pool != need.pool))
                need = plain_need(plan->attempt, nodes[node].pool);
            uint32_t tasks = plain_need_tasks(&need, &nodes[node]);
            if (tasks == 0) {
                pending = skip_cramped(&nodes[first], pending, &need);
                continue;
            }
            plan->added_in[node] = plan->tries;
            plan->added[count] = node;
            plan->rooms[count++] = (Room){node, tasks, {need.gpus}};
            lacking_tasks -= tasks;
            wants_more = (lacking_tasks > 0 || count < least) && count < demand->max_nodes;
        }
        plan->walk.pending = pending;
        if (count > before)
            walk_found_room(&plan->walk);
    }
    plan->count = plan->added_count = (uint32_t)count;
    plan->tasks = demand->tasks - lacking_tasks;
    plan->gpus[0] = (int64_t)count * need.gpus;
}

APART static void undo_bulk(Plan *plan)
{
    plan->batch_count = 0;
    walk_start(&plan->walk, plan->attempt, plan->scope, WALK_IN_NODE_ORDER);
    fill_plainly(plan);
}

void plan_list_nodes(Plan *plan)
{
    if (UNLIKELY(plan->batch_count > 0))
        undo_bulk(plan);
}

APART static void fill_node_by_node(Plan *plan)
{
    for (uint32_t node; plan_wants_more(plan) && (node = plan_next(plan)) != NONE;)
        plan_add(plan, node);
}

static inline bool is_blank(const Plan *plan)
{
    return plan->added_count == 0 && !plan->breach.rule;
}

APART static void finish_walk(Plan *plan)
{
    if (plan->attempt->shape->is_plain && is_blank(plan))
        fill_plainly(plan);
    if (plan_wants_more(plan))
        fill_node_by_node(plan);
}

APART static void fill_by_walking(Plan *plan, WalkOrder order)
{
    plan_walk(plan, order);
    finish_walk(plan);
}

/* The first node of the walk mostly has room, and is all that a solo shape needs. */
APART static void fill_solo(Plan *plan, WalkOrder order)
{
    const Attempt *attempt = plan->attempt;
    walk_start_eagerly(&plan->walk, attempt, plan->scope, order);
    Word pending = plan->walk.pending;
    uint32_t node = pending != 0 ? walk_word_start(&plan->walk) + word_lowest(pending) : NONE;
    PlainNeed need = plain_need_in(attempt, attempt->shape->uses.items);
    uint32_t tasks = pending != 0 ? plain_need_tasks(&need, state_peek(attempt->state, node)) : 0;
    if (UNLIKELY(tasks == 0)) {
        finish_walk(plan);
        return;
    }
    plan->walk.pending &= pending - 1;
    plan->added_in[node] = plan->tries;
    plan->added[0] = node;
    plan->rooms[0] = (Room){node, tasks, {need.gpus}};
    plan->count = plan->added_count = 1;
    plan->tasks = tasks;
    plan->gpus[0] = need.gpus;
}

void plan_fill(Plan *plan, WalkOrder order)
{
    plan->offered.node = NONE;
    const Shape *shape = plan->attempt->shape;
    if (shape->is_solo && is_blank(plan))
        fill_solo(plan, order);
    else if (shape->bulk.nodes == 0 || !is_blank(plan) || !bulk_fill(plan))
        fill_by_walking(plan, order);
}

bool plan_add_if_usable(Plan *plan, uint32_t node)
{
    if (!plan_measure(plan, node, &plan->offered))
        return false;
    plan_add(plan, node);
    return true;
}

const NodeQuota *plan_neediest_group(const Plan *plan)
{
    const NodeQuotas *groups = &plan->attempt->shape->group_quotas;
    const NodeQuota *neediest = NULL;
    int64_t most_lacking = 0;
    for (size_t group = 0; group < groups->count; group++) {
        int64_t lacking = groups->items[group].count;
        for (uint32_t i = 0; i < plan->count; i++)
            lacking -= bits_has(groups->items[group].nodes, plan->rooms[i].node);
        if (lacking > most_lacking) {
            neediest = &groups->items[group];
            most_lacking = lacking;
        }
    }
    return neediest;
}
