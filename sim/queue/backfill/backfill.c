/*
 * Slurm's sched/backfill. After a pass in strict order comes a second, in which each blocked job
 * books whole nodes for its expected start, and a later job starts only if it keeps clear of the
 * bookings.
 */
#include "model/base/hints.h"
#include "sim/queue/backfill/bookings.h"
#include "sim/queue/backfill/front.h"
#include "sim/queue/fifo.h"
#include "sim/queue/queues.h"

/* Jobs that ask for at least this much cannot start in this pass. */
typedef struct {
    int64_t memory;
    Time limit;
} Refusal;

enum { MOST_REFUSALS = 8 };

typedef struct {
    Refusal items[MOST_REFUSALS]; /* none rules out another */
    size_t count;
    bool rule_out_all;
} Refusals;

typedef struct {
    Bookings bookings;
    FifoPass fifo;
    Front front;
    VECTOR(Refusals) refusals; /* by lane */
    size_t hopeful_lanes;      /* whose refusals do not rule out all */
    /* Booking is costly, and is put off until a later job could start but for it. */
    size_t booked;         /* the tickets that have had their turn at it */
    bool has_split_booker; /* one of them is of a job that comes again in a lower tier */
} Backfill;

static bool is_refused(const Refusals *refusals, const Ticket *ticket)
{
    if (refusals->rule_out_all)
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
    refusals->rule_out_all = refusal.limit <= lane->entries.root->least_limit &&
                             refusal.memory <= lane->entries.root->least_memory;
    backfill->hopeful_lanes -= refusals->rule_out_all;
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
        refusals->rule_out_all = !serving_may_fit(replay, lane_head(lane));
        backfill->hopeful_lanes += !refusals->rule_out_all;
    }
    return true;
}

static const Word *booked_against(Backfill *backfill, const Replay *replay, const Entry *entry)
{
    Period run = {replay->now, deadline_of(replay->now, entry->node.limit)};
    return bookings_during(&backfill->bookings, replay, run, entry->job);
}

static bool fits_now(Backfill *backfill, Replay *replay, Entry *entry)
{
    return serving_propose(replay, entry, booked_against(backfill, replay, entry));
}

/* Whether the job also waits in a lower tier, where other jobs may stand in between. */
static bool comes_again(const Entry *entry)
{
    for (size_t i = 0; i < entry->job->entries.count; i++)
        if (entry->job->entries.items[i].node.key.major > entry->node.key.major)
            return true;
    return false;
}

/* Whether the job has had a turn at booking before this entry's place in the queue. */
static bool came_before(const Entry *entry)
{
    for (size_t i = 0; i < entry->job->entries.count; i++) {
        const Entry *other = &entry->job->entries.items[i];
        if (!other->lane->shape->is_drawn_in && tree_key_precedes(other->node.key, entry->node.key))
            return true;
    }
    return false;
}

static bool takes_a_node_of(const Bookings *bookings, const Booking *booking,
                            const Placement *placement)
{
    FOR_EACH_SHARE (share, placement)
        for (size_t i = booking->first_node; i < booking->end_node; i++)
            if (bookings->nodes.items[i] == share->node)
                return true;
    return false;
}

/* Makes the bookings that were put off, up to `end`, for as long as the job fits beside them. */
static bool fits_after_booking(Backfill *backfill, Replay *replay, Entry *entry, size_t end)
{
    Bookings *bookings = &backfill->bookings;
    Time deadline = deadline_of(replay->now, entry->node.limit);
    bool fits = fits_now(backfill, replay, entry);
    bool is_outdated = false; /* it fits, but might now be placed elsewhere */
    while (fits && backfill->booked < end) {
        const Entry *blocked = backfill->front.tickets.items[backfill->booked++].entry;
        if (blocked->lane->shape->is_drawn_in)
            continue;
        backfill->has_split_booker |= comes_again(blocked);
        if (!bookings_add(bookings, replay, blocked))
            return false;
        const Booking *booking = &bookings->made.items[bookings->made.count - 1];
        bool is_own = blocked->job == entry->job; /* then its trials have undone the placement */
        if (booking->start >= deadline && !is_own)
            continue;
        is_outdated = replay->placer.is_complete && !is_own &&
                      !takes_a_node_of(bookings, booking, &entry->job->placement);
        fits = is_outdated || fits_now(backfill, replay, entry);
    }
    return fits && (!is_outdated || fits_now(backfill, replay, entry));
}

/* What follows from a job's not fitting beside the bookings. */
static Refusal refusal_of(Backfill *backfill, Replay *replay, const Ticket *ticket)
{
    if (ticket->memory <= ticket->lane->entries.root->least_memory)
        return (Refusal){ticket->memory, ticket->limit};
    Attempt attempt = placer_attempt(&replay->placer, ticket->entry, &replay->state,
                                     booked_against(backfill, replay, ticket->entry));
    return (Refusal){search_memory_bound(&replay->placer.search, &attempt), ticket->limit};
}

static void drop_bookings(Backfill *backfill)
{
    bookings_clear(&backfill->bookings);
    backfill->booked = 0;
    backfill->has_split_booker = false;
}

/* Returns the position of the next ticket. */
APART static size_t try_to_start(Backfill *backfill, Replay *replay, size_t position)
{
    Ticket ticket = backfill->front.tickets.items[position];
    if (!serving_may_fit(replay, ticket.entry)) {
        add_refusal(backfill, ticket.lane, (Refusal){0});
        return position + 1;
    }
    /* A job is tried in all of its partitions that come together, before it books in any. */
    size_t run_start = front_run_start(&backfill->front, position);
    if (!fits_after_booking(backfill, replay, ticket.entry, run_start)) {
        /* What holds for this job need not for one that has made some of the bookings. */
        if (replay->placer.is_complete && !replay->cluster->takes_no_shortcuts &&
            !backfill->has_split_booker)
            add_refusal(backfill, ticket.lane, refusal_of(backfill, replay, &ticket));
        return position + 1;
    }
    bool leaves_bookings = came_before(backfill->front.tickets.items[run_start].entry);
    job_start(replay, ticket.entry);
    position = front_count_before(&backfill->front, ticket.entry->node.key);
    backfill->booked = position;
    if (leaves_bookings) {
        drop_bookings(backfill);
        replay_require(replay, survey_lanes(backfill, replay));
    }
    return position;
}

static void fill_gaps(Backfill *backfill, Replay *replay)
{
    Front *front = &backfill->front;
    size_t position = 1; /* the first job is known to be blocked */
    drop_bookings(backfill);
    for (size_t left = replay->setup.policy.backfill_depth - 1;
         left > 0 && backfill->hopeful_lanes > 0 && !replay->has_failed; left--) {
        if (position >= front->tickets.count &&
            (!replay_require(
                 replay, front_extend(front, replay->arena, &replay->waiting, position + left)) ||
             position >= front->tickets.count))
            return;
        const Ticket *ticket = &front->tickets.items[position];
        position = is_refused(&backfill->refusals.items[ticket->lane->number], ticket)
                       ? position + 1
                       : try_to_start(backfill, replay, position);
    }
}

static void serve(void *self, Replay *replay)
{
    Backfill *backfill = self;
    fifo_serve(&backfill->fifo, replay);
    if (replay->waiting.busy.count > 0 && replay_require(replay, survey_lanes(backfill, replay)))
        fill_gaps(backfill, replay);
}

static void job_queued(void *self, Replay *replay, Job *job)
{
    front_add(&((Backfill *)self)->front, job);
}

static void job_starting(void *self, Replay *replay, Job *job)
{
    front_remove(&((Backfill *)self)->front, job);
    outlook_job_starting(&((Backfill *)self)->bookings.outlook, replay, job);
}

/* A job that ends while it waits has lost its entries by now. */
static void job_retired(void *self, Replay *replay, Job *job)
{
    if (!job_is_placed(job) && job->state != JOB_REJECTED)
        ((Backfill *)self)->front.tickets.count = 0;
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
    .reason_unseen = REASON_PRIORITY,
};
