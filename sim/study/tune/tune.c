/* Proposes ChunkSizes and ChunkOrder from links, and ranks lists of sizes on a workload. */
#include "model/base/units.h"
#include "sim/report/sink.h"
#include "sim/study/publish.h"
#include "sim/study/tune/advice.h"

typedef struct {
    const chunksim_setup *setup;
    Loader loader;
    ScenarioInputs inputs;
    Scenario scenario;
    LinkTable table;
    ProposalTerms terms;
    Advice advice;
} Tuning;

static bool read_sizes(Tuning *tuning)
{
    const char *list = tuning->setup->tune.chunk_sizes;
    Loader *loader = &tuning->loader;
    Place place = {"--chunk-sizes", 0};
    if (!list)
        return true;
    Span rest = span_of(list);
    for (Span word; span_split(&rest, ",", &word);) {
        int64_t size = 0;
        if (!parse_digits(span_trim(word), MAX_COUNT, &size))
            return FAIL(loader->error, place, "'%.200s' is not a list such as 1,2,4,8", list);
        if (!VECTOR_PUSH(loader->arena, &tuning->terms.sizes, size))
            return false;
    }
    return chunk_sizes_check(&tuning->terms.sizes, place, loader->error);
}

static bool read_table(Tuning *tuning)
{
    const char *path = tuning->setup->tune.topo;
    InputFile file;
    if (!path)
        return true;
    tuning->terms.table = &tuning->table;
    return file_read(&file, &tuning->loader, NOWHERE, path, FILE_WHOLE) &&
           link_table_read(&tuning->table, &tuning->loader, &file);
}

static bool has_workload(const Scenario *scenario)
{
    return scenario_has_stream(scenario) || scenario->jobs.count > 0;
}

static bool read_scenario(Tuning *tuning)
{
    const chunksim_setup *setup = tuning->setup;
    Loader *loader = &tuning->loader;
    if (!setup_single_inputs(setup, &tuning->inputs, loader->error))
        return false;
    if (setup->paths.count + setup->inputs.clusters.count + setup->inputs.overrides.count == 0)
        return setup->tune.topo ||
               FAIL(loader->error, NOWHERE,
                    "there is nothing to tune; give --topo FILE, --cluster FILE or a scenario");

    if (!scenario_load(&tuning->scenario, &tuning->inputs, loader->error))
        return false;
    tuning->terms.cluster = &tuning->scenario.cluster;
    tuning->terms.takes_unlinked = has_workload(&tuning->scenario);
    const Interner *notes = &tuning->scenario.notes.messages;
    for (uint32_t i = 0; i < interner_count(notes); i++)
        if (!NOTE(loader, NOWHERE, "%s", interner_string(notes, i)))
            return false;
    return true;
}

static bool rank(Tuning *tuning)
{
    const Interner *sources = &tuning->scenario.sources;
    for (uint32_t i = 0; i < interner_count(sources); i++)
        if (!file_is_regular(interner_string(sources, i)))
            return FAIL(tuning->loader.error, (Place){interner_string(sources, i), 0},
                        "this is read again for each list of sizes, which a pipe cannot be; save "
                        "it to a file");
    return ranking_make(&tuning->advice.ranking, &tuning->loader, tuning->setup, &tuning->inputs,
                        &tuning->advice.proposals);
}

static bool advise(Tuning *tuning)
{
    return read_sizes(tuning) && read_table(tuning) && read_scenario(tuning) &&
           proposals_make(&tuning->advice.proposals, &tuning->loader, &tuning->terms) &&
           (!has_workload(&tuning->scenario) || rank(tuning)) &&
           NOTE(&tuning->loader, NOWHERE,
                "device files are numbered by GPU index; check them against the nodes' own");
}

static bool write_advice(const Advice *advice, chunksim_format format, const chunksim_sink *sink,
                         Error *error)
{
    Page page = {.has_colour = format == CHUNKSIM_COLOUR_TEXT};
    if (format == CHUNKSIM_JSON)
        advice_add_json(&page.text, advice);
    else
        advice_add_text(&page, advice);
    bool ok = sink_flush(sink, &page.text, error);
    text_free(&page.text);
    return ok;
}

chunksim_status chunksim_tune(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    Arena arena = {0};
    Notes notes = {0};
    Tuning tuning = {.setup = setup, .loader = {&arena, &notes, &failure, NULL}};
    bool ok = advise(&tuning);
    for (uint32_t i = 0; setup->take_note && i < interner_count(&notes.messages); i++)
        setup->take_note(setup->note_context, i, interner_string(&notes.messages, i));
    ok = ok && write_advice(&tuning.advice, format, &sink, &failure);
    scenario_free(&tuning.scenario);
    arena_free(&arena);
    return ok ? finding_publish(CHUNKSIM_OK, "", error) : error_publish(&failure, error);
}
