/*
 * The jobs at the front of the queue that could not start even if all others ended. Ahead of
 * maintenance they pile up, and each pass would find the same about them. So it goes on from where
 * the last one left them, until a node or a reservation changes, or a job joins or leaves among
 * them.
 */
#ifndef CHUNKSIM_SIM_QUEUE_HOPELESS_H
#define CHUNKSIM_SIM_QUEUE_HOPELESS_H

#include "sim/queue/serving.h"

/* For hopeless_begin_pass(): moves a new pass past them. */
void hopeless_skip(Replay *replay);

/*
 * Starts a pass, behind the hopeless jobs. It is for a queue that would try each of them, diagnose
 * it, and skip those alike.
 */
static inline void hopeless_begin_pass(Replay *replay)
{
    pass_begin(&replay->waiting);
    if (UNLIKELY(replay->waiting.lasting_reasons > 0))
        hopeless_skip(replay);
}

#endif
