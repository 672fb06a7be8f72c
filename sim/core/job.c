#include "sim/core/job.h"

#include <string.h>

#include "model/base/hints.h"

APART static Job *add_slot(Jobs *jobs, Arena *arena)
{
    Job *job = ARENA_NEW(arena, Job, 1);
    if (!job || !VECTOR_RESERVE(arena, &jobs->spare, jobs->slots.count + 1) ||
        !VECTOR_PUSH(arena, &jobs->may_run, 0))
        return NULL;
    job->slot = (uint32_t)jobs->slots.count;
    job->entries.items = &job->only_entry;
    job->entries.capacity = 1;
    return VECTOR_PUSH(arena, &jobs->slots, job) ? job : NULL;
}

APART static const char *keep_long_name(Job *job, Arena *arena, const char *name)
{
    size_t size = strlen(name) + 1;
    return VECTOR_RESERVE(arena, &job->long_name, size) ? memcpy(job->long_name.items, name, size)
                                                        : NULL;
}

/*
 * NULL when memory runs out. Most names are a few digits that have just been written, and the C
 * library's wide reads would have to wait for those.
 */
static inline const char *keep_name(Job *job, Arena *arena, const char *name)
{
#pragma GCC unroll SHORT_NAME_SIZE
    for (size_t i = 0; i < SHORT_NAME_SIZE; i++)
        if ((job->short_name[i] = name[i]) == '\0')
            return job->short_name;
    return keep_long_name(job, arena, name);
}

Job *jobs_add(Jobs *jobs, Arena *arena, const JobSpec *spec)
{
    Job *job =
        jobs->spare.count > 0 ? jobs->spare.items[--jobs->spare.count] : add_slot(jobs, arena);
    const char *name = job ? keep_name(job, arena, spec->name) : NULL;
    if (!name)
        return NULL;
    job->spec = *spec;
    job->spec.name = name;
    job->state = JOB_PENDING;
    job->rule = RULE_NONE;
    job->hold = REASON_NONE;
    job->start = job->end = NEVER;
    job->time_limit = spec->amounts.time_limit;
    job->duration = spec->duration;
    job->asked_gpus = 0;
    job->is_booting = false;
    job->shape = NULL;
    job->steps = NULL;
    return job;
}

void jobs_recycle(Jobs *jobs, Job *job)
{
    jobs->spare.items[jobs->spare.count++] = job;
    if (job->placement.far.capacity > 0)
        placement_give_up_store(&job->placement, &jobs->stores);
}

APART bool job_widen_entries(Job *job, Arena *arena)
{
    if (job->entries.items != &job->only_entry)
        return VECTOR_RESERVE(arena, &job->entries, job->entries.count + 1);
    Entry *two = ARENA_NEW(arena, Entry, 2);
    if (!two)
        return false;
    two[0] = job->only_entry;
    job->entries.items = two;
    job->entries.capacity = 2;
    return true;
}

/* Waiting jobs may far outnumber these. Few replays come here, so this also clears the marks. */
static Job *next_running(const Jobs *jobs, size_t slot)
{
    char *marks = jobs->may_run.items;
    size_t count = jobs->slots.count;
    for (char *mark; slot < count && (mark = memchr(marks + slot, 1, count - slot)); *mark = 0) {
        slot = (size_t)(mark - marks);
        if (jobs->slots.items[slot]->state == JOB_RUNNING)
            return jobs->slots.items[slot];
    }
    return NULL;
}

Job *jobs_next(const Jobs *jobs, const Job *job, JobState state)
{
    uint32_t from = job ? job->slot + 1 : 0;
    if (state == JOB_RUNNING)
        return next_running(jobs, from);
    for (size_t slot = from; slot < jobs->slots.count; slot++)
        if (jobs->slots.items[slot]->state == state)
            return jobs->slots.items[slot];
    return NULL;
}

const char *job_state_name(JobState state)
{
    static const char *const NAMES[JOB_STATE_COUNT] = {
        "pending", "running", "completed", "timeout", "cancelled", "node_fail", "rejected",
    };
    return NAMES[state];
}

const char *cause_name(Cause cause)
{
    static const char *const NAMES[CAUSE_COUNT] = {"capacity", "fragmentation", "unavailable",
                                                   "dependency"};
    return NAMES[cause];
}
