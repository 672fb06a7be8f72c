/* Reads from the agenda when a job could start at the soonest, without trying the times before. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H

#include "sim/queue/backfill/columns.h"

/* The first time at which enough nodes might have room for a job, for as long as its limit. */
typedef struct {
    Time start; /* NEVER if there is none */
    /* If they are sure to have room, and are just as many as it needs: those nodes. Else empty. */
    NodeList only_nodes;
} Opening;

typedef struct {
    Time start;
    uint32_t node;
} Candidate;

/* Start with only `agenda` set. */
typedef struct {
    Agenda *agenda;
    Columns rooms, amounts;
    VECTOR(Candidate) candidates;
    NodeList chosen;
} Openings;

/* Finds the first from `from` to `last`, valid until the next call. False without memory. */
bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening);

#endif
