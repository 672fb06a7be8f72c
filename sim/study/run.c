#include "sim/study/run.h"

#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"
#include "sim/report/model_json.h"
#include "sim/report/text/picture.h"
#include "sim/study/expect.h"

static bool start(Run *run, const Scenario *scenario, const RunOptions *options,
                  const Loader *loader)
{
    ReplaySetup setup = {
        .cluster = &scenario->cluster,
        .layout = options->layout,
        .allocator = &scenario->allocator,
        .queue = scenario->queue,
        .policy = scenario->policy,
        .failure_rates = scenario->failure_rates,
        .source = arrivals_source(&run->arrivals),
        .events = scenario->events.items,
        .event_count = scenario->events.count,
        .watch_count = interner_count(&scenario->watched),
        .seed = scenario->seed,
        .until = scenario->until,
        .progress = options->progress,
        .progress_context = options->progress_context,
    };
    bool ok = replay_init(&run->replay, &setup, loader);
    for (size_t i = 0; ok && i < options->observer_count; i++)
        ok = replay_observe(&run->replay, options->observers[i].observer,
                            options->observers[i].self);
    return ok;
}

static bool check_expectations(Run *run, const Scenario *scenario, bool of_metrics)
{
    for (size_t i = 0; i < scenario->expectations.count; i++) {
        const Expectation *expectation = &scenario->expectations.items[i];
        if ((expectation->subject == ABOUT_METRIC) == of_metrics &&
            !((of_metrics || replay_advance(&run->replay, expectation->at)) &&
              expectation_check(expectation, &run->replay, run->report, &run->failures)))
            return false;
    }
    return true;
}

static bool report_trace(const TraceReader *trace, json_t *report)
{
    int64_t skipped = 0;
    for (size_t i = 0; i < trace->skipped.count; i++)
        skipped += trace->skipped.items[i].rows;
    bool ok = figure_put(report,
                         json_pack("{sIsIs{}}", "rows", (json_int_t)trace->rows, "skipped",
                                   (json_int_t)skipped, "skipped_by_cause"),
                         "trace");
    for (size_t i = 0; ok && i < trace->skipped.count; i++)
        ok = figure_put(report, json_integer(trace->skipped.items[i].rows),
                        "trace.skipped_by_cause.%s", trace->skipped.items[i].cause);
    return ok;
}

static bool make_report(Run *run, const Scenario *scenario, const Metrics *metrics)
{
    run->report = json_pack("{sisosssIso}", "version", 1, "allocator",
                            json_text(scenario->allocator.allocator->name), "queue",
                            scenario->queue->name, "seed", (json_int_t)scenario->seed, "cluster",
                            cluster_totals_json(&scenario->cluster));
    return run->report &&
           (scenario->default_run_time == 0 ||
            figure_put(run->report, json_time(scenario->default_run_time), "default_run_time")) &&
           (!scenario->trace.format || report_trace(&run->arrivals.trace, run->report)) &&
           metrics_report(metrics, &run->replay, run->report);
}

static bool note_refusal(Replay *replay)
{
    const Job *job = placer_find_refused(replay);
    return !job || NOTE(replay, NOWHERE,
                        "the allocator left job '%s' waiting, though it has a legal placement",
                        job->spec.name);
}

static bool play(Run *run, const Scenario *scenario, const RunOptions *options, bool sorts,
                 Error *error)
{
    Loader loader = {&run->arena, &run->notes, error, NULL};
    Replay *replay = &run->replay;
    if (!arrivals_open(&run->arrivals, scenario, &loader, sorts) ||
        !start(run, scenario, options, &loader))
        return false;
    if (options->pauses)
        return replay_pause_at(replay, options->pause_at) && arrivals_finish(&run->arrivals);
    Metrics metrics;
    return metrics_attach(&metrics, replay) && check_expectations(run, scenario, false) &&
           replay_advance(replay, NEVER) && arrivals_finish(&run->arrivals) &&
           note_refusal(replay) && replay_finish(replay) && make_report(run, scenario, &metrics) &&
           check_expectations(run, scenario, true);
}

static void start_over(Run *run, Error *error)
{
    run_free(run);
    *error = (Error)ERROR_INIT;
}

/*
 * A trace is streamed in the hope that it is sorted, and the run starts over if it is not. With
 * observers that cannot be rewound, the trace is read through first.
 */
static bool play_in_order(Run *run, const Scenario *scenario, const RunOptions *options,
                          Error *error)
{
    bool looks_ahead =
        options->observer_count > 0 && !options->rewind_observers && scenario->trace.format;
    Loader loader = {&run->arena, &run->notes, error, NULL};
    bool ok = looks_ahead ? arrivals_open(&run->arrivals, scenario, &loader, false) &&
                                arrivals_finish(&run->arrivals)
                          : play(run, scenario, options, false, error);
    bool sorts = run->arrivals.is_out_of_order;
    if (!sorts && !(ok && looks_ahead))
        return ok;
    start_over(run, error);
    return (!options->rewind_observers ||
            options->rewind_observers(options->rewind_context, error)) &&
           play(run, scenario, options, sorts, error);
}

bool run_scenario(Run *run, const Scenario *scenario, const RunOptions *options, Error *error)
{
    *run = (Run){0};
    bool ok = play_in_order(run, scenario, options, error);
    Text picture = {0};
    picture_breach(&picture, &run->replay);
    if (picture.length > 0)
        error_append(error, text_string(&picture));
    text_free(&picture);
    replay_close(&run->replay);
    arrivals_close(&run->arrivals);
    return ok;
}

void run_free(Run *run)
{
    replay_close(&run->replay);
    arrivals_close(&run->arrivals);
    json_decref(run->report);
    arena_free(&run->arena);
    *run = (Run){0};
}
