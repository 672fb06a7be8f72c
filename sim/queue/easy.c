/*
 * EASY backfilling. The first blocked job of each line is promised a start time, worked out from
 * the running jobs' limits, and a later job may start if it delays no promise.
 */
#include "sim/queue/forecast.h"
#include "sim/queue/queues.h"
#include "sim/queue/serving.h"

typedef struct {
    Entry *entry;       /* of the line's first blocked job... */
    uint64_t pass;      /* ...in this pass */
    Forecast *forecast; /* with its horizon at the promised time */

    /* The time is worked out only when a later job fits, and holds until one of these changes. */
    bool is_worked_out;
    uint64_t job_id, version;
    bool is_possible;
} Promise;

typedef struct {
    Outlook outlook;
    VECTOR(Promise) promises; /* by line */
} Easy;

static bool fits_at_horizon(Replay *replay, const Promise *promise)
{
    const Forecast *forecast = promise->forecast;
    Attempt attempt =
        placer_attempt(&replay->placer, promise->entry, &forecast->state,
                       reservations_barring(replay, promise->entry->lane->shape, replay->now,
                                            promise->entry->node.limit, NULL));
    return placer_try(replay, promise->entry, &attempt, forecast->horizon);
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

static bool work_out(Easy *easy, Replay *replay, Promise *promise)
{
    if (!promise->forecast)
        promise->forecast = outlook_add_forecast(&easy->outlook, replay);
    if (!replay_require(replay, promise->forecast != NULL))
        return false;
    if (!promise->is_worked_out || promise->job_id != promise->entry->job->id ||
        promise->version != replay->version || promise->forecast->horizon < replay->now) {
        promise->is_possible = find_earliest(easy, replay, promise);
        promise->is_worked_out = true;
        promise->job_id = promise->entry->job->id;
        promise->version = replay->version;
    }
    return promise->is_possible;
}

static bool would_delay(Easy *easy, Replay *replay, Promise *promise, const Entry *later)
{
    if (promise->entry->job->state != JOB_PENDING || promise->entry->job == later->job ||
        !work_out(easy, replay, promise) ||
        deadline_of(replay->now, later->node.limit) <= promise->forecast->horizon)
        return false;
    state_take(&promise->forecast->state, &later->job->placement);
    bool still_fits = fits_at_horizon(replay, promise);
    state_release(&promise->forecast->state, &later->job->placement);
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

/* Jobs of the same shape that outlast the promise, and ask for no less memory, would delay it too.
 */
static void skip_delaying(Replay *replay, Entry *entry, const Promise *promise)
{
    Time time_left = promise->forecast->horizon - replay->now;
    serving_explain(replay, entry, REASON_PRIORITY);
    if (replay->placer.is_complete && time_left < ENDLESS) {
        entry->lane->filter.short_limit = time_left;
        entry->lane->filter.long_below = entry->node.memory;
    }
    pass_skip(entry);
}

static void promise_if_first(Easy *easy, Replay *replay, Entry *entry)
{
    const Line *line = entry->lane->line;
    Promise *promise = &easy->promises.items[line->number];
    if (promise->pass == replay->waiting.pass ||
        serving_diagnose(replay, entry, NULL) != REASON_RESOURCES)
        return;
    promise->entry = entry;
    promise->pass = replay->waiting.pass;
    pass_close_line(&replay->waiting, line, &replay->state, replay->placer.is_aligned);
}

static void serve(void *self, Replay *replay)
{
    Easy *easy = self;
    while (easy->promises.count < replay->waiting.lines.count)
        if (!replay_require(replay, VECTOR_PUSH(replay->arena, &easy->promises, (Promise){0})))
            return;

    pass_begin(&replay->waiting);
    for (Entry *entry; (entry = serving_next(replay));) {
        bool fits = serving_propose(replay, entry, NULL);
        const Promise *delayed = fits ? find_delayed(easy, replay, entry) : NULL;
        if (fits && !delayed) {
            job_start(replay, entry);
            pass_readmit_long_jobs(&replay->waiting, entry->node.key);
            continue;
        }
        if (delayed)
            skip_delaying(replay, entry, delayed);
        else
            serving_skip_unfit(replay, entry);
        promise_if_first(easy, replay, entry);
    }
}

const Queue EASY_QUEUE = {
    .name = "easy",
    .self_size = sizeof(Easy),
    .serve = serve,
    .observer = OUTLOOK_OBSERVER,
    .reason_unseen = REASON_PRIORITY,
};
