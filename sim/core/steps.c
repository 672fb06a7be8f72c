#include "sim/core/steps.h"

#include "model/base/hints.h"
#include "model/step.h"
#include "sim/core/job_life.h"

/* The steps that have had to wait with one request. If the first does not fit, none does. */
typedef struct {
    const Request *request;
    VECTOR(Job *) steps; /* in order of submission */
    size_t first;        /* those before it no longer wait */
} StepLane;

struct Steps {
    Job *items;      /* the job's spec.step_count */
    Placement spare; /* while the job runs: its own, less the GPUs that steps hold */
    VECTOR(StepLane) lanes;
};

void steps_reset(Replay *replay, Job *job)
{
    job->steps->lanes.count = 0;
    for (uint32_t i = 0; i < job->spec.step_count; i++) {
        const JobSpec *spec = &job->spec.steps[i];
        Job *step = &job->steps->items[i];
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
    Steps *steps = ARENA_NEW(replay->arena, Steps, 1);
    if (!steps || !(steps->items = ARENA_NEW(replay->arena, Job, job->spec.step_count)))
        return false;
    job->steps = steps;
    steps_reset(replay, job);
    return true;
}

APART void steps_schedule(Replay *replay, Job *job)
{
    if (!replay_require(replay,
                        placement_copy(&job->steps->spare, &job->placement, &replay->jobs.stores)))
        return;
    for (uint32_t i = 0; i < job->spec.step_count; i++)
        if (job->steps->items[i].state == JOB_PENDING)
            job_set_timer(replay, &job->steps->items[i], job->start + job->spec.steps[i].submit,
                          TIMER_STEP_SUBMIT);
}

static bool overlaps(const Job *step)
{
    return step->spec.request->flags & ASK_OVERLAP;
}

/* Looks for a placement among some of the job's GPUs. */
static bool find_place(Replay *replay, Job *step, const Placement *among)
{
    StepAsk ask = {replay->cluster, step->spec.request, &step->parent->placement, among};
    Fit fit = step_place(&ask, &replay->jobs.stores, &step->placement);
    return replay_require(replay, fit != FIT_NO_MEMORY) && fit == FIT_FOUND;
}

static void start(Replay *replay, Job *step)
{
    step->state = JOB_RUNNING;
    step->start = replay->now;
    if (!overlaps(step))
        step_set_aside(&step->parent->steps->spare, &step->placement);
    job_set_end_timer(replay, step, TIMER_STEP_END);
}

static void finish(Replay *replay, Job *step, JobState state)
{
    step->state = state;
    step->end = state == JOB_REJECTED || step->spec.submit == NEVER ? NEVER : replay->now;
    step->ticket = 0;
}

static bool join_lane(Steps *steps, Arena *arena, Job *step)
{
    size_t i = 0;
    while (i < steps->lanes.count && steps->lanes.items[i].request != step->spec.request)
        i++;
    return (i < steps->lanes.count ||
            VECTOR_PUSH(arena, &steps->lanes, (StepLane){.request = step->spec.request})) &&
           VECTOR_PUSH(arena, &steps->lanes.items[i].steps, step);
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
    if (overlaps(step) || find_place(replay, step, &step->parent->steps->spare))
        start(replay, step);
    else
        replay_require(replay, join_lane(step->parent->steps, replay->arena, step));
}

void step_end(Replay *replay, Job *step, JobState state)
{
    bool held_gpus = step->state == JOB_RUNNING && !overlaps(step);
    finish(replay, step, state);
    if (!held_gpus)
        return;
    step_give_back(&step->parent->steps->spare, &step->placement);
    job_set_timer(replay, step, replay->now, TIMER_STEP_GONE);
}

static Job *first_waiting(StepLane *lane)
{
    while (lane->first < lane->steps.count && lane->steps.items[lane->first]->state != JOB_PENDING)
        lane->first++;
    return lane->first < lane->steps.count ? lane->steps.items[lane->first] : NULL;
}

static bool was_submitted_before(const Job *step, const Job *other)
{
    return step->spec.submit != other->spec.submit ? step->spec.submit < other->spec.submit
                                                   : step < other;
}

/* Places the step that has waited longest among those that fit. NULL if none does. */
static Job *place_next(Replay *replay, Steps *steps)
{
    Job *next = NULL;
    for (size_t i = 0; i < steps->lanes.count; i++) {
        Job *step = first_waiting(&steps->lanes.items[i]);
        if (step && (!next || was_submitted_before(step, next)) &&
            find_place(replay, step, &steps->spare))
            next = step;
    }
    return next;
}

void steps_start_waiting(Replay *replay, Job *job)
{
    for (Job *step; (step = place_next(replay, job->steps));)
        start(replay, step);
}

void steps_end_all(Replay *replay, Job *job)
{
    for (uint32_t i = 0; i < job->spec.step_count; i++)
        if (!job_has_ended(&job->steps->items[i]))
            finish(replay, &job->steps->items[i], JOB_CANCELLED);
}

APART void steps_announce_retirement(Replay *replay, Job *job)
{
    for (uint32_t i = 0; i < job->spec.step_count; i++)
        replay_announce(replay, STEP_RETIRED, &job->steps->items[i]);
}
