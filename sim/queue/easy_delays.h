/*
 * When a job would delay a promise, the next of its lane to be tried is one that asks for less
 * memory. In a long queue many do, and mostly they get the same nodes and delay it just the same.
 */
#ifndef CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H
#define CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H

#include "sim/queue/easy_promise.h"

/*
 * The least memory with which a job like `later` is sure to delay the promise too. `delayed` is the
 * first of the lines' `promises` that the placement just proposed for `later` would delay.
 */
int64_t least_delaying_memory(Promise *promises, const Promise *delayed, Outlook *outlook,
                              Replay *replay, const Entry *later);

#endif
