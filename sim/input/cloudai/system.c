/* CloudAI's system file. */
#include "model/hostlist.h"
#include "sim/input/cloudai/cloudai.h"

typedef struct {
    ClusterReading *reading;
    bool adds_nodes;
    Node model;
    Partition *partition; /* at hand */
    Place place;          /* of the hostlist at hand */
} System;

bool cloudai_is_system(const Value *document)
{
    const Value *scheduler = value_get(document, "scheduler");
    return scheduler && scheduler->kind == TOML_STRING && value_get(document, "name");
}

bool cloudai_read_each(Loader *loader, const Value *list, ItemReader *read, void *context)
{
    if (!list || list->kind != TOML_TABLE)
        return read_tables(loader, list, read, context);
    Value array = *list;
    array.kind = TOML_ARRAY;
    return read_tables(loader, &array, read, context);
}

static bool add_node_if_new(void *context, const char *name)
{
    System *system = context;
    ClusterReading *reading = system->reading;
    return cluster_find_node(reading->cluster, name) != NONE ||
           cluster_add_nodes(reading->cluster, reading->loader, system->place, name,
                             &system->model);
}

/* Today's form lists no nodes but its groups', so a node exists once anything names it. */
static bool add_members(System *system, const Value *nodes)
{
    Loader *loader = system->reading->loader;
    const char *hostlist = "";
    if (!system->adds_nodes || !nodes || (nodes->kind == TOML_ARRAY && nodes->children.count == 0))
        return true;
    system->place = nodes->place;
    return read_list(loader, nodes, &hostlist) && hostlist_check(loader, nodes->place, hostlist) &&
           cluster_file_count_members(system->reading, nodes->place,
                                      (size_t)hostlist_size(hostlist)) &&
           hostlist_each(hostlist, add_node_if_new, system) &&
           read_nodes(loader, nodes, system->reading->cluster, &system->partition->members);
}

static bool read_group(void *context, const Value *table)
{
    System *system = context;
    Loader *loader = system->reading->loader;
    const Cluster *cluster = system->reading->cluster;
    NodeGroup group = {0};
    return read_required(loader, table, "name") && read_required(loader, table, "nodes") &&
           read_string(loader, value_get(table, "name"), &group.name) &&
           add_members(system, value_get(table, "nodes")) &&
           read_nodes(loader, value_get(table, "nodes"), cluster, &group.members) &&
           cluster_file_count_members(system->reading, table->place, group.members.count) &&
           partition_add_group(system->partition, cluster, loader, table->place, &group);
}

static bool find_partition(ClusterReading *reading, const Value *name, Partition **partition)
{
    uint32_t number = cluster_find_partition(reading->cluster, span_of(name->string));
    if (number == NONE)
        return FAIL(reading->loader->error, name->place, "the cluster has no partition '%.200s'",
                    name->string);
    *partition = &reading->cluster->partitions.items[number];
    return true;
}

static bool read_partition(void *context, const Value *table)
{
    System *system = context;
    ClusterReading *reading = system->reading;
    Loader *loader = reading->loader;
    const Value *name = value_get(table, "name");
    const Value *groups = value_get(table, "groups");
    Partition fresh = partition_named(NULL);
    if (!read_required(loader, table, "name") || !read_string(loader, name, &fresh.name))
        return false;
    if (system->adds_nodes && !cluster_file_add_partition(reading, name->place, &fresh))
        return false;
    return (!system->adds_nodes && !groups) ||
           (find_partition(reading, name, &system->partition) &&
            add_members(system, value_get(table, "nodes")) &&
            cloudai_read_each(loader, groups, read_group, system));
}

static bool read_model(System *system, const Value *document)
{
    Loader *loader = system->reading->loader;
    uint32_t gpus = 0;
    uint32_t cpus = 1;
    if (!read_count(loader, value_get(document, "gpus_per_node"), 0, MAX_NODE_GPUS, &gpus) ||
        !read_count(loader, value_get(document, "ntasks_per_node"), 1, MAX_NODE_CPUS, &cpus))
        return false;
    system->model.hardware =
        cluster_file_plain_hardware(system->reading, cpus, MEMORY_NOT_COUNTED, gpus, "");
    return system->model.hardware &&
           NOTE(loader, document->place,
                "CloudAI's system gives no hardware, so each node has gpus_per_node GPUs (%u) and "
                "ntasks_per_node CPUs (%u); give a slurm.conf first for the real ones",
                gpus, cpus);
}

static bool read_reservation(ClusterReading *reading, const Value *arguments)
{
    const char *text = "";
    if (!read_list(reading->loader, arguments, &text))
        return false;
    Span rest = span_of(text);
    for (Span word; span_next_word(&rest, " \t\n,=\"'", &word);) {
        if (!span_equals(word, "--reservation"))
            continue;
        if (!span_next_word(&rest, " \t\n,=\"'", &word))
            return FAIL(reading->loader->error, arguments->place, "--reservation needs a name");
        reading->reservation = arena_strndup(reading->loader->arena, word.start, word.length);
        if (!reading->reservation)
            return false;
    }
    return true;
}

/* Another file's cluster keeps its own default, for the jobs that are not tests. */
static bool read_default_partition(System *system, const Value *value)
{
    ClusterReading *reading = system->reading;
    if (!value)
        return true;
    if (!system->adds_nodes) {
        if (value->kind != TOML_STRING ||
            cluster_find_partition(reading->cluster, span_of(value->string)) == NONE)
            return NOTE(reading->loader, value->place,
                        "the cluster lacks this partition, so tests go to its default");
        reading->test_partition = value->string;
        return true;
    }
    const char *name = NULL;
    if (!read_string(reading->loader, value, &name) ||
        !find_partition(reading, value, &system->partition))
        return false;
    system->partition->is_default = true;
    return true;
}

bool cloudai_read_system(ClusterReading *reading, const Value *document)
{
    const Value *scheduler = value_get(document, "scheduler");
    System system = {reading, reading->cluster->nodes.count == 0, .model.weight = 1};
    if (!span_is(span_of(scheduler->string), "slurm"))
        return value_must_be(reading->loader, scheduler,
                             "\"slurm\", since CloudAI's other systems list no nodes");
    return (!system.adds_nodes || read_model(&system, document)) &&
           cloudai_read_each(reading->loader, value_get(document, "partitions"), read_partition,
                             &system) &&
           read_default_partition(&system, value_get(document, "default_partition")) &&
           read_reservation(reading, value_get(document, "extra_srun_args")) &&
           read_reservation(reading, value_get(document, "extra_sbatch_args"));
}
