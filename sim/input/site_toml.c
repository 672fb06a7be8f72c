/* A site's habits and its scheduler's settings: what slurm.conf has besides nodes and partitions.
 */
#include "sim/input/cluster_parts.h"

const char *const SCHEDULER_KEYS[] = {"allocator",      "queue",           "requeue",
                                      "backfill_depth", "backfill_window", NULL};

bool policy_toml_read(Loader *loader, const Value *table, Policy *policy)
{
    return read_boolean(loader, value_get(table, "requeue"), &policy->requeues) &&
           read_count(loader, value_get(table, "backfill_depth"), 1, MAX_COUNT,
                      &policy->backfill_depth) &&
           read_time(loader, value_get(table, "backfill_window"), &policy->backfill_window);
}

static bool read_habits(Loader *loader, const Value *table, Cluster *cluster)
{
    uint32_t limit_policy = cluster->limit_policy;
    if (!read_choice(loader, value_get(table, "over_limits"), LIMIT_POLICY_WORDS, &limit_policy))
        return false;
    cluster->limit_policy = (LimitPolicy)limit_policy;
    return read_boolean(loader, value_get(table, "share_memory"), &cluster->shares_memory) &&
           read_boolean(loader, value_get(table, "pack_sockets"), &cluster->packs_sockets) &&
           read_boolean(loader, value_get(table, "one_task_per_core"),
                        &cluster->gives_whole_cores_to_tasks) &&
           read_boolean(loader, value_get(table, "allow_core_spec"),
                        &cluster->honours_special_cores);
}

bool site_toml_read(ClusterReading *reading, const Value *document)
{
    Loader *loader = reading->loader;
    const Value *table = value_get(document, "site");
    if (table)
        reading->named_at = table->place;
    return read_keys(loader, table, SCHEDULER_KEYS,
                     KEYS("over_limits", "share_memory", "pack_sockets", "one_task_per_core",
                          "allow_core_spec")) &&
           read_string(loader, value_get(table, "allocator"), &reading->allocator) &&
           read_string(loader, value_get(table, "queue"), &reading->queue) &&
           policy_toml_read(loader, table, reading->policy) &&
           read_habits(loader, table, reading->cluster);
}
