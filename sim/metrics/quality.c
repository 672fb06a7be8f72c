/* How close together the GPUs of multi-GPU jobs lay, and what an assumed slowdown cost. */
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    int64_t judged[FLAW_COUNT], good[FLAW_COUNT];
    int64_t multi_gpu_jobs, slowed_jobs;
    double slowed_gpu_time;
} Qualities;

static void count_job(void *self, Replay *replay, Job *job)
{
    Qualities *qualities = self;
    qualities->multi_gpu_jobs += job_has_started(job) & (job->placement.gpus > 1);
}

static void judge_job(void *self, Replay *replay, Job *job)
{
    Qualities *qualities = self;
    if (!job_has_started(job))
        return;
    for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        if (!replay->quality_map.can_tell[flaw])
            continue;
        Quality quality = quality_of(&replay->quality_map, &job->placement, flaw);
        qualities->judged[flaw] += quality != QUALITY_UNKNOWN;
        qualities->good[flaw] += quality == QUALITY_GOOD;
    }
    Time overrun = min_i64(job->end, replay->now) - job->start - job->spec.duration;
    if (job->duration > job->spec.duration && overrun > 0) {
        qualities->slowed_jobs++;
        qualities->slowed_gpu_time += (double)overrun * job->placement.gpus;
    }
}

static bool start(void *self, Replay *replay)
{
    bool can_tell = false;
    for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        can_tell |= replay->quality_map.can_tell[flaw];
    return (replay->cluster->total_gpus == 0 ||
            replay_add_hook(replay, JOB_RETIRED, count_job, self)) &&
           (!can_tell || replay_add_hook(replay, JOB_RETIRED, judge_job, self));
}

static bool report_qualities(void *self, Replay *replay, json_t *report)
{
    static const char *const KEYS[FLAW_COUNT] = {"linked", "one_socket", "one_switch"};
    const Qualities *qualities = self;
    bool ok = figure_put(report, json_integer(qualities->multi_gpu_jobs), "quality.jobs");
    for (Flaw flaw = 0; ok && flaw < FLAW_COUNT; flaw++) {
        double judged = (double)qualities->judged[flaw];
        ok =
            figure_put(report,
                       judged > 0 ? json_real((double)qualities->good[flaw] / judged) : json_null(),
                       "quality.%s", KEYS[flaw]) &&
            (replay->setup.policy.slowdowns[flaw] <= 1 || replay->quality_map.can_tell[flaw] ||
             NOTE(replay, NOWHERE,
                  "the slowdown for '%s' has no effect, since the cluster does not describe that "
                  "wiring",
                  FLAW_NAMES[flaw]));
    }
    return ok && (!replay->slows_jobs ||
                  figure_put(report,
                             json_pack("{sIso}", "jobs", (json_int_t)qualities->slowed_jobs,
                                       "gpu_hours", json_amount(qualities->slowed_gpu_time / HOUR)),
                             "slowdown"));
}

const Metric QUALITY_METRIC = {
    .self_size = sizeof(Qualities),
    .start = start,
    .report = report_qualities,
};
