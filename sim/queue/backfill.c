/*
 * Slurm's sched/backfill. After a pass in strict order comes a second, in which each blocked job
 * books whole nodes for its expected start, and a later job starts only if it keeps clear of the
 * bookings.
 */
#include "sim/queue/fifo.h"
#include "sim/queue/forecast.h"
#include "sim/queue/queues.h"

typedef struct {
    Time start, end;
    size_t first_node, end_node; /* in the pass's `booked` */
    const Lane *lane;
    int64_t memory;
} Booking;

typedef struct {
    Outlook outlook;
    FifoPass fifo;
    Forecast *forecast;
    Word *barred;

    VECTOR(Booking) bookings;
    NodeList booked;
    /* Booking is costly, and is put off until a later job could start but for it. */
    VECTOR(Entry *) unbooked;
} Backfill;

/* The nodes that are booked for some of the time from `start` to `end`; NULL if none are. */
static const Word *booked_during(Backfill *backfill, const Replay *replay, Time start, Time end)
{
    bool has_any = false;
    for (const Booking *booking = backfill->bookings.items;
         booking && booking < backfill->bookings.items + backfill->bookings.count; booking++) {
        if (booking->start >= end || booking->end <= start)
            continue;
        if (!has_any)
            bits_clear(backfill->barred, replay->cluster->node_words);
        has_any = true;
        for (size_t i = booking->first_node; i < booking->end_node; i++)
            bits_add(backfill->barred, backfill->booked.items[i]);
    }
    return has_any ? backfill->barred : NULL;
}

/* The next time at which a job ends, a booking ends, or a reservation begins or ends. */
static Time next_chance(const Backfill *backfill, const Replay *replay, Time after)
{
    Time next = forecast_next_deadline(backfill->forecast);
    for (size_t i = 0; i < backfill->bookings.count; i++)
        if (backfill->bookings.items[i].end > after)
            next = min_i64(next, backfill->bookings.items[i].end);
    for (size_t i = 0; i < replay->cluster->reservations.count; i++) {
        const Reservation *reservation = &replay->cluster->reservations.items[i];
        if (replay->reservations.exists[i] && reservation->end > after)
            next =
                min_i64(next, reservation->start > after ? reservation->start : reservation->end);
    }
    return next;
}

static bool fits_at(Backfill *backfill, Replay *replay, const Entry *entry, Time start)
{
    forecast_move(backfill->forecast, &backfill->outlook, start);
    Attempt attempt = placer_attempt(&replay->placer, entry, &backfill->forecast->state, NULL);
    if (!reservations_allow_start(replay, attempt.shape, start) || !walk_could_succeed(&attempt))
        return false;
    const Word *booked =
        booked_during(backfill, replay, start, deadline_of(start, entry->node.limit));
    attempt.barred = reservations_barring(replay, attempt.shape, start, entry->node.limit, booked);
    return placer_try(replay, entry, &attempt, start);
}

/* Room only shrinks during a pass, so a job starts no sooner than one like it that asked for no
 * more. */
static Time soonest_start(const Backfill *backfill, const Entry *entry, Time now)
{
    Time start = now;
    for (size_t i = 0; i < backfill->bookings.count; i++) {
        const Booking *booking = &backfill->bookings.items[i];
        if (booking->lane == entry->lane && booking->memory <= entry->node.memory &&
            booking->end <= deadline_of(booking->start, entry->node.limit))
            start = max_i64(start, booking->start);
    }
    return start;
}

/* A job with no room within the window gets a booking of no nodes, just beyond it. */
static bool book(Backfill *backfill, Replay *replay, const Entry *entry)
{
    Time last_start = replay->now + replay->setup.policy.backfill_window;
    Time start = soonest_start(backfill, entry, replay->now);
    if (start > last_start)
        return true;
    while (start <= last_start && !fits_at(backfill, replay, entry, start) && !replay->has_failed)
        start = next_chance(backfill, replay, start);
    const Plan *plan = &replay->placer.search.plan;
    uint32_t nodes = start > last_start || replay->has_failed ? 0 : plan->count;
    start = min_i64(start, last_start + 1);
    Booking booking = {start,
                       deadline_of(start, entry->node.limit),
                       backfill->booked.count,
                       backfill->booked.count + nodes,
                       entry->lane,
                       entry->node.memory};
    for (uint32_t i = 0; i < nodes; i++)
        if (!VECTOR_PUSH(replay->arena, &backfill->booked, plan->rooms[i].node))
            return false;
    return VECTOR_PUSH(replay->arena, &backfill->bookings, booking);
}

static bool fits_now(Backfill *backfill, Replay *replay, Entry *entry)
{
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL);
    return walk_could_succeed(&attempt) &&
           serving_propose(replay, entry,
                           booked_during(backfill, replay, replay->now,
                                         deadline_of(replay->now, entry->node.limit)));
}

/* Makes the bookings that were put off, for as long as the job still fits beside them. */
static bool fits_after_booking(Backfill *backfill, Replay *replay, Entry *entry, size_t *booked)
{
    Time deadline = deadline_of(replay->now, entry->node.limit);
    bool fits = fits_now(backfill, replay, entry);
    while (fits && *booked < backfill->unbooked.count) {
        const Entry *blocked = backfill->unbooked.items[(*booked)++];
        size_t next = backfill->bookings.count;
        if (blocked->job->state == JOB_PENDING && blocked->job != entry->job &&
            !replay_require(replay, book(backfill, replay, blocked)))
            return false;
        if (next < backfill->bookings.count && backfill->bookings.items[next].start < deadline)
            fits = fits_now(backfill, replay, entry);
    }
    return fits;
}

static bool any_lane_has_room(const Replay *replay)
{
    for (size_t i = 0; i < replay->waiting.open.count; i++) {
        const Entry *next = replay->waiting.open.items[i]->next;
        Attempt attempt =
            next ? placer_attempt(&replay->placer, next, &replay->state, NULL) : (Attempt){0};
        if (next && walk_could_succeed(&attempt))
            return true;
    }
    return false;
}

static void fill_gaps(Backfill *backfill, Replay *replay)
{
    size_t booked = 0;
    backfill->bookings.count = backfill->booked.count = backfill->unbooked.count = 0;
    pass_rewind(&replay->waiting);
    bool has_room = any_lane_has_room(replay);
    Entry *entry = NULL;
    for (uint32_t seen = 0;
         has_room && seen < replay->setup.policy.backfill_depth && (entry = serving_next(replay));
         seen++) {
        if (seen > 0 && fits_after_booking(backfill, replay, entry, &booked)) {
            job_start(replay, entry);
            has_room = any_lane_has_room(replay);
            continue;
        }
        pass_skip(entry);
        if (!entry->lane->shape->is_drawn_in)
            replay_require(replay, VECTOR_PUSH(replay->arena, &backfill->unbooked, entry));
        if (!entry->lane->next)
            has_room = any_lane_has_room(replay);
    }
}

static void serve(void *self, Replay *replay)
{
    Backfill *backfill = self;
    fifo_serve(&backfill->fifo, replay);
    if (replay->waiting.busy.count == 0)
        return;
    if (!backfill->forecast) {
        backfill->forecast = outlook_add_forecast(&backfill->outlook, replay);
        backfill->barred = cluster_node_set(replay->cluster, replay->arena, NULL);
    }
    if (!backfill->forecast || !backfill->barred)
        replay_require(replay, false);
    else if (!replay->has_failed)
        fill_gaps(backfill, replay);
}

const Queue BACKFILL_QUEUE = {
    .name = "backfill",
    .self_size = sizeof(Backfill),
    .serve = serve,
    .observer = OUTLOOK_OBSERVER,
    .reason_unseen = REASON_PRIORITY,
};
