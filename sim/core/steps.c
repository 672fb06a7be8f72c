#include "sim/core/steps.h"

#include "model/base/hints.h"
#include "model/step.h"
#include "sim/core/job_life.h"

void steps_reset(Replay *replay, Job *job)
{
    for (uint32_t i = 0; i < job->spec.step_count; i++) {
        const JobSpec *spec = &job->spec.steps[i];
        Job *step = &job->steps[i];
        *step = (Job){.spec = *spec,
                      .parent = job,
                      .start = NEVER,
                      .end = NEVER,
                      .time_limit = spec->amounts.time_limit,
                      .duration = spec->duration};
        step->spec.submit = NEVER;
        if (spec->watch != NONE)
            replay->watched[spec->watch] = step;
    }
}

APART bool steps_create(Replay *replay, Job *job)
{
    job->steps = ARENA_NEW(replay->arena, Job, job->spec.step_count);
    if (job->steps)
        steps_reset(replay, job);
    return job->steps != NULL;
}

APART void steps_schedule(Replay *replay, Job *job)
{
    for (uint32_t i = 0; i < job->spec.step_count; i++) {
        Job *step = &job->steps[i];
        if (step->state != JOB_PENDING)
            continue;
        step->ticket = timers_set(&replay->timers, replay->arena,
                                  job->start + job->spec.steps[i].submit, TIMER_STEP_SUBMIT, step);
        replay_require(replay, step->ticket != 0);
    }
}

static bool overlaps(const Job *step)
{
    return step->spec.request->flags & ASK_OVERLAP;
}

/* Looks for a placement among some of the job's GPUs. */
static bool find_place(Replay *replay, Job *step, const Placement *among)
{
    StepAsk ask = {replay->cluster, step->spec.request, &step->parent->placement, among};
    Fit fit = step_place(&ask, replay->arena, &step->placement);
    return replay_require(replay, fit != FIT_NO_MEMORY) && fit == FIT_FOUND;
}

/* The job's GPUs that no step holds. They last until the next call. NULL when memory runs out. */
static Placement *find_spare(Replay *replay, const Job *job)
{
    Placement *spare = &replay->spare_of_job;
    if (!replay_require(replay, placement_copy(spare, &job->placement, replay->arena)))
        return NULL;
    for (uint32_t i = 0; i < job->spec.step_count; i++)
        if (job->steps[i].state == JOB_RUNNING && !overlaps(&job->steps[i]))
            step_set_aside(spare, &job->steps[i].placement);
    return spare;
}

static void start(Replay *replay, Job *step)
{
    step->state = JOB_RUNNING;
    step->start = replay->now;
    job_set_end_timer(replay, step, TIMER_STEP_END);
}

static void finish(Replay *replay, Job *step, JobState state)
{
    step->state = state;
    step->end = state == JOB_REJECTED || step->spec.submit == NEVER ? NEVER : replay->now;
    step->ticket = 0;
}

void step_submit(Replay *replay, Job *step)
{
    step->spec.submit = replay->now;
    step->rule = step->spec.request->refusal;
    if (step->rule == RULE_NONE && !find_place(replay, step, &step->parent->placement))
        step->rule = RULE_NODE_CONFIGURATION;
    if (step->rule != RULE_NONE) {
        finish(replay, step, JOB_REJECTED);
        return;
    }
    step->hold = REASON_RESOURCES;
    const Placement *among =
        overlaps(step) ? &step->parent->placement : find_spare(replay, step->parent);
    if (among && find_place(replay, step, among))
        start(replay, step);
}

/* None of them overlaps, or it would have started. */
static void start_waiting(Replay *replay, Job *job)
{
    Placement *spare = find_spare(replay, job);
    const Request *refused = NULL; /* since the last start */
    for (uint32_t i = 0; spare && i < job->spec.step_count; i++) {
        Job *step = &job->steps[i];
        if (step->state != JOB_PENDING || step->spec.submit == NEVER ||
            step->spec.request == refused)
            continue;
        refused = find_place(replay, step, spare) ? NULL : step->spec.request;
        if (refused)
            continue;
        start(replay, step);
        step_set_aside(spare, &step->placement);
    }
}

void step_end(Replay *replay, Job *step, JobState state)
{
    finish(replay, step, state);
    Job *job = step->parent;
    if (job->state != JOB_RUNNING ||
        job->start + min_i64(min_i64(job->duration, job->time_limit), MAX_TIME) == replay->now)
        return; /* nothing starts in a job that is about to end */
    start_waiting(replay, job);
}

void steps_end_all(Replay *replay, Job *job)
{
    for (uint32_t i = 0; i < job->spec.step_count; i++)
        if (!job_has_ended(&job->steps[i]))
            finish(replay, &job->steps[i], JOB_CANCELLED);
}
