/* Reads from the agenda when a job could start at the soonest, without trying the times before. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_OPENINGS_H

#include "sim/queue/backfill/agenda.h"

/* The first time at which enough nodes might have room for a job, for as long as its limit. */
typedef struct {
    Time start; /* NEVER if there is none */
    /* If they are sure to have room, and are just as many as it needs: those nodes. Else empty. */
    NodeList only_nodes;
} Opening;

/* What is known about one lane, by node. */
typedef struct {
    const Lane *lane;
    Time *roomy_from; /* from agenda_find_room(), if that has been asked */
    Time *soonest;    /* no job of the lane starts there before this... */
    uint64_t edition; /* ...under these bookings */
} Column;

typedef struct {
    Time start;
    uint32_t node;
} Candidate;

enum { MOST_COLUMNS = 32 };

/* Start with only `agenda` set. */
typedef struct {
    Agenda *agenda;
    Column columns[MOST_COLUMNS];
    size_t columns_made; /* past the most, each new one takes the place of the oldest */
    VECTOR(Candidate) candidates;
    NodeList chosen;
} Openings;

/* Finds the first from `from` to `last`, valid until the next call. False without memory. */
bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening);

#endif
