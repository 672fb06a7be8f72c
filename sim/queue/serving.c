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
    return state_is_whole(&replay->state) && !replay->reservations.has_any;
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
    bool needs_lost_node = shape->required && bits_count_common(shape->required, lost, words) > 0;
    if (!needs_lost_node &&
        partition->node_count - bits_count_common(partition->nodes, lost, words) <
            shape->demand.min_nodes)
        return REASON_NODES_UNAVAILABLE;
    Attempt attempt =
        placer_attempt(&replay->placer, entry, NULL,
                       reservations_barring(replay, shape, at, entry->node.limit, lost));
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

Reason serving_diagnose(Replay *replay, Entry *entry, const Word *hidden)
{
    serving_explain(replay, entry, serving_find_reason(replay, entry, replay->now, hidden));
    if (blocks_nobody(entry->reason)) {
        entry->lane->reason = entry->reason;
        entry->lane->reason_pass = replay->waiting.pass;
    }
    return entry->reason;
}

static int64_t least_unfit_memory(Replay *replay, const Entry *entry)
{
    if (!is_all_well(replay) || entry->lane->shape->reservation != NONE ||
        replay->cluster->takes_no_shortcuts)
        return entry->node.memory;
    return serving_may_fit(replay, entry) ? bound_learn(replay, entry) : 0;
}

/* Narrows the lane's filter to the jobs that might fit where this one did not. False if none do. */
static bool narrow_filter(Replay *replay, const Entry *entry)
{
    Lane *lane = entry->lane;
    const TreeNode *least = lane->entries.root;
    if (!replay->reservations.has_future) {
        lane->filter.below = least_unfit_memory(replay, entry);
        return least->least_memory < lane->filter.below;
    }
    lane->filter.short_limit = entry->node.limit - 1;
    lane->filter.long_below = entry->node.memory;
    return least->least_memory < entry->node.memory || least->least_limit < entry->node.limit;
}

void serving_skip_unfit(Replay *replay, Entry *entry)
{
    if (!replay->placer.is_complete || narrow_filter(replay, entry))
        pass_skip(&replay->waiting, entry);
    else
        pass_close_lane(&replay->waiting);
}
