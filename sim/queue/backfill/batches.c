#include "sim/queue/backfill/batches.h"

/* Adds a node to the last batch, unless that lies before `first` or in another word. */
static void add_node(Batches *batches, size_t first, uint32_t node)
{
    NodeBatch own = batch_of(node);
    if (batches->count == first || batches->items[batches->count - 1].word != own.word) {
        batches->items[batches->count++] = own;
        return;
    }
    batches->items[batches->count - 1].bits |= own.bits;
    batches->items[batches->count - 1].count++;
}

bool batches_add_placement(Batches *batches, Arena *arena, const Placement *placement)
{
    size_t first = batches->count;
    if (!VECTOR_RESERVE(arena, batches, first + placement->count))
        return false;
    for (uint32_t i = 0; i < placement->batch_count; i++)
        batches->items[batches->count++] = placement_batches(placement)[i];
    for (uint32_t i = 0; placement->batch_count == 0 && i < placement->count; i++)
        add_node(batches, first, placement_share(placement, i)->node);
    return true;
}

bool batches_add_plan(Batches *batches, Arena *arena, const Plan *plan)
{
    size_t first = batches->count;
    if (!VECTOR_RESERVE(arena, batches, first + plan->count))
        return false;
    for (uint32_t i = 0; i < plan->batch_count; i++)
        batches->items[batches->count++] = plan->batches[i];
    for (uint32_t i = 0; plan->batch_count == 0 && i < plan->count; i++)
        add_node(batches, first, plan->rooms[i].node);
    return true;
}

bool batches_add_list(Batches *batches, Arena *arena, const NodeList *nodes, size_t from,
                      size_t end)
{
    size_t first = batches->count;
    if (!VECTOR_RESERVE(arena, batches, first + end - from))
        return false;
    for (size_t i = from; i < end; i++)
        add_node(batches, first, nodes->items[i]);
    return true;
}
