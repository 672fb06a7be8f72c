#include "sim/queue/easy_promise.h"

Attempt promise_attempt(const Promise *promise, Replay *replay)
{
    return placer_attempt(&replay->placer, promise->entry, &promise->forecast->state,
                          reservations_barring(replay, promise->entry->lane->shape, replay->now,
                                               promise->entry->limit, NULL));
}

static bool fits_at_horizon(const Promise *promise, Replay *replay)
{
    Attempt attempt = promise_attempt(promise, replay);
    return placer_try(replay, promise->entry, &attempt, promise->forecast->horizon);
}

/* Moves the horizon to the first time at which the job fits. False if there is none. */
static bool find_earliest(const Promise *promise, Outlook *outlook, Replay *replay)
{
    Forecast *forecast = promise->forecast;
    forecast_move(forecast, outlook, max_i64(forecast->horizon, replay->now));
    while (forecast->horizon > replay->now && fits_at_horizon(promise, replay))
        forecast_move(forecast, outlook,
                      max_i64(forecast_previous_deadline(forecast, outlook), replay->now));
    while (!fits_at_horizon(promise, replay)) {
        if (forecast_next_deadline(forecast) == NEVER || replay->has_failed)
            return false;
        forecast_move(forecast, outlook, forecast_next_deadline(forecast));
    }
    return true;
}

APART static bool work_out_anew(Promise *promise, Outlook *outlook, Replay *replay)
{
    if (!promise->forecast)
        promise->forecast = outlook_add_forecast(outlook, replay, FORECAST_OF_NODES);
    if (!replay_require(replay, promise->forecast != NULL))
        return false;
    promise->is_possible = find_earliest(promise, outlook, replay);
    promise->is_worked_out = true;
    promise->job_id = promise->entry->job->id;
    promise->version = replay->version;
    return promise->is_possible;
}

/* Brings the promised time up to date. False if there is none. */
static bool work_out(Promise *promise, Outlook *outlook, Replay *replay)
{
    while (outlook->unfiled.count > 0)
        outlook_file_job(outlook);
    bool holds = promise->is_worked_out && promise->job_id == promise->entry->job->id &&
                 promise->version == replay->version && promise->forecast->horizon >= replay->now;
    return holds ? promise->is_possible : work_out_anew(promise, outlook, replay);
}

bool promise_binds(Promise *promise, Outlook *outlook, Replay *replay, const Entry *later)
{
    return promise->entry->job->state == JOB_PENDING && promise->entry->job != later->job &&
           work_out(promise, outlook, replay);
}

bool promise_survives(const Promise *promise, Replay *replay, const Placement *placement)
{
    forecast_hold(promise->forecast, placement, true);
    bool still_fits = fits_at_horizon(promise, replay);
    forecast_hold(promise->forecast, placement, false);
    return still_fits;
}
