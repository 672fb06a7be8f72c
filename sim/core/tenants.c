#include "sim/core/tenants.h"

#include <stdlib.h>

#include "sim/core/replay.h"

static void move_in(void *self, Replay *replay, Job *job)
{
    JobList *by_node = self;
    FOR_EACH_SHARE (share, &job->placement)
        replay_require(replay, VECTOR_PUSH(replay->arena, &by_node[share->node], job));
}

static void move_out(void *self, Replay *replay, Job *job)
{
    JobList *by_node = self;
    FOR_EACH_SHARE (share, &job->placement) {
        JobList *list = &by_node[share->node];
        size_t place = 0;
        while (place < list->count && list->items[place] != job)
            place++;
        if (place < list->count) /* it is missing only if memory ran out */
            list->items[place] = list->items[--list->count];
    }
}

static bool start_keeping(Replay *replay)
{
    JobList *by_node = ARENA_NEW(replay->arena, JobList, replay->cluster->nodes.count);
    if (!by_node || !replay_add_hook(replay, JOB_STARTING, move_in, by_node) ||
        !replay_add_hook(replay, JOB_STOPPING, move_out, by_node))
        return false;
    for (Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_RUNNING));)
        move_in(by_node, replay, job);
    replay->tenants.by_node = by_node;
    return !replay->has_failed;
}

static int compare_slots(const void *a, const void *b)
{
    return compare_i64((*(Job *const *)a)->slot, (*(Job *const *)b)->slot);
}

const JobList *tenants_of(Replay *replay, const NodeList *nodes)
{
    JobList *found = &replay->tenants.found;
    if (!replay->tenants.by_node && !start_keeping(replay))
        return NULL;
    found->count = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        const JobList *list = &replay->tenants.by_node[nodes->items[i]];
        for (size_t place = 0; place < list->count; place++)
            if (!VECTOR_PUSH(replay->arena, found, list->items[place]))
                return NULL;
    }
    if (found->count > 1)
        qsort((void *)found->items, found->count, sizeof(Job *), compare_slots);
    return found;
}
