/*
 * The future node by node: when each running job gives a node's resources back, and when the node
 * is booked. It tells when a job could start at the soonest, without trying the times before.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_AGENDA_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_AGENDA_H

#include "sim/queue/forecast.h"

typedef struct Agenda Agenda;

/* The first time at which enough nodes might have room for a job, for as long as its limit. */
typedef struct {
    Time start; /* NEVER if there is none */
    /* If they are sure to have room, and are just as many as it needs: those nodes. Else empty. */
    NodeList only_nodes;
} Opening;

/* An agenda of the jobs that the outlook has filed, with no bookings. NULL when memory runs out. */
Agenda *agenda_new(Replay *replay, const Outlook *outlook);

/* Follows the filing of a job. False when memory runs out. */
bool agenda_add_job(Agenda *agenda, const Job *job);

/* Follows the end of such a job. */
void agenda_remove_job(Agenda *agenda, const Job *job);

/* Follows any other change to a node. */
void agenda_touch_node(Agenda *agenda, uint32_t node);

/* Books a node for a time in which it is not yet booked. False when memory runs out. */
bool agenda_book(Agenda *agenda, uint32_t node, Time start, Time end);

/* Drops all the bookings. */
void agenda_clear_bookings(Agenda *agenda);

/* Finds the first opening from `from` to `last`, valid until the next call. False without memory.
 */
bool agenda_find_opening(Agenda *agenda, const Entry *entry, Time from, Time last,
                         Opening *opening);

#endif
