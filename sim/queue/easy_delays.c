#include "sim/queue/easy_delays.h"

/* Whether its memory decides only which nodes have room for it, and not how much. */
static bool has_fixed_rooms(const Shape *shape)
{
    return shape->has_plain_room && shape->demand.memory_basis != MEMORY_PER_CPU;
}

/* Ahead of a reservation, a job's nodes may depend on its limit. */
static bool are_barred_alike(const Replay *replay, const Lane *lane)
{
    return reservations_shortest_alike(replay, lane->shape, lane->longest_limit) <=
           lane->entries.least.limit;
}

/* A job must be tried to have its lasting reason replaced, or to be given its line's promise. */
static bool can_tell(const Promises *promises, const Replay *replay, const Lane *lane)
{
    return replay->placer.is_impartial && replay->placer.is_complete &&
           are_barred_alike(replay, lane) && has_fixed_rooms(lane->shape) &&
           replay->waiting.lasting_reasons == 0 &&
           promise_is_given(promise_of(promises, lane->line), replay) &&
           !replay->cluster->takes_no_shortcuts;
}

/* A job in several partitions may be in the lane too, and does not delay its own promise. */
static bool is_plain(const Promise *promise)
{
    const Shape *shape = promise->entry->lane->shape;
    return shape->has_plain_room && promise->entry->job->entries.count <= 1;
}

/* The least memory with which the same nodes have room for the job. */
static int64_t least_alike(Replay *replay, const Entry *later)
{
    const Word *barred =
        reservations_barring(replay, later->lane->shape, replay->now, later->limit, NULL);
    Attempt attempt = placer_attempt(&replay->placer, later, &replay->state, barred);
    return search_least_alike(&replay->placer.search, &attempt);
}

/* What a node lacks for the promised job, if more memory is all that it needs. Otherwise 0. */
static int64_t lacking_memory(const Attempt *promised, uint32_t index)
{
    const NodeState *node = &promised->state->nodes[index];
    Attempt without_memory = *promised;
    without_memory.memory = 0;
    if (!bits_has(promised->shape->eligible, index) ||
        !room_measure(&without_memory, index, &(Room){0}))
        return 0;
    return max_i64(attempt_least_memory(promised, shape_use(promised->shape, node->pool)) -
                       node->free_memory,
                   0);
}

/* The least memory with which the job's placement leaves the promised job no further node. */
static int64_t least_as_harmful(Replay *replay, const Entry *later, const Promise *delayed)
{
    Attempt promised = promise_attempt(delayed, replay);
    int64_t least = 0;
    forecast_hold(delayed->forecast, &later->job->placement, true);
    FOR_EACH_SHARE (share, &later->job->placement) {
        int64_t lack = lacking_memory(&promised, share->node);
        if (lack > 0 && share->memory > 0)
            least = max_i64(least, later->memory - (lack - 1) / (share->memory / later->memory));
    }
    forecast_hold(delayed->forecast, &later->job->placement, false);
    return least;
}

/* Either job may want a whole block, and so mind the other's nodes. */
static bool keeps_out_of(const Replay *replay, const Placement *placement, const Line *line)
{
    FOR_EACH_SHARE (share, placement)
        if (bits_has(line->partition->nodes, share->node))
            return false;
    return replay->cluster->topology.kind != TOPOLOGY_BLOCKS;
}

typedef enum { HARM_NONE, HARM_DONE, HARM_UNKNOWN } Harm;

/*
 * What the job's placement, if it lasted, would do to the promise that the line has or may yet get.
 * Where it does no harm, it does none with less memory either.
 */
static Harm harm_to(const Line *line, Promises *promises, Replay *replay, const Entry *later)
{
    Promise *promise = promise_of(promises, line);
    if (keeps_out_of(replay, &later->job->placement, line))
        return HARM_NONE;
    if (!promise_is_given(promise, replay))
        return pass_has_more_of(&replay->waiting, line) ? HARM_UNKNOWN : HARM_NONE;
    if (!is_plain(promise) || !promise->entry->lane->shape->has_steady_fit)
        return HARM_UNKNOWN;
    return promise_binds(promise, &promises->outlook, replay, later) &&
                   !promise_survives(promise, replay, &later->job->placement)
               ? HARM_DONE
               : HARM_NONE;
}

/*
 * The least memory with which a job like `later` is sure to be held back for the same promise. One
 * that delayed an earlier line's would change which jobs are passed over after it.
 */
static int64_t least_delaying_memory(Promises *promises, const Promise *delayed, Replay *replay,
                                     const Entry *later)
{
    if (later->memory <= later->lane->entries.least.memory || !is_plain(delayed))
        return later->memory;
    for (Line **line = replay->waiting.lines.items; promise_of(promises, *line) != delayed; line++)
        if (harm_to(*line, promises, replay, later) != HARM_NONE)
            return later->memory;
    int64_t as_harmful = least_as_harmful(replay, later, delayed);
    return max_i64(as_harmful, least_alike(replay, later));
}

/* The job as it would be with the most memory that any left in its lane may ask for. */
static Entry enlarge(const Entry *later)
{
    Entry largest = *later;
    largest.memory = min_i64(later->lane->most_memory, later->lane->filter.below - 1);
    return largest;
}

/*
 * Where memory makes no difference, the limit alone says whether a job of the lane may start. Finds
 * the longest with which it may. False if memory might make one.
 */
static bool find_longest_harmless(Promises *promises, Replay *replay, const Entry *later,
                                  Time *limit)
{
    int64_t least = later->lane->entries.least.memory;
    Entry largest = enlarge(later);
    if (later->memory == 0 || replay->reservations.has_future ||
        least_alike(replay, &largest) > least)
        return false;
    FOR_EACH_SHARE (share, &later->job->placement)
        share->memory = share->memory / later->memory * largest.memory;
    *limit = NEVER;
    for (size_t i = 0; i < promises->by_line.count; i++) {
        const Promise *promise = &promises->by_line.items[i];
        Harm harm = harm_to(replay->waiting.lines.items[i], promises, replay, &largest);
        if (harm == HARM_UNKNOWN ||
            (harm == HARM_DONE && least_as_harmful(replay, &largest, promise) > least))
            return false;
        if (harm == HARM_DONE)
            *limit = min_i64(*limit, promise->forecast->horizon - replay->now);
    }
    return true;
}

Delaying delaying_like(Promises *promises, const Promise *delayed, Replay *replay,
                       const Entry *later)
{
    Delaying delaying = {delayed->forecast->horizon - replay->now, later->memory};
    if (!can_tell(promises, replay, later->lane))
        return delaying;
    delaying.least_memory = least_delaying_memory(promises, delayed, replay, later);
    /* Two promises can take turns at holding jobs back, each letting in what the other left out. */
    Time before = later->lane->filter.short_limit;
    Time limit = 0;
    bool is_new_turn = before != NEVER && before != delaying.short_limit;
    return is_new_turn && find_longest_harmless(promises, replay, later, &limit)
               ? (Delaying){limit, 0}
               : delaying;
}
