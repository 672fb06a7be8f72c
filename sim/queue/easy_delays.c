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

/* A lasting reason is replaced only if its job is tried. */
static bool can_tell(const Replay *replay, const Entry *later, const Entry *promised)
{
    return replay->placer.is_impartial && replay->placer.is_complete &&
           are_barred_alike(replay, later->lane) && replay->waiting.lasting_reasons == 0 &&
           has_fixed_rooms(later->lane->shape) && promised->lane->shape->has_plain_room &&
           !replay->cluster->takes_no_shortcuts;
}

static bool keeps_out_of(const Placement *placement, const Partition *partition)
{
    FOR_EACH_SHARE (share, placement)
        if (bits_has(partition->nodes, share->node))
            return false;
    return !placement->shape->claims_blocks;
}

/* Whether no job with this placement, or with less of its memory, can delay the line's promise. */
static bool spares(Promise *promise, const Line *line, Outlook *outlook, Replay *replay,
                   const Entry *later)
{
    const Placement *placement = &later->job->placement;
    if (keeps_out_of(placement, line->partition))
        return true;
    return promise_is_given(promise, replay) && promise->entry->lane->shape->has_steady_fit &&
           promise_binds(promise, outlook, replay, later) &&
           (promise_is_outlasted(promise, replay->now, later) || /* so it has just survived */
            promise_survives(promise, replay, placement));
}

/*
 * Whether jobs like `later` would all be held back for this promise, and for no other. The first
 * that a job delays decides which jobs are passed over after it, so the others must come later or
 * be spared. Nor may one of those jobs be given a promise, or have this one in another partition.
 */
static bool stands_alone(Promise *promises, const Promise *delayed, Outlook *outlook,
                         Replay *replay, const Entry *later)
{
    if (!promise_is_given(&promises[later->lane->line->number], replay) ||
        delayed->entry->job->entries.count > 1)
        return false;
    for (size_t i = 0; &promises[i] != delayed; i++)
        if (!spares(&promises[i], replay->waiting.lines.items[i], outlook, replay, later))
            return false;
    return true;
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

/* The least amount with which the placement leaves the promised job no further node. */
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

/* The least amount with which the same nodes have room for it. */
static int64_t least_alike(Replay *replay, const Entry *later)
{
    const Word *barred =
        reservations_barring(replay, later->lane->shape, replay->now, later->limit, NULL);
    Attempt attempt = placer_attempt(&replay->placer, later, &replay->state, barred);
    return search_least_alike(&replay->placer.search, &attempt);
}

int64_t least_delaying_memory(Promise *promises, const Promise *delayed, Outlook *outlook,
                              Replay *replay, const Entry *later)
{
    if (later->memory <= later->lane->entries.least.memory ||
        !can_tell(replay, later, delayed->entry) ||
        !stands_alone(promises, delayed, outlook, replay, later))
        return later->memory;
    int64_t as_harmful = least_as_harmful(replay, later, delayed);
    return max_i64(as_harmful, least_alike(replay, later));
}
