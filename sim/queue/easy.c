/*
 * EASY backfilling. The first blocked job of each line is promised a start time, worked out from
 * the running jobs' limits, and a later job may start if it delays no promise.
 */
#include "sim/queue/easy_counting.h"
#include "sim/queue/easy_delays.h"
#include "sim/queue/queues.h"
#include "sim/queue/serving.h"

typedef struct {
    Entry *entry;       /* of the line's first blocked job... */
    uint64_t pass;      /* ...in this pass */
    Forecast *forecast; /* whose horizon is the promised time; NULL until it is needed */

    /* The time is worked out only when a later job fits, and holds until one of these changes. */
    bool is_worked_out;
    uint64_t job_id, version;
    bool is_possible;

    /* After a job would delay it: the least memory with which others of that lane would too. */
    int64_t delaying_memory;
} Promise;

typedef struct {
    Outlook outlook;
    VECTOR(Promise) promises; /* by line */
    /* Since the last whole pass began. */
    bool has_held_back; /* a job, for where it would be placed... */
    bool has_doubts;    /* ...and a later start may have changed where that is */
    Counting counting;
} Easy;

static Attempt attempt_at_horizon(Replay *replay, const Promise *promise)
{
    return placer_attempt(&replay->placer, promise->entry, &promise->forecast->state,
                          reservations_barring(replay, promise->entry->lane->shape, replay->now,
                                               promise->entry->limit, NULL));
}

static bool fits_at_horizon(Replay *replay, const Promise *promise)
{
    Attempt attempt = attempt_at_horizon(replay, promise);
    return placer_try(replay, promise->entry, &attempt, promise->forecast->horizon);
}

/* Moves the horizon to the first time at which the job fits. False if there is none. */
static bool find_earliest(Easy *easy, Replay *replay, const Promise *promise)
{
    Forecast *forecast = promise->forecast;
    forecast_move(forecast, &easy->outlook, max_i64(forecast->horizon, replay->now));
    while (forecast->horizon > replay->now && fits_at_horizon(replay, promise))
        forecast_move(forecast, &easy->outlook,
                      max_i64(forecast_previous_deadline(forecast, &easy->outlook), replay->now));
    while (!fits_at_horizon(replay, promise)) {
        if (forecast_next_deadline(forecast) == NEVER || replay->has_failed)
            return false;
        forecast_move(forecast, &easy->outlook, forecast_next_deadline(forecast));
    }
    return true;
}

APART static bool work_out_anew(Easy *easy, Replay *replay, Promise *promise)
{
    if (!promise->forecast)
        promise->forecast = outlook_add_forecast(&easy->outlook, replay, FORECAST_OF_NODES);
    if (!replay_require(replay, promise->forecast != NULL))
        return false;
    promise->is_possible = find_earliest(easy, replay, promise);
    promise->is_worked_out = true;
    promise->job_id = promise->entry->job->id;
    promise->version = replay->version;
    return promise->is_possible;
}

/* Brings the promised time up to date. False if there is none. */
static bool work_out(Easy *easy, Replay *replay, Promise *promise)
{
    while (easy->outlook.unfiled.count > 0)
        outlook_file_job(&easy->outlook);
    bool holds = promise->is_worked_out && promise->job_id == promise->entry->job->id &&
                 promise->version == replay->version && promise->forecast->horizon >= replay->now;
    return holds ? promise->is_possible : work_out_anew(easy, replay, promise);
}

/* Whether the later job, if it started now, might still run at the promised time. */
static bool outlasts(Easy *easy, Replay *replay, Promise *promise, const Entry *later)
{
    return promise->entry->job->state == JOB_PENDING && promise->entry->job != later->job &&
           work_out(easy, replay, promise) &&
           deadline_of(replay->now, later->limit) > promise->forecast->horizon;
}

static bool would_delay(Easy *easy, Replay *replay, Promise *promise, const Entry *later)
{
    if (!outlasts(easy, replay, promise, later))
        return false;
    forecast_hold(promise->forecast, &later->job->placement, true);
    Attempt attempt = attempt_at_horizon(replay, promise);
    bool still_fits = placer_try(replay, promise->entry, &attempt, promise->forecast->horizon);
    if (!still_fits)
        promise->delaying_memory = least_delaying_memory(replay, later, &attempt);
    forecast_hold(promise->forecast, &later->job->placement, false);
    return !still_fits;
}

/* The promise that the entry's proposed placement would delay, or NULL. */
static const Promise *find_delayed(Easy *easy, Replay *replay, const Entry *entry)
{
    for (size_t i = 0; i < easy->promises.count; i++) {
        Promise *promise = &easy->promises.items[i];
        if (promise->pass != replay->waiting.pass)
            promise->is_worked_out = false; /* this job may take what the promise counted on */
        else if (would_delay(easy, replay, promise, entry))
            return promise;
    }
    return NULL;
}

/* Jobs of its shape that outlast the promise, and ask for enough memory, would delay it too. */
static void skip_delaying(Replay *replay, Entry *entry, const Promise *promise)
{
    Time time_left = promise->forecast->horizon - replay->now;
    serving_explain(replay, entry, REASON_PRIORITY);
    if (replay->placer.is_complete && time_left < ENDLESS) {
        entry->lane->filter.short_limit = time_left;
        entry->lane->filter.long_below = promise->delaying_memory;
        /* The next job that does not fit then replaces this rule, so it must not be left out. */
        if (replay->reservations.has_future)
            entry->lane->filter.below = INT64_MAX;
    }
    pass_skip(&replay->waiting, entry);
}

static bool has_promise(const Easy *easy, const Replay *replay, const Line *line)
{
    return easy->promises.items[line->number].pass == replay->waiting.pass;
}

/* Moves past a job that was `delayed` by a promise, or did not fit. It may get its line's. */
static void pass_over(Easy *easy, Replay *replay, Entry *entry, const Promise *delayed)
{
    const Line *line = entry->lane->line;
    if (delayed)
        skip_delaying(replay, entry, delayed);
    bool is_first = !has_promise(easy, replay, line) &&
                    serving_diagnose(replay, entry, NULL) == REASON_RESOURCES;
    if (is_first) {
        easy->promises.items[line->number].entry = entry;
        easy->promises.items[line->number].pass = replay->waiting.pass;
    }
    if (!delayed)
        (has_promise(easy, replay, line) ? serving_skip_unfit : serving_skip_alike)(replay, entry);
    if (is_first)
        pass_prune_line(&replay->waiting, line, &replay->state, replay->placer.is_aligned);
}

/* Places the job if it may start. If it would fit but for a promise, sets `*delayed` to that. */
INLINED bool may_start(Easy *easy, Replay *replay, Entry *entry, const Promise **delayed)
{
    if (!serving_propose(replay, entry, NULL))
        return false;
    *delayed = find_delayed(easy, replay, entry);
    easy->has_held_back |= *delayed != NULL;
    easy->has_doubts |= easy->has_held_back && !*delayed;
    return !*delayed;
}

static void make_pass(Easy *easy, Replay *replay)
{
    easy->has_held_back = easy->has_doubts = false;
    pass_begin(&replay->waiting);
    for (Entry *entry; (entry = serving_next(replay));) {
        const Promise *delayed = NULL;
        if (!may_start(easy, replay, entry, &delayed)) {
            pass_over(easy, replay, entry, delayed);
            continue;
        }
        /* This comes first, or the start would move its lane on by a filter that is about to go. */
        pass_readmit_long_jobs(&replay->waiting, entry->key);
        job_start(replay, entry);
    }
}

/* False if a whole pass is needed to tell what becomes of the job that has just arrived. */
static bool judge_newcomer(Easy *easy, Replay *replay)
{
    const Promise *promise = easy->promises.items;
    if (easy->has_held_back && (easy->has_doubts || !serving_choices_last(replay)))
        return false;
    Entry *newcomer = serving_only_newcomer(replay);
    if (!newcomer || promise->pass != replay->waiting.pass ||
        promise->entry != lane_head(replay->waiting.busy.items[0]))
        return false;
    const Promise *delayed = NULL;
    if (!may_start(easy, replay, newcomer, &delayed))
        return true;
    if (easy->has_held_back)
        return false; /* a pass may skip it for being like a job that is held back */
    job_start(replay, newcomer);
    return true;
}

APART static void serve_by_trying(Easy *easy, Replay *replay)
{
    while (easy->promises.count < replay->waiting.lines.count)
        if (!replay_require(replay, VECTOR_PUSH(replay->arena, &easy->promises, (Promise){0})))
            return;
    if (!judge_newcomer(easy, replay))
        make_pass(easy, replay);
}

static void serve(void *self, Replay *replay)
{
    Easy *easy = self;
    if (!counting_serve(&easy->counting, &easy->outlook, replay))
        serve_by_trying(easy, replay);
}

const Queue EASY_QUEUE = {
    .name = "easy",
    .self_size = sizeof(Easy),
    .serve = serve,
    .observer =
        {.at = {[JOB_STARTING] = outlook_job_starting, [JOB_STOPPING] = outlook_job_stopping},
         .node_changed = outlook_node_changed},
};
