#include "sim/queue/easy_delays.h"

#include "sim/queue/serving.h"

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
 * A promised time is kept until a job ends, though a boot, a reservation that draws near or an
 * unsteady fit may outdate it. It then matters which job had it worked out, and jobs anywhere seem
 * to delay it. With one line, the job that was just held back has settled both.
 */
static bool do_promises_last(const Outlook *outlook, const Replay *replay)
{
    return replay->waiting.lines.count == 1 ||
           !(replay->power.nodes || replay->waiting.has_unsteady_lane ||
             serving_is_unsettled(replay) ||
             reservations_are_in_reach(replay, outlook_first_deadline(outlook)));
}

/*
 * A job must be tried to have its lasting reason replaced, or to be given its line's promise. One
 * that waits in several lines may be the promised job itself.
 */
static bool may_go_untried(const Promises *promises, const Replay *replay, const Lane *lane)
{
    return replay->waiting.lasting_reasons == 0 && !replay->waiting.has_had_split_jobs &&
           promise_is_given(promise_of(promises, lane->line), replay);
}

/* Whether one of the lane's jobs can stand for all that have room on the same nodes. */
static bool can_tell(const Promises *promises, const Replay *replay, const Lane *lane)
{
    return replay->placer.is_impartial && replay->placer.is_complete &&
           are_barred_alike(replay, lane) && has_fixed_rooms(lane->shape) &&
           !replay->cluster->takes_no_shortcuts && do_promises_last(&promises->outlook, replay) &&
           may_go_untried(promises, replay, lane);
}

/* Whether a job that delays it would also do so with more memory on the same nodes. */
static bool suffers_from_more_memory(const Promise *promise)
{
    return promise->entry->lane->shape->has_plain_room;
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
    const NodeState *node = state_node(promised->state, index);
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

/* Under blocks, a job that wants a whole one minds nodes outside its partition too. */
static bool may_bear_on(const Line *line, const Replay *replay, const Placement *placement)
{
    return placement_touches(placement, line->partition->nodes) ||
           replay->cluster->topology.kind == TOPOLOGY_BLOCKS;
}

/* Whether no job on these nodes, with this memory or less, can delay a promise to the line. */
static bool spares(const Line *line, Promises *promises, Replay *replay, const Entry *later)
{
    const Placement *placement = &later->job->placement;
    Promise *promise = promise_of(promises, line);
    if (!may_bear_on(line, replay, placement))
        return true;
    if (!promise_is_given(promise, replay))
        return !pass_has_more_of(&replay->waiting, line);
    return !promise_binds(promise, &promises->outlook, replay, later) ||
           promise_is_outlasted(promise, replay->now, later) || /* so it has just survived */
           promise_survives(promise, replay, placement);
}

/* The first promise that a job delays decides which are passed over after it. */
static bool spares_earlier_lines(Promises *promises, const Promise *delayed, Replay *replay,
                                 const Entry *later)
{
    for (Line **line = replay->waiting.lines.items; promise_of(promises, *line) != delayed; line++)
        if (!spares(*line, promises, replay, later))
            return false;
    return true;
}

/*
 * Whether all the lane's jobs that may fit get the same nodes. A job that is passed over for asking
 * more than another would then be held back anyway, so it does not matter which those are.
 */
static bool are_placed_alike(Replay *replay, const Entry *later)
{
    const Lane *lane = later->lane;
    Entry largest = *later;
    largest.memory = min_i64(lane->most_memory, lane->filter.below - 1);
    return least_alike(replay, &largest) <= lane->entries.least.memory;
}

int64_t least_delaying_memory(Promises *promises, const Promise *delayed, Replay *replay,
                              const Entry *later)
{
    if (later->memory <= later->lane->entries.least.memory || !suffers_from_more_memory(delayed) ||
        !can_tell(promises, replay, later->lane) ||
        !(spares_earlier_lines(promises, delayed, replay, later) ||
          are_placed_alike(replay, later)))
        return later->memory;
    int64_t as_harmful = least_as_harmful(replay, later, delayed);
    return max_i64(as_harmful, least_alike(replay, later));
}

/* A limit that outlasts no promise of this pass, given or to come. Below 0 if none is known. */
static Time shortest_time_left(Promises *promises, Replay *replay, const Entry *later)
{
    Time shortest = ENDLESS;
    for (size_t i = 0; i < promises->by_line.count; i++) {
        Promise *promise = &promises->by_line.items[i];
        if (!promise_is_given(promise, replay)) {
            if (pass_has_more_of(&replay->waiting, replay->waiting.lines.items[i]))
                return -1;
        } else if (promise_binds(promise, &promises->outlook, replay, later)) {
            shortest = min_i64(shortest, promise_time_left(promise, replay->now));
        }
    }
    return shortest;
}

/* The limit beyond which the job's placement is sure to delay a promise, or NEVER. */
static Time longest_harmless(Promises *promises, Replay *replay, const Entry *later)
{
    Time longest = NEVER;
    for (size_t i = 0; i < promises->by_line.count; i++) {
        Promise *promise = &promises->by_line.items[i];
        if (promise_is_given(promise, replay) && suffers_from_more_memory(promise) &&
            promise_binds(promise, &promises->outlook, replay, later) &&
            promise_time_left(promise, replay->now) < min_i64(longest, ENDLESS) &&
            !promise_survives(promise, replay, &later->job->placement))
            longest = promise_time_left(promise, replay->now);
    }
    return longest;
}

static const Entry *earlier_of(const Entry *a, const Entry *b)
{
    return !a || (b && key_precedes(b->key, a->key)) ? b : a;
}

/*
 * The jobs of a range of memory that has room on the same nodes are placed alike, and the least
 * amount does the least harm. So one try for each range finds the first job that may be able to
 * start. The first job that `sure` passes is tried in any case: those before it, if held back, set
 * rules that it does not fall under.
 */
bool leap_over_held_back(Promises *promises, Replay *replay, const Entry *later)
{
    enum { MOST_RANGES = 64 };
    Lane *lane = later->lane;
    if (!can_tell(promises, replay, lane))
        return false;
    Filter sure = lane->filter;
    const Entry *hopeful = NULL;
    Entry probe = *later;
    int64_t below = min_i64(lane->most_memory + 1, sure.below);
    for (int ranges = 0; below > lane->entries.least.memory; ranges++, below = probe.memory) {
        if (ranges == MOST_RANGES)
            return false;
        probe.memory = below - 1;
        probe.memory = max_i64(least_alike(replay, &probe), lane->entries.least.memory);
        if (!placer_offer(replay, &probe, NULL))
            continue;
        Time longest = longest_harmless(promises, replay, &probe);
        hopeful = earlier_of(hopeful, roster_next(later, &(Filter){below, longest, 0}).entry);
        if (longest != NEVER)
            sure.long_below = min_i64(sure.long_below, probe.memory);
    }
    sure.short_limit = shortest_time_left(promises, replay, later);
    if (hopeful && !filter_passes(&sure, (Least){hopeful->memory, hopeful->limit}))
        return false;
    lane->filter = sure;
    return true;
}
