/*
 * Slurm's files and scontrol's output give a cluster, or an error. A part of the input that is
 * called "more" is a second --cluster.
 */
#include "tests/fuzz/trial.h"

void fuzz_slurm(Fuzz *fuzz)
{
    if (fuzz_names_many_nodes(fuzz))
        return;
    const char *paths[] = {fuzz_write_input(fuzz, "slurm.conf"), NULL};
    ScenarioInputs inputs = {.clusters = {.items = paths, .count = 1}};
    for (size_t i = 1; i < fuzz->files.count; i++) {
        if (strcmp(fuzz->files.items[i] + strlen(scratch_folder()), "more") == 0) {
            paths[1] = fuzz->files.items[i];
            inputs.clusters.count = 2;
        }
    }
    Scenario scenario;
    if (fuzz_outcome(fuzz, scenario_load(&scenario, &inputs, fuzz->loader.error)))
        trial_check_emission(fuzz, &scenario);
    scenario_free(&scenario);
}
