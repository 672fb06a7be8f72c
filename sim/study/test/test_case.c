#include "sim/study/test/test_case.h"

#include "sim/report/whole_file.h"
#include "sim/study/publish.h"
#include "sim/study/run.h"
#include "sim/study/test/baseline.h"
#include "sim/study/test/baseline_file.h"

enum { MOST_FAILURES_SHOWN = 10 };

const char *outcome_name(Outcome outcome)
{
    static const char *const NAMES[OUTCOME_COUNT] = {"no-scenario", "passed", "failed", "error"};
    return NAMES[outcome];
}

static void fail(TestCase *test)
{
    test->outcome = OUTCOME_FAILED;
    test->status = CHUNKSIM_CHECK_FAILED;
}

static void give_up(TestCase *test, const Error *error)
{
    test->outcome = OUTCOME_ERROR;
    test->status = error_publish(error, NULL);
    test->is_out_of_memory = error_is_fresh(error); /* which says nothing about the scenario */
    text_printf(&test->details, "%s\n", error->text);
}

static void judge_expectations(TestCase *test, const Run *run)
{
    uint32_t failures = interner_count(&run->failures.messages);
    if (failures > 0)
        fail(test);
    for (uint32_t i = 0; i < min_u32(failures, MOST_FAILURES_SHOWN); i++)
        text_printf(&test->details, "%s\n", interner_string(&run->failures.messages, i));
    if (failures > MOST_FAILURES_SHOWN)
        text_printf(&test->details, "and %u more\n", failures - MOST_FAILURES_SHOWN);
}

static void judge_baseline(TestCase *test, const Scenario *scenario, const Run *run,
                           Baseline *baseline)
{
    if (!baseline_holds(baseline, run->report, &test->details)) {
        fail(test);
    } else if (!baseline->old && scenario->expectations.count == 0) {
        fail(test);
        text_add(&test->details,
                 "there is nothing to check; add [[expect]] tables, or a baseline with --update\n");
    }
}

static bool replay_and_judge(TestCase *test, const Scenario *scenario, const chunksim_setup *setup,
                             Error *error)
{
    Run run = {0};
    Baseline baseline;
    bool ok = baseline_open(&baseline, scenario, test->baseline_path, setup->test.updates, error);
    for (size_t i = 1; ok && setup->test.updates && i < test->files.count; i++)
        ok = whole_file_spares(test->baseline_path, test->files.items[i], error);
    RunOptions options = {.progress = setup->progress,
                          .progress_context = setup->progress_context,
                          .observers = &(BoundObserver){&DECISIONS_OBSERVER, &baseline.decisions},
                          .observer_count = baseline.needs_decisions ? 1 : 0};
    ok = ok && run_scenario(&run, scenario, &options, error);
    if (ok) {
        test->outcome = OUTCOME_PASSED;
        judge_expectations(test, &run);
        if (setup->test.updates)
            baseline_record(&baseline, run.report, &test->new_baseline);
        else
            judge_baseline(test, scenario, &run, &baseline);
    }
    run_free(&run);
    baseline_close(&baseline);
    return ok && !test->new_baseline.failed;
}

static bool add_file(TestCase *test, const char *path)
{
    const char *kept = arena_strdup(&test->arena, path);
    return kept && VECTOR_PUSH(&test->arena, &test->files, kept);
}

static bool list_files(TestCase *test, const Scenario *scenario)
{
    test->baseline_path = baseline_path(&test->arena, test->path);
    bool ok = test->baseline_path && add_file(test, test->baseline_path);
    for (uint32_t i = 0; ok && i < interner_count(&scenario->sources); i++)
        ok = add_file(test, interner_string(&scenario->sources, i));
    for (size_t i = 0; ok && i < scenario->allocator.files.count; i++)
        ok = add_file(test, scenario->allocator.files.items[i]);
    return ok;
}

void test_case_run(TestCase *test, const char *path, const chunksim_setup *setup)
{
    *test = (TestCase){.path = path};
    /* A short replay may be over before it asks. */
    if (setup->progress && !setup->progress(setup->progress_context, 0, 0)) {
        test->status = CHUNKSIM_STOPPED;
        return;
    }
    Error error = ERROR_INIT;
    Scenario scenario;
    ScenarioInputs inputs = setup->inputs;
    inputs.path = path;
    bool is_loaded = scenario_load(&scenario, &inputs, &error);
    test->has_all_files = is_loaded || scenario.is_only_cluster;
    if (!list_files(test, &scenario) ||
        (!scenario.is_only_cluster &&
         !(is_loaded && replay_and_judge(test, &scenario, setup, &error))))
        give_up(test, &error);
    scenario_free(&scenario);
}

void test_case_save(TestCase *test)
{
    Error error = ERROR_INIT;
    if (test->outcome == OUTCOME_ERROR || test->new_baseline.length == 0 ||
        whole_file_equals(test->baseline_path, &test->new_baseline))
        return;
    if (!whole_file_write(test->baseline_path, &test->new_baseline, &error)) {
        give_up(test, &error);
        return;
    }
    text_add(&test->details, "wrote ");
    text_add_printable(&test->details, test->baseline_path);
    text_add(&test->details, "\n");
}

void test_case_free(TestCase *test)
{
    text_free(&test->details);
    text_free(&test->new_baseline);
    arena_free(&test->arena);
}
