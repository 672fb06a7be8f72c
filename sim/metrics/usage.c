/* The load that was offered, and how much of the cluster was in use. */
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    double gpu_time, cpu_time;
} Work;

typedef struct {
    Work offered, allocated;
    Time last_arrival;
} Usage;

static void add_offered(void *self, Replay *replay, Job *job)
{
    Usage *usage = self;
    Time length = min_i64(job->spec.duration, job->time_limit);
    usage->last_arrival = replay->now;
    if (job->rule != RULE_NONE || length == NEVER)
        return;
    usage->offered.gpu_time += (double)job->shape->least_gpus *
                               demand_gpu_milli(&job->shape->demand) / MILLI * (double)length;
    usage->offered.cpu_time += (double)job->shape->least_millicpus * (double)length;
}

static void add_allocated(void *self, Replay *replay, Job *job)
{
    Usage *usage = self;
    double length = (double)(replay->now - job->placed);
    usage->allocated.gpu_time += (double)job->placement.gpu_milli / MILLI * length;
    usage->allocated.cpu_time += (double)job->placement.millicpus * length;
}

static json_t *shares_of_cluster(const Work *work, const Cluster *cluster, Time span)
{
    return json_pack("{sfsf}", "gpu",
                     share_of(work->gpu_time, (double)cluster->total_gpus * (double)span), "cpu",
                     share_of(work->cpu_time / MILLI, (double)cluster->total_cpus * (double)span));
}

static bool report_usage(void *self, Replay *replay, json_t *report)
{
    Usage usage = *(const Usage *)self;
    for (Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_RUNNING));)
        add_allocated(&usage, replay, job);
    Time makespan = replay_makespan(replay);
    Time arrivals = usage.last_arrival - replay->first_arrival;
    return figure_put(report, json_time(makespan), "makespan") &&
           figure_put(report,
                      shares_of_cluster(&usage.offered, replay->cluster,
                                        arrivals > 0 ? arrivals : makespan),
                      "offered_load") &&
           figure_put(report, json_time(arrivals > 0 ? arrivals : 0), "offered_load.span") &&
           figure_put(report, shares_of_cluster(&usage.allocated, replay->cluster, makespan),
                      "utilization");
}

const Metric USAGE_METRIC = {
    .self_size = sizeof(Usage),
    .observer.at = {[JOB_ARRIVED] = add_offered, [JOB_STOPPING] = add_allocated},
    .report = report_usage,
};
