/* Reads from the agenda when a job could start at the soonest, without trying the times before. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H

#include "sim/queue/backfill/quest.h"

/* An opening lists its nodes unless they are so many more than the job needs. */
enum { SURPLUS_NODES = 16 };

/* The first time at which enough nodes might have room for a job, for as long as its limit. */
typedef struct {
    Time start;     /* NEVER if there is none */
    NodeList nodes; /* all those that might, or else none */
    bool is_sure;   /* they do have room, and are just as many as it needs */
} Opening;

/* Start with only `agenda` set. */
typedef struct {
    Agenda *agenda;
    Columns rooms, amounts;
    VECTOR(Candidate) candidates;
    NodeList listed;
} Openings;

/* Finds the first from `from` to `last`, valid until the next call. False without memory. */
bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening);

#endif
