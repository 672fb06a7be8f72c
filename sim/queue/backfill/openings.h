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

/* What is known, by node, about one lane or about one amount of memory. */
typedef struct {
    int64_t key;      /* the lane's number, or the amount */
    Time *roomy_from; /* from agenda_find_room() or agenda_find_memory(), if that has been asked */
    Time *soonest;    /* no job of the lane starts there before this... */
    Time *floors;     /* ...nor in each stretch of nodes before this... */
    Time least_limit; /* ...with at least this limit... */
    uint64_t edition; /* ...under these bookings */
} Column;

enum { MOST_COLUMNS = 48 };

typedef struct {
    Column items[MOST_COLUMNS];
    size_t made; /* past the most, each new one takes the place of the oldest */
} Columns;

typedef struct {
    Time start;
    uint32_t node;
} Candidate;

/* Start with only `agenda` set. */
typedef struct {
    Agenda *agenda;
    Columns lanes, amounts;
    VECTOR(Candidate) candidates;
    NodeList chosen;
} Openings;

/* Finds the first from `from` to `last`, valid until the next call. False without memory. */
bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening);

#endif
