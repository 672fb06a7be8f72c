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
    entry->reason = reason;
    entry->pass = replay->waiting.pass;
}

/* Whether every node is there for every job, so that other jobs are all that one can wait for. */
static bool is_all_well(const Replay *replay)
{
    return state_is_whole(&replay->state) && replay->reservations.live.count == 0;
}

APART static Reason diagnose_closely(Replay *replay, const Entry *entry, Time at,
                                     const Word *hidden)
{
    const Shape *shape = entry->lane->shape;
    uint32_t words = replay->cluster->node_words;
    Word *lost = replay->scratch_nodes;
    bits_copy(lost, replay->state.out_of_service, words);
    if (hidden)
        bits_unite(lost, hidden, words);

    const Partition *partition = entry->lane->line->partition;
    bool needs_lost_node = shape->required && bits_overlap(shape->required, lost, words);
    if (!needs_lost_node &&
        partition->node_count - bits_count_common(partition->nodes, lost, words) <
            shape->demand.min_nodes)
        return REASON_NODES_UNAVAILABLE;
    Attempt attempt = placer_attempt(&replay->placer, entry, NULL,
                                     reservations_barring(replay, shape, at, entry->limit, lost));
    return admission_fits_empty(&replay->admission, attempt) ? REASON_RESOURCES
                                                             : REASON_REQUIRED_NODE_UNAVAILABLE;
}

Reason serving_find_reason(Replay *replay, const Entry *entry, Time at, const Word *hidden)
{
    const Shape *shape = entry->lane->shape;
    if (shape->is_drawn_in || !reservations_allow_start(replay, shape, at))
        return REASON_RESERVATION;
    return !hidden && is_all_well(replay) ? REASON_RESOURCES
                                          : diagnose_closely(replay, entry, at, hidden);
}

void serving_record(Replay *replay, Entry *entry, Reason reason)
{
    serving_explain(replay, entry, reason);
    if (blocks_nobody(reason)) {
        entry->lane->reason = reason;
        entry->lane->reason_pass = replay->waiting.pass;
    }
}

Reason serving_diagnose(Replay *replay, Entry *entry, const Word *hidden)
{
    serving_record(replay, entry, serving_find_reason(replay, entry, replay->now, hidden));
    return entry->reason;
}

static void skip_lane_to_hopeful(Replay *replay, Entry *entry, Refusal refusal)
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
        skip_lane_to_hopeful(replay, entry, (Refusal){entry->memory, limit});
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
    else if (serving_may_fit(replay, entry))
        skip_lane_to_hopeful(replay, entry, serving_find_refusal(replay, entry));
    else
        pass_close_lane(&replay->waiting);
}
