#include "model/topology.h"

#include <stdlib.h>

typedef struct {
    uint32_t top, node;
} Member;

typedef VECTOR(Member) Members;

static int compare_members(const void *left, const void *right)
{
    const Member *a = left;
    const Member *b = right;
    return a->top != b->top ? compare_i64(a->top, b->top) : compare_i64(a->node, b->node);
}

/* Each chain of switches is climbed only once, however many hang from it. */
static void find_tops(TopologyUnit *units, uint32_t count)
{
    for (uint32_t unit = 0; unit < count; unit++)
        units[unit].top = units[unit].parent == NONE ? unit : NONE;
    for (uint32_t unit = 0; unit < count; unit++) {
        uint32_t known = unit;
        while (units[known].top == NONE)
            known = units[known].parent;
        for (uint32_t at = unit; at != known; at = units[at].parent)
            units[at].top = units[known].top;
    }
}

static bool list_members(const Topology *topology, Arena *scratch, Members *members)
{
    for (size_t number = 0; number < topology->units.count; number++) {
        const TopologyUnit *unit = &topology->units.items[number];
        for (size_t i = 0; i < unit->members.count; i++)
            if (!VECTOR_PUSH(scratch, members, (Member){unit->top, unit->members.items[i]}))
                return false;
    }
    if (members->count > 1)
        qsort(members->items, members->count, sizeof(Member), compare_members);
    return true;
}

static void cut_batches(Topology *topology, const Members *members, NodeBatch *next)
{
    size_t i = 0;
    topology->is_in_node_order = true;
    for (uint32_t top = 0; top < topology->units.count; top++) {
        NodeBatch *first = next;
        size_t before = i;
        for (; i < members->count && members->items[i].top == top; i++) {
            uint32_t node = members->items[i].node;
            topology->is_in_node_order &= i == 0 || node == members->items[i - 1].node + 1;
            if (next == first || next[-1].word != node / WORD_BITS)
                next++->word = node / WORD_BITS;
            next[-1].bits |= batch_of(node).bits;
            next[-1].count++;
        }
        topology->units.items[top].below = (NodeBatches){first, next};
        topology->most_below_a_top = max_u32(topology->most_below_a_top, (uint32_t)(i - before));
    }
}

bool topology_finish(Topology *topology, Arena *arena)
{
    Arena scratch = {0};
    Members members = {0};
    find_tops(topology->units.items, (uint32_t)topology->units.count);
    NodeBatch *batches = list_members(topology, &scratch, &members)
                             ? ARENA_NEW(arena, NodeBatch, members.count)
                             : NULL;
    if (batches)
        cut_batches(topology, &members, batches);
    arena_free(&scratch);
    return batches != NULL;
}
