/*
 * Tries a job at a later time on just the few nodes that might have room for it then. Moving a
 * forecast to that time would cost all the jobs that end in between, on every node.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_GLIMPSE_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_GLIMPSE_H

#include "sim/queue/backfill/openings.h"

/* Zeroed, it is ready. */
typedef struct {
    Word *others; /* between tries, all nodes */
} Glimpse;

/* Whether the job would be placed just as on a forecast, where the other nodes differ. */
bool glimpse_will_do(const Replay *replay, const Entry *entry);

/*
 * Whether the job fits at an opening whose nodes are listed. If so, those chosen are in the
 * search's plan. The replay's own state is borrowed for this, and is left as it was.
 */
bool glimpse_fits(Glimpse *glimpse, const Agenda *agenda, const Entry *entry,
                  const Opening *opening);

#endif
