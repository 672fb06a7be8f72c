/* The whole nodes that blocked jobs book for their expected starts. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_BOOKINGS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_BOOKINGS_H

#include "sim/queue/backfill/batches.h"
#include "sim/queue/backfill/glimpse.h"

typedef struct {
    Time start, end;
    size_t first_node, end_node;   /* in `nodes` */
    size_t first_batch, end_batch; /* the same in `batches`, once it is confirmed */
    const Job *job;
    const Lane *lane;
    int64_t memory;
} Booking;

/* A booking that is yet to be confirmed. One that is dropped leaves its nodes in `nodes`. */
typedef struct {
    Booking booking;
    bool had_choice; /* of nodes */
} Draft;

/* Zeroed, it is ready. */
typedef struct {
    Outlook outlook;
    Forecast *forecast; /* NULL until it is needed, as are `barred` and the agenda */
    Word *barred;
    Openings openings;
    Glimpse glimpse;

    VECTOR(Booking) made;
    NodeList nodes;       /* of those, and of drafts */
    Batches batches;      /* of those alone, for barring them */
    uint64_t times_tried; /* in the whole replay */
    Time firm_until;      /* a pass before this would make the same, if jobs have only started... */
    bool has_chosen;      /* ...or if none has, once the allocator has had a choice of nodes */
} Bookings;

/* For the queue's observer. Their `self` must begin with Bookings. */
Hook bookings_job_stopping;
void bookings_node_changed(void *self, Replay *replay, uint32_t node);

/* Drops them all, to plan afresh. */
void bookings_clear(Bookings *bookings);

/*
 * Finds nodes for a job, at the first time within the window and before a deadline at which it
 * fits. A job with no room then gets no nodes, and a start just beyond. False on failure.
 */
bool bookings_draft(Bookings *bookings, Replay *replay, const Entry *entry, Time deadline,
                    Draft *draft);

/*
 * The nodes that bear on a draft: if no other job books one of them within its period, it stands.
 * The list is borrowed until the next draft, and may come from a new search of the agenda, which
 * must exist. False if they are too many to list, and on failure.
 */
bool bookings_list_options(Bookings *bookings, Replay *replay, const Entry *entry,
                           const Draft *draft, NodeList *options);

/* Makes a draft a booking. False when memory runs out. */
bool bookings_confirm(Bookings *bookings, Replay *replay, const Draft *draft);

/* The one that was confirmed last. It lasts until the next is. */
static inline const Booking *bookings_last(const Bookings *bookings)
{
    return &bookings->made.items[bookings->made.count - 1];
}

/* Notes a booking's bearing on `firm_until` and `has_chosen`. One without nodes starts NEVER. */
void bookings_limit_firmness(Bookings *bookings, const Replay *replay, Time start, bool had_choice);

/* Follows a start during a pass. */
void bookings_note_start(Bookings *bookings, const Replay *replay, const Entry *started);

/* Files the jobs that have started, and returns the agenda; NULL if none is kept yet. */
const Agenda *bookings_agenda(Bookings *bookings, Replay *replay);

/* The nodes that jobs other than `except` have booked within a period; NULL if there are none. */
const Word *bookings_during(Bookings *bookings, const Replay *replay, Period period,
                            const Job *except);

#endif
