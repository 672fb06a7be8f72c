/* Tries made-up scenarios until an allocator goes wrong, and writes the smallest such one. */
#include <string.h>

#include "sim/alloc/registry.h"
#include "sim/json/values.h"
#include "sim/json/writing.h"
#include "sim/report/sink.h"
#include "sim/study/hunt/examine.h"
#include "sim/study/publish.h"

/* Shrinking can get stuck, so several findings are shrunk while tries are left. */
enum { DEFAULT_TRIES = 3000, MOST_FINDINGS = 12 };

typedef struct {
    const chunksim_setup *setup;
    Arena arena;
    Contestant subject, rival;
    const char *name, *queue;
    uint64_t seed;

    uint32_t tries; /* of fresh specimens */
    uint64_t replays;
    Finding current; /* that is being shrunk */
    bool has_failed;
    Error *error;

    Specimen best;
    Finding finding;
} Hunt;

static const char *override_value(const ScenarioInputs *inputs, const char *key, const char *usual)
{
    for (size_t i = inputs->overrides.count; i-- > 0;)
        if (strcmp(inputs->overrides.items[i].key, key) == 0)
            return inputs->overrides.items[i].value;
    return usual;
}

/* Loads the contestant once, on the least of clusters, to learn what it is. */
static bool enter(Hunt *hunt, Contestant *contestant)
{
    ScenarioInputs inputs = contestant->inputs;
    inputs.text = "nodes = [{ names = 'n', cpus = 1 }]";
    Scenario scenario;
    bool ok = scenario_load(&scenario, &inputs, hunt->error) &&
              setup_spares_scenario(hunt->setup, &scenario, hunt->error);
    contestant->is_isolated = scenario.allocator.library != NULL;
    hunt->seed = scenario.seed;
    hunt->queue = ok ? scenario.queue->name : NULL;
    scenario_free(&scenario);
    return ok;
}

static bool enter_both(Hunt *hunt)
{
    const chunksim_setup *setup = hunt->setup;
    if (setup->paths.count > 0 || setup->inputs.clusters.count > 0)
        return FAIL(hunt->error, NOWHERE, "a hunt makes up its own scenarios, and takes no file");
    hunt->subject.inputs = hunt->rival.inputs = setup->inputs;
    hunt->rival.inputs.allocator = NULL; /* the caller's own is only the subject */
    hunt->name = setup->inputs.allocator
                     ? setup->inputs.allocator->name
                     : override_value(&setup->inputs, "scheduler.allocator", "aligned-best-fit");
    return enter(hunt, &hunt->subject) &&
           (!setup->against || (inputs_add_override(&hunt->rival.inputs, &hunt->arena,
                                                    (Override){"--against", "scheduler.allocator",
                                                               setup->against, true}) &&
                                enter(hunt, &hunt->rival)));
}

static bool look_at(Hunt *hunt, const Specimen *specimen, Finding *finding)
{
    const chunksim_setup *setup = hunt->setup;
    if (hunt->has_failed)
        return false;
    examine(specimen, &hunt->subject, setup->against ? &hunt->rival : NULL, finding);
    if (setup->progress && !setup->progress(setup->progress_context, ++hunt->replays, 0))
        error_set(&finding->error, FAULT_STOPPED, NOWHERE, "stopped");
    else if (finding->kind != FOUND_ERROR)
        return finding->kind != FOUND_NOTHING;
    *hunt->error = finding->error;
    hunt->has_failed = true;
    return false;
}

static bool still_shows(void *context, const Specimen *candidate)
{
    Hunt *hunt = context;
    Finding finding;
    if (!look_at(hunt, candidate, &finding) || finding.kind != hunt->current.kind)
        return false;
    hunt->current = finding;
    return true;
}

static bool search(Hunt *hunt)
{
    Random random = random_stream(hunt->seed, "hunt");
    uint32_t most_tries = hunt->setup->tries > 0 ? hunt->setup->tries : DEFAULT_TRIES;
    for (uint32_t findings = 0;
         hunt->tries < most_tries && findings < MOST_FINDINGS && !hunt->has_failed;) {
        Specimen specimen;
        specimen_draw(&specimen, &random);
        hunt->tries++;
        if (!look_at(hunt, &specimen, &hunt->current))
            continue;
        specimen_shrink(&specimen, still_shows, hunt);
        if (findings++ == 0 || hunt->current.kind > hunt->finding.kind ||
            (hunt->current.kind == hunt->finding.kind &&
             specimen.job_count < hunt->best.job_count)) {
            hunt->best = specimen;
            hunt->finding = hunt->current;
        }
        if (hunt->finding.kind > FOUND_LOSS || hunt->best.job_count <= 4)
            break;
    }
    return !hunt->has_failed;
}

static void describe(const Hunt *hunt, Text *out)
{
    const Finding *finding = &hunt->finding;
    if (finding->kind == FOUND_NOTHING)
        text_printf(out, "found nothing wrong with %s in %u scenarios", hunt->name, hunt->tries);
    else if (finding->kind == FOUND_FAULT)
        text_add(out, finding->error.text);
    else
        text_printf(out, "at %g s, %s makes j%u wait, which %s%s", time_seconds(finding->at),
                    hunt->name, finding->job + 1,
                    finding->kind == FOUND_LOSS ? hunt->setup->against : "has a legal placement",
                    finding->kind == FOUND_LOSS ? " starts" : "");
}

static void add_comment(Text *out, const char *words)
{
    Span rest = span_of(words);
    for (Span line; span_split(&rest, "\n", &line);) {
        size_t from = out->length;
        text_printf(out, "# %.*s", (int)line.length, line.start);
        if (!out->failed)
            string_make_printable(out->bytes + from);
        text_add(out, "\n");
    }
}

/* It expects what should have happened, so `test` fails on it until the allocator is mended. */
static void write_scenario(const Hunt *hunt, const char *description, Text *out)
{
    add_comment(out, description);
    if (!built_in_named(span_of(hunt->name)))
        text_add(out, "# Replay it with: chunksim test FILE --allocator YOURS\n");
    text_add(out, "about = \"Found by chunksim hunt.\"\n");
    text_printf(out, "seed = %llu\n\n[scheduler]\nqueue = \"%s\"\n", (unsigned long long)hunt->seed,
                hunt->queue);
    if (built_in_named(span_of(hunt->name)))
        text_printf(out, "allocator = \"%s\"\n", hunt->name);
    specimen_write(&hunt->best, out);
    if (hunt->finding.kind == FOUND_FAULT)
        text_add(out, "\n[[expect]]\nmetric = \"jobs.started\"\nmin = 1\n");
    else
        text_printf(out, "\n[[expect]]\njob = \"j%u\"\nstart = %g\n", hunt->finding.job + 1,
                    time_seconds(hunt->finding.at));
}

static bool write_result(const Hunt *hunt, const char *description, bool is_json,
                         const chunksim_sink *sink)
{
    static const char *const KINDS[] = {NULL, "loss", "refusal", "fault"};
    Text scenario = {0};
    Text out = {0};
    if (hunt->finding.kind != FOUND_NOTHING)
        write_scenario(hunt, description, &scenario);
    json_t *json =
        json_pack("{sisosIsosIso}", "version", 1, "finding", json_text(KINDS[hunt->finding.kind]),
                  "tries", (json_int_t)hunt->tries, "description", json_text(description), "jobs",
                  (json_int_t)hunt->best.job_count, "scenario", json_text(scenario.bytes));
    text_add_json_document(&out, json);
    json_decref(json);
    bool ok = !scenario.failed && sink_flush(sink, is_json ? &out : &scenario, hunt->error);
    text_free(&scenario);
    text_free(&out);
    return ok;
}

chunksim_status chunksim_hunt(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error)
{
    static const chunksim_status STATUSES[] = {CHUNKSIM_OK, CHUNKSIM_CHECK_FAILED,
                                               CHUNKSIM_CHECK_FAILED, CHUNKSIM_BAD_ALLOCATOR};
    Error failure = ERROR_INIT;
    Hunt hunt = {.setup = setup, .error = &failure};
    Text description = {0};
    bool ok = setup_check_allocator(setup, &failure) && enter_both(&hunt) && search(&hunt);
    if (ok)
        describe(&hunt, &description);
    ok = ok && !description.failed &&
         write_result(&hunt, text_string(&description), format == CHUNKSIM_JSON, &sink);
    chunksim_status status =
        ok ? finding_publish(STATUSES[hunt.finding.kind], text_string(&description), error)
           : error_publish(&failure, error);
    text_free(&description);
    arena_free(&hunt.arena);
    return status;
}
