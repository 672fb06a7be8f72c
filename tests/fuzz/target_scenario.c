/* A scenario loads or gives an error. If it loads, no built-in allocator breaks a rule on it. */
#include "tests/fuzz/trial.h"

enum { MOST_NODES = 64, MOST_GPUS = 512, MOST_JOBS = 300, MOST_FILL = 4 };

static bool load(Fuzz *fuzz, Scenario *scenario)
{
    ScenarioInputs inputs = {.path = fuzz_write_input(fuzz, "scenario.toml")};
    if (!fuzz_outcome(fuzz, scenario_load(scenario, &inputs, fuzz->loader.error)))
        return false;
    HOLDS(scenario->cluster.nodes.count > 0 && scenario->queue && scenario->allocator.allocator);
    HOLDS(!scenario->allocator.command && !scenario->allocator.library);
    for (size_t i = 1; i < scenario->jobs.count; i++)
        HOLDS(scenario->jobs.items[i - 1].submit <= scenario->jobs.items[i].submit);
    for (size_t i = 1; i < scenario->events.count; i++)
        HOLDS(scenario->events.items[i - 1].at <= scenario->events.items[i].at);
    return true;
}

void fuzz_scenario(Fuzz *fuzz)
{
    if (fuzz_names_many_nodes(fuzz))
        return;
    Scenario scenario;
    if (load(fuzz, &scenario))
        trial_check_emission(fuzz, &scenario);
    scenario_free(&scenario);
}

static bool is_small(const Scenario *scenario)
{
    return scenario->cluster.nodes.count <= MOST_NODES &&
           scenario->cluster.total_gpus <= MOST_GPUS && scenario->jobs.count <= MOST_JOBS &&
           scenario->recipe.jobs <= MOST_JOBS && scenario->policy.fill <= (double)MOST_FILL;
}

void fuzz_replay(Fuzz *fuzz)
{
    if (fuzz_names_many_nodes(fuzz))
        return;
    const Error *error = fuzz->loader.error;
    Scenario scenario;
    Run run = {0};
    if (load(fuzz, &scenario) && is_small(&scenario) && !trial_replay(fuzz, &run, &scenario, NULL))
        HOLDS_FOR(error->fault == FAULT_INPUT || error->fault == FAULT_STOPPED, error->text);
    run_free(&run);
    scenario_free(&scenario);
}
