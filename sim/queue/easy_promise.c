#include "sim/queue/easy_promise.h"

Attempt promise_attempt(const Promise *promise, Replay *replay)
{
    return placer_attempt(&replay->placer, promise->entry, &promise->forecast->state,
                          reservations_barring(replay, promise->entry->lane->shape, replay->now,
                                               promise->entry->limit, NULL));
}

APART static HeadcountAnswer ask_headcount(const Promise *promise, Replay *replay,
                                           const Placement *in_the_way)
{
    Attempt attempt = promise_attempt(promise, replay);
    return headcount_ask(&promise->forecast->headcount, &attempt, in_the_way);
}

static inline HeadcountAnswer count_rooms(const Promise *promise, Replay *replay,
                                          const Placement *in_the_way)
{
    return headcount_is_kept(&promise->forecast->headcount)
               ? ask_headcount(promise, replay, in_the_way)
               : HEADCOUNT_UNSURE;
}

/* A headcount costs upkeep, so it is not begun for what the index shows at once. */
static bool fits_at_horizon(const Promise *promise, Replay *replay)
{
    HeadcountAnswer answer = count_rooms(promise, replay, NULL);
    if (answer != HEADCOUNT_UNSURE)
        return answer == HEADCOUNT_ENOUGH;
    Attempt attempt = promise_attempt(promise, replay);
    if (!walk_could_succeed(&attempt))
        return false;
    bool fits = placer_try(replay, promise->entry, &attempt, promise->forecast->horizon);
    if (replay->placer.is_complete)
        headcount_learn(&promise->forecast->headcount, &attempt, fits);
    return fits;
}

/* The last answer of fits_at_horizon(), and the forecast's changes by then. */
typedef struct {
    bool fits;
    uint64_t changes;
} Answer;

/* Most deadlines are those of other partitions' jobs, and change nothing within a scope. */
static bool recall_or_try(const Promise *promise, Replay *replay, Answer *last)
{
    const Forecast *forecast = promise->forecast;
    if (!forecast->scope || last->changes != forecast->changes)
        *last = (Answer){fits_at_horizon(promise, replay), forecast->changes};
    return last->fits;
}

/* Moves the horizon to the first time at which the job fits. False if there is none. */
static bool find_earliest(const Promise *promise, Outlook *outlook, Replay *replay)
{
    Forecast *forecast = promise->forecast;
    Answer last = {.changes = UINT64_MAX};
    forecast_move(forecast, outlook, max_i64(forecast->horizon, replay->now));
    while (forecast->horizon > replay->now && recall_or_try(promise, replay, &last))
        forecast_move(forecast, outlook,
                      max_i64(forecast_previous_deadline(forecast, outlook), replay->now));
    while (!recall_or_try(promise, replay, &last)) {
        if (forecast_next_deadline(forecast) == NEVER || replay->has_failed)
            return false;
        forecast_move(forecast, outlook, forecast_next_deadline(forecast));
    }
    return true;
}

/* The only nodes whose jobs bear on a line's promises, or NULL if any may. */
static const Word *scope_of(const Replay *replay, const Line *line)
{
    const Cluster *cluster = replay->cluster;
    const Topology *topology = &cluster->topology;
    bool is_local = topology->kind == TOPOLOGY_FLAT ||
                    (topology->kind == TOPOLOGY_TREE && topology->is_in_node_order);
    if (!is_local || !replay->placer.is_nearsighted || !replay->placer.is_complete ||
        cluster->takes_no_shortcuts)
        return NULL;
    return line->partition->node_count < cluster_node_count(cluster) ? line->partition->nodes
                                                                     : NULL;
}

APART static bool work_out_anew(Promise *promise, Outlook *outlook, Replay *replay)
{
    if (!promise->forecast)
        promise->forecast = outlook_add_forecast(outlook, replay, FORECAST_OF_NODES,
                                                 scope_of(replay, promise->entry->lane->line));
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

/* A boot, a reservation that draws near or an unsteady fit may outdate a time that is kept. */
static bool would_last(const Promise *promise, const Outlook *outlook, const Replay *replay)
{
    const Reservations *reservations = &replay->reservations;
    const Entry *entry = promise->entry;
    return !replay->power.nodes && !replay->waiting.has_unsteady_lane &&
           !entry->lane->shape->may_come_to_fit &&
           (!reservations->has_future ||
            entry->limit <= reservations->next_start - outlook_first_deadline(outlook));
}

bool promise_is_remote(const Promise *promise, const Outlook *outlook, const Replay *replay,
                       const Placement *placement)
{
    const Word *scope = promise->forecast ? promise->forecast->scope : NULL;
    return scope && !placement_touches(placement, scope) && would_last(promise, outlook, replay);
}

bool promise_binds(Promise *promise, Outlook *outlook, Replay *replay, const Entry *later)
{
    return promise->entry->job->state == JOB_PENDING && promise->entry->job != later->job &&
           work_out(promise, outlook, replay);
}

bool promise_survives(const Promise *promise, Replay *replay, const Placement *placement)
{
    HeadcountAnswer answer = count_rooms(promise, replay, placement);
    if (answer != HEADCOUNT_UNSURE)
        return answer == HEADCOUNT_ENOUGH;
    forecast_hold(promise->forecast, placement, true);
    bool still_fits = fits_at_horizon(promise, replay);
    forecast_hold(promise->forecast, placement, false);
    return still_fits;
}
