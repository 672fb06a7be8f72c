#include "sim/queue/hopeless.h"

static bool lacks_nodes(Replay *replay, const Entry *entry)
{
    const Shape *shape = entry->lane->shape;
    HopelessLane *known = &entry->lane->hopeless;
    if (known->upsets == replay->upsets && entry->memory >= known->least.memory &&
        entry->limit >= known->least.limit)
        return true;
    if (shape->may_come_to_fit ||
        serving_find_reason(replay, entry, replay->now, NULL) != REASON_REQUIRED_NODE_UNAVAILABLE)
        return false;
    known->upsets = replay->upsets;
    known->least = (Least){entry->memory, reservations_shortest_alike(replay, shape, entry->limit)};
    return true;
}

bool hopeless_skip_entry(Replay *replay, Entry *entry)
{
    if (!replay->placer.is_complete || replay->cluster->takes_no_shortcuts)
        return false;
    bool may_start = reservations_allow_start(replay, entry->lane->shape, replay->now);
    if (may_start && !lacks_nodes(replay, entry))
        return false;
    serving_record(replay, entry,
                   may_start ? REASON_REQUIRED_NODE_UNAVAILABLE : REASON_RESERVATION);
    serving_skip_alike(replay, entry);
    return true;
}

/* Leaves each lane as it was after the last of its jobs in the front. */
static void resume(Waiting *waiting)
{
    for (size_t i = 0; i < waiting->busy.count; i++) {
        Lane *lane = waiting->busy.items[i];
        if (key_precedes(waiting->hopeless.last, lane_head(lane)->key))
            break;
        lane->filter = lane->hopeless.filter;
        lane->reason_pass = waiting->pass;
    }
    pass_prune_filtered(waiting);
    pass_resume_after(waiting, waiting->hopeless.last);
}

void hopeless_skip_front(Replay *replay)
{
    Waiting *waiting = &replay->waiting;
    if (waiting->hopeless.is_known && waiting->hopeless.upsets == replay->upsets)
        resume(waiting);
    for (Entry *entry; (entry = serving_next(replay)) && hopeless_skip(replay, entry);) {
        entry->lane->hopeless.filter = entry->lane->filter;
        waiting->hopeless =
            (HopelessFront){.is_known = true, .last = entry->key, .upsets = replay->upsets};
    }
}
