/* The GPU time lost to killed jobs and to nodes out of service, and how long nodes were powered. */
#include "sim/core/job_life.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    int64_t requeues;
    double killed_time;

    int64_t stranded; /* GPUs that are missing, or idle on a node out of service... */
    Time since;       /* ...since this time */
    double stranded_time;
    double stranded_at_activity; /* that time as of the last start or end of a job */
    int64_t future_gpus;
    bool is_watching; /* every instant, which is needless until some node is unwell */
} Losses;

static void count_killed(void *self, Replay *replay, Job *job)
{
    Losses *losses = self;
    losses->requeues += job_requeues(replay, job);
    losses->killed_time +=
        (double)job->placement.gpu_milli / MILLI * (double)max_i64(replay->now - job->start, 0);
}

static void catch_up(Losses *losses, const Replay *replay)
{
    Time length = replay->now - max_i64(losses->since, replay->first_arrival);
    losses->stranded_time += length > 0 ? (double)losses->stranded * (double)length : 0;
    losses->since = replay->now;
    if (replay->last_activity == replay->now)
        losses->stranded_at_activity = losses->stranded_time;
}

static void count_stranded(void *self, Replay *replay, Job *no_job)
{
    Losses *losses = self;
    const State *state = &replay->state;
    if (losses->stranded == 0 && losses->stranded_time <= 0 && state_is_whole(state))
        return;
    catch_up(losses, replay);
    losses->stranded = state->missing_gpus - losses->future_gpus;
    for (size_t i = 0; i < replay->cluster->pools.count; i++)
        losses->stranded += state->pools[i]
                                .totals[false]
                                .gpu_milli[replay->cluster->pools.items[i].hardware->any_domain] /
                            MILLI;
}

static void watch_instants(void *self, Replay *replay, uint32_t node)
{
    Losses *losses = self;
    if (!losses->is_watching)
        replay_require(replay, replay_add_hook(replay, INSTANT_SETTLED, count_stranded, self));
    losses->is_watching = true;
}

static bool start(void *self, Replay *replay)
{
    Losses *losses = self;
    FOR_EACH_BIT (node, replay->cluster->future_nodes, replay->cluster->node_words)
        losses->future_gpus += replay->cluster->nodes.items[node].hardware->gpu_count;
    count_stranded(self, replay, NULL);
    if (!state_is_whole(&replay->state))
        watch_instants(self, replay, NONE);
    return !replay->has_failed;
}

static bool report_losses(void *self, Replay *replay, json_t *report)
{
    Losses *losses = self;
    if (losses->since <= replay->now)
        catch_up(losses, replay);
    double stranded_time =
        losses->since > replay->now ? losses->stranded_at_activity : losses->stranded_time;
    return figure_put(report, json_integer(losses->requeues), "jobs.requeues") &&
           figure_put(report, json_amount(losses->killed_time / HOUR), "lost.killed_gpu_hours") &&
           figure_put(report, json_amount(stranded_time / HOUR), "lost.out_of_service_gpu_hours") &&
           figure_put(report, json_amount(power_node_time(replay, false) / HOUR),
                      "power.node_hours") &&
           figure_put(report, json_amount(power_node_time(replay, true) / HOUR),
                      "power.cloud_node_hours") &&
           figure_put(report, json_integer(replay->power.boots), "power.boots");
}

const Metric LOSSES_METRIC = {
    .self_size = sizeof(Losses),
    .start = start,
    .observer = {.at = {[JOB_LOSING_NODE] = count_killed}, .node_changed = watch_instants},
    .report = report_losses,
};
