/* Lists of nodes that take a word at a time, however the nodes were chosen. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_BATCHES_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_BATCHES_H

#include "model/plan.h"

typedef VECTOR(NodeBatch) Batches;

/* Each appends one job's nodes, in batches of their own. False when memory runs out. */
bool batches_add_placement(Batches *batches, Arena *arena, const Placement *placement);
bool batches_add_plan(Batches *batches, Arena *arena, const Plan *plan);

#endif
