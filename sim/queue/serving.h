/* The steps that the queue policies have in common. */
#ifndef CHUNKSIM_SIM_QUEUE_SERVING_H
#define CHUNKSIM_SIM_QUEUE_SERVING_H

#include "sim/core/job_life.h"

/* The next entry of the pass, or NULL at its end or once the replay has failed. */
static inline Entry *serving_next(Replay *replay)
{
    return replay->has_failed ? NULL : pass_peek(&replay->waiting);
}

/* Starts the job if the allocator can place it off the `hidden` nodes, which may be NULL. */
bool serving_start(Replay *replay, Entry *entry, const Word *hidden);

/* Records why the entry waits. */
void serving_explain(Replay *replay, Entry *entry, Reason reason);

/*
 * Works out and records why a job found no placement. REASON_REQUIRED_NODE_UNAVAILABLE means that
 * it would find none even if all jobs ended; such a job blocks nobody.
 */
Reason serving_diagnose(Replay *replay, Entry *entry, const Word *hidden);

/* Moves past a job that found no placement, and past those that can be known to find none either.
 */
void serving_skip_unfit(Replay *replay, Entry *entry);

#endif
