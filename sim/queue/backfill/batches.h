/* Lists of nodes that take a word at a time, however the nodes were chosen. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_BATCHES_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_BATCHES_H

#include "model/plan.h"

typedef VECTOR(NodeBatch) Batches;

/* Each appends one job's nodes, in batches of their own. False when memory runs out. */
bool batches_add_placement(Batches *batches, Arena *arena, const Placement *placement);
bool batches_add_plan(Batches *batches, Arena *arena, const Plan *plan);
bool batches_add_list(Batches *batches, Arena *arena, const NodeList *nodes, size_t from,
                      size_t end);

/* Adds the nodes of some of the batches to a node set. */
static inline void batches_mark(const Batches *batches, size_t first, size_t end, Word *nodes)
{
    const NodeBatch *items = batches->items;
    for (size_t i = first; i < end; i++)
        nodes[items[i].word] |= items[i].bits;
}

#endif
