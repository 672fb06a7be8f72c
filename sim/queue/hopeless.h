/*
 * The jobs that could not start even if all others ended. They pile up ahead of maintenance, and
 * stay hopeless until a node or a reservation changes. So each lane remembers which requests are,
 * and a pass goes on from where the last one left those at the front of the queue.
 *
 * This is for a queue that would try each such job, diagnose it, and skip those alike.
 */
#ifndef CHUNKSIM_SIM_QUEUE_HOPELESS_H
#define CHUNKSIM_SIM_QUEUE_HOPELESS_H

#include "sim/queue/serving.h"

/* For the two below. */
void hopeless_skip_front(Replay *replay);
bool hopeless_skip_entry(Replay *replay, Entry *entry);

/* Starts a pass, behind the hopeless jobs at the front. */
static inline void hopeless_begin_pass(Replay *replay)
{
    pass_begin(&replay->waiting);
    if (UNLIKELY(replay->waiting.lasting_reasons > 0))
        hopeless_skip_front(replay);
}

/* Deals with the pass's next entry if it is hopeless. No nodes may be hidden from it. */
static inline bool hopeless_skip(Replay *replay, Entry *entry)
{
    return UNLIKELY(blocks_nobody(entry->reason)) && hopeless_skip_entry(replay, entry);
}

#endif
