/* The steps that the queue policies have in common. */
#ifndef CHUNKSIM_SIM_QUEUE_SERVING_H
#define CHUNKSIM_SIM_QUEUE_SERVING_H

#include "sim/core/job_life.h"
#include "sim/queue/bounds.h"

/* A lane's jobs that ask for at least this much of both cannot start in this pass. */
typedef struct {
    int64_t memory;
    Time limit;
} Refusal;

/* The next entry of the pass, or NULL at its end or once the replay has failed. */
static inline Entry *serving_next(Replay *replay)
{
    return replay->has_failed ? NULL : pass_peek(&replay->waiting);
}

/*
 * Whether a pass that asked the allocator to choose would go the same way again. A job with no
 * steady fit may come to fit by losing a node, as it can with time or by asking for more memory.
 */
static inline bool serving_choices_last(const Replay *replay)
{
    return replay->placer.is_impartial && !replay->waiting.has_unsteady_lane;
}

/* Ahead of a reservation, jobs that may come to fit get a whole pass each time, and every try. */
static inline bool serving_is_unsettled(const Replay *replay)
{
    return replay->reservations.has_future && replay->waiting.has_fickle_lane;
}

/*
 * The entry that has joined the queue, behind its head, if that is all that has happened since the
 * last pass, so that what did not fit then does not now. Otherwise NULL. A job that waits in
 * several lines may have blocked one and then started in another, which takes a new pass to notice.
 */
static inline Entry *serving_only_newcomer(const Replay *replay)
{
    const Waiting *waiting = &replay->waiting;
    bool is_only = replay->served_version == replay->version && waiting->changes == 1 &&
                   waiting->newcomer != lane_head(waiting->busy.items[0]) &&
                   (waiting->lines.count == 1 ||
                    (serving_choices_last(replay) && !waiting->has_had_split_jobs)) &&
                   !serving_is_unsettled(replay) && replay->placer.is_complete &&
                   !replay->cluster->takes_no_shortcuts;
    return is_only ? waiting->newcomer : NULL;
}

/*
 * The same, while all reservations are out of reach. As one draws near, time alone changes why jobs
 * do not fit, and where they would, which some queues go by.
 */
static inline Entry *serving_newcomer_out_of_reach(const Replay *replay)
{
    Entry *newcomer = serving_only_newcomer(replay);
    return newcomer && !reservations_are_in_reach(replay, replay->now) ? newcomer : NULL;
}

/* False if the index alone shows that the lane's jobs have no room now. */
INLINED bool serving_may_fit(const Replay *replay, const Lane *lane)
{
    return lane->gauge.occupied
               ? gauge_shows_enough(&lane->gauge, &replay->state)
               : walk_counts_enough(&replay->state, lane->shape, replay->placer.is_aligned);
}

/* Rules out the lane of the pass's next entry, if the index shows that. Returns whether it did. */
INLINED bool serving_close_if_no_room(Replay *replay)
{
    if (serving_may_fit(replay, pass_lane(&replay->waiting)))
        return false;
    pass_close_lane(&replay->waiting);
    return true;
}

/* Asks for a placement now, off the `hidden` nodes, if any, and off others' reservations. */
INLINED bool serving_propose(Replay *replay, Entry *entry, const Word *hidden)
{
    return serving_may_fit(replay, entry->lane) && !bound_rules_out(replay, entry) &&
           placer_offer(replay, entry, hidden);
}

/* Starts the job if the allocator can place it off the `hidden` nodes, which may be NULL. */
bool serving_start(Replay *replay, Entry *entry, const Word *hidden);

/* Records why the entry waits. */
void serving_explain(Replay *replay, Entry *entry, Reason reason);

/* Whether a job that waits for this reason could not start even if all jobs ended. */
static inline bool blocks_nobody(Reason reason)
{
    return reason == REASON_REQUIRED_NODE_UNAVAILABLE || reason == REASON_RESERVATION;
}

/* Whether every node is there for every job, so that other jobs are all that one can wait for. */
static inline bool serving_is_all_well(const Replay *replay)
{
    return state_is_whole(&replay->state) && replay->reservations.live.count == 0;
}

/*
 * Whether the jobs wait in one line and any CPUs will do for each, so that their count says whether
 * it fits. Not where nodes must boot, since a job's deadline then depends on which it gets.
 */
static inline bool serving_goes_by_cpus(const Replay *replay)
{
    return !replay->waiting.has_had_particular_jobs && replay->waiting.lines.count == 1 &&
           replay->placer.is_complete && replay->cluster->reservations.count == 0 &&
           state_is_whole(&replay->state) && !replay->power.nodes;
}

/* Why a job found no placement at time `at`, off the `hidden` nodes, which may be NULL. */
Reason serving_find_reason(Replay *replay, const Entry *entry, Time at, const Word *hidden);

/* Whether the partition has fewer nodes up and not `hidden` than the lane's jobs need. */
bool serving_has_too_few_nodes(Replay *replay, const Lane *lane, const Word *hidden);

/* Works the reason out for now, and records it. */
Reason serving_diagnose(Replay *replay, Entry *entry, const Word *hidden);

/* What follows from a job's finding no placement, with no nodes hidden. */
Refusal serving_find_refusal(Replay *replay, const Entry *entry);

/* Moves past an entry, and past those of its lane that the refusal covers. */
void serving_skip_refused(Replay *replay, Entry *entry, Refusal refusal);

/* Moves past a job that found no placement, and past those of its lane that ask for no less. */
void serving_skip_alike(Replay *replay, Entry *entry);

/*
 * Also past those that ask for less, but are sure to find none either. Since they may wait for
 * another reason than this one does, it is for a pass that no longer goes by reasons.
 */
void serving_skip_unfit(Replay *replay, Entry *entry);

#endif
