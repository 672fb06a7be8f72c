#include "sim/core/conditions.h"

#include "model/base/hints.h"
#include "sim/core/replay.h"

/* Beside a time, a dependency may have one of these answers. */
#define NOT_YET (NEVER - 1)

/* When a dependency is met: a time, NOT_YET, or NEVER. */
static Time time_met(const Replay *replay, const Dependency *dependency)
{
    const Milestones *target = &replay->milestones[dependency->watch];
    if (dependency->kind == AFTER_START && target->started == dependency->members)
        return target->last_start + dependency->delay;
    if (dependency->kind == AFTER_START) /* a rejected job ends without a start */
        return target->ended == dependency->members ? NEVER : NOT_YET;
    if (dependency->kind == AFTER_SUCCESS && target->completed < target->ended)
        return NEVER;
    if (target->ended < dependency->members)
        return NOT_YET;
    return dependency->kind == AFTER_FAILURE && target->completed == target->ended
               ? NEVER
               : target->last_end + dependency->delay;
}

static Time combine(const Conditions *conditions, Time a, Time b)
{
    return conditions->needs_any ? min_i64(a, b) : max_i64(a, b);
}

/* An answer is final, so a job with many dependencies need not go through them again and again. */
static Time time_all_met(const Replay *replay, Job *job)
{
    const Conditions *conditions = job->spec.conditions;
    for (; job->settled < conditions->dependencies.count; job->settled++) {
        const Dependency *dependency = &conditions->dependencies.items[job->settled];
        if (dependency->kind != CANCEL_AFTER_END && time_met(replay, dependency) == NOT_YET)
            return combine(conditions, job->met, NOT_YET);
    }
    return job->met;
}

/* Even what is due now goes through a timer, since a pass over the queue may be under way. */
static void look_again_at(Replay *replay, Job *job, Time at)
{
    job->ticket = timers_set(&replay->timers, replay->arena, at, TIMER_RELEASE, job);
    replay_require(replay, job->ticket != 0);
}

static void cancel_at(Replay *replay, Job *job, Time at)
{
    replay_require(replay, timers_set(&replay->timers, replay->arena, at, TIMER_CANCEL, job) != 0);
}

/* Acts on a dependency's answer, if it has one. */
static void heed(Replay *replay, Dependent dependent)
{
    Job *job = dependent.job;
    Time at = time_met(replay, dependent.dependency);
    if (at == NOT_YET)
        return;
    if (dependent.dependency->kind != CANCEL_AFTER_END)
        job->met = combine(job->spec.conditions, job->met, at);
    else if (!job_has_ended(job))
        cancel_at(replay, job, max_i64(at, replay->now));
}

APART void conditions_attach(Replay *replay, Job *job)
{
    const Conditions *conditions = job->spec.conditions;
    job->met = conditions->needs_any ? NEVER : 0;
    job->settled = 0;
    for (size_t i = 0; i < conditions->dependencies.count; i++) {
        Dependent dependent = {job, &conditions->dependencies.items[i]};
        Milestones *target = &replay->milestones[dependent.dependency->watch];
        replay_require(replay, VECTOR_PUSH(replay->arena, &target->dependents, dependent));
        heed(replay, dependent);
    }
}

static bool has_turn_in_array(Replay *replay, Job *job)
{
    const Conditions *conditions = job->spec.conditions;
    if (conditions->array_limit == 0 || job->has_array_turn)
        return true;
    Milestones *array = &replay->milestones[conditions->array];
    job->has_array_turn = array->active < conditions->array_limit;
    array->active += job->has_array_turn;
    if (!job->has_array_turn && job->hold != REASON_ARRAY_LIMIT)
        replay_require(replay, VECTOR_PUSH(replay->arena, &array->held, job));
    return job->has_array_turn;
}

bool conditions_are_met(Replay *replay, Job *job)
{
    const Conditions *conditions = job->spec.conditions;
    Time met = time_all_met(replay, job);
    Time ready = max_i64(met, conditions->begin);
    if (ready <= replay->now)
        job->hold = has_turn_in_array(replay, job) ? REASON_NONE : REASON_ARRAY_LIMIT;
    else if (met <= replay->now)
        job->hold = REASON_BEGIN_TIME;
    else
        job->hold = met == NEVER ? REASON_DEPENDENCY_NEVER_MET : REASON_DEPENDENCY;
    if (ready > replay->now && ready < NOT_YET)
        look_again_at(replay, job, met > replay->now ? met : ready);
    if (met == NEVER && conditions->is_killed_if_never_met)
        cancel_at(replay, job, replay->now);
    return job->hold == REASON_NONE;
}

static void wake_dependents(Replay *replay, const Milestones *milestones)
{
    for (size_t i = 0; i < milestones->dependents.count; i++) {
        Job *job = milestones->dependents.items[i].job;
        if (job->state == JOB_PENDING && job->hold == REASON_DEPENDENCY)
            look_again_at(replay, job, replay->now);
        heed(replay, milestones->dependents.items[i]);
    }
}

/* Those who depend on an array need hear only of its last task, and of its first that fails. */
static void count_start(Replay *replay, uint32_t watch, uint32_t members)
{
    Milestones *milestones = &replay->milestones[watch];
    milestones->last_start = replay->now;
    if (++milestones->started == members)
        wake_dependents(replay, milestones);
}

static void count_end(Replay *replay, uint32_t watch, uint32_t members, const Job *job)
{
    Milestones *milestones = &replay->milestones[watch];
    bool is_first_failure =
        job->state != JOB_COMPLETED && milestones->completed == milestones->ended;
    milestones->last_end = replay->now;
    milestones->completed += job->state == JOB_COMPLETED;
    if (++milestones->ended == members || is_first_failure)
        wake_dependents(replay, milestones);
}

static bool is_in_array(const Job *job)
{
    return job->spec.conditions && job->spec.conditions->array_size > 0;
}

APART void conditions_job_started(Replay *replay, Job *job)
{
    if (job->has_begun)
        return;
    job->has_begun = true;
    count_start(replay, job->spec.watch, 1);
    if (is_in_array(job))
        count_start(replay, job->spec.conditions->array, job->spec.conditions->array_size);
}

static void pass_on_turn(Replay *replay, Milestones *array)
{
    while (array->next_held < array->held.count &&
           job_has_ended(array->held.items[array->next_held]))
        array->next_held++;
    if (array->next_held == array->held.count) {
        array->active--;
        return;
    }
    Job *next = array->held.items[array->next_held++];
    next->has_array_turn = true;
    look_again_at(replay, next, replay->now);
}

APART void conditions_job_ended(Replay *replay, Job *job)
{
    if (job->state != JOB_REJECTED)
        conditions_job_started(replay, job); /* for Slurm's "after", being cancelled does as well */
    count_end(replay, job->spec.watch, 1, job);
    if (is_in_array(job))
        count_end(replay, job->spec.conditions->array, job->spec.conditions->array_size, job);
    if (job->has_array_turn)
        pass_on_turn(replay, &replay->milestones[job->spec.conditions->array]);
}

void conditions_give_up(Replay *replay)
{
    if (replay->given_up_after == replay->instants)
        return; /* each expectation about the end comes here */
    replay->given_up_after = replay->instants;
    for (Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_PENDING));)
        if (job->hold == REASON_DEPENDENCY)
            job->hold = REASON_DEPENDENCY_NEVER_MET;
}
