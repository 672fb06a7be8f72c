/* The jobs whose GPU counts were raised to a chunk size, and the GPU time that this wasted. */
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    int64_t jobs;
    double wasted_gpu_time;
} Rounding;

static void count_job(void *self, Replay *replay, Job *job)
{
    Rounding *rounding = self;
    if (job->asked_gpus == 0)
        return;
    rounding->jobs++;
    if (job_has_started(job))
        rounding->wasted_gpu_time += (double)(job->shape->least_gpus - job->asked_gpus) *
                                     (double)(min_i64(job->end, replay->now) - job->start);
}

static bool start(void *self, Replay *replay)
{
    return !replay->setup.policy.rounds_up || replay_add_hook(replay, JOB_RETIRED, count_job, self);
}

static bool report_rounding(void *self, Replay *replay, json_t *report)
{
    const Rounding *rounding = self;
    return !replay->setup.policy.rounds_up ||
           figure_put(report,
                      json_pack("{sIso}", "jobs", (json_int_t)rounding->jobs, "wasted_gpu_hours",
                                json_amount(rounding->wasted_gpu_time / HOUR)),
                      "round_up");
}

static const FigureSpec FIGURES[] = {
    {"round_up.jobs", "Jobs rounded up", "count", BETTER_LOWER, .is_zero_if_absent = true,
     .is_only_compared = true},
    {"round_up.wasted_gpu_hours", "GPU-hours wasted by that", "count", BETTER_LOWER,
     .is_zero_if_absent = true, .is_only_compared = true},
    {0},
};

const Metric ROUNDING_METRIC = {
    .self_size = sizeof(Rounding),
    .start = start,
    .report = report_rounding,
    .figures = FIGURES,
};
