#include "model/roomiest.h"

enum {
    MOST_NEEDED = 256, /* the list is sorted by insertion, so a wider job gets a looser bound */
    SPARE_NODES = 8,   /* beyond those needed, so that the bound can fall as jobs take them */
    MOST_ALIKE = 64,   /* visiting more nodes with room costs more than trying a job does */
};

/* No job asks for this much, and products with it do not overflow. */
#define ABOVE_ANY (MAX_MEMORY + 1)

bool roomiest_init(Roomiest *roomiest, Arena *arena, uint32_t min_nodes)
{
    uint32_t capacity = min_u32(min_nodes, MOST_NEEDED) + SPARE_NODES;
    *roomiest = (Roomiest){.nodes = ARENA_NEW(arena, RoomyNode, capacity), .capacity = capacity};
    return roomiest->nodes != NULL;
}

/* What a job needs on the nodes of one pool, for an amount of a thousand. */
typedef struct {
    uint32_t pool;
    int64_t millicpus, memory; /* the latter is in proportion to the amount */
} Yardstick;

#define NO_YARDSTICK ((Yardstick){.pool = NONE})

static inline Yardstick yardstick_for(const Attempt *attempt, uint32_t pool)
{
    const PoolUse *use = shape_use(attempt->shape, pool);
    Attempt thousand = *attempt;
    thousand.memory = MILLI;
    return (Yardstick){pool, use->least_millicpus, attempt_least_memory(&thousand, use)};
}

/*
 * The bound of a node that has the GPUs. One that is no more than `least` may be given as that.
 * `need` is kept from node to node.
 */
INLINED int64_t bound_above(const Attempt *attempt, Yardstick *need, uint32_t index, int64_t least)
{
    const NodeState *node = state_node(attempt->state, index);
    if (need->pool != node->pool)
        *need = yardstick_for(attempt, node->pool);
    int64_t too_much = (node->free_memory + 1) * MILLI;
    if (node->free_millicpus < need->millicpus ||
        (need->memory > 0 && too_much <= least * need->memory))
        return least;
    if (need->memory == MILLI) /* which spares a division */
        return min_i64(node->free_memory + 1, ABOVE_ANY);
    return need->memory > 0 ? min_i64(divide_up(too_much, need->memory), ABOVE_ANY) : ABOVE_ANY;
}

/* Lists a node, unless it belongs with the rest. Beyond `most` nodes, the last joins those. */
static inline void offer(Roomiest *roomiest, RoomyNode node, uint32_t most)
{
    if (node.bound <= roomiest->rest)
        return;
    uint32_t place = roomiest->count++;
    for (; place > 0 && roomiest->nodes[place - 1].bound < node.bound; place--)
        roomiest->nodes[place] = roomiest->nodes[place - 1];
    roomiest->nodes[place] = node;
    if (roomiest->count > most)
        roomiest->rest = roomiest->nodes[--roomiest->count].bound;
}

bool roomiest_survey(Roomiest *roomiest, Walk *walk, const Attempt *attempt, const Word *scope)
{
    const Demand *demand = &attempt->shape->demand;
    if (demand->memory_basis == MEMORY_WHOLE_NODE)
        return false;
    roomiest->needed = min_u32(demand->min_nodes, MOST_NEEDED);
    roomiest->count = 0;
    roomiest->rest = 0;
    /* Only a node with room for the bound so far can raise it, and the walk leaps over others. */
    Attempt probe = *attempt;
    probe.memory = 0;
    Yardstick need = NO_YARDSTICK;
    walk_start(walk, &probe, scope, WALK_IN_NODE_ORDER);
    for (uint32_t node; probe.memory <= attempt->memory && (node = walk_next(walk)) != NONE;) {
        offer(roomiest, (RoomyNode){bound_above(attempt, &need, node, roomiest->rest), node},
              roomiest->needed - 1);
        probe.memory = roomiest->rest;
    }
    return roomiest->rest <= attempt->memory;
}

int64_t roomiest_least_alike(Walk *walk, const Attempt *attempt, const Word *scope)
{
    Attempt probe = *attempt;
    probe.memory = 0;
    Yardstick need = NO_YARDSTICK;
    uint32_t with_room = 0;
    walk_start(walk, &probe, scope, WALK_IN_NODE_ORDER);
    for (uint32_t node; (node = walk_next(walk)) != NONE;) {
        int64_t bound = bound_above(attempt, &need, node, probe.memory);
        if (bound <= attempt->memory)
            probe.memory = bound;
        else if (++with_room > MOST_ALIKE)
            return attempt->memory;
    }
    return probe.memory;
}

static inline void measure(Roomiest *roomiest, const Attempt *attempt, uint32_t node)
{
    if (walk_has_gpus(attempt, node))
        offer(roomiest,
              (RoomyNode){bound_above(attempt, &NO_YARDSTICK, node, roomiest->rest), node},
              roomiest->capacity - 1);
}

void roomiest_update(Roomiest *roomiest, const Attempt *attempt)
{
    uint32_t count = roomiest->count;
    roomiest->count = 0;
    for (uint32_t i = 0; i < count; i++)
        measure(roomiest, attempt, roomiest->nodes[i].node);
}

void roomiest_add(Roomiest *roomiest, const Attempt *attempt, uint32_t node)
{
    for (uint32_t i = 0; i < roomiest->count; i++)
        if (roomiest->nodes[i].node == node)
            return;
    if (bits_has(attempt->shape->eligible, node) && state_is_in_service(attempt->state, node) &&
        !(attempt->barred && bits_has(attempt->barred, node)))
        measure(roomiest, attempt, node);
}

void roomiest_trim(Roomiest *roomiest)
{
    roomiest->rest = roomiest_bound(roomiest);
    roomiest->count = min_u32(roomiest->count, roomiest->needed - 1);
}
