/* A site's habits and its scheduler's settings: slurm.conf, less its nodes and partitions. */
#include "sim/input/cluster/parts.h"

const char *const SCHEDULER_KEYS[] = {"allocator",         "queue",
                                      "requeue",           "backfill_depth",
                                      "backfill_window",   "fast_schedule",
                                      "return_to_service", "boot_time",
                                      "suspend_time",      NULL};

static bool read_node_life(Loader *loader, const Value *table, Policy *policy)
{
    const Value *suspend_time = value_get(table, "suspend_time");
    bool never_suspends =
        suspend_time && suspend_time->kind == TOML_INTEGER && suspend_time->integer == -1;
    uint32_t trust = policy->trust;
    uint32_t comeback = policy->comeback;
    if (!read_count(loader, value_get(table, "fast_schedule"), 0, TRUST_CONFIGURATION, &trust) ||
        !read_count(loader, value_get(table, "return_to_service"), 0, RETURN_ALWAYS, &comeback))
        return false;
    policy->trust = (Trust)trust;
    policy->comeback = (Comeback)comeback;
    policy->suspend_time = never_suspends ? NEVER : policy->suspend_time;
    return read_time(loader, value_get(table, "boot_time"), &policy->boot_time) &&
           (never_suspends || read_limit(loader, suspend_time, &policy->suspend_time));
}

bool policy_toml_read(Loader *loader, const Value *table, Policy *policy)
{
    return read_node_life(loader, table, policy) &&
           read_boolean(loader, value_get(table, "requeue"), &policy->requeues) &&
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
    if (value_get(table, "allocator"))
        reading->allocator_at = value_get(table, "allocator")->place;
    return read_keys(loader, table, SCHEDULER_KEYS,
                     KEYS("over_limits", "share_memory", "pack_sockets", "one_task_per_core",
                          "allow_core_spec")) &&
           read_string(loader, value_get(table, "allocator"), &reading->allocator) &&
           read_string(loader, value_get(table, "queue"), &reading->queue) &&
           policy_toml_read(loader, table, reading->policy) &&
           read_habits(loader, table, reading->cluster);
}
