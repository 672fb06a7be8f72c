/* Tests a collection of scenarios. */
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/json/values.h"
#include "sim/json/writing.h"
#include "sim/report/sink.h"
#include "sim/report/whole_file.h"
#include "sim/study/parallel.h"
#include "sim/study/publish.h"
#include "sim/study/test/junit.h"
#include "sim/study/test/scenario_files.h"
#include "sim/study/test/test_case.h"
#include "sim/study/test/watcher.h"

typedef struct {
    const chunksim_setup *setup;
    Arena arena;
    Watcher *watcher; /* or NULL */
    Strings found;
    Strings paths; /* those of them that pass the filters */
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
    TestCase *test = &suite->cases[index];
    if (test->status == CHUNKSIM_STOPPED)
        return FAIL_AS(suite->error, FAULT_STOPPED, NOWHERE, "stopped");
    for (size_t i = 0; suite->watcher && i < test->files.count; i++)
        if (!watcher_add_file(suite->watcher, test->files.items[i]))
            return false;
    test_case_save(test);
    if (test->is_out_of_memory)
        return false;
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
    text_add_json_document(&suite->page.text, json);
    json_decref(json);
}

static bool spares_all(const char *output, const Strings *inputs, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++)
        ok = whole_file_spares(output, inputs->items[i], error);
    return ok;
}

/* A scenario that did not load has not named all its inputs, so then only XML may be replaced. */
static bool spares_inputs(const Suite *suite, const char *path)
{
    bool knows_all = true;
    for (size_t i = 0; i < suite->paths.count; i++) {
        if (!spares_all(path, &suite->cases[i].files, suite->error))
            return false;
        knows_all &= suite->cases[i].has_all_files;
    }
    struct stat status;
    return spares_all(path, &suite->found, suite->error) &&
           (knows_all || stat(path, &status) != 0 || status.st_size == 0 ||
            whole_file_begins_with(path, span_of("<?xml")) ||
            FAIL(suite->error, (Place){path, 0},
                 "this is not XML, and may be an input of a scenario that did not load; remove it, "
                 "or write the output somewhere else"));
}

static bool save_junit(Suite *suite, const char *path)
{
    if (!spares_inputs(suite, path))
        return false;
    Text xml = {0};
    junit_write(&xml, suite->cases, suite->paths.count, suite->tally);
    bool ok = whole_file_write(path, &xml, suite->error);
    text_free(&xml);
    return ok;
}

/* A glob may match the whole path, or what follows any slash in it. */
static bool matches(const char *filter, const char *path)
{
    for (Span rest = span_of(path), part; span_split(&rest, "/", &part);)
        if (fnmatch(filter, part.start, 0) == 0)
            return true;
    return strstr(path, filter) != NULL;
}

static bool find_scenarios(Suite *suite)
{
    const chunksim_setup *setup = suite->setup;
    const Strings *filters = &setup->test.filters;
    for (size_t i = 0; i < setup->paths.count; i++)
        if ((suite->watcher && !watcher_add_tree(suite->watcher, setup->paths.items[i])) ||
            !scenario_files_find(&suite->found, &suite->arena, setup->paths.items[i], suite->error))
            return false;
    for (size_t i = 0; i < suite->found.count; i++) {
        bool is_wanted = filters->count == 0;
        for (size_t j = 0; j < filters->count; j++)
            is_wanted |= matches(filters->items[j], suite->found.items[i]);
        if (is_wanted && !VECTOR_PUSH(&suite->arena, &suite->paths, suite->found.items[i]))
            return false;
    }
    return true;
}

static bool run_suite(Suite *suite)
{
    const chunksim_setup *setup = suite->setup;
    if (!setup_check_allocator(setup, suite->error) || !find_scenarios(suite))
        return false;
    suite->cases = ARENA_NEW(&suite->arena, TestCase, suite->paths.count);
    if (!suite->cases ||
        !tasks_run(&(Tasks){suite->paths.count, setup->threads, suite, run_case, collect_case}))
        return false;
    if (suite->tally[OUTCOME_NO_SCENARIO] == suite->paths.count)
        return suite->paths.count < suite->found.count
                   ? FAIL(suite->error, (Place){"--filter", 0},
                          "no scenario matches; give part of a path, or a glob such as 'easy-*'")
                   : FAIL(suite->error, NOWHERE,
                          "found no scenario to test; name TOML files, or folders that hold some");
    if (setup->test.junit && !save_junit(suite, setup->test.junit))
        return false;
    if (suite->is_json)
        write_json(suite);
    else
        text_printf(&suite->page.text, "%zu passed, %zu failed\n", suite->tally[OUTCOME_PASSED],
                    count_failed(suite));
    return sink_flush(suite->sink, &suite->page.text, suite->error);
}

/* Runs a copy of a suite that has only its settings. */
static bool run_round(const Suite *settings, chunksim_status *worst)
{
    Suite suite = *settings;
    bool ok = run_suite(&suite);
    for (size_t i = 0; suite.cases && i < suite.paths.count; i++)
        test_case_free(&suite.cases[i]);
    text_free(&suite.page.text);
    arena_free(&suite.arena);
    *worst = suite.worst;
    return ok;
}

/* After the first round, scenarios that have gone may come back, so that is only reported. */
static bool report_round(const Suite *settings, bool is_first)
{
    chunksim_status worst = CHUNKSIM_OK;
    bool ok = run_round(settings, &worst);
    if (!ok && (is_first || settings->error->fault != FAULT_INPUT))
        return false;
    Text text = {0};
    if (!ok)
        text_printf(&text, "%s\n", settings->error->text);
    *settings->error = (Error)ERROR_INIT;
    text_add(&text, "watching for changes; Ctrl-C stops\n\n");
    ok = sink_flush(settings->sink, &text, settings->error);
    text_free(&text);
    return ok;
}

/* It ends only by being stopped, or by failing. */
static bool watch(Suite *settings)
{
    const chunksim_setup *setup = settings->setup;
    if (setup->test.updates || settings->is_json)
        return FAIL(settings->error, (Place){"--watch", 0}, "%s",
                    settings->is_json
                        ? "this prints no JSON; leave out --json"
                        : "each save would replace the baselines; leave out --update");
    settings->watcher = watcher_new(setup->progress, setup->progress_context, settings->error);
    bool goes_on = settings->watcher && report_round(settings, true);
    while (goes_on)
        goes_on = watcher_wait(settings->watcher) && report_round(settings, false);
    watcher_free(settings->watcher);
    return false;
}

chunksim_status chunksim_test(const chunksim_setup *setup, chunksim_format format,
                              chunksim_sink sink, chunksim_error *error)
{
    Error failure = ERROR_INIT;
    Suite settings = {.setup = setup,
                      .is_json = format == CHUNKSIM_JSON,
                      .page.has_colour = format == CHUNKSIM_COLOUR_TEXT,
                      .sink = &sink,
                      .error = &failure};
    chunksim_status worst = CHUNKSIM_OK;
    bool ok = setup->test.watches ? watch(&settings) : run_round(&settings, &worst);
    return ok ? finding_publish(worst, "", error) : error_publish(&failure, error);
}
