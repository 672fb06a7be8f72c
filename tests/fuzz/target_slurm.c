/*
 * Slurm's files and scontrol's output give a cluster, or an error. A part of the input that is
 * called "more" is a second --cluster.
 */
#include "sim/input/scenario.h"
#include "tests/fuzz/harness.h"

/* Whatever the nodes are called, the hostlist that reports show must name just them. */
static void check_names(Fuzz *fuzz, const Cluster *cluster, const Partition *partition)
{
    Text hostlist = {0};
    NodeList nodes = {0};
    cluster_describe_nodes(cluster, partition->nodes, &hostlist);
    HOLDS_FOR(cluster_list_nodes(cluster, &fuzz->loader, NOWHERE, text_string(&hostlist), &nodes),
              fuzz->loader.error->text);
    HOLDS_FOR(nodes.count == partition->node_count, text_string(&hostlist));
    text_free(&hostlist);
}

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
    const Cluster *cluster = &scenario.cluster;
    bool ok = fuzz_outcome(fuzz, scenario_load(&scenario, &inputs, fuzz->loader.error));
    for (size_t i = 0; ok && i < cluster->partitions.count; i++)
        if (cluster->partitions.items[i].node_count > 0)
            check_names(fuzz, cluster, &cluster->partitions.items[i]);
    scenario_free(&scenario);
}
