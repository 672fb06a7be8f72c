/* Tests a collection of scenarios. */
#include "sim/metrics/figures.h"
#include "sim/report/sink.h"
#include "sim/study/parallel.h"
#include "sim/study/scenario_files.h"
#include "sim/study/test_case.h"

typedef struct {
    const chunksim_setup *setup;
    Arena arena;
    Strings paths;
    TestCase *cases;
    size_t tally[OUTCOME_COUNT];
    chunksim_status worst;

    bool is_json;
    Page page;
    const chunksim_sink *sink;
    Error *error;
} Suite;

static void run_case(void *context, size_t index)
{
    Suite *suite = context;
    test_case_run(&suite->cases[index], suite->paths.items[index], suite->setup);
}

static void write_case(Page *page, const TestCase *test)
{
    static const struct {
        const char *label;
        Tone tone;
    } LOOKS[OUTCOME_COUNT] = {
        [OUTCOME_PASSED] = {"ok   ", TONE_GOOD},
        [OUTCOME_FAILED] = {"FAIL ", TONE_BAD},
        [OUTCOME_ERROR] = {"ERROR", TONE_BAD},
    };
    page_add(page, LOOKS[test->outcome].tone, LOOKS[test->outcome].label);
    text_add(&page->text, " ");
    text_add_printable(&page->text, test->path);
    text_add(&page->text, "\n");
    Span rest = span_of(text_string(&test->details));
    for (Span line; span_next_line(&rest, &line);)
        text_printf(&page->text, "      %.*s\n", (int)line.length, line.start);
}

static bool collect_case(void *context, size_t index)
{
    Suite *suite = context;
    const TestCase *test = &suite->cases[index];
    if (test->status == CHUNKSIM_STOPPED)
        return FAIL_AS(suite->error, FAULT_STOPPED, NOWHERE, "stopped");
    suite->tally[test->outcome]++;
    suite->worst = test->status > suite->worst ? test->status : suite->worst;
    if (!suite->is_json && test->outcome != OUTCOME_NO_SCENARIO)
        write_case(&suite->page, test);
    return !test->details.failed && sink_flush(suite->sink, &suite->page.text, suite->error);
}

static size_t count_failed(const Suite *suite)
{
    return suite->tally[OUTCOME_FAILED] + suite->tally[OUTCOME_ERROR];
}

static void write_json(Suite *suite)
{
    json_t *cases = json_array();
    for (const TestCase *test = suite->cases; test < suite->cases + suite->paths.count; test++)
        if (test->outcome != OUTCOME_NO_SCENARIO)
            cases = json_append(cases, json_pack("{sossso}", "path", json_text(test->path),
                                                 "outcome", outcome_name(test->outcome), "details",
                                                 json_text(text_string(&test->details))));
    json_t *json =
        json_pack("{sisIsIso}", "version", 1, "passed", (json_int_t)suite->tally[OUTCOME_PASSED],
                  "failed", (json_int_t)count_failed(suite), "scenarios", cases);
    text_add_json(&suite->page.text, json, true);
    text_add(&suite->page.text, "\n");
    json_decref(json);
}

static bool run_suite(Suite *suite)
{
    const chunksim_setup *setup = suite->setup;
    for (size_t i = 0; i < setup->paths.count; i++)
        if (!scenario_files_find(&suite->paths, &suite->arena, setup->paths.items[i], suite->error))
            return false;
    suite->cases = ARENA_NEW(&suite->arena, TestCase, suite->paths.count);
    if (!suite->cases ||
        !tasks_run(&(Tasks){suite->paths.count, setup->threads, suite, run_case, collect_case},
                   suite->error))
        return false;
    if (suite->tally[OUTCOME_NO_SCENARIO] == suite->paths.count)
        return FAIL(suite->error, NOWHERE,
                    "found no scenario to test; name TOML files, or folders that hold some");
    if (suite->is_json)
        write_json(suite);
    else
        text_printf(&suite->page.text, "%zu passed, %zu failed\n", suite->tally[OUTCOME_PASSED],
                    count_failed(suite));
    return sink_flush(suite->sink, &suite->page.text, suite->error);
}

chunksim_status chunksim_test(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    Suite suite = {.setup = setup,
                   .is_json = format == CHUNKSIM_JSON,
                   .page.has_colour = format == CHUNKSIM_COLOUR_TEXT,
                   .sink = &sink,
                   .error = &failure};
    bool ok = run_suite(&suite);
    for (size_t i = 0; suite.cases && i < suite.paths.count; i++)
        text_free(&suite.cases[i].details);
    text_free(&suite.page.text);
    arena_free(&suite.arena);
    if (ok && error)
        *error = (chunksim_error){.status = suite.worst};
    return ok ? suite.worst : error_publish(&failure, error);
}
