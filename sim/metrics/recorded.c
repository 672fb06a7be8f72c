/* Simulated waits beside those in accounting records, over the jobs that have both. */
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"
#include "sim/metrics/sample.h"

typedef struct {
    Sample recorded, simulated;
} Pair;

typedef struct {
    Pair all;
    VECTOR(Pair *) by_size; /* NULL for a size that no job had */
    int64_t jobs, not_started, unfinished, forms_assumed;
} Recorded;

static Pair *pair_for(Recorded *recorded, Arena *arena, uint32_t size)
{
    while (recorded->by_size.count <= size)
        if (!VECTOR_PUSH(arena, &recorded->by_size, NULL))
            return NULL;
    if (!recorded->by_size.items[size])
        recorded->by_size.items[size] = ARENA_NEW(arena, Pair, 1);
    return recorded->by_size.items[size];
}

static bool pair_add(Pair *pair, Arena *arena, const Job *job)
{
    return pair && sample_add(&pair->recorded, arena, job->spec.recording.wait) &&
           sample_add(&pair->simulated, arena, job->start - job->spec.submit);
}

static void add_job(void *self, Replay *replay, Job *job)
{
    Recorded *recorded = self;
    const Recording *recording = &job->spec.recording;
    if (!recording->did_run)
        return;
    recorded->jobs++;
    recorded->not_started += !job_has_started(job);
    recorded->unfinished += recording->is_unfinished;
    recorded->forms_assumed += recording->is_form_assumed;
    if (!recording->has_wait || !job_has_started(job))
        return;
    Pair *sized = pair_for(recorded, replay->arena, job->placement.gpus);
    replay_require(replay, pair_add(&recorded->all, replay->arena, job) &&
                               pair_add(sized, replay->arena, job));
}

static json_t *pair_summary(Pair *pair)
{
    return json_pack("{soso}", "recorded", sample_summary(&pair->recorded), "simulated",
                     sample_summary(&pair->simulated));
}

static bool report_recorded(void *self, Replay *replay, json_t *report)
{
    Recorded *recorded = self;
    if (recorded->jobs == 0)
        return true;
    bool ok = figure_put(report,
                         json_pack("{sIsIsIsI}", "jobs", (json_int_t)recorded->jobs, "not_started",
                                   (json_int_t)recorded->not_started, "still_running",
                                   (json_int_t)recorded->unfinished, "gpu_form_assumed",
                                   (json_int_t)recorded->forms_assumed),
                         "accounting") &&
              (recorded->all.recorded.count == 0 ||
               figure_put(report, pair_summary(&recorded->all), "accounting.wait"));
    for (size_t size = 0; ok && size < recorded->by_size.count; size++)
        ok = !recorded->by_size.items[size] ||
             figure_put(report, pair_summary(recorded->by_size.items[size]),
                        "accounting.wait.by_size.%zu", size);
    return ok;
}

const Metric RECORDED_METRIC = {
    .self_size = sizeof(Recorded),
    .observer.at = {[JOB_RETIRED] = add_job},
    .report = report_recorded,
};
