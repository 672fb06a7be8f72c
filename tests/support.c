#include "tests/support.h"

#include <string.h>

bool trial_run(Trial *trial, const char *text, const TrialOptions *options)
{
    *trial = (Trial){.error = ERROR_INIT};
    Override overrides[2];
    ScenarioInputs inputs = {.path = "case.toml",
                             .text = text,
                             .overrides.items = overrides,
                             .allocator = options->allocator};
    if (options->allocator_name)
        overrides[inputs.overrides.count++] =
            (Override){"--allocator", "scheduler.allocator", options->allocator_name, true};
    if (options->queue)
        overrides[inputs.overrides.count++] =
            (Override){"--queue", "scheduler.queue", options->queue, true};
    RunOptions run = {.observers = &options->observer,
                      .observer_count = options->observer.observer ? 1 : 0};
    return scenario_load(&trial->scenario, &inputs, &trial->error) &&
           run_scenario(&trial->run, &trial->scenario, &run, &trial->error);
}

void trial_free(Trial *trial)
{
    run_free(&trial->run);
    scenario_free(&trial->scenario);
}

void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" is not in \"%s\"", part, text);
}

void choose_first_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_first_chunk(pick);
}
