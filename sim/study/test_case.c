#include "sim/study/test_case.h"

#include "sim/study/run.h"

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

static void judge(TestCase *test, const Scenario *scenario, const Run *run)
{
    uint32_t failures = interner_count(&run->failures.messages);
    test->outcome = OUTCOME_PASSED;
    if (failures > 0 || scenario->expectations.count == 0)
        fail(test);
    if (scenario->expectations.count == 0)
        text_add(&test->details, "there is nothing to check; add [[expect]] tables\n");
    for (uint32_t i = 0; i < min_u32(failures, MOST_FAILURES_SHOWN); i++)
        text_printf(&test->details, "%s\n", interner_string(&run->failures.messages, i));
    if (failures > MOST_FAILURES_SHOWN)
        text_printf(&test->details, "and %u more\n", failures - MOST_FAILURES_SHOWN);
}

static bool replay_and_judge(TestCase *test, const Scenario *scenario, const chunksim_setup *setup,
                             Error *error)
{
    Run run;
    RunOptions options = {.progress = setup->progress, .progress_context = setup->progress_context};
    bool ok = run_scenario(&run, scenario, &options, error);
    if (ok)
        judge(test, scenario, &run);
    run_free(&run);
    return ok;
}

void test_case_run(TestCase *test, const char *path, const chunksim_setup *setup)
{
    *test = (TestCase){.path = path};
    Error error = ERROR_INIT;
    Scenario scenario;
    ScenarioInputs inputs = setup->inputs;
    inputs.path = path;
    bool is_loaded = scenario_load(&scenario, &inputs, &error);
    if (!scenario.is_only_cluster &&
        !(is_loaded && replay_and_judge(test, &scenario, setup, &error))) {
        test->outcome = OUTCOME_ERROR;
        test->status = error_publish(&error, NULL);
        text_printf(&test->details, "%s\n", error.text);
    }
    scenario_free(&scenario);
}
