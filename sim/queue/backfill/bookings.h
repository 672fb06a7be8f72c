/* The whole nodes that blocked jobs book, during one pass, for their expected starts. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_BOOKINGS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_BOOKINGS_H

#include "sim/queue/backfill/openings.h"

typedef struct {
    Time start, end;
    size_t first_node, end_node; /* in `nodes` */
    const Job *job;
    const Lane *lane;
    int64_t memory;
} Booking;

/* Zeroed, it is ready. */
typedef struct {
    Outlook outlook;
    Forecast *forecast; /* NULL until it is needed, as are `barred` and the agenda */
    Word *barred;
    Openings openings;

    VECTOR(Booking) made;
    NodeList nodes;
    size_t on_agenda;     /* how many of those made are on it */
    uint32_t times_tried; /* in this pass */
} Bookings;

/* For the queue's observer. Their `self` must begin with Bookings. */
Hook bookings_job_stopping;
void bookings_node_changed(void *self, Replay *replay, uint32_t node);

/* Drops them all, for a new pass. */
void bookings_clear(Bookings *bookings);

/* Books nodes for a job, at the first time within the window at which it fits. False on failure. */
bool bookings_add(Bookings *bookings, Replay *replay, const Entry *entry);

/* The nodes that jobs other than `except` have booked within a period; NULL if there are none. */
const Word *bookings_during(Bookings *bookings, const Replay *replay, Period period,
                            const Job *except);

#endif
