/*
 * When a job would delay a promise, the next of its lane to be tried is one that asks for less
 * memory. In a long queue many do, and mostly they get the same nodes and delay it just the same.
 * These functions tell which of them need no try.
 */
#ifndef CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H
#define CHUNKSIM_SIM_QUEUE_EASY_DELAYS_H

#include "sim/queue/easy_promise.h"

/*
 * The least memory from which on the jobs like `later` can be passed over with no change to any
 * result. `delayed` is the first promise that the placement just proposed for it would delay.
 */
int64_t least_delaying_memory(Promises *promises, const Promise *delayed, Replay *replay,
                              const Entry *later);

/*
 * For a job that has just been held back, and has set its lane's filter: tightens that, if the jobs
 * up to one that is sure to be tried would all be held back too. Returns whether it did. It
 * replaces the job's placement.
 */
bool leap_over_held_back(Promises *promises, Replay *replay, const Entry *later);

#endif
