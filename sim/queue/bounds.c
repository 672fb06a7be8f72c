#include "sim/queue/bounds.h"

static void note_vacated(void *self, Replay *replay, Job *job)
{
    Vacated *vacated = self;
    FOR_EACH_SHARE (share, &job->placement)
        vacated->nodes[vacated->count++ % VACATED_NODES] = share->node;
}

static bool follow_vacated(Replay *replay)
{
    Vacated *vacated = &replay->waiting.vacated;
    if (!vacated->is_followed)
        vacated->is_followed =
            replay_require(replay, replay_add_hook(replay, JOB_STOPPING, note_vacated, vacated));
    return vacated->is_followed;
}

/* Keeps off the nodes that are reserved now, as a job with any limit must. */
static Attempt attempt_of(Replay *replay, const Entry *entry)
{
    return placer_attempt(&replay->placer, entry, &replay->state,
                          reservations_barring(replay, entry->lane->shape, replay->now, 0, NULL));
}

int64_t bound_recall(Replay *replay, Lane *lane)
{
    const Vacated *vacated = &replay->waiting.vacated;
    MemoryBound *bound = &lane->bound;
    bound->is_known &=
        bound->upsets == replay->upsets && vacated->count - bound->vacated <= VACATED_NODES;
    if (!bound->is_known)
        return INT64_MAX;
    Roomiest *roomiest = &bound->roomiest;
    if (bound->changes == replay_changes(replay))
        return roomiest_bound(roomiest);
    bound->changes = replay_changes(replay);
    Attempt attempt = attempt_of(replay, lane_head(lane));
    roomiest_update(roomiest, &attempt);
    for (; bound->vacated < vacated->count; bound->vacated++)
        roomiest_add(roomiest, &attempt, vacated->nodes[bound->vacated % VACATED_NODES]);
    if (roomiest_bound(roomiest) <= lane->entries.least.memory)
        roomiest_trim(roomiest); /* no job that waits needs it any lower */
    return roomiest_bound(roomiest);
}

static bool survey(Replay *replay, const Entry *entry)
{
    MemoryBound *bound = &entry->lane->bound;
    if (!bound->roomiest.nodes &&
        !replay_require(replay, roomiest_init(&bound->roomiest, replay->arena,
                                              entry->lane->shape->demand.min_nodes)))
        return false;
    Attempt attempt = attempt_of(replay, entry);
    bound->is_known = search_roomiest(&replay->placer.search, &attempt, &bound->roomiest) &&
                      follow_vacated(replay);
    bound->vacated = replay->waiting.vacated.count;
    bound->upsets = replay->upsets;
    bound->changes = replay_changes(replay);
    return bound->is_known;
}

int64_t bound_learn(Replay *replay, const Entry *entry)
{
    Lane *lane = entry->lane;
    bool is_explained =
        bound_rules_out(replay, entry) || (bound_can_last(replay, lane) && survey(replay, entry));
    return is_explained ? roomiest_bound(&lane->bound.roomiest) : INT64_MAX;
}
