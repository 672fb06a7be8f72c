/* What became of the jobs, and which rules rejected how much work. */
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    int64_t started, without_limit, never_eligible;
    int64_t by_state[JOB_STATE_COUNT];
    int64_t rejected_jobs[RULE_COUNT];
    double rejected_gpu_time[RULE_COUNT];
} JobCounts;

static void count_rejection(JobCounts *counts, const Job *job)
{
    Time length = min_i64(job->spec.duration, job->time_limit);
    counts->rejected_jobs[job->rule]++;
    if (length != NEVER)
        counts->rejected_gpu_time[job->rule] += (double)shape_asked_gpus(job->shape) *
                                                demand_gpu_milli(&job->shape->demand) / MILLI *
                                                (double)length;
}

static void count_job(void *self, Replay *replay, Job *job)
{
    JobCounts *counts = self;
    counts->by_state[job_shown_state(job)]++;
    if (LIKELY(job_has_started(job))) {
        counts->started++;
        counts->without_limit += job->time_limit == NEVER;
    } else if (job->state == JOB_REJECTED) {
        count_rejection(counts, job);
    } else if (job->state == JOB_PENDING) {
        counts->never_eligible += job->hold == REASON_DEPENDENCY_NEVER_MET;
    }
}

static bool report_rejections(const JobCounts *counts, json_t *report)
{
    bool ok = figure_put(report, json_object(), "rejections");
    for (Rule rule = RULE_NONE; ok && rule < RULE_COUNT; rule++)
        ok = counts->rejected_jobs[rule] == 0 ||
             figure_put(report,
                        json_pack("{sIso}", "jobs", (json_int_t)counts->rejected_jobs[rule],
                                  "gpu_hours", json_amount(counts->rejected_gpu_time[rule] / HOUR)),
                        "rejections.%s", rule_name(rule));
    return ok;
}

static bool report_jobs(void *self, Replay *replay, json_t *report)
{
    const JobCounts *counts = self;
    int64_t submitted = (int64_t)replay->submitted;
    int64_t rejected = counts->by_state[JOB_REJECTED];
    bool ok =
        figure_put(report, json_integer(submitted), "jobs.submitted") &&
        figure_put(report, json_integer(counts->started), "jobs.started") &&
        figure_put(report, json_integer(rejected), "jobs.rejected") &&
        figure_put(report, json_integer(submitted - counts->started - rejected),
                   "jobs.never_started") &&
        figure_put(report, json_integer(counts->never_eligible), "jobs.dependency_never_met") &&
        figure_put(report, json_integer(counts->without_limit), "jobs.without_limit");
    for (JobState state = JOB_PENDING; ok && state < JOB_STATE_COUNT; state++)
        ok = figure_put(report, json_integer(counts->by_state[state]), "jobs.by_state.%s",
                        job_state_name(state));
    return ok && report_rejections(counts, report);
}

const Metric JOBS_METRIC = {
    .self_size = sizeof(JobCounts),
    .observer.at = {[JOB_RETIRED] = count_job},
    .report = report_jobs,
};
