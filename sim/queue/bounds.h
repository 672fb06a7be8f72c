/*
 * The memory from which on a lane's jobs find too few nodes with room.
 *
 * The index sorts nodes by their GPUs, so it takes a visit to many of them to learn that memory or
 * CPUs keep a job out. Until something happens to the nodes themselves, only those that jobs have
 * left since can raise such a bound. So it is kept from pass to pass, and only they are visited.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BOUNDS_H
#define CHUNKSIM_SIM_QUEUE_BOUNDS_H

#include "sim/core/replay.h"

/* For bound_rules_out(): the lane's bound now, or INT64_MAX if it has lapsed. */
int64_t bound_recall(Replay *replay, Lane *lane);

/*
 * For a job that has found no placement: the lane's bound, which is surveyed anew unless it rules
 * the job out already. INT64_MAX if it does not even then.
 */
int64_t bound_learn(Replay *replay, const Entry *entry);

/* The end of a job that claims blocks opens more nodes than it had, so then no bound is learnt. */
static inline bool bound_can_last(const Replay *replay, const Lane *lane)
{
    return replay->state.claims == 0 && !lane->shape->claims_blocks;
}

/* Whether what was learnt shows that the job has no room now. */
static inline bool bound_rules_out(Replay *replay, const Entry *entry)
{
    return entry->lane->bound.is_known && entry->memory >= bound_recall(replay, entry->lane);
}

#endif
