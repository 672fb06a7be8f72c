#include "sim/core/job_life.h"

#include "sim/core/steps.h"

static Time limit_in(const Partition *partition, Time asked)
{
    return asked != NEVER ? asked : min_i64(partition->default_time, partition->max_time);
}

static bool add_entry(Replay *replay, Job *job, const Route *route)
{
    Lane *lane = waiting_lane(&replay->waiting, replay->arena, replay->cluster, route);
    if (!lane || !VECTOR_RESERVE(replay->arena, &job->entries, job->entries.count + 1))
        return false;
    if (job->entries.count == 0)
        job->shape = &route->shape;
    Entry *entry = &job->entries.items[job->entries.count++];
    entry->lane = lane;
    entry->node.memory = demand_memory(&route->shape.demand, job->spec.amounts.memory);
    entry->node.limit = limit_in(lane->line->partition, job->spec.amounts.time_limit);
    return true;
}

static Verdict judge(Replay *replay, const Job *job, Route *route)
{
    const Shape *shape = &route->shape;
    bool is_named = shape->reservation != NONE && !shape->is_drawn_in;
    if (is_named && !job_has_started(job) && !reservation_takes_jobs(replay, shape->reservation))
        return (Verdict){.rule = RULE_INVALID_RESERVATION};
    return admission_judge(&replay->admission, route, &job->spec.amounts);
}

/* Gives the job an entry for each partition that takes it; failing that, a hold or a rule. */
static bool admit(Replay *replay, Job *job)
{
    const Routes *routes = admission_routes(&replay->admission, job->spec.request);
    if (!routes)
        return false;
    job->shape = &routes->items[0]->shape;
    Verdict first = {0};
    for (size_t i = 0; i < routes->count; i++) {
        Verdict verdict = judge(replay, job, routes->items[i]);
        if (verdict.is_over_limit && replay->cluster->limit_policy == LIMITS_REJECT_IF_ANY) {
            job->entries.count = 0;
            job->rule = verdict.rule;
            return true;
        }
        if (verdict.rule == RULE_NONE && verdict.hold == REASON_NONE &&
            !add_entry(replay, job, routes->items[i]))
            return false;
        first.rule = first.rule != RULE_NONE ? first.rule : verdict.rule;
        first.hold = first.hold != REASON_NONE ? first.hold : verdict.hold;
    }
    if (job->entries.count == 0) {
        job->hold = first.hold;
        job->rule = first.hold == REASON_NONE ? first.rule : RULE_NONE;
    }
    return true;
}

void job_announce_retirement(Replay *replay, Job *job)
{
    replay_announce(replay, JOB_RETIRED, job);
    for (uint32_t i = 0; job->steps && i < job->spec.step_count; i++)
        replay_announce(replay, STEP_RETIRED, &job->steps[i]);
}

static void retire(Replay *replay, Job *job)
{
    job->ticket = 0;
    if (job->steps)
        steps_end_all(replay, job);
    job_announce_retirement(replay, job);
    if (job->spec.watch == NONE)
        jobs_recycle(&replay->jobs, job);
}

void job_submit(Replay *replay, const JobSpec *spec)
{
    Job *job = jobs_add(&replay->jobs, replay->arena, spec);
    if (!replay_require(replay, job && admit(replay, job) &&
                                    (spec->step_count == 0 || steps_create(replay, job))))
        return;
    job->id = replay->submitted++;
    if (job->id == 0)
        replay->first_arrival = replay->last_activity = replay->now;
    if (spec->watch != NONE)
        replay->watched[spec->watch] = job;
    if (job->rule != RULE_NONE)
        job->state = JOB_REJECTED;
    waiting_add(&replay->waiting, job);
    replay_announce(replay, JOB_ARRIVED, job);
    if (job->state == JOB_REJECTED)
        retire(replay, job);
}

void job_set_end_timer(Replay *replay, Job *job, TimerKind kind)
{
    Time length = min_i64(job->spec.duration, job->time_limit);
    if (length == NEVER)
        return;
    job->ticket = timers_set(&replay->timers, replay->arena, job->start + length, kind, job);
    replay_require(replay, job->ticket != 0);
}

void job_start(Replay *replay, Entry *entry)
{
    Job *job = entry->job;
    job->shape = entry->lane->shape;
    job->time_limit = entry->node.limit;
    job->start = replay->last_activity = replay->now;
    job->state = JOB_RUNNING;
    replay_announce(replay, JOB_STARTING, job);
    waiting_remove(&replay->waiting, job);
    state_take(&replay->state, &job->placement);
    job_set_end_timer(replay, job, TIMER_JOB_END);
    if (job->steps)
        steps_schedule(replay, job);
    placer_notify(replay, replay->placer.allocator->job_started, job);
}

static void stop(Replay *replay, Job *job)
{
    replay->last_activity = replay->now;
    replay->version++;
    replay_announce(replay, JOB_STOPPING, job);
    state_release(&replay->state, &job->placement);
    placer_notify(replay, replay->placer.allocator->job_ended, job);
}

void job_end(Replay *replay, Job *job, JobState state)
{
    bool was_running = job->state == JOB_RUNNING;
    job->state = state;
    job->end = replay->now;
    if (was_running)
        stop(replay, job);
    else
        waiting_remove(&replay->waiting, job);
    retire(replay, job);
}

void job_lose_node(Replay *replay, Job *job)
{
    if (!replay->setup.policy.requeues) {
        job_end(replay, job, JOB_NODE_FAIL);
        return;
    }
    job->state = JOB_PENDING;
    job->ticket = 0;
    stop(replay, job);
    if (job->steps)
        steps_reset(replay, job);
    if (!replay_require(replay, admit(replay, job)))
        return;
    waiting_add(&replay->waiting, job);
    replay_announce(replay, JOB_REQUEUED, job);
    job->start = NEVER;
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

Reason job_reason(const Replay *replay, const Job *job)
{
    if (job->state != JOB_PENDING)
        return REASON_NONE;
    if (job->entries.count == 0)
        return job->hold;
    const Entry *entry = &job->entries.items[0];
    if (entry->reason != REASON_NONE && entry->pass == replay->waiting.pass)
        return entry->reason;
    if (entry->lane->reason_pass == replay->waiting.pass)
        return entry->lane->reason;
    /* Behind another job, Slurm keeps an earlier reason that says more. */
    return entry->reason > REASON_PRIORITY ? entry->reason : replay->setup.queue->reason_unseen;
}
