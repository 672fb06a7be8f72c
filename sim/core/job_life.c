#include "sim/core/job_life.h"

#include "model/base/hints.h"
#include "sim/core/job_admit.h"
#include "sim/core/steps.h"

void job_announce_retirement(Replay *replay, Job *job)
{
    replay_announce(replay, JOB_RETIRED, job);
    if (UNLIKELY(job->steps))
        steps_announce_retirement(replay, job);
}

static void retire(Replay *replay, Job *job)
{
    job->ticket = 0;
    if (UNLIKELY(job->steps))
        steps_end_all(replay, job);
    if (UNLIKELY(job->picked))
        job_unpick_groups(replay, job);
    job_announce_retirement(replay, job);
    if (LIKELY(job->spec.watch == NONE))
        jobs_recycle(&replay->jobs, job);
    else
        conditions_job_ended(replay, job);
}

static bool is_deferred(const Job *job)
{
    return UNLIKELY(job->spec.conditions) && job->spec.conditions->defers_arrival;
}

INLINED bool judge(Replay *replay, Job *job)
{
    return replay_require(replay,
                          (LIKELY(!job->spec.groups) || job_pick_groups(replay, job)) &&
                              job_admit(replay, job) &&
                              (LIKELY(job->rule == RULE_NONE) || !replay->setup.policy.rounds_up ||
                               job_round_up(replay, job)));
}

static void queue_or_reject(Replay *replay, Job *job)
{
    if (UNLIKELY(job->rule != RULE_NONE)) {
        job->state = JOB_REJECTED;
        retire(replay, job);
    } else if (LIKELY(job->entries.count > 0)) {
        job_show_first_limit(job);
        if (replay_require(replay, waiting_add(&replay->waiting, job)))
            replay_announce(replay, JOB_QUEUED, job);
    }
}

Job *job_submit(Replay *replay, const JobSpec *spec)
{
    Job *job = jobs_add(&replay->jobs, replay->arena, spec);
    if (!replay_require(replay,
                        job && (LIKELY(spec->step_count == 0) || steps_create(replay, job))) ||
        !(is_deferred(job) ? replay_require(replay, job_admit(replay, job)) : judge(replay, job)))
        return NULL;
    job->id = replay->submitted++;
    if (UNLIKELY(job->id == 0))
        replay->first_arrival = replay->last_activity = replay->now;
    if (UNLIKELY(spec->watch != NONE))
        replay->watched[spec->watch] = job;
    if (is_deferred(job))
        job->rule = RULE_NONE; /* it is judged when it really arrives */
    replay_announce(replay, JOB_ARRIVED, job);
    if (UNLIKELY(job->rule != RULE_NONE)) {
        queue_or_reject(replay, job);
        return NULL;
    }
    if (LIKELY(!spec->conditions))
        return job;
    job->entries.count = 0;
    conditions_attach(replay, job);
    job_release(replay, job);
    return NULL;
}

APART void job_release(Replay *replay, Job *job)
{
    if (!conditions_are_met(replay, job))
        return;
    if (is_deferred(job))
        job->spec.submit = replay->now;
    if (is_deferred(job) ? judge(replay, job) : replay_require(replay, job_admit(replay, job)))
        queue_or_reject(replay, job);
}

void job_set_timer(Replay *replay, Job *job, Time at, TimerKind kind)
{
    job->ticket = timers_set(&replay->timers, replay->arena, at, kind, job);
    replay_require(replay, job->ticket != 0);
}

void job_set_end_timer(Replay *replay, Job *job, TimerKind kind)
{
    Time length = min_i64(job->duration, job->time_limit);
    if (LIKELY(length != NEVER))
        job_set_timer(replay, job, job->start + length, kind);
}

void job_begin(Replay *replay, Job *job)
{
    job->is_booting = false;
    replay->last_activity = replay->now;
    job_set_end_timer(replay, job, TIMER_JOB_END);
    if (UNLIKELY(job->steps))
        steps_schedule(replay, job);
    if (UNLIKELY(job->spec.watch != NONE))
        conditions_job_started(replay, job);
}

/* The worst flaw sets the pace. */
APART static Time slowed_duration(const Replay *replay, const Job *job)
{
    double factor = 1;
    for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        if (replay->setup.policy.slowdowns[flaw] > factor &&
            quality_of(&replay->quality_map, &job->placement, flaw) == QUALITY_FLAWED)
            factor = replay->setup.policy.slowdowns[flaw];
    Time duration = job->spec.duration;
    return factor > 1 && duration != NEVER ? (Time)((double)duration * factor + 0.5) : duration;
}

INLINED void start(Replay *replay, Entry *entry, bool is_queued)
{
    Job *job = entry->job;
    job->shape = entry->lane->shape;
    job->time_limit = entry->limit;
    job->duration =
        UNLIKELY(replay->slows_jobs) ? slowed_duration(replay, job) : job->spec.duration;
    job->placed = replay->last_activity = replay->now;
    job->start = UNLIKELY(replay->power.nodes) ? power_wake(replay, &job->placement) : replay->now;
    jobs_set_running(&replay->jobs, job);
    replay_announce(replay, JOB_STARTING, job);
    replay->starts++;
    if (is_queued)
        waiting_remove(&replay->waiting, job);
    else
        job->entries.count = 0;
    state_take(&replay->state, &job->placement);
    job->is_booting = job->start > replay->now;
    if (UNLIKELY(job->is_booting))
        job_set_timer(replay, job, job->start, TIMER_BOOTED);
    else
        job_begin(replay, job);
    placer_notify(replay, replay->placer.allocator->job_started, job);
}

void job_start(Replay *replay, Entry *entry)
{
    start(replay, entry, true);
}

/* Every queue would start a job that fits if it were the only one. */
static inline bool may_pass_the_queue(Replay *replay, const Job *job)
{
    const Queue *queue = replay->setup.queue;
    return (replay->waiting.busy.count == 0 || queue->lets_pass) &&
           replay->next_arrival != replay->now && replay->timers.first_at != replay->now &&
           job->entries.count == 1 && replay->placer.is_complete &&
           !replay->cluster->takes_no_shortcuts &&
           (replay->waiting.busy.count == 0 ||
            queue->lets_pass(replay->queue_self, replay, job->entries.items));
}

void job_enter(Replay *replay, Job *job)
{
    if (may_pass_the_queue(replay, job) && placer_offer(replay, job->entries.items, NULL))
        start(replay, job->entries.items, false);
    else
        queue_or_reject(replay, job);
}

INLINED void stop(Replay *replay, Job *job)
{
    replay->last_activity = replay->now;
    replay->version++;
    replay_announce(replay, JOB_STOPPING, job);
    state_release(&replay->state, &job->placement);
    if (UNLIKELY(replay->power.nodes))
        power_release(replay, &job->placement);
    placer_notify(replay, replay->placer.allocator->job_ended, job);
}

void job_end(Replay *replay, Job *job, JobState state)
{
    bool was_running = job->state == JOB_RUNNING;
    job->state = state;
    job->end = replay->last_activity = replay->now;
    if (LIKELY(was_running))
        stop(replay, job);
    else
        waiting_remove(&replay->waiting, job);
    retire(replay, job);
}

void job_lose_node(Replay *replay, Job *job)
{
    replay_announce(replay, JOB_LOSING_NODE, job);
    if (!job_requeues(replay, job)) {
        job_end(replay, job, JOB_NODE_FAIL);
        return;
    }
    job->state = JOB_PENDING;
    job->ticket = 0;
    stop(replay, job);
    if (job->steps)
        steps_reset(replay, job);
    if (!replay_require(replay, job_admit(replay, job)))
        return;
    job->start = NEVER;
    job->is_booting = false;
    queue_or_reject(replay, job);
}

void job_cancel(Replay *replay, const Event *event)
{
    Job *job = replay->watched[event->watch];
    if (!job)
        replay_require(replay, NOTE(replay, event->place,
                                    "the job has not arrived yet, so it is not cancelled"));
    else if (!job_has_ended(job))
        (job->parent ? step_end : job_end)(replay, job, JOB_CANCELLED);
}

Reason job_reason(Replay *replay, const Job *job)
{
    if (job_shown_state(job) != JOB_PENDING)
        return REASON_NONE;
    if (job->is_booting)
        return REASON_POWERING_UP;
    if (job->entries.count == 0)
        return job->hold;
    const Entry *entry = &job->entries.items[0];
    if (replay->setup.queue->explain)
        return replay->setup.queue->explain(replay->queue_self, replay, entry);
    bool is_fresh = entry->reason != REASON_NONE && entry->pass == replay->waiting.pass;
    /* To Slurm, too few nodes is only another wording of Resources. */
    bool has_lapsed =
        entry->reason == REASON_NODES_UNAVAILABLE && pass_blocked_before(&replay->waiting, entry);
    return is_fresh || (reason_lasts(entry->reason) && !has_lapsed) ? entry->reason
                                                                    : REASON_PRIORITY;
}
