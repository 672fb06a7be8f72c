/* The public interface to scenarios and replays. */
#include <stdlib.h>

#include "sim/json/writing.h"
#include "sim/metrics/figures.h"
#include "sim/report/cluster/emit.h"
#include "sim/report/history/history.h"
#include "sim/report/html/html.h"
#include "sim/report/streams/job_records.h"
#include "sim/report/streams/timeline.h"
#include "sim/report/text/explanation.h"
#include "sim/report/text/summary.h"
#include "sim/report/text/verdict.h"
#include "sim/study/explain/witness.h"
#include "sim/study/publish.h"
#include "sim/study/run.h"
#include "sim/study/setup.h"

struct chunksim_scenario {
    Scenario scenario;
    RunOptions options;
    InfoOptions info;
};

struct chunksim_replay {
    const chunksim_scenario *source;
    Run run;
    Error error;
    bool has_run, is_inspection, is_explanation;
    JobRecords records;
    Timeline timeline;
    History history;
    chunksim_sink html;
    chunksim_rewinder *rewinder;
    void *rewinder_context;
};

static const char *note_at(const Notes *notes, size_t index)
{
    return index < interner_count(&notes->messages)
               ? interner_string(&notes->messages, (uint32_t)index)
               : NULL;
}

static bool load(chunksim_scenario *loaded, const chunksim_setup *setup, Error *error)
{
    ScenarioInputs inputs;
    if (!setup_single_inputs(setup, &inputs, error))
        return false;
    loaded->options = (RunOptions){.progress = setup->progress,
                                   .progress_context = setup->progress_context,
                                   .pause_at = setup->at};
    loaded->info = setup->info;
    if (!scenario_load(&loaded->scenario, &inputs, error) ||
        !setup_spares_scenario(setup, &loaded->scenario, error))
        return false;
    if (setup->info.by_feature)
        loaded->info.by_feature = arena_strdup(&loaded->scenario.arena, setup->info.by_feature);
    return !setup->info.by_feature || loaded->info.by_feature;
}

chunksim_scenario *chunksim_scenario_load(const chunksim_setup *setup, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    chunksim_scenario *loaded = calloc(1, sizeof *loaded);
    if (result_publish(loaded && load(loaded, setup, &failure), &failure, error))
        return loaded;
    chunksim_scenario_free(loaded);
    return NULL;
}

void chunksim_scenario_free(chunksim_scenario *scenario)
{
    if (scenario)
        scenario_free(&scenario->scenario);
    free(scenario);
}

const char *chunksim_scenario_note(const chunksim_scenario *scenario, size_t index)
{
    return note_at(&scenario->scenario.notes, index);
}

chunksim_replay *chunksim_replay_new(const chunksim_scenario *scenario)
{
    chunksim_replay *replay = malloc(sizeof *replay);
    if (replay)
        *replay = (chunksim_replay){.source = scenario, .error = ERROR_INIT};
    return replay;
}

void chunksim_replay_free(chunksim_replay *replay)
{
    if (!replay)
        return;
    run_free(&replay->run);
    job_records_free(&replay->records);
    timeline_free(&replay->timeline);
    free(replay);
}

void chunksim_replay_record_jobs(chunksim_replay *replay, chunksim_format format,
                                 chunksim_sink sink)
{
    replay->records.sink = sink;
    replay->records.is_csv = format == CHUNKSIM_CSV;
}

void chunksim_replay_record_html(chunksim_replay *replay, chunksim_sink sink)
{
    replay->html = sink;
}

void chunksim_replay_record_timeline(chunksim_replay *replay, chunksim_sink sink)
{
    replay->timeline.sink = sink;
}

void chunksim_replay_on_rewind(chunksim_replay *replay, chunksim_rewinder *rewinder, void *context)
{
    replay->rewinder = rewinder;
    replay->rewinder_context = context;
}

/* The page is written only at the end, so it has nothing to take back. */
static bool writes_as_it_runs(const chunksim_replay *replay)
{
    return replay->records.sink.write || replay->timeline.sink.write;
}

static bool rewind_outputs(void *context, Error *error)
{
    chunksim_replay *replay = context;
    job_records_free(&replay->records);
    timeline_free(&replay->timeline);
    replay->records = (JobRecords){.sink = replay->records.sink, .is_csv = replay->records.is_csv};
    replay->timeline = (Timeline){.sink = replay->timeline.sink};
    replay->history = (History){0};
    return !writes_as_it_runs(replay) || replay->rewinder(replay->rewinder_context) ||
           FAIL_AS(error, FAULT_SYSTEM, NOWHERE, "the output could not be started over");
}

static bool write_html(chunksim_replay *replay)
{
    Run *run = &replay->run;
    Text title = {0};
    summary_title(&title, run->report);
    json_t *notes = json_append_notes(json_array(), &replay->source->scenario.notes);
    json_t *document = json_pack(
        "{sososos[{sOsOso}]}", "title", title.failed ? NULL : json_text(text_string(&title)),
        "verdict", verdict_json(run->report), "notes", json_append_notes(notes, &run->notes),
        "runs", "label", figure_find(run->report, "allocator"), "report", run->report, "history",
        history_json(&replay->history, &run->replay));
    bool ok = html_write(document, &replay->html, &replay->error);
    json_decref(document);
    text_free(&title);
    return ok;
}

static bool finish_outputs(chunksim_replay *replay)
{
    return (!replay->records.sink.write || job_records_finish(&replay->records, &replay->error)) &&
           (!replay->timeline.sink.write ||
            timeline_finish(&replay->timeline, &replay->run.replay)) &&
           (!replay->html.write || write_html(replay));
}

static bool run_once(chunksim_replay *replay, const RunOptions *options)
{
    if (replay->has_run)
        return FAIL(&replay->error, NOWHERE, "a replay runs only once; make a new one");
    replay->has_run = true;
    replay->is_inspection = options->pauses;
    return run_scenario(&replay->run, &replay->source->scenario, options, &replay->error);
}

bool chunksim_replay_run(chunksim_replay *replay, chunksim_error *error)
{
    RunOptions options = replay->source->options;
    BoundObserver observers[3];
    size_t count = 0;
    if (replay->records.sink.write)
        observers[count++] = (BoundObserver){&JOB_RECORDS_OBSERVER, &replay->records};
    if (replay->timeline.sink.write)
        observers[count++] = (BoundObserver){&TIMELINE_OBSERVER, &replay->timeline};
    if (replay->html.write)
        observers[count++] = (BoundObserver){&HISTORY_OBSERVER, &replay->history};
    options.observers = observers;
    options.observer_count = count;
    options.rewind_observers =
        replay->rewinder || !writes_as_it_runs(replay) ? rewind_outputs : NULL;
    options.rewind_context = replay;
    bool ok = run_once(replay, &options) && finish_outputs(replay);
    return result_publish(ok, &replay->error, error);
}

bool chunksim_replay_inspect(chunksim_replay *replay, chunksim_error *error)
{
    RunOptions options = replay->source->options;
    options.pauses = true;
    if (!run_once(replay, &options))
        return result_publish(false, &replay->error, error);
    replay->run.report = info_json(&replay->run.replay, &replay->source->info);
    return result_publish(replay->run.report != NULL, &replay->error, error);
}

/* Replays up to the moment of the scene that the first witness let pass. */
static bool fetch_scene(chunksim_replay *replay, const Witness *first)
{
    Witness second = {.name = first->name, .looked_at = first->looked_at, .looks_again = true};
    RunOptions options = replay->source->options;
    options.observers = &(BoundObserver){&WITNESS_OBSERVER, &second};
    options.observer_count = 1;
    options.pauses = true;
    options.pause_at = first->looked_at;
    Run run;
    bool ok = run_scenario(&run, &replay->source->scenario, &options, &replay->error);
    json_t *scene = json_object_get(second.account, "scene");
    ok = ok && (!scene || json_object_set(first->account, "scene", scene) == 0);
    json_decref(second.account);
    run_free(&run);
    return ok;
}

bool chunksim_replay_explain(chunksim_replay *replay, const char *job, chunksim_error *error)
{
    Witness witness = {.name = job};
    RunOptions options = replay->source->options;
    options.observers = &(BoundObserver){&WITNESS_OBSERVER, &witness};
    options.observer_count = 1;
    if (!run_once(replay, &options) || !witness_finish(&witness, &replay->run.replay) ||
        (witness_missed_scene(&witness) && !fetch_scene(replay, &witness))) {
        json_decref(witness.account);
        return result_publish(false, &replay->error, error);
    }
    json_decref(replay->run.report);
    replay->run.report = witness.account;
    replay->is_explanation = true;
    return true;
}

static bool write_report(const chunksim_replay *replay, chunksim_format format, Page *page,
                         Error *error)
{
    const json_t *report = replay->run.report;
    if (!report_check(report != NULL, format, error))
        return false;
    const Scenario *scenario = &replay->source->scenario;
    Emission emits = replay->is_inspection ? replay->source->info.emits : EMIT_NOTHING;
    if (emits != EMIT_NOTHING && format == CHUNKSIM_JSON)
        return FAIL(error, (Place){"--emit", 0}, "this prints no JSON; leave out --json");
    if (emits == EMIT_TOML) {
        emit_toml(&page->text, &scenario->cluster, &scenario->site);
    } else if (emits == EMIT_GRES_CONF) {
        emit_gres_conf(&page->text, &scenario->cluster);
    } else if (format == CHUNKSIM_JSON) {
        text_add_json_document(&page->text, report);
    } else if (replay->is_explanation) {
        explanation_write(page, report);
    } else if (replay->is_inspection) {
        info_write(page, report, &replay->run.replay, &replay->source->info);
    } else {
        summary_write(page, report);
    }
    return true;
}

bool chunksim_replay_report(const chunksim_replay *replay, chunksim_format format,
                            chunksim_sink sink, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    Page page = {.has_colour = format == CHUNKSIM_COLOUR_TEXT};
    bool ok =
        write_report(replay, format, &page, &failure) && sink_flush(&sink, &page.text, &failure);
    text_free(&page.text);
    return result_publish(ok, &failure, error);
}

bool chunksim_replay_figure(const chunksim_replay *replay, const char *path, double *figure)
{
    const json_t *found = figure_find(replay->run.report, path);
    if (json_is_number(found))
        *figure = json_number_value(found);
    return json_is_number(found);
}

const char *chunksim_replay_digest(const chunksim_replay *replay)
{
    return figure_string(replay->run.report, "digest");
}

const char *chunksim_replay_note(const chunksim_replay *replay, size_t index)
{
    return note_at(&replay->run.notes, index);
}

const char *chunksim_replay_failure(const chunksim_replay *replay, size_t index)
{
    return note_at(&replay->run.failures, index);
}
