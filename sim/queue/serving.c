#include "sim/queue/serving.h"

bool serving_start(Replay *replay, Entry *entry, const Word *hidden)
{
    if (!placer_propose(replay, entry, hidden))
        return false;
    job_start(replay, entry);
    return true;
}

void serving_explain(Replay *replay, Entry *entry, Reason reason)
{
    entry->reason = reason;
    entry->pass = replay->waiting.pass;
}

static Reason diagnose(Replay *replay, const Entry *entry, const Word *hidden)
{
    if (!hidden && replay->state.out_of_service_count == 0)
        return REASON_RESOURCES;
    uint32_t words = replay->cluster->node_words;
    Word *lost = replay->scratch_nodes;
    bits_copy(lost, replay->state.out_of_service, words);
    if (hidden)
        bits_unite(lost, hidden, words);

    const Partition *partition = entry->lane->line->partition;
    const Shape *shape = entry->lane->shape;
    bool needs_lost_node = shape->required && bits_count_common(shape->required, lost, words) > 0;
    if (!needs_lost_node &&
        partition->node_count - bits_count_common(partition->nodes, lost, words) <
            shape->demand.min_nodes)
        return REASON_NODES_UNAVAILABLE;
    Attempt attempt = placer_attempt(&replay->placer, entry, NULL, lost);
    return admission_fits_empty(&replay->admission, attempt) ? REASON_RESOURCES
                                                             : REASON_REQUIRED_NODE_UNAVAILABLE;
}

Reason serving_diagnose(Replay *replay, Entry *entry, const Word *hidden)
{
    serving_explain(replay, entry, diagnose(replay, entry, hidden));
    if (entry->reason == REASON_REQUIRED_NODE_UNAVAILABLE)
        entry->lane->unavailable_pass = replay->waiting.pass;
    return entry->reason;
}

void serving_skip_unfit(Replay *replay, Entry *entry)
{
    Lane *lane = entry->lane;
    if (replay->placer.is_complete && entry->node.memory <= lane->entries.root->least_memory) {
        pass_close_lane(&replay->waiting, lane);
        return;
    }
    if (replay->placer.is_complete)
        lane->filter.below = entry->node.memory;
    pass_skip(entry);
}
