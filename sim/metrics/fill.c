/* How full a packing experiment left the cluster. */
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    double arrived, allocated; /* thousandths of a GPU */
} Fill;

static void count_job(void *self, Replay *replay, Job *job)
{
    Fill *fill = self;
    int64_t gpus = job->asked_gpus > 0 ? job->asked_gpus : shape_asked_gpus(job->shape);
    fill->arrived += (double)gpus * demand_gpu_milli(&job->shape->demand);
    if (job->state == JOB_RUNNING)
        fill->allocated += (double)job->placement.gpu_milli;
}

static bool start(void *self, Replay *replay)
{
    return replay->setup.policy.fill == 0 || replay_add_hook(replay, JOB_RETIRED, count_job, self);
}

static bool report_fill(void *self, Replay *replay, json_t *report)
{
    const Fill *fill = self;
    double all = (double)replay->cluster->total_gpus * MILLI;
    return replay->setup.policy.fill == 0 ||
           (figure_put(report, json_real(share_of(fill->arrived, all)), "fill.arrived") &&
            figure_put(report, json_real(share_of(fill->allocated, all)), "fill.allocated"));
}

static const FigureSpec FIGURES[] = {
    {"fill.allocated", "GPUs allocated by the fill", "share", .better = BETTER_HIGHER},
    {0},
};

const Metric FILL_METRIC = {
    .self_size = sizeof(Fill),
    .start = start,
    .report = report_fill,
    .figures = FIGURES,
};
