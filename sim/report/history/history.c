#include "sim/report/history/history.h"

#include "sim/json/values.h"
#include "sim/metrics/metric.h"

/* An observer is not told when a replay begins, so every hook asks this first. */
static bool is_ready(History *history, Replay *replay)
{
    if (!history->is_started && !replay->has_failed)
        history->is_started =
            replay_require(replay, levels_init(&history->levels, replay) &&
                                       occupancy_init(&history->occupancy, replay));
    return history->is_started;
}

static bool set_queued(History *history, Replay *replay, const Job *job, bool is_queued)
{
    return is_ready(history, replay) &&
           replay_require(replay,
                          levels_set_queued(&history->levels, replay->arena, job, is_queued));
}

static void on_queued(void *self, Replay *replay, Job *job)
{
    set_queued(self, replay, job, true);
}

static void on_starting(void *self, Replay *replay, Job *job)
{
    History *history = self;
    if (set_queued(history, replay, job, false))
        levels_move_job(&history->levels, replay, job, 1);
}

static void on_stopping(void *self, Replay *replay, Job *job)
{
    History *history = self;
    if (!is_ready(history, replay))
        return;
    levels_move_job(&history->levels, replay, job, -1);
    occupancy_add(&history->occupancy, replay, job);
}

static void on_retired(void *self, Replay *replay, Job *job)
{
    History *history = self;
    if (!set_queued(history, replay, job, false))
        return;
    if (job->state == JOB_RUNNING)
        occupancy_add(&history->occupancy, replay, job);
    if (job_has_started(job))
        wait_history_add(&history->waits, replay, job);
}

static void on_settled(void *self, Replay *replay, Job *no_job)
{
    History *history = self;
    if (is_ready(history, replay))
        levels_settle(&history->levels, replay);
}

static void on_node_changing(void *self, Replay *replay, uint32_t node)
{
    History *history = self;
    if (is_ready(history, replay))
        levels_touch_node(&history->levels, replay, node);
}

const Observer HISTORY_OBSERVER = {
    .at = {[JOB_QUEUED] = on_queued,
           [JOB_STARTING] = on_starting,
           [JOB_STOPPING] = on_stopping,
           [JOB_RETIRED] = on_retired,
           [INSTANT_SETTLED] = on_settled},
    .node_changing = on_node_changing,
};

json_t *history_json(History *history, Replay *replay)
{
    if (!is_ready(history, replay))
        return NULL;
    return json_pack("{sos[ssssss]sososo}", "span", json_time(replay_makespan(replay)),
                     "size_classes", "No GPUs", "1 GPU", "2 GPUs", "3-4 GPUs", "5-8 GPUs",
                     "9 or more GPUs", "levels", levels_json(&history->levels, replay), "occupancy",
                     occupancy_json(&history->occupancy, replay), "waits",
                     wait_history_json(&history->waits));
}
