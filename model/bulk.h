/*
 * A short cut for jobs that fill nodes without GPUs, as those of an SWF trace do. While each node
 * of their pool is either full or idle, one is as good as another, and they go a word at a time.
 */
#ifndef CHUNKSIM_MODEL_BULK_H
#define CHUNKSIM_MODEL_BULK_H

#include "model/plan.h"

/* Fills an empty plan with the nodes that plan_fill() would, as batches. False if it cannot. */
bool bulk_fill(Plan *plan);

/* Makes the placement of a plan that has batches. False when memory runs out. */
bool bulk_place(const Plan *plan, ShareStores *stores, Placement *placement);

#endif
