/*
 * The jobs that could not start even if all others ended. They pile up ahead of maintenance, and
 * stay hopeless until a node or a reservation changes. So each lane remembers which requests are,
 * and a pass skips them. When it ends, it gives them the reason that trying each would have.
 *
 * This is for a queue whose passes record why jobs wait.
 */
#ifndef CHUNKSIM_SIM_QUEUE_HOPELESS_H
#define CHUNKSIM_SIM_QUEUE_HOPELESS_H

#include "sim/queue/serving.h"

/* The hook for JOB_QUEUED. Slurm tells a hopeless job so at submission, whatever waits ahead. */
void hopeless_job_queued(void *self, Replay *replay, Job *job);

/* Says why the jobs of a lane that this pass skips, before their line is blocked, cannot start. */
void hopeless_note_skipped(Waiting *waiting, Lane *lane, Reason reason);

/* Heads the list of the lanes noted so in this pass, but for those that name all their nodes. */
static inline Lane *hopeless_last_skipped(const Waiting *waiting)
{
    return waiting->reason_pass == waiting->pass ? waiting->skipped : NULL;
}

/* Moves past an entry that has just been given a lasting reason, and past those like it. */
void hopeless_skip_alike(Replay *replay, Entry *entry);

/* For the two below. */
bool hopeless_skip_entry(Replay *replay, Entry *entry);
void hopeless_explain_skipped(Waiting *waiting);

/* Deals with the pass's next entry if it is hopeless. No nodes may be hidden from it. */
static inline bool hopeless_skip(Replay *replay, Entry *entry)
{
    return UNLIKELY(blocks_nobody(entry->reason)) && hopeless_skip_entry(replay, entry);
}

/* Ends a pass. */
static inline void hopeless_end_pass(Waiting *waiting)
{
    if (UNLIKELY(waiting->reason_pass == waiting->pass))
        hopeless_explain_skipped(waiting);
}

#endif
