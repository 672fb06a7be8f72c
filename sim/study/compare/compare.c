/* The public interface's comparisons. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/json/writing.h"
#include "sim/report/html/html.h"
#include "sim/report/text/comparison.h"
#include "sim/study/compare/parts.h"
#include "sim/study/parallel.h"
#include "sim/study/publish.h"

struct chunksim_comparison {
    Arena arena;
    Design design;
    TrialOptions options;
    Shard shard;
    uint32_t threads;
    chunksim_sink html;
    bool is_merged, has_run, has_succeeded;

    Trial *trials;
    Error **failures; /* by trial; NULL unless it failed */
    Error error;
    Tally tally;
    json_t *part; /* in place of the tally, for a shard */
};

static bool spares_inputs(const Design *design, const chunksim_setup *setup, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < setup->paths.count; i++)
        ok = setup_spares_file(setup, setup->paths.items[i], error);
    for (size_t i = 0; ok && i < design->variant_count; i++)
        ok = setup_spares_scenario(setup, &design->variants[i].scenario, error);
    return ok;
}

static bool load(chunksim_comparison *comparison, const chunksim_setup *setup, Error *error)
{
    const CompareOptions *options = &setup->compare;
    comparison->options =
        (TrialOptions){options->shard.count > 0, setup->progress, setup->progress_context};
    comparison->shard = options->shard;
    comparison->threads = setup->threads;
    comparison->is_merged = options->merges;
    if (options->merges && (options->allocators.count > 0 || options->varied.count > 0 ||
                            options->seeds > 0 || options->layout || options->shard.count > 0 ||
                            setup->inputs.overrides.count + setup->inputs.clusters.count > 0))
        return FAIL(error, (Place){"--merge", 0},
                    "the parts say what was compared; give only them, and options for the output");
    return (options->merges ? parts_merge(&comparison->tally, &setup->paths, error)
                            : design_load(&comparison->design, setup, error)) &&
           spares_inputs(&comparison->design, setup, error);
}

chunksim_comparison *chunksim_comparison_load(const chunksim_setup *setup, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    chunksim_comparison *comparison = calloc(1, sizeof *comparison);
    if (result_publish(comparison && load(comparison, setup, &failure), &failure, error))
        return comparison;
    chunksim_comparison_free(comparison);
    return NULL;
}

void chunksim_comparison_free(chunksim_comparison *comparison)
{
    if (!comparison)
        return;
    json_decref(comparison->part);
    tally_free(&comparison->tally);
    design_free(&comparison->design);
    arena_free(&comparison->arena);
    free(comparison);
}

void chunksim_comparison_record_html(chunksim_comparison *comparison, chunksim_sink sink)
{
    comparison->html = sink;
    comparison->options.keeps_history = true;
}

static bool is_own(const chunksim_comparison *comparison, size_t number)
{
    return comparison->shard.count == 0 || shard_has(&comparison->shard, number);
}

static void run_trial(void *context, size_t number)
{
    chunksim_comparison *comparison = context;
    Trial *trial = &comparison->trials[number];
    Error error = ERROR_INIT;
    if (is_own(comparison, number) &&
        !trial_play(trial, &comparison->design, number, &comparison->options, &error))
        comparison->failures[number] = arena_copy(&trial->arena, &error, 1, sizeof error);
}

static bool fail_with_trial(chunksim_comparison *comparison, size_t number)
{
    const Design *design = &comparison->design;
    const Variant *variant = &design->variants[number % design->variant_count];
    if (!comparison->failures[number])
        return false;
    comparison->error = *comparison->failures[number];
    Text seed = {0};
    text_printf(&seed, ", with seed %" PRIu64,
                variant->scenario.seed + number / design->variant_count);
    variant_blame(variant, text_string(&seed), &comparison->error);
    text_free(&seed);
    return false;
}

static bool collect_trial(void *context, size_t number)
{
    chunksim_comparison *comparison = context;
    size_t variants = comparison->design.variant_count;
    if (!is_own(comparison, number))
        return true;
    if (!comparison->trials[number].summary)
        return fail_with_trial(comparison, number);
    if (!comparison->part && (number + 1) % variants != 0)
        return true;
    size_t first = comparison->part ? number : number + 1 - variants;
    bool ok = comparison->part ? json_array_append_new(json_object_get(comparison->part, "trials"),
                                                       trial_json(&comparison->trials[number])) == 0
                               : tally_add_seed(&comparison->tally, &comparison->trials[first]);
    while (first <= number)
        trial_clear(&comparison->trials[first++]);
    return ok;
}

static bool begin(chunksim_comparison *comparison)
{
    if (comparison->shard.count > 0) {
        comparison->part = part_begin(&comparison->design, &comparison->shard, &comparison->error);
        return comparison->part != NULL;
    }
    json_t *design = design_json(&comparison->design);
    bool ok = design && tally_begin(&comparison->tally, design);
    json_decref(design);
    return ok;
}

static bool run_trials(chunksim_comparison *comparison)
{
    Tasks tasks = {design_trial_count(&comparison->design), comparison->threads, comparison,
                   run_trial, collect_trial};
    comparison->trials = ARENA_NEW(&comparison->arena, Trial, tasks.count);
    comparison->failures = ARENA_NEW(&comparison->arena, Error *, tasks.count);
    bool ok = comparison->trials && comparison->failures && begin(comparison) && tasks_run(&tasks);
    for (size_t i = 0; comparison->trials && i < tasks.count; i++)
        trial_clear(&comparison->trials[i]);
    return ok;
}

static bool run(chunksim_comparison *comparison)
{
    Error *error = &comparison->error;
    if (comparison->has_run)
        return FAIL(error, NOWHERE, "a comparison runs only once; load a new one");
    comparison->has_run = true;
    if (comparison->shard.count > 0)
        return comparison->html.write ? FAIL(error, (Place){"--html", 0},
                                             "a shard has no page; ask for it with --merge")
                                      : run_trials(comparison);
    if (!(comparison->is_merged || run_trials(comparison)) || !tally_finish(&comparison->tally))
        return false;
    if (!comparison->html.write)
        return true;
    json_t *page = comparison_page(comparison->tally.result, comparison->tally.runs);
    bool ok = html_write(page, &comparison->html, error);
    json_decref(page);
    return ok;
}

bool chunksim_comparison_run(chunksim_comparison *comparison, chunksim_error *error)
{
    comparison->error = (Error)ERROR_INIT;
    bool ok = run(comparison);
    comparison->has_succeeded |= ok;
    return result_publish(ok, &comparison->error, error);
}

const char *chunksim_comparison_note(const chunksim_comparison *comparison, size_t index)
{
    return json_string_value(
        json_array_get(json_object_get(comparison->tally.result, "notes"), index));
}

static bool write_report(const chunksim_comparison *comparison, chunksim_format format, Page *page,
                         Error *error)
{
    if (!report_check(comparison->has_succeeded, format, error))
        return false;
    if (comparison->part) {
        text_add_exact_json(&page->text, comparison->part);
        text_add(&page->text, "\n");
    } else if (format == CHUNKSIM_JSON) {
        text_add_json_document(&page->text, comparison->tally.result);
    } else {
        comparison_write(page, comparison->tally.result);
    }
    return true;
}

bool chunksim_comparison_report(const chunksim_comparison *comparison, chunksim_format format,
                                chunksim_sink sink, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    Page page = {.has_colour = format == CHUNKSIM_COLOUR_TEXT};
    bool ok = write_report(comparison, format, &page, &failure) &&
              sink_flush(&sink, &page.text, &failure);
    text_free(&page.text);
    return result_publish(ok, &failure, error);
}
