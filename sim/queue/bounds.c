#include "sim/queue/bounds.h"

static void note_vacated(void *self, Replay *replay, Job *job)
{
    Vacated *vacated = self;
    vacated->stops++;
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

/* Changes whenever a node or a reservation does. */
static uint64_t upsets_of(const Replay *replay)
{
    return replay->version - replay->waiting.vacated.stops;
}

int64_t bound_recall(const Replay *replay, Lane *lane)
{
    const Vacated *vacated = &replay->waiting.vacated;
    MemoryBound *bound = &lane->bound;
    bound->is_known &=
        bound->upsets == upsets_of(replay) && vacated->count - bound->vacated <= VACATED_NODES;
    if (!bound->is_known)
        return INT64_MAX;
    Roomiest *roomiest = &bound->roomiest;
    Attempt attempt = placer_attempt(&replay->placer, lane_head(lane), &replay->state, NULL);
    roomiest_update(roomiest, &attempt);
    for (; bound->vacated < vacated->count; bound->vacated++)
        roomiest_add(roomiest, &attempt, vacated->nodes[bound->vacated % VACATED_NODES]);
    if (roomiest_bound(roomiest) <= lane->entries.root->least_memory)
        roomiest_trim(roomiest); /* no job that waits needs it any lower */
    return roomiest_bound(roomiest);
}

static bool survey(Replay *replay, Lane *lane, const Attempt *attempt)
{
    MemoryBound *bound = &lane->bound;
    if (!bound->roomiest.nodes &&
        !replay_require(
            replay, roomiest_init(&bound->roomiest, replay->arena, lane->shape->demand.min_nodes)))
        return false;
    bound->is_known = roomiest_survey(&bound->roomiest, &replay->placer.search.plan.walk, attempt,
                                      lane->shape->eligible) &&
                      follow_vacated(replay);
    bound->vacated = replay->waiting.vacated.count;
    bound->upsets = upsets_of(replay);
    return bound->is_known;
}

int64_t bound_learn(Replay *replay, const Entry *entry)
{
    Lane *lane = entry->lane;
    int64_t memory = bound_recall(replay, lane);
    if (memory <= entry->node.memory)
        return memory;
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL);
    /* The end of a job that claims blocks opens more nodes than it had, so no bound lasts. */
    if (replay->state.claims > 0 || lane->shape->claims_blocks)
        return search_memory_bound(&replay->placer.search, &attempt);
    return survey(replay, lane, &attempt) ? roomiest_bound(&lane->bound.roomiest)
                                          : entry->node.memory;
}
