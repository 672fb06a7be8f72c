/*
 * The blocked jobs' turns at booking. The result is always that of booking in the queue's order.
 * But booking is costly, so a job books only when a later one could start but for it, and may then
 * jump the jobs ahead that are not its rivals.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_TURNS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_TURNS_H

#include "sim/queue/backfill/bookings.h"
#include "sim/queue/backfill/chart.h"
#include "sim/queue/backfill/stake.h"

/* A jump that so many others wait for books in order, which keeps the stack small. */
enum { DEEPEST_JUMP = 8 };

/* Zeroed, it is ready for turns_restart(). */
typedef struct {
    Bookings bookings; /* first, for its hooks */
    Front front;
    uint64_t plan;         /* counts the restarts */
    size_t booked;         /* so many of the first tickets have had their turn */
    bool has_split_booker; /* one of them is of a job that comes again in a lower tier */

    bool is_charted; /* this plan's bookings are on the chart, and none are in `bookings` */
    Chart chart;

    /* For jumps. */
    bool has_had_hindrance;     /* a job that rules them out while it waits */
    const Entry *last_jumper;   /* in the queue's order, of those that this plan was asked for */
    Stake stakes[DEEPEST_JUMP]; /* of the drafts that wait, each for the next */
    size_t overhead;            /* in this plan, as a count of tickets looked at */
} Turns;

/* Drops all the bookings, to plan afresh. */
void turns_restart(Turns *turns, const Replay *replay);

/*
 * For a charted plan: whether a job can start now behind the tickets before `end`, which book as
 * far as it takes to tell. If so, the chart's `barred` nodes are those that it must keep off.
 */
bool turns_have_room_for(Turns *turns, Replay *replay, const Entry *entry, size_t end);

/*
 * Makes the bookings that were put off, up to and including a ticket's. Returns the last one made,
 * which is the ticket's if that had not booked and is not drawn in. It lasts until the next is
 * made. NULL on failure.
 */
const Booking *turns_book_through(Turns *turns, Replay *replay, size_t position);

/* Follows a job's joining the queue. */
void turns_note_queued(Turns *turns, const Replay *replay, const Job *job);

/* Whether the allocator and the waiting jobs are such that no jump could change a result. */
bool turns_allow_jumps(const Turns *turns, const Replay *replay);

/*
 * As turns_book_through(), but only the ticket's rivals book before it, and theirs. It may not book
 * at all if it could not start before `deadline`. The result is then NULL too, but the replay has
 * not failed. Jumps must be allowed, and there must be an agenda.
 */
const Booking *turns_jump(Turns *turns, Replay *replay, size_t position, Time deadline);

/* Makes the bookings that turns_book_through() would have made in place of the plan's jumps. */
void turns_fill_in_jumps(Turns *turns, Replay *replay);

/* Whether a ticket has booked out of turn in this plan. */
static inline bool turns_has_jumped(const Turns *turns, const Ticket *ticket)
{
    return ticket->jumped_in == turns->plan;
}

/* Whether a ticket from `booked` on has yet to book, and could within the stake, if any. */
static inline bool turns_is_rival(const Turns *turns, Stake *stake, const Ticket *ticket)
{
    return !turns_has_jumped(turns, ticket) && (!stake || stake_has_rival(stake, ticket));
}

#endif
