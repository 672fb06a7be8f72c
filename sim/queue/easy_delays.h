/*
 * When a job would delay a promise, the next of its lane to be tried is one that is short enough or
 * asks for less memory. In a long queue many do, and mostly they get the same nodes and are held
 * back just the same. Passing over these changes no result.
 */
#ifndef CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H
#define CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H

#include "sim/queue/easy_promise.h"

/* The jobs of a lane with a longer limit than the one, and no less memory than the other. */
typedef struct {
    Time short_limit;
    int64_t least_memory;
} Delaying;

/*
 * The jobs to pass over after `later`, until something starts. `delayed` is the first promise that
 * the placement just proposed for it would delay. That placement is spoilt.
 */
Delaying delaying_like(Promises *promises, const Promise *delayed, Replay *replay,
                       const Entry *later);

#endif
