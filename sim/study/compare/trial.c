#include "sim/study/compare/trial.h"

#include "sim/metrics/figures.h"
#include "sim/report/history/history.h"
#include "sim/study/run.h"

static void add_job(void *self, Replay *replay, Job *job)
{
    Trial *trial = self;
    trial->arrivals =
        hash_mix(hash_mix(trial->arrivals, (uint64_t)replay->now), (uint64_t)job->spec.duration);
    replay_require(replay, VECTOR_PUSH(&trial->arena, &trial->jobs, (JobOutcome){NO_WAIT, 0}));
}

static void record_job(void *self, Replay *replay, Job *job)
{
    Trial *trial = self;
    if (job_has_started(job) && job->id < trial->jobs.count)
        trial->jobs.items[job->id] =
            (JobOutcome){job->start - job->spec.submit,
                         job->asked_gpus > 0 ? (uint32_t)job->asked_gpus : job->placement.gpus};
}

static const Observer TRIAL_OBSERVER = {
    .at = {[JOB_ARRIVED] = add_job, [JOB_RETIRED] = record_job}};

/* Listed jobs arrive among the rows, and would put the count out. */
static void count_rows_before(Trial *trial)
{
    const json_t *trace = figure_find(trial->summary, "report.trace");
    double kept = figure_number(trace, "rows") - figure_number(trace, "skipped");
    json_int_t rows = json_integer_value(figure_find(trace, "skipped_by_cause.before-window"));
    trial->rows_before = (double)trial->jobs.count <= kept ? (size_t)max_i64(rows, 0) : 0;
}

bool trial_play(Trial *trial, const Design *design, size_t number, const TrialOptions *options,
                Error *error)
{
    const Variant *variant = &design->variants[number % design->variant_count];
    size_t seed = number / design->variant_count;
    Scenario reseeded = variant->scenario; /* a replay only reads it, so all else can be shared */
    reseeded.seed = (reseeded.seed + seed) & INT64_MAX;

    History history = {0};
    bool keeps_history = options->keeps_history && seed == 0;
    BoundObserver observers[] = {{&TRIAL_OBSERVER, trial}, {&HISTORY_OBSERVER, &history}};
    RunOptions run_options = {
        .progress = options->progress,
        .progress_context = options->progress_context,
        .observers = observers,
        .observer_count = keeps_history ? 2 : 1,
        .layout =
            design->layout && design->layout != variant ? &design->layout->scenario.cluster : NULL,
    };
    Run run;
    if (run_scenario(&run, &reseeded, &run_options, error))
        trial->summary = json_pack(
            "{sOsososo}", "report", run.report, "notes",
            json_append_notes(json_array(), &run.notes), "arrivals", json_hash(trial->arrivals),
            "history", keeps_history ? history_json(&history, &run.replay) : json_null());
    run_free(&run);
    count_rows_before(trial);
    return trial->summary != NULL;
}

json_t *trial_json(const Trial *trial)
{
    json_t *waits = json_array();
    json_t *gpus = json_array();
    for (size_t i = 0; i < trial->jobs.count; i++) {
        waits = json_append(waits, json_integer(trial->jobs.items[i].wait));
        gpus = json_append(gpus, json_integer(trial->jobs.items[i].gpus));
    }
    return json_pack("{sOsoso}", "summary", trial->summary, "waits_ms", waits, "gpus", gpus);
}

static bool is_within(const json_t *number, int64_t least, int64_t most)
{
    return json_is_integer(number) && json_integer_value(number) >= least &&
           json_integer_value(number) <= most;
}

bool trial_read(Trial *trial, const json_t *json, Place place, Error *error)
{
    const json_t *waits = json_object_get(json, "waits_ms");
    const json_t *gpus = json_object_get(json, "gpus");
    bool is_sound =
        json_is_string(figure_find(json, "summary.report.digest")) &&
        json_is_array(figure_find(json, "summary.notes")) && json_is_array(waits) &&
        figure_number(json, "summary.report.jobs.submitted") == (double)json_array_size(waits);
    for (size_t i = 0; is_sound && i < json_array_size(waits); i++) {
        const json_t *wait = json_array_get(waits, i);
        const json_t *size = json_array_get(gpus, i);
        is_sound = is_within(wait, NO_WAIT, NEVER / 2) && is_within(size, 0, UINT32_MAX);
        if (!VECTOR_PUSH(
                &trial->arena, &trial->jobs,
                (JobOutcome){json_integer_value(wait), (uint32_t)json_integer_value(size)}))
            return false;
    }
    trial->summary = json_incref(json_object_get(json, "summary"));
    count_rows_before(trial);
    return is_sound || FAIL(error, place, "this part is damaged; run its shard again");
}

void trial_clear(Trial *trial)
{
    json_decref(trial->summary);
    arena_free(&trial->arena);
    *trial = (Trial){0};
}
