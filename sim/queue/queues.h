/* The queue policies, by name. */
#ifndef CHUNKSIM_SIM_QUEUE_QUEUES_H
#define CHUNKSIM_SIM_QUEUE_QUEUES_H

#include "sim/core/replay.h"

extern const Queue FIFO_QUEUE, GREEDY_QUEUE, EASY_QUEUE, BACKFILL_QUEUE;

/* The policy with this name. An unknown one is an error. */
const Queue *queue_find(const char *name, Place place, Error *error);

#endif
