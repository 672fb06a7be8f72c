#include "sim/queue/hopeless.h"

/* A diagnosis tries aligned first fit on the empty cluster. Could the allocator do no better? */
static bool is_diagnosis_final(const Replay *replay, const Shape *shape)
{
    return shape->has_steady_fit &&
           (replay->placer.is_aligned || (shape->has_plain_room && replay->state.short_nodes == 0));
}

/* Only a job that an earlier pass has found so is looked at, which spares the others a diagnosis.
 */
static bool is_hopeless(Replay *replay, const Entry *entry)
{
    const Shape *shape = entry->lane->shape;
    if (!blocks_nobody(entry->reason))
        return false;
    return !reservations_allow_start(replay, shape, replay->now) ||
           (is_diagnosis_final(replay, shape) &&
            serving_find_reason(replay, entry, replay->now, NULL) ==
                REASON_REQUIRED_NODE_UNAVAILABLE);
}

/* Leaves each lane as it was after the last of its hopeless jobs. */
static void resume(Waiting *waiting)
{
    for (size_t i = 0; i < waiting->busy.count; i++) {
        Lane *lane = waiting->busy.items[i];
        if (key_precedes(waiting->hopeless.last, lane_head(lane)->key))
            break;
        lane->filter = lane->past_hopeless;
        lane->reason_pass = waiting->pass;
    }
    pass_prune_filtered(waiting);
    pass_resume_after(waiting, waiting->hopeless.last);
}

void hopeless_skip(Replay *replay)
{
    Waiting *waiting = &replay->waiting;
    if (!replay->placer.is_complete || replay->cluster->takes_no_shortcuts)
        return;
    if (waiting->hopeless.is_known && waiting->hopeless.upsets == replay->upsets)
        resume(waiting);
    for (Entry *entry; (entry = serving_next(replay)) && is_hopeless(replay, entry);) {
        serving_diagnose(replay, entry, NULL);
        serving_skip_alike(replay, entry);
        entry->lane->past_hopeless = entry->lane->filter;
        waiting->hopeless =
            (Hopeless){.is_known = true, .last = entry->key, .upsets = replay->upsets};
    }
}
