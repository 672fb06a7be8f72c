#include "sim/input/cluster/parts.h"

static const char *const PARTITION_KEYS[] = {"name",
                                             "nodes",
                                             "default",
                                             "state",
                                             "exclusive",
                                             "least_loaded_first",
                                             "priority_tier",
                                             "min_nodes",
                                             "max_nodes",
                                             "max_time",
                                             "default_time",
                                             "default_memory",
                                             "default_memory_per_cpu",
                                             "default_memory_per_gpu",
                                             "default_cpus_per_gpu",
                                             "groups",
                                             "require_one_feature",
                                             NULL};

static bool check_one_default(const ClusterReading *reading, const Value *table,
                              const Partition *partition)
{
    const Cluster *cluster = reading->cluster;
    for (size_t i = 0; partition->is_default && i < cluster->partitions.count; i++)
        if (cluster->partitions.items[i].is_default && &cluster->partitions.items[i] != partition)
            return FAIL(reading->loader->error, value_get(table, "default")->place,
                        "partition '%s' is the default already", cluster->partitions.items[i].name);
    return true;
}

static bool read_limits(Loader *loader, const Value *table, Partition *partition)
{
    return read_count(loader, value_get(table, "min_nodes"), 0, MAX_COUNT, &partition->min_nodes) &&
           read_count(loader, value_get(table, "max_nodes"), 0, MAX_COUNT, &partition->max_nodes) &&
           read_limit(loader, value_get(table, "max_time"), &partition->max_time) &&
           read_limit(loader, value_get(table, "default_time"), &partition->default_time);
}

static bool read_defaults(Loader *loader, const Value *table, JobDefaults *defaults)
{
    const Value *per_node = value_get(table, "default_memory");
    const Value *per_cpu = value_get(table, "default_memory_per_cpu");
    if (per_node && per_cpu)
        return FAIL(loader->error, per_cpu->place,
                    "give 'default_memory' or 'default_memory_per_cpu', not both");
    if (per_node && per_node->kind == TOML_STRING && span_is(span_of(per_node->string), "all"))
        defaults->memory_basis = MEMORY_WHOLE_NODE;
    else if (!read_memory(loader, per_node ? per_node : per_cpu, &defaults->memory))
        return false;
    if (defaults->memory > 0)
        defaults->memory_basis = per_node ? MEMORY_PER_NODE : MEMORY_PER_CPU;
    return read_memory(loader, value_get(table, "default_memory_per_gpu"),
                       &defaults->memory_per_gpu) &&
           read_count(loader, value_get(table, "default_cpus_per_gpu"), 0, MAX_NODE_CPUS,
                      &defaults->cpus_per_gpu);
}

static bool read_groups(ClusterReading *reading, const Value *groups, Partition *partition)
{
    Loader *loader = reading->loader;
    if (groups && groups->kind != TOML_TABLE)
        return value_must_be(loader, groups, "a table of hostlists, such as { su1 = \"n[1-4]\" }");
    for (size_t i = 0; groups && i < groups->children.count; i++) {
        const Value *entry = groups->children.items[i];
        NodeGroup group = {.name = entry->key};
        if (!read_nodes(loader, entry, reading->cluster, &group.members) ||
            !cluster_file_count_members(reading, entry->place, group.members.count) ||
            !partition_add_group(partition, reading->cluster, loader, entry->place, &group))
            return false;
    }
    return true;
}

static bool read_required_features(Loader *loader, const Value *value, Partition *partition)
{
    const char *list = "";
    if (!read_list(loader, value, &list))
        return false;
    Span rest = span_of(list);
    for (Span word; span_next_word(&rest, ", ", &word);) {
        const char *feature = arena_strndup(loader->arena, word.start, word.length);
        if (!feature || !(features_have(&partition->required_features, feature) ||
                          VECTOR_PUSH(loader->arena, &partition->required_features, feature)))
            return false;
    }
    return true;
}

static bool read_settings(ClusterReading *reading, const Value *table, Partition *partition)
{
    Loader *loader = reading->loader;
    uint32_t state = PARTITION_UP;
    if (!read_choice(loader, value_get(table, "state"), PARTITION_STATE_WORDS, &state))
        return false;
    partition->state = (PartitionState)state;
    return read_boolean(loader, value_get(table, "default"), &partition->is_default) &&
           read_boolean(loader, value_get(table, "exclusive"), &partition->is_exclusive) &&
           read_boolean(loader, value_get(table, "least_loaded_first"), &partition->spreads_jobs) &&
           read_count(loader, value_get(table, "priority_tier"), 0, UINT16_MAX, &partition->tier) &&
           read_limits(loader, table, partition) &&
           read_groups(reading, value_get(table, "groups"), partition) &&
           read_required_features(loader, value_get(table, "require_one_feature"), partition) &&
           read_defaults(loader, table, &partition->defaults) &&
           check_one_default(reading, table, partition);
}

/* A queue of [[compute_resources]] has its nodes already, so its table gives only settings. */
static bool read_partition(void *context, const Value *table)
{
    ClusterReading *reading = context;
    Loader *loader = reading->loader;
    Partition partition = partition_named(NULL);
    if (!read_keys(loader, table, PARTITION_KEYS, NULL) || !read_required(loader, table, "name") ||
        !read_string(loader, value_get(table, "name"), &partition.name))
        return false;
    const Value *nodes = value_get(table, "nodes");
    uint32_t known = cluster_find_partition(reading->cluster, span_of(partition.name));
    if (known != NONE && reading->cluster->partitions.items[known].is_bare_queue) {
        Partition *queue = &reading->cluster->partitions.items[known];
        queue->is_bare_queue = false;
        return nodes
                   ? FAIL(loader->error, nodes->place,
                          "[[compute_resources]] give '%s' its nodes; remove 'nodes'", queue->name)
                   : read_settings(reading, table, queue);
    }
    return read_required(loader, table, "nodes") &&
           read_members(loader, nodes, reading->cluster, &partition.members) &&
           read_settings(reading, table, &partition) &&
           cluster_file_add_partition(reading, table->place, &partition);
}

bool partitions_toml_read(ClusterReading *reading, const Value *document)
{
    return read_tables(reading->loader, value_get(document, "partitions"), read_partition, reading);
}
