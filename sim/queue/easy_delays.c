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

/*
 * With several lines, a job might delay another promise first. A lasting reason is replaced only if
 * its job is tried.
 */
static bool can_tell(const Replay *replay, const Entry *later, const Attempt *promised)
{
    return replay->placer.is_impartial && replay->placer.is_complete &&
           replay->waiting.lines.count == 1 && are_barred_alike(replay, later->lane) &&
           replay->waiting.lasting_reasons == 0 && has_fixed_rooms(later->lane->shape) &&
           promised->shape->has_plain_room && !replay->cluster->takes_no_shortcuts;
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
static int64_t least_as_harmful(const Entry *later, const Attempt *promised)
{
    int64_t least = 0;
    FOR_EACH_SHARE (share, &later->job->placement) {
        int64_t lack = lacking_memory(promised, share->node);
        if (lack > 0 && share->memory > 0)
            least = max_i64(least, later->memory - (lack - 1) / (share->memory / later->memory));
    }
    return least;
}

int64_t least_delaying_memory(Replay *replay, const Entry *later, const Attempt *promised)
{
    if (later->memory <= later->lane->entries.least.memory || !can_tell(replay, later, promised))
        return later->memory;
    const Word *barred =
        reservations_barring(replay, later->lane->shape, replay->now, later->limit, NULL);
    Attempt attempt = placer_attempt(&replay->placer, later, &replay->state, barred);
    return max_i64(least_as_harmful(later, promised),
                   search_least_alike(&replay->placer.search, &attempt));
}
