/*
 * Slurm's sched/backfill. After a pass in strict order comes a second, in which each blocked job
 * books whole nodes for its expected start, and a later job starts only if it keeps clear of the
 * bookings.
 */
#include "model/base/hints.h"
#include "sim/queue/backfill/turns.h"
#include "sim/queue/fifo.h"
#include "sim/queue/hopeless.h"
#include "sim/queue/queues.h"

enum { MOST_REFUSALS = 8 };

typedef struct {
    Refusal items[MOST_REFUSALS]; /* none rules out another */
    size_t count;
    Time longest; /* a longer limit is refused with any memory */
} Refusals;

typedef struct {
    Turns turns;
    FifoPass fifo;
    size_t reached; /* the tickets that the last pass dealt with */
    size_t resumed; /* the tickets ahead of the job that this pass started last */
    Stake stake;
    const Word *barred;        /* by the bookings, from the job that was tried last; or NULL */
    VECTOR(Refusals) refusals; /* by lane */
    size_t hopeful_lanes;      /* whose refusals do not rule out all */
} Backfill;

static bool is_refused(const Refusals *refusals, const Ticket *ticket)
{
    if (ticket->limit > refusals->longest)
        return true;
    for (size_t i = 0; i < refusals->count; i++)
        if (ticket->limit >= refusals->items[i].limit &&
            ticket->memory >= refusals->items[i].memory)
            return true;
    return false;
}

static void add_refusal(Backfill *backfill, const Lane *lane, Refusal refusal)
{
    Refusals *refusals = &backfill->refusals.items[lane->number];
    size_t kept = 0;
    for (size_t i = 0; i < refusals->count && kept < MOST_REFUSALS - 1; i++)
        if (refusals->items[i].limit < refusal.limit || refusals->items[i].memory < refusal.memory)
            refusals->items[kept++] = refusals->items[i];
    refusals->items[kept] = refusal;
    refusals->count = kept + 1;
    if (refusal.memory <= lane->entries.least.memory) {
        refusals->longest = refusal.limit - 1;
        backfill->hopeful_lanes -= refusal.limit <= lane->entries.least.limit;
    }
}

/* Starts the refusals afresh, from what the index shows. */
static bool survey_lanes(Backfill *backfill, Replay *replay)
{
    const Waiting *waiting = &replay->waiting;
    if (!VECTOR_RESERVE(replay->arena, &backfill->refusals, waiting->lanes.count))
        return false;
    backfill->hopeful_lanes = 0;
    for (size_t i = 0; i < waiting->busy.count; i++) {
        const Lane *lane = waiting->busy.items[i];
        Refusals *refusals = &backfill->refusals.items[lane->number];
        refusals->count = 0;
        refusals->longest = serving_may_fit(replay, lane) ? NEVER : -1;
        backfill->hopeful_lanes += refusals->longest >= 0;
    }
    return true;
}

static bool fits_now(Backfill *backfill, Replay *replay, Entry *entry)
{
    Period run = {replay->now, deadline_of(replay->now, entry->limit)};
    backfill->barred = bookings_during(&backfill->turns.bookings, replay, run, entry->job);
    return serving_propose(replay, entry, backfill->barred);
}

/* Whether the job has had a turn at booking before this entry's place in the queue. */
static bool came_before(const Entry *entry)
{
    for (size_t i = 0; i < entry->job->entries.count; i++) {
        const Entry *other = &entry->job->entries.items[i];
        if (!other->lane->shape->is_drawn_in && key_precedes(other->key, entry->key))
            return true;
    }
    return false;
}

static bool takes_a_node_of(const Bookings *bookings, const Booking *booking,
                            const Placement *placement)
{
    for (size_t i = booking->first_node; i < booking->end_node; i++)
        if (placement_has_node(placement, bookings->nodes.items[i]))
            return true;
    return false;
}

/* The stake of a job that is tried behind the tickets up to `end`; NULL if all count as rivals. */
static Stake *stake_of(Backfill *backfill, Replay *replay, const Entry *entry, size_t end)
{
    if (backfill->turns.booked >= end || came_before(entry))
        return NULL;
    const Agenda *agenda = bookings_agenda(&backfill->turns.bookings, replay);
    return agenda && stake_out(&backfill->stake, agenda, entry, end - backfill->turns.booked)
               ? &backfill->stake
               : NULL;
}

/*
 * Has the rivals of a job that fits, among the tickets up to `end`, book until one takes a node
 * from it. Returns whether its placement still stands.
 */
static bool outlasts_rivals(Backfill *backfill, Replay *replay, const Entry *entry, size_t end)
{
    Turns *turns = &backfill->turns;
    Stake *stake = stake_of(backfill, replay, entry, end);
    bool may_jump = stake && turns_allow_jumps(turns, replay);
    Time deadline = deadline_of(replay->now, entry->limit);
    bool is_outdated = false; /* it fits, but might now be placed elsewhere */
    for (size_t position = turns->booked; position < end; position++) {
        const Ticket *ticket = &turns->front.tickets.items[position];
        if (!turns_is_rival(turns, stake, ticket) || ticket->entry->lane->shape->is_drawn_in)
            continue;
        const Booking *booking = may_jump ? turns_jump(turns, replay, position, deadline)
                                          : turns_book_through(turns, replay, position);
        /* The job's own booking is no obstacle, but the trials for it undo the placement. */
        if (replay->has_failed || ticket->entry->job == entry->job)
            return false;
        if (!booking || booking->start >= deadline)
            continue;
        if (!replay->placer.is_complete ||
            takes_a_node_of(&turns->bookings, booking, &entry->job->placement))
            return false;
        is_outdated = true;
    }
    return !is_outdated;
}

static bool fits_after_booking(Backfill *backfill, Replay *replay, Entry *entry, size_t end)
{
    if (backfill->turns.is_charted)
        return turns_have_room_for(&backfill->turns, replay, entry, end) &&
               serving_propose(replay, entry, backfill->turns.chart.barred);
    while (!replay->has_failed && fits_now(backfill, replay, entry))
        if (outlasts_rivals(backfill, replay, entry, end))
            return true;
    return false;
}

/* What follows from a job's not fitting beside the bookings. */
static Refusal refusal_of(Backfill *backfill, Replay *replay, const Ticket *ticket)
{
    if (replay->reservations.has_future && !backfill->barred && !serving_is_unsettled(replay))
        return serving_find_refusal(replay, ticket->entry);
    if (ticket->memory <= ticket->entry->lane->entries.least.memory)
        return (Refusal){ticket->memory, ticket->limit};
    Attempt attempt =
        placer_attempt(&replay->placer, ticket->entry, &replay->state, backfill->barred);
    return (Refusal){search_memory_bound(&replay->placer.search, &attempt), ticket->limit};
}

/* Returns the position of the next ticket. */
APART static size_t try_to_start(Backfill *backfill, Replay *replay, size_t position)
{
    Turns *turns = &backfill->turns;
    const Front *front = &turns->front;
    Ticket ticket = front->tickets.items[position];
    const Lane *lane = replay->waiting.lanes.items[ticket.lane];
    if (!serving_may_fit(replay, lane)) {
        add_refusal(backfill, lane, (Refusal){0});
        return position + 1;
    }
    /*
     * A job is tried in all of its partitions that come together, before it books in any. Those
     * that stood apart until another job started have booked already.
     */
    size_t run_start = front_run_start(front, backfill->resumed, position);
    if (!fits_after_booking(backfill, replay, ticket.entry, run_start)) {
        /* A refusal would not hold for a job that has made some of the bookings itself. */
        if (replay->placer.is_complete && !replay->cluster->takes_no_shortcuts &&
            !turns->has_split_booker)
            add_refusal(backfill, lane, refusal_of(backfill, replay, &ticket));
        return position + 1;
    }
    bool leaves_bookings = came_before(front->tickets.items[run_start].entry);
    SortKey unbooked = front->tickets.items[turns->booked].entry->key;
    job_start(replay, ticket.entry);
    turns->booked = front_count_before(front, unbooked);
    backfill->resumed = front_count_before(front, ticket.entry->key);
    bookings_note_start(&turns->bookings, replay, ticket.entry);
    if (turns->is_charted)
        replay_require(replay, chart_add_job(&turns->chart, replay->arena, ticket.entry->job));
    if (leaves_bookings) {
        turns_restart(turns, replay);
        replay_require(replay, survey_lanes(backfill, replay));
    }
    return backfill->resumed;
}

/* Whether a new pass would go just as the last did, as far as that got. */
static bool can_go_on(const Backfill *backfill, const Replay *replay)
{
    const Entry *newcomer = serving_only_newcomer(replay);
    return newcomer && replay->now < backfill->turns.bookings.firm_until &&
           (!backfill->turns.bookings.has_chosen || serving_choices_last(replay)) &&
           (!backfill->turns.is_charted ||
            chart_suits(replay, &backfill->turns.bookings.outlook)) &&
           front_count_before(&backfill->turns.front, newcomer->key) >= backfill->reached;
}

static void fill_gaps(Backfill *backfill, Replay *replay)
{
    Front *front = &backfill->turns.front;
    if (!can_go_on(backfill, replay)) {
        turns_restart(&backfill->turns, replay);
        backfill->reached = 1; /* the first job is known to be blocked */
    } else if (replay->waiting.has_unsteady_lane) {
        /* Whether a newcomer with no steady fit fits depends on which bookings have been made. */
        turns_fill_in_jumps(&backfill->turns, replay);
    }
    backfill->resumed = 0;
    size_t position = backfill->reached;
    if (position == replay->setup.policy.backfill_depth ||
        !replay_require(replay, survey_lanes(backfill, replay)))
        return;
    for (size_t left = replay->setup.policy.backfill_depth - position;
         left > 0 && backfill->hopeful_lanes > 0 && !replay->has_failed; left--) {
        if (position >= front->tickets.count &&
            (!replay_require(
                 replay, front_extend(front, replay->arena, &replay->waiting, position + left)) ||
             position >= front->tickets.count))
            break;
        const Ticket *ticket = &front->tickets.items[position];
        position = is_refused(&backfill->refusals.items[ticket->lane], ticket)
                       ? position + 1
                       : try_to_start(backfill, replay, position);
    }
    backfill->reached = position;
}

static void serve(void *self, Replay *replay)
{
    Backfill *backfill = self;
    fifo_serve(&backfill->fifo, replay);
    if (replay->waiting.busy.count > 0)
        fill_gaps(backfill, replay);
}

static void job_queued(void *self, Replay *replay, Job *job)
{
    hopeless_job_queued(NULL, replay, job);
    Turns *turns = &((Backfill *)self)->turns;
    front_add(&turns->front, job);
    turns_note_queued(turns, replay, job);
}

static void job_starting(void *self, Replay *replay, Job *job)
{
    front_remove(&((Backfill *)self)->turns.front, job);
    outlook_job_starting(&((Backfill *)self)->turns.bookings.outlook, replay, job);
}

/* A job that ends while it waits has lost its entries by now. */
static void job_retired(void *self, Replay *replay, Job *job)
{
    if (!job_is_placed(job) && job->state != JOB_REJECTED)
        ((Backfill *)self)->turns.front.tickets.count = 0;
}

const Queue BACKFILL_QUEUE = {
    .name = "backfill",
    .self_size = sizeof(Backfill),
    .serve = serve,
    .observer = {.at = {[JOB_QUEUED] = job_queued,
                        [JOB_STARTING] = job_starting,
                        [JOB_STOPPING] = bookings_job_stopping,
                        [JOB_RETIRED] = job_retired},
                 .node_changed = bookings_node_changed},
};
