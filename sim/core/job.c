#include "sim/core/job.h"

#include <string.h>

#include "model/base/hints.h"

APART static Job *add_slot(Jobs *jobs, Arena *arena)
{
    Job *job = ARENA_NEW(arena, Job, 1);
    if (!job || !VECTOR_RESERVE(arena, &jobs->spare, jobs->slots.count + 1) ||
        !VECTOR_RESERVE(arena, &jobs->stores, jobs->slots.count + 1))
        return NULL;
    job->slot = (uint32_t)jobs->slots.count;
    return VECTOR_PUSH(arena, &jobs->slots, job) ? job : NULL;
}

APART static const char *keep_long_name(Job *job, Arena *arena, const char *name)
{
    size_t size = strlen(name) + 1;
    return VECTOR_RESERVE(arena, &job->long_name, size) ? memcpy(job->long_name.items, name, size)
                                                        : NULL;
}

/* Most names are numbers, copied sooner than a call could measure them. NULL without memory. */
static inline const char *keep_name(Job *job, Arena *arena, const char *name)
{
    for (size_t i = 0; i < sizeof job->short_name; i++) {
        job->short_name[i] = name[i];
        if (job->short_name[i] == '\0')
            return job->short_name;
    }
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
        jobs->stores.items[jobs->stores.count++] = placement_give_up_store(&job->placement);
    prefetch(job->entries.items, sizeof(Entry)); /* for the next job to arrive */
}

Job *jobs_next(const Jobs *jobs, const Job *job, JobState state)
{
    for (size_t slot = job ? job->slot + 1 : 0; slot < jobs->slots.count; slot++)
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
