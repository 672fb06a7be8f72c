#include "sim/queue/serving.h"

bool serving_start(Replay *replay, Entry *entry, const Word *hidden)
{
    if (!serving_propose(replay, entry, hidden))
        return false;
    job_start(replay, entry);
    return true;
}

void serving_explain(Replay *replay, Entry *entry, Reason reason)
{
    replay->waiting.lasting_reasons -= reason_lasts(entry->reason);
    replay->waiting.lasting_reasons += reason_lasts(reason);
    roster_set_reason(entry, reason);
    entry->pass = replay->waiting.pass;
}

/* The nodes that are out of service or hidden. Valid until the next call. */
static const Word *lost_nodes(Replay *replay, const Word *hidden)
{
    if (!hidden)
        return replay->state.out_of_service;
    bits_copy(replay->scratch_nodes, replay->state.out_of_service, replay->cluster->node_words);
    bits_unite(replay->scratch_nodes, hidden, replay->cluster->node_words);
    return replay->scratch_nodes;
}

static bool are_too_few_left(const Replay *replay, const Lane *lane, const Word *lost)
{
    const Shape *shape = lane->shape;
    uint32_t words = replay->cluster->node_words;
    return !bits_has_outside(lane->line->partition->nodes, lost, words, shape->demand.min_nodes) &&
           !(shape->required && bits_overlap(shape->required, lost, words));
}

bool serving_has_too_few_nodes(Replay *replay, const Lane *lane, const Word *hidden)
{
    return are_too_few_left(replay, lane, lost_nodes(replay, hidden));
}

APART static Reason diagnose_closely(Replay *replay, const Entry *entry, Time at,
                                     const Word *hidden)
{
    const Word *lost = lost_nodes(replay, hidden);
    if (are_too_few_left(replay, entry->lane, lost))
        return REASON_NODES_UNAVAILABLE;
    const Word *barred = reservations_barring(replay, entry->lane->shape, at, entry->limit, lost);
    Attempt attempt = placer_attempt(&replay->placer, entry, NULL, barred);
    return admission_fits_empty(&replay->admission, attempt) ? REASON_RESOURCES
                                                             : REASON_REQUIRED_NODE_UNAVAILABLE;
}

Reason serving_find_reason(Replay *replay, const Entry *entry, Time at, const Word *hidden)
{
    const Shape *shape = entry->lane->shape;
    if (shape->is_drawn_in || !reservations_allow_start(replay, shape, at))
        return REASON_RESERVATION;
    return !hidden && serving_is_all_well(replay) ? REASON_RESOURCES
                                                  : diagnose_closely(replay, entry, at, hidden);
}

Reason serving_diagnose(Replay *replay, Entry *entry, const Word *hidden)
{
    serving_explain(replay, entry, serving_find_reason(replay, entry, replay->now, hidden));
    return entry->reason;
}

void serving_skip_refused(Replay *replay, Entry *entry, Refusal refusal)
{
    Lane *lane = entry->lane;
    Least least = lane->entries.least;
    if (refusal.limit == 0)
        lane->filter.below = refusal.memory;
    if (replay->reservations.has_future) {
        lane->filter.short_limit = refusal.limit - 1;
        lane->filter.long_below = refusal.memory;
    }
    if (refusal.memory <= least.memory && refusal.limit <= least.limit)
        pass_close_lane(&replay->waiting);
    else
        pass_skip(&replay->waiting, entry);
}

void serving_skip_alike(Replay *replay, Entry *entry)
{
    Time limit = replay->reservations.has_future ? entry->limit : 0;
    if (replay->placer.is_complete)
        serving_skip_refused(replay, entry, (Refusal){entry->memory, limit});
    else
        pass_skip(&replay->waiting, entry);
}

APART Refusal serving_find_refusal(Replay *replay, const Entry *entry)
{
    const Shape *shape = entry->lane->shape;
    if (!reservations_allow_start(replay, shape, replay->now))
        return (Refusal){0};
    int64_t bound = bound_learn(replay, entry);
    if (bound <= entry->memory)
        return (Refusal){bound, 0};
    Time limit = reservations_shortest_alike(replay, shape, entry->limit);
    if (limit == 0 && bound_can_last(replay, entry->lane))
        return (Refusal){entry->memory, 0}; /* the same nodes have just been surveyed */
    const Word *barred = reservations_barring(replay, shape, replay->now, limit, NULL);
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, barred);
    return (Refusal){search_memory_bound(&replay->placer.search, &attempt), limit};
}

void serving_skip_unfit(Replay *replay, Entry *entry)
{
    /* Ahead of a reservation, what is tried again after a start depends on what was skipped. */
    bool is_fickle = replay->reservations.has_future && !entry->lane->shape->has_steady_fit;
    if (!replay->placer.is_complete || replay->cluster->takes_no_shortcuts || is_fickle)
        serving_skip_alike(replay, entry);
    else if (!serving_close_if_no_room(replay))
        serving_skip_refused(replay, entry, serving_find_refusal(replay, entry));
}
