#include "sim/core/replay.h"

#include <assert.h>

#include "model/base/hints.h"
#include "sim/core/job_life.h"
#include "sim/core/steps.h"

/* Far beyond any input, and far enough below NEVER for sums of times not to overflow. */
#define LAST_TIME ((Time)1 << 56)

enum { INSTANTS_BETWEEN_PROGRESS = 256 };

/* From about so many nodes on, they and their jobs outgrow the processor's nearer caches. */
enum { NODES_BEYOND_CACHES = 2048 };

INLINED bool fetch_job(Replay *replay)
{
    const JobSource *source = &replay->setup.source;
    bool ok = replay_require(replay, source->next(source->self, &replay->next_job));
    replay->next_arrival = ok && replay->next_job ? replay->next_job->submit : NEVER;
    return ok;
}

static bool has_slowdown(const Policy *policy)
{
    bool has = false;
    for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        has |= policy->slowdowns[flaw] > 1;
    return has;
}

bool replay_init(Replay *replay, const ReplaySetup *setup, const Loader *loader)
{
    *replay = (Replay){
        .setup = *setup,
        .cluster = setup->cluster,
        .arena = loader->arena,
        .notes = loader->notes,
        .error = loader->error,
        .first_arrival = NEVER,
        .waiting.pages.arena = loader->arena,
        .timers = TIMERS_EMPTY,
        .jobs.stores.arena = loader->arena,
        .next_event_at = setup->event_count > 0 ? setup->events[0].at : NEVER,
        .quality_map = quality_map_of(setup->cluster),
        .slows_jobs = has_slowdown(&setup->policy),
        .watched = ARENA_NEW(loader->arena, Job *, setup->watch_count),
        .milestones = ARENA_NEW(loader->arena, Milestones, setup->watch_count),
        .pinned_requests = {.arena = loader->arena},
        .scratch_nodes = cluster_node_set(setup->cluster, loader->arena, NULL),
        .queue_self = arena_alloc(loader->arena, 1, setup->queue->self_size),
    };
    replay->timers.prefetches = cluster_node_count(setup->cluster) >= NODES_BEYOND_CACHES;
    return replay->watched && replay->milestones && power_init(replay) && replay->scratch_nodes &&
           replay->queue_self && state_init(&replay->state, replay->cluster, replay->arena) &&
           admission_init(&replay->admission, replay->cluster, replay->arena) &&
           nodes_init(replay) && reservations_init(replay) &&
           replay_observe(replay, &setup->queue->observer, replay->queue_self) &&
           placer_start(replay) && fetch_job(replay) && failures_start(replay);
}

bool replay_add_hook(Replay *replay, Moment moment, Hook *hook, void *self)
{
    return VECTOR_PUSH(replay->arena, &replay->hooks[moment], (BoundHook){hook, self});
}

bool replay_observe(Replay *replay, const Observer *observer, void *self)
{
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++)
        if (observer->at[moment] && !replay_add_hook(replay, moment, observer->at[moment], self))
            return false;
    return VECTOR_PUSH(replay->arena, &replay->observers, (BoundObserver){observer, self});
}

/* A timer is not taken back when its job ends early. It is thrown away when it comes up. */
static inline bool still_counts(const Timer *timer)
{
    return timer_kind(timer) >= TIMER_CANCEL ||
           ((const Job *)timer->subject)->ticket == timer->ticket;
}

/* The time of the first timer that counts, if that is before `bound`; else `bound`. */
INLINED Time next_timer_before(Replay *replay, Time bound)
{
    Timers *timers = &replay->timers;
    while (timers->first_at < bound) {
        if (LIKELY(still_counts(timers_first(timers))))
            return timers->first_at;
        replay_require(replay, timers_drop_first(timers, replay->arena));
    }
    return bound;
}

INLINED bool has_timer_due(Replay *replay)
{
    return UNLIKELY(replay->timers.first_at == replay->now) &&
           next_timer_before(replay, replay->now + 1) == replay->now;
}

static void set_next_event(Replay *replay, size_t number)
{
    const ReplaySetup *setup = &replay->setup;
    replay->next_event = number;
    replay->next_event_at = number < setup->event_count ? setup->events[number].at : NEVER;
}

APART static void fire_any(Replay *replay, const Timer *timer)
{
    Job *job = timer->subject;
    switch (timer_kind(timer)) {
    case TIMER_STEP_END:
        step_end(replay, job, job_natural_end(job));
        break;
    case TIMER_JOB_END:
        job_end(replay, job, job_natural_end(job));
        break;
    case TIMER_STEP_GONE:
        steps_start_waiting(replay, job->parent);
        break;
    case TIMER_BOOTED:
        reservations_note_late_boot(replay, job);
        job_begin(replay, job);
        break;
    case TIMER_STEP_SUBMIT:
        step_submit(replay, job);
        break;
    case TIMER_RELEASE:
        job_release(replay, job);
        break;
    case TIMER_CANCEL:
        if (!job_has_ended(job))
            job_end(replay, job, JOB_CANCELLED);
        break;
    case TIMER_REPAIR:
    case TIMER_FAILURE:
        failures_fire(replay, timer);
        break;
    }
}

/* Nearly all timers end a job, which is compiled into the caller. */
INLINED void fire(Replay *replay, const Timer *timer)
{
    if (LIKELY(timer_kind(timer) == TIMER_JOB_END))
        job_end(replay, timer->subject, job_natural_end(timer->subject));
    else
        fire_any(replay, timer);
}

static_assert(offsetof(Job, spec) <= TIMER_SUBJECT_BYTES, "timers prefetch a job's placement");

/* While one job ends, the processor can fetch the first node of the next. */
APART static void prefetch_next_end(Replay *replay)
{
    const Timer *next = timers_first(&replay->timers);
    if (timer_kind(next) != TIMER_JOB_END || !still_counts(next))
        return;
    Job *job = next->subject;
    prefetch(state_peek(&replay->state, placement_share(&job->placement, 0)->node),
             offsetof(NodeState, free_units));
    replay_announce(replay, JOB_ENDING_NEXT, job);
}

INLINED void fire_timers(Replay *replay)
{
    while (replay->timers.first_at == replay->now && !replay->has_failed) {
        Timer timer = *timers_first(&replay->timers);
        replay_require(replay, timers_drop_first(&replay->timers, replay->arena));
        if (!timers_are_empty(&replay->timers)) {
            prefetch(timers_first(&replay->timers)->subject, JOB_ENDING_BYTES);
            if (UNLIKELY(replay->timers.prefetches))
                prefetch_next_end(replay);
        }
        if (LIKELY(still_counts(&timer)))
            fire(replay, &timer);
    }
}

APART static void apply_event(Replay *replay, const Event *event)
{
    switch (event->kind) {
    case EVENT_CANCEL:
        job_cancel(replay, event);
        break;
    case EVENT_RESERVE:
        reservations_make(replay, event);
        break;
    default:
        nodes_apply(replay, event);
        break;
    }
}

/* What is left of an instant once its first timers and its events are over. */
INLINED void settle_instant(Replay *replay)
{
    while (replay->next_arrival == replay->now && !replay->has_failed) {
        Job *job = job_submit(replay, replay->next_job);
        if (!replay->has_failed && fetch_job(replay) && job)
            job_enter(replay, job);
    }
    do {
        fire_timers(replay); /* what the events set off, and jobs of no duration */
        if (replay->waiting.busy.count == 0 || replay->has_failed)
            break;
        uint64_t changes = replay->waiting.changes;
        replay->setup.queue->serve(replay->queue_self, replay);
        replay->served_version = replay->version;
        waiting_note_served(&replay->waiting, changes);
    } while (has_timer_due(replay));
    if (replay->has_failed)
        return;
    if (replay->waiting.busy.count > 0)
        replay_announce(replay, JOBS_LEFT_WAITING, NULL);
    replay_announce(replay, INSTANT_SETTLED, NULL);
}

bool replay_report_progress(Replay *replay)
{
    const ReplaySetup *setup = &replay->setup;
    double seconds = time_seconds(max_i64(0, replay->now - replay->first_arrival));
    return !setup->progress ||
           setup->progress(setup->progress_context, replay->submitted, seconds) ||
           FAIL_AS(replay->error, FAULT_STOPPED, NOWHERE, "stopped");
}

INLINED bool begin_instant(Replay *replay, Time time)
{
    replay->now = time;
    return LIKELY(++replay->instants % INSTANTS_BETWEEN_PROGRESS != 0) ||
           replay_require(replay, replay_report_progress(replay));
}

/* Runs the instants before `bound`, in which no event happens and no reservation changes. */
FLATTENED APART static void run_quiet_instants(Replay *replay, Time bound)
{
    while (!replay->has_failed) {
        Time next = next_timer_before(replay, min_i64(bound, replay->next_arrival));
        if (UNLIKELY(next == bound || !begin_instant(replay, next)))
            return;
        fire_timers(replay);
        settle_instant(replay);
    }
}

static bool check_clock(Replay *replay)
{
    return replay->now <= LAST_TIME ||
           FAIL(replay->error, NOWHERE,
                "the simulated clock has passed two million years; are the times in seconds?");
}

static void run_any_instant(Replay *replay, Time time)
{
    if (!begin_instant(replay, time) || !replay_require(replay, check_clock(replay)))
        return;
    if (time >= replay->reservations.next_change)
        reservations_update(replay);
    fire_timers(replay);
    for (; replay->next_event_at == time && !replay->has_failed;
         set_next_event(replay, replay->next_event + 1))
        apply_event(replay, &replay->setup.events[replay->next_event]);
    settle_instant(replay);
}

bool replay_advance(Replay *replay, Time time)
{
    Time until = min_i64(time, replay->setup.until);
    while (!replay->has_failed) {
        Time upset = min_i64(replay->next_event_at, replay->reservations.next_change);
        run_quiet_instants(replay, min_i64(upset, min_i64(until, LAST_TIME)));
        Time next = next_timer_before(replay, min_i64(upset, replay->next_arrival));
        if (replay->has_failed)
            break;
        if (next == NEVER && replay->setup.watch_count > 0)
            conditions_give_up(replay);
        if (next == NEVER || next > until)
            break;
        run_any_instant(replay, next);
    }
    return !replay->has_failed;
}

bool replay_pause_at(Replay *replay, Time time)
{
    bool ok = replay_advance(replay, time);
    replay->now = max_i64(replay->now, min_i64(time, replay->setup.until));
    return ok;
}

bool replay_finish(Replay *replay)
{
    replay->now = replay->setup.until != NEVER ? replay->setup.until : replay->last_activity;
    replay->first_arrival = min_i64(replay->first_arrival, replay->now);
    for (size_t slot = 0; !replay->has_failed && slot < replay->jobs.slots.count; slot++) {
        Job *job = replay->jobs.slots.items[slot];
        if (!job_has_ended(job))
            job_announce_retirement(replay, job);
    }
    return !replay->has_failed;
}

void replay_close(Replay *replay)
{
    placer_stop(&replay->placer);
}
