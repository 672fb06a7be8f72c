#include "sim/queue/easy_counting.h"

#include "sim/queue/serving.h"

/* What a later job may have without delaying the first. */
typedef struct {
    int64_t free;   /* thousandths of a CPU, now */
    int64_t spare;  /* those that the first job leaves free at its promised time... */
    Time time_left; /* ...which a job with no longer a limit than this does not reach */
} Leeway;

static inline int64_t need_of(const Lane *lane)
{
    return lane->shape->least_millicpus;
}

/* A lasting reason is left to the pass that comes to each job, and may replace it. */
static bool can_count(const Counting *counting, const Replay *replay)
{
    return !counting->has_given_up && replay->waiting.lasting_reasons == 0 &&
           serving_goes_by_cpus(replay);
}

static inline int64_t free_millicpus(const Outlook *outlook, const Replay *replay)
{
    return replay->cluster->total_cpus * MILLI - outlook->running_millicpus;
}

/* Lists the lanes whose jobs fit now, without a branch that would go either way at random. */
static inline size_t list_fitting(const Replay *replay, int64_t free, Lane **fitting)
{
    const Waiting *waiting = &replay->waiting;
    size_t count = 0;
    for (size_t i = 1, busy = waiting->busy.count; i < busy; i++) {
        Lane *lane = fitting[count] = waiting->busy.items[i];
        count += need_of(lane) <= free;
    }
    return count;
}

/* Works out the first job's promise. False when memory runs out. */
static bool find_leeway(Counting *counting, Outlook *outlook, Replay *replay, Leeway *leeway)
{
    while (outlook->unfiled.count > 0)
        outlook_file_job(outlook);
    if (!counting->forecast)
        counting->forecast = outlook_add_forecast(outlook, replay, FORECAST_OF_CPUS, NULL);
    Forecast *forecast = counting->forecast;
    if (!forecast)
        return false;
    int64_t for_others =
        replay->cluster->total_cpus * MILLI - need_of(replay->waiting.busy.items[0]);
    forecast_move_until_held(forecast, outlook, for_others);
    Time time_left = forecast->horizon - replay->now;
    leeway->spare = for_others - forecast->held_millicpus;
    leeway->time_left = time_left < ENDLESS ? time_left : NEVER;
    return true;
}

static inline bool is_within(const Leeway *leeway, int64_t need, Time limit)
{
    return (need <= leeway->free) & ((need <= leeway->spare) | (limit <= leeway->time_left));
}

/* Keeps the lanes that have a job within the leeway, and returns how many they are. */
static inline size_t keep_harmless(Lane **lanes, size_t count, const Leeway *leeway)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Lane *lane = lanes[kept] = lanes[i];
        kept += is_within(leeway, need_of(lane), lane->entries.least.limit);
    }
    return kept;
}

/* Each of the lanes has a job within the leeway. Returns the place of the one with the first. */
static size_t find_first_harmless(Lane *const *lanes, size_t count, const Leeway *leeway,
                                  Entry **first)
{
    size_t place = 0;
    for (size_t i = 0; i < count; i++) {
        Time longest = need_of(lanes[i]) <= leeway->spare ? NEVER : leeway->time_left;
        Entry *entry = lane_head(lanes[i]);
        if (entry->limit > longest)
            entry = roster_next(entry, &(Filter){INT64_MAX, longest, 0}).entry;
        if (i == 0 || key_precedes(entry->key, (*first)->key)) {
            *first = entry;
            place = i;
        }
    }
    return place;
}

static inline bool start(Replay *replay, Entry *entry)
{
    if (!placer_propose(replay, entry, NULL))
        return false;
    job_start(replay, entry);
    return !replay->has_failed;
}

/* The leeway only shrinks, so a lane that has been dropped stays out. */
static bool backfill(Counting *counting, Outlook *outlook, Replay *replay)
{
    Lane **lanes = replay->waiting.open.items;
    Leeway leeway = {.free = free_millicpus(outlook, replay)};
    size_t count = list_fitting(replay, leeway.free, lanes);
    if (count > 0 && !replay_require(replay, find_leeway(counting, outlook, replay, &leeway)))
        return false;
    while ((count = keep_harmless(lanes, count, &leeway)) > 0) {
        Entry *entry = NULL;
        size_t place = find_first_harmless(lanes, count, &leeway, &entry);
        leeway.free -= need_of(entry->lane);
        leeway.spare -= entry->limit > leeway.time_left ? need_of(entry->lane) : 0;
        if (!start(replay, entry))
            return false;
        lanes[place] = lanes[count - 1];
        lanes[count - 1] = entry->lane;
        count -= entry->lane->entries.count == 0;
    }
    return true;
}

static bool make_pass(Counting *counting, Outlook *outlook, Replay *replay)
{
    Waiting *waiting = &replay->waiting;
    pass_begin_unaided(waiting);
    while (need_of(waiting->busy.items[0]) <= free_millicpus(outlook, replay)) {
        if (!start(replay, lane_head(waiting->busy.items[0])))
            return false;
        if (waiting->busy.count == 0)
            return true;
    }
    serving_explain(replay, lane_head(waiting->busy.items[0]), REASON_RESOURCES);
    return backfill(counting, outlook, replay);
}

/* Then the leeway has only shrunk since the last pass, and those that it left must wait on. */
static inline bool has_changed_only_by(const Replay *replay, uint64_t arrivals)
{
    return replay->served_version == replay->version && replay->waiting.changes == arrivals;
}

bool counting_serve(Counting *counting, Outlook *outlook, Replay *replay)
{
    bool is_settled = has_changed_only_by(replay, counting->has_turned_down);
    counting->has_turned_down = false;
    if (!can_count(counting, replay))
        return false;
    counting->has_given_up = !is_settled && !make_pass(counting, outlook, replay);
    return !counting->has_given_up;
}

bool counting_lets_pass(Counting *counting, Outlook *outlook, Replay *replay, const Entry *newcomer)
{
    const Job *first = lane_head(replay->waiting.busy.items[0])->job;
    if (!can_count(counting, replay) || !has_changed_only_by(replay, 0) ||
        newcomer->job->spec.amounts.priority > first->spec.amounts.priority)
        return false;
    int64_t need = need_of(newcomer->lane);
    Leeway leeway = {.free = free_millicpus(outlook, replay)};
    bool passes = need <= leeway.free &&
                  replay_require(replay, find_leeway(counting, outlook, replay, &leeway)) &&
                  is_within(&leeway, need, newcomer->limit);
    counting->has_turned_down = !passes;
    return passes;
}
