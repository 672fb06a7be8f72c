/* A feature expression gives only nodes that exist, and means the same with a space before it. */
#include "model/constraint.h"
#include "tests/fuzz/trial.h"

static void check_set(const Cluster *cluster, const Word *nodes)
{
    HOLDS(cluster->node_words == 1 && nodes[0] >> cluster_node_count(cluster) == 0);
}

void fuzz_constraint(Fuzz *fuzz)
{
    const Cluster *cluster = &trial_sample()->cluster;
    Constraint plain;
    Constraint spaced;
    Text text = {0};
    text_printf(&text, " %s", fuzz->input.start);
    HOLDS(constraint_resolve(&plain, cluster, fuzz->loader.arena, fuzz->input.start));
    HOLDS(constraint_resolve(&spaced, cluster, fuzz->loader.arena, text_string(&text)));
    HOLDS(text_free(&text) && plain.is_valid == spaced.is_valid);
    if (!plain.is_valid)
        return;
    check_set(cluster, plain.nodes);
    HOLDS(plain.nodes[0] == spaced.nodes[0]);
    for (size_t i = 0; i < plain.alternatives.count; i++)
        check_set(cluster, plain.alternatives.items[i]);
    for (size_t i = 0; i < plain.quotas.count; i++) {
        check_set(cluster, plain.quotas.items[i].nodes);
        HOLDS(plain.quotas.items[i].count > 0);
    }
    bool names_one = false;
    for (uint32_t i = 0; i < interner_count(&cluster->feature_names); i++)
        names_one |=
            constraint_names(fuzz->input.start, interner_string(&cluster->feature_names, i));
    HOLDS(names_one);
}
