/* Whole replays, measured through the public interface. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "bench/work.h"
#include "sim/study/fingerprint.h"

#define FAILURE_INIT ((chunksim_error){CHUNKSIM_BAD_INPUT, "out of memory"})

static bool fail_with(const chunksim_error *failure, Error *error)
{
    /* FAIL() would not keep the lines of a message that has several. */
    (void)snprintf(error->text, sizeof error->text, "%s", failure->message);
    return false;
}

static bool describe(const Work *work, chunksim_setup *setup, chunksim_error *failure)
{
    char jobs[64];
    (void)snprintf(jobs, sizeof jobs, "workload.generate.jobs=%" PRId64, work->jobs);
    Setting source = work->trace ? (Setting){"trace", work->trace} : (Setting){"set", jobs};
    chunksim_setup_use_allocator(setup, work->allocator);
    bool ok = chunksim_setup_add(setup, "scenario", work->scenario, failure);
    for (const Setting *setting = work->settings; setting < work->settings + MOST_SETTINGS;
         setting++)
        ok = ok &&
             (!setting->name || chunksim_setup_add(setup, setting->name, setting->value, failure));
    return ok && chunksim_setup_add(setup, source.name, source.value, failure);
}

chunksim_setup *work_setup(const Work *work, Error *error)
{
    chunksim_error failure = FAILURE_INIT;
    chunksim_setup *setup = chunksim_setup_new();
    if (setup && describe(work, setup, &failure))
        return setup;
    chunksim_setup_free(setup);
    fail_with(&failure, error);
    return NULL;
}

static bool discard(void *context, const char *bytes, size_t length)
{
    return true;
}

typedef bool Use(const Work *work, chunksim_replay *replay, Reading *reading, Error *error);

bool require_all_started(double started, double jobs, Error *error)
{
    return (started > 0 && started >= jobs) ||
           FAIL(error, NOWHERE, "only %.0f of %.0f jobs started, so the time means nothing",
                started, jobs);
}

static bool run(const Work *work, chunksim_replay *replay, Reading *reading, Error *error)
{
    chunksim_error failure = FAILURE_INIT;
    if (work->records != CHUNKSIM_TEXT)
        chunksim_replay_record_jobs(replay, work->records, (chunksim_sink){discard, NULL});
    if (!chunksim_replay_run(replay, &failure))
        return fail_with(&failure, error);
    reading->answer = hash_span(0, span_of(chunksim_replay_digest(replay)));
    double started = 0;
    double jobs = (double)work->jobs;
    return chunksim_replay_figure(replay, "jobs.started", &started) &&
           (work->jobs > 0 || chunksim_replay_figure(replay, "jobs.submitted", &jobs)) &&
           require_all_started(started, jobs, error);
}

/* An inspection before the first instant still reads the trace to its end. */
static bool read_through(const Work *work, chunksim_replay *replay, Reading *reading, Error *error)
{
    chunksim_error failure = FAILURE_INIT;
    return chunksim_replay_inspect(replay, &failure) || fail_with(&failure, error);
}

static bool time_use(const Work *work, Use *use, Reading *reading, Error *error)
{
    double start = cpu_seconds();
    chunksim_setup *setup = work_setup(work, error);
    if (!setup)
        return false;
    chunksim_error failure = FAILURE_INIT;
    chunksim_scenario *scenario = chunksim_scenario_load(setup, &failure);
    chunksim_replay *replay = scenario ? chunksim_replay_new(scenario) : NULL;
    bool ok = replay ? use(work, replay, reading, error) : fail_with(&failure, error);
    chunksim_replay_free(replay);
    chunksim_scenario_free(scenario);
    chunksim_setup_free(setup);
    reading->amount = cpu_seconds() - start;
    return ok;
}

bool time_replay(const Work *work, Reading *reading, Error *error)
{
    return time_use(work, run, reading, error);
}

bool time_reading(const Work *work, Reading *reading, Error *error)
{
    return time_use(work, read_through, reading, error);
}

bool weigh_replay(const Work *work, Reading *reading, Error *error)
{
    struct rusage usage;
    if (!time_replay(work, reading, error))
        return false;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return FAIL_AS(error, FAULT_SYSTEM, NOWHERE, "cannot read the peak memory");
    reading->amount = (double)usage.ru_maxrss * 1024;
    return true;
}

static bool hash_output(void *hash, const char *bytes, size_t length)
{
    *(uint64_t *)hash = hash_span(*(uint64_t *)hash, (Span){bytes, length});
    return true;
}

bool time_comparison(const Work *work, Reading *reading, Error *error)
{
    double start = wall_seconds();
    chunksim_setup *setup = work_setup(work, error);
    if (!setup)
        return false;
    chunksim_error failure = FAILURE_INIT;
    chunksim_comparison *comparison = chunksim_comparison_load(setup, &failure);
    bool ok = comparison && chunksim_comparison_run(comparison, &failure) &&
              chunksim_comparison_report(comparison, CHUNKSIM_JSON,
                                         (chunksim_sink){hash_output, &reading->answer}, &failure);
    chunksim_comparison_free(comparison);
    chunksim_setup_free(setup);
    reading->amount = wall_seconds() - start;
    reading->items = 1;
    return ok || fail_with(&failure, error);
}
