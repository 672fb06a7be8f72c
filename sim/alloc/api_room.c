/* The public allocator interface: how much room nodes have. */
#include <string.h>

#include "model/base/hints.h"
#include "model/sockets.h"
#include "sim/core/replay.h"

enum {
    CORE_BITS = 16, /* hold the cores of a socket */
    MEMOS_A_NODE = 8,
    MOST_MEMOS = 8192,
};

/* Under one allocator, all that a node's room depends on, if is_memorable() says so. */
typedef struct {
    const PoolUse *use;
    Word gpus, cores;
    /* GCC would compare narrower neighbours as one word, by way of memory, which stalls. */
    int64_t millicpus, usable_millicpus;
    CoreRule core_rule;
} Situation;

/* A cluster's nodes are in few different states, and the same requests come again and again. */
struct RoomMemo {
    Situation situation;
    bool has_room;
    chunksim_room room;
};

static bool minds_sockets(const Attempt *attempt, const NodeState *node)
{
    return node->hardware->gpu_socket && !(attempt->shape->request->flags & ASK_DISABLE_BINDING);
}

static uint32_t count_near_gpus(const Attempt *attempt, const NodeState *node)
{
    const Demand *demand = &attempt->shape->demand;
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    uint32_t gpus = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const GpuNeed *need = &demand->gpus[kind];
        uint32_t domain = use->domains[kind];
        int64_t near = minds_sockets(attempt, node)
                           ? sockets_count_near_gpus(node, &node->hardware->domains[domain])
                           : node->domains[domain].free;
        int64_t wanted = need->per_node + need->total + (int64_t)need->per_task * demand->tasks;
        bool is_per_socket =
            attempt->shape->request->gpus[kind].per_socket > 0; /* Slurm counts all then */
        gpus += (uint32_t)(is_per_socket ? near : min_i64(near, wanted));
    }
    return gpus;
}

static int64_t usable_millicpus(const Plan *plan, const Room *room)
{
    const Attempt *attempt = plan->attempt;
    const NodeState *node = state_node(attempt->state, room->node);
    if (attempt->shape->demand.is_whole_node)
        return node->free_millicpus;
    CoreOffer offer;
    bool is_near = plan->core_rule == CORES_NEAR_GPUS && minds_sockets(attempt, node) &&
                   sockets_offer(attempt, room, true, &offer);
    return room_size(attempt, room,
                     is_near ? offer.total * node->hardware->threads_per_core * MILLI
                             : node->free_millicpus);
}

APART static bool measure(Plan *plan, uint32_t node, chunksim_room *found)
{
    Room room = plan->offered;
    if ((node == NONE || room.node != node) && !plan_measure(plan, node, &room))
        return false;
    *found = (chunksim_room){
        .tasks = room.tasks,
        .gpus = room_gpus(&room),
        .cpus = (uint32_t)(usable_millicpus(plan, &room) / MILLI),
        .near_gpus = count_near_gpus(plan->attempt, state_node(plan->attempt->state, node)),
    };
    return true;
}

chunksim_room chunksim_plan_room(const chunksim_plan *plan, uint32_t node)
{
    chunksim_room room;
    return measure(plan->plan, node, &room) ? room : (chunksim_room){0};
}

/* One call of chunksim_plan_list(), at the nodes of one pool. */
typedef struct {
    Plan *plan;
    Attempt attempt;
    RoomMemo *memos;
    uint32_t memo_mask;
    bool takes_shortcuts;
    const Word *idle; /* NULL if those of a pool may differ */

    uint32_t pool;
    const Pool *members;
    chunksim_room idle_room;
    bool has_idle_room; /* once an idle node has been found to have some */
    const PoolUse *use;
    int64_t least_memory;
    uint32_t sockets;
    bool is_memorable;
} Survey;

static bool is_memorable(const Shape *shape, const Hardware *hardware)
{
    const Demand *demand = &shape->demand;
    return hardware->gpu_words == 1 &&
           hardware_tracked_sockets(hardware) <= WORD_BITS / CORE_BITS && demand->gpu_milli == 0 &&
           shape->request->counted_kinds == 0 &&
           (demand->is_uniform || demand->memory_basis != MEMORY_PER_GPU);
}

static void enter_pool(Survey *survey, uint32_t pool)
{
    const PoolUse *use = shape_use(survey->attempt.shape, pool);
    survey->pool = pool;
    survey->members = &survey->attempt.state->cluster->pools.items[pool];
    survey->has_idle_room = false;
    survey->use = use;
    survey->least_memory = attempt_least_memory(&survey->attempt, use);
    survey->sockets = hardware_tracked_sockets(use->hardware);
    survey->is_memorable =
        survey->takes_shortcuts && is_memorable(survey->attempt.shape, use->hardware);
}

static bool is_same_situation(const Situation *a, const Situation *b)
{
    return a->use == b->use && a->gpus == b->gpus && a->cores == b->cores &&
           a->millicpus == b->millicpus && a->usable_millicpus == b->usable_millicpus &&
           a->core_rule == b->core_rule;
}

/* Like measure(). A memo ignores the amount of memory, so a node that lacks it gets none. */
static bool recall(const Survey *survey, const NodeState *node, uint32_t number,
                   chunksim_room *room)
{
    if (!survey->is_memorable || node->free_memory < survey->least_memory)
        return measure(survey->plan, number, room);
    Situation now = {.use = survey->use,
                     .gpus = node->free_gpus[0],
                     .millicpus = node->free_millicpus,
                     .usable_millicpus = room_millicpus(&survey->attempt, node),
                     .core_rule = survey->plan->core_rule};
    for (uint32_t socket = 0; socket < survey->sockets; socket++)
        now.cores = now.cores << CORE_BITS | (Word)node->free_units[socket];

    /* The address decides only where a memo is kept. */
    uint64_t hash = hash_mix((uintptr_t)now.use + (uint64_t)now.usable_millicpus + now.core_rule,
                             hash_mix(now.gpus, now.cores << CORE_BITS));
    RoomMemo *memo = &survey->memos[hash & survey->memo_mask];
    if (!is_same_situation(&memo->situation, &now)) {
        memo->situation = now;
        memo->has_room = measure(survey->plan, number, &memo->room);
    }
    *room = memo->room;
    return memo->has_room;
}

/* The pool's idle nodes in the word that the walk is at. */
static Word idle_in_pool(const Survey *survey, uint32_t word)
{
    uint32_t own_word = word - survey->members->first_word;
    return survey->idle && own_word < survey->members->words
               ? survey->idle[word] & survey->members->nodes[own_word]
               : 0;
}

/* Takes out of the walk the idle nodes of the pool that follow one, and counts them with it. */
static uint32_t pass_idle_nodes(Walk *walk, Word idle, uint32_t first)
{
    uint32_t more = word_lowest(~((walk->pending & idle) >> first % WORD_BITS >> 1U));
    walk->pending &= ~(Word)1 << (first % WORD_BITS + more);
    return 1 + more;
}

/* Finds the stretch that begins at a node of the walk. False if that has no room. */
static bool survey_stretch(Survey *survey, uint32_t number, chunksim_stretch *stretch)
{
    const NodeState *node = state_node(survey->attempt.state, number);
    Word idle = idle_in_pool(survey, number / WORD_BITS);
    if (!bits_has(&idle, number % WORD_BITS) && node->pool != survey->pool) {
        enter_pool(survey, node->pool);
        idle = idle_in_pool(survey, number / WORD_BITS);
    }
    bool is_idle = bits_has(&idle, number % WORD_BITS);
    stretch->first = number;
    stretch->count = is_idle ? pass_idle_nodes(&survey->plan->walk, idle, number) : 1;
    stretch->weight = survey->use->weight;
    if (is_idle && survey->has_idle_room) { /* which spares fetching the node */
        stretch->room = survey->idle_room;
        return true;
    }
    if (plan_has_added(survey->plan, number) || !recall(survey, node, number, &stretch->room))
        return false;
    if (is_idle) {
        survey->idle_room = stretch->room;
        survey->has_idle_room = true;
    }
    return true;
}

/* The walk cuts stretches at each word's end. This joins equal ones there, or returns false. */
static bool join_to_last(chunksim_stretch *last, const chunksim_stretch *stretch)
{
    if (stretch->first % WORD_BITS != 0 || stretch->first != last->first + last->count ||
        stretch->weight != last->weight ||
        memcmp(&stretch->room, &last->room, sizeof last->room) != 0)
        return false;
    last->count += stretch->count;
    return true;
}

static bool make_memos(Placer *placer, const chunksim_view *view)
{
    uint32_t count = MEMOS_A_NODE;
    while (count < chunksim_node_count(view) * MEMOS_A_NODE && count < MOST_MEMOS)
        count *= 2;
    placer->room_memos = chunksim_alloc(view, count, sizeof(RoomMemo));
    placer->room_memo_count = count;
    return placer->room_memos != NULL;
}

uint32_t chunksim_plan_list(chunksim_plan *plan, const chunksim_view *view,
                            chunksim_stretch *stretches)
{
    Placer *placer = &view->replay->placer;
    Plan *inner = plan->plan;
    const State *state = inner->attempt->state;
    if (!placer->room_memos && !make_memos(placer, view))
        return 0;
    Survey survey = {
        .plan = inner,
        .attempt = *inner->attempt,
        .memos = placer->room_memos,
        .memo_mask = placer->room_memo_count - 1,
        .takes_shortcuts = state->short_nodes == 0 && !state->cluster->takes_no_shortcuts,
    };
    enter_pool(&survey, survey.attempt.shape->uses.items->pool);
    if (survey.takes_shortcuts && inner->added_count == 0)
        survey.idle = state_idle_nodes(state);
    chunksim_stretch *next = stretches;
    plan_walk(inner, WALK_IN_NODE_ORDER);
    for (uint32_t number; (number = walk_next(&inner->walk)) != NONE;) {
        if (!survey_stretch(&survey, number, next))
            continue;
        walk_found_room(&inner->walk);
        if (next == stretches || !survey.idle || !join_to_last(next - 1, next))
            next++;
    }
    return (uint32_t)(next - stretches);
}
