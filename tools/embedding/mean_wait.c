/*
 * Embeds the simulator: prints a scenario's mean wait under each built-in allocator.
 *
 *   cc -o mean_wait mean_wait.c $(pkg-config --cflags --libs chunksim)
 *   ./mean_wait SCENARIO
 */
#include <chunksim/chunksim.h>
#include <stdio.h>

static bool measure(const char *path, const char *allocator, double *wait, chunksim_error *error)
{
    chunksim_setup *setup = chunksim_setup_new();
    bool is_set = setup && chunksim_setup_add(setup, "scenario", path, error) &&
                  chunksim_setup_add(setup, "allocator", allocator, error);
    chunksim_scenario *scenario = is_set ? chunksim_scenario_load(setup, error) : NULL;
    chunksim_replay *replay = scenario ? chunksim_replay_new(scenario) : NULL;
    bool ok = replay && chunksim_replay_run(replay, error) &&
              chunksim_replay_figure(replay, "wait.mean", wait);
    chunksim_replay_free(replay);
    chunksim_scenario_free(scenario);
    chunksim_setup_free(setup);
    return ok;
}

int main(int count, char **words)
{
    chunksim_error error = {CHUNKSIM_BAD_INPUT, "out of memory"};
    if (count != 2) {
        (void)fputs("usage: mean_wait SCENARIO\n", stderr);
        return CHUNKSIM_BAD_INPUT;
    }
    for (size_t i = 0; chunksim_built_in_allocator(i); i++) {
        const char *name = chunksim_built_in_allocator(i)->name;
        double wait = 0;
        if (!measure(words[1], name, &wait, &error)) {
            (void)fprintf(stderr, "%s\n", error.message);
            return (int)error.status;
        }
        printf("%-20s %10.1f s\n", name, wait);
    }
    return CHUNKSIM_OK;
}
