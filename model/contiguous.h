/*
 * Finds neighbouring nodes for a job with --contiguous. That leaves an allocator little to choose,
 * so the shortest run of nodes with room that will do is taken.
 */
#ifndef CHUNKSIM_MODEL_CONTIGUOUS_H
#define CHUNKSIM_MODEL_CONTIGUOUS_H

#include "model/plan.h"

/* Fills a plan that has just been reset. `roomy` is a spare node set. False if no run will do. */
bool contiguous_fill(Plan *plan, Word *roomy);

#endif
