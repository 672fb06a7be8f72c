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

/*
 * The nodes to try a job on at the opening just found for it. NULL if a forecast would cost less,
 * or if the job might be placed otherwise on one, where the other nodes differ. It may call
 * openings_list().
 */
const NodeList *glimpse_nodes(Openings *openings, const Entry *entry);

/*
 * Whether the job fits on those at a time. If so, the nodes chosen are in the search's plan. The
 * replay's own state is borrowed for this, and is left as it was.
 */
bool glimpse_fits(Glimpse *glimpse, const Agenda *agenda, const Entry *entry, const NodeList *nodes,
                  Time at);

#endif
