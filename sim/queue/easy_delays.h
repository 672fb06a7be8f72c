/*
 * When a job would delay a promise, the next of its lane to be tried is one that asks for less
 * memory. In a long queue many do, and mostly they get the same nodes and delay it just the same.
 */
#ifndef CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H
#define CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H

#include "sim/core/replay.h"

/*
 * The least memory with which a job like `later` is sure to delay the promise too. `promised` is
 * the attempt that has just failed, in a state that holds the placement proposed for `later`.
 */
int64_t least_delaying_memory(Replay *replay, const Entry *later, const Attempt *promised);

#endif
