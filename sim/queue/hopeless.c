#include "sim/queue/hopeless.h"

/* Whether what holds for one of the lane's jobs may be taken to hold for those that ask no less. */
static bool can_infer(const Replay *replay, const Lane *lane)
{
    return replay->placer.is_complete && !replay->cluster->takes_no_shortcuts &&
           !lane->shape->may_come_to_fit;
}

/* Passes the requests that are not known to be hopeless. */
static Filter hopeful_filter(const Replay *replay, const Lane *lane)
{
    const HopelessRequests *known = &lane->hopeless;
    if (known->upsets != replay->upsets)
        return FILTER_NONE;
    return (Filter){known->memory, known->long_until - replay->now - 1, known->long_memory};
}

static bool is_known_hopeless(const Replay *replay, const Entry *entry)
{
    Filter filter = hopeful_filter(replay, entry->lane);
    return !filter_passes(&filter, (Least){entry->memory, entry->limit});
}

static void remember(const Replay *replay, const Entry *entry)
{
    HopelessRequests *known = &entry->lane->hopeless;
    if (known->upsets != replay->upsets)
        *known = (HopelessRequests){replay->upsets, INT64_MAX, INT64_MAX, NEVER};
    Time limit = reservations_shortest_alike(replay, entry->lane->shape, entry->limit);
    if (limit == 0) {
        known->memory = entry->memory;
    } else {
        known->long_memory = entry->memory;
        known->long_until = replay->now + limit;
    }
}

/* As serving_find_reason(), now and with no nodes hidden. */
static Reason recall_or_find_reason(Replay *replay, const Entry *entry)
{
    if (is_known_hopeless(replay, entry))
        return REASON_REQUIRED_NODE_UNAVAILABLE;
    Reason reason = serving_find_reason(replay, entry, replay->now, NULL);
    if (reason == REASON_REQUIRED_NODE_UNAVAILABLE && can_infer(replay, entry->lane))
        remember(replay, entry);
    return reason;
}

void hopeless_job_queued(void *self, Replay *replay, Job *job)
{
    if (LIKELY(serving_is_all_well(replay)) || job->spec.submit != replay->now)
        return;
    for (size_t i = 0; i < job->entries.count; i++) {
        Entry *entry = &job->entries.items[i];
        Reason reason = recall_or_find_reason(replay, entry);
        if (reason == REASON_REQUIRED_NODE_UNAVAILABLE || reason == REASON_NODES_UNAVAILABLE)
            serving_explain(replay, entry, REASON_REQUIRED_NODE_UNAVAILABLE);
    }
}

void hopeless_note_skipped(Waiting *waiting, Lane *lane, Reason reason)
{
    waiting->skipped = hopeless_last_skipped(waiting);
    if (lane->reason_pass != waiting->pass && !shape_names_all_nodes(lane->shape)) {
        lane->skipped_before = waiting->skipped;
        waiting->skipped = lane;
    }
    lane->reason = reason;
    lane->reason_pass = waiting->reason_pass = waiting->pass;
}

void hopeless_skip_alike(Replay *replay, Entry *entry)
{
    Lane *lane = entry->lane;
    hopeless_note_skipped(&replay->waiting, lane, entry->reason);
    if (can_infer(replay, lane)) {
        Time limit = reservations_shortest_alike(replay, lane->shape, entry->limit);
        serving_skip_refused(replay, entry, (Refusal){entry->memory, limit});
    } else if (lane->shape->may_come_to_fit || lane->shape->is_drawn_in) {
        serving_skip_alike(replay, entry); /* some may fit, so this is more than a short cut */
    } else {
        pass_skip(&replay->waiting, entry);
    }
}

/* Moves past an entry that needs unavailable nodes, and past all that are known to. */
static void skip_known(Replay *replay, Entry *entry)
{
    Lane *lane = entry->lane;
    lane->filter = hopeful_filter(replay, lane);
    if (filter_passes(&lane->filter, lane->entries.least))
        pass_skip(&replay->waiting, entry);
    else
        pass_close_lane(&replay->waiting);
}

bool hopeless_skip_entry(Replay *replay, Entry *entry)
{
    Lane *lane = entry->lane;
    if (!replay->placer.is_complete || replay->cluster->takes_no_shortcuts)
        return false;
    bool may_start = reservations_allow_start(replay, lane->shape, replay->now);
    Reason reason = may_start ? REASON_REQUIRED_NODE_UNAVAILABLE : REASON_RESERVATION;
    if (may_start && (!can_infer(replay, lane) || recall_or_find_reason(replay, entry) != reason))
        return false;
    serving_explain(replay, entry, reason);
    hopeless_note_skipped(&replay->waiting, lane, reason);
    if (may_start)
        skip_known(replay, entry);
    else
        pass_close_lane(&replay->waiting);
    return true;
}

void hopeless_explain_skipped(Waiting *waiting)
{
    for (size_t i = 0; i < waiting->busy.count; i++) {
        Lane *lane = waiting->busy.items[i];
        if (lane->reason_pass != waiting->pass)
            continue;
        const Line *line = lane->line;
        SortKey end = pass_has_blocked(waiting, line) ? line->blocked_after : LAST_KEY;
        waiting->lasting_reasons +=
            roster_spread_reason(&lane->entries, lane->reason, end, waiting->pass);
    }
}
