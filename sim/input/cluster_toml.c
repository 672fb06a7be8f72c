/* A cluster's tables in TOML. */
#include <inttypes.h>

#include "sim/input/hardware_toml.h"

enum { FORMAT_VERSION = 1 };

const char *const CLUSTER_KEYS[] = {"nodes", "partitions", NULL};

bool toml_read_version(Loader *loader, const Value *document)
{
    const Value *value = value_get(document, "version");
    const char *about = NULL;
    int64_t version = FORMAT_VERSION;
    if (!read_integer(loader, value, 1, INT32_MAX, &version))
        return false;
    if (version > FORMAT_VERSION)
        return FAIL(loader->error, value->place,
                    "this file has format version %" PRId64
                    ", and this chunksim reads up to %d; use a newer chunksim",
                    version, FORMAT_VERSION);
    return read_string(loader, value_get(document, "about"), &about);
}

static bool read_node_table(void *context, const Value *table)
{
    ClusterReading *reading = context;
    Loader *loader = reading->loader;
    const Value *names = value_get(table, "names");
    const char *hostlist = NULL;
    Node node = {.weight = 1};
    return read_keys(loader, table, KEYS("names"), NODE_KEYS) &&
           read_required(loader, table, "names") && read_list(loader, names, &hostlist) &&
           node_toml_read(reading, table, &node) &&
           cluster_add_nodes(reading->cluster, loader, names->place, hostlist, &node);
}

static bool check_one_default(const ClusterReading *reading, const Value *table,
                              const Partition *partition)
{
    const Cluster *cluster = reading->cluster;
    for (size_t i = 0; partition->is_default && i < cluster->partitions.count; i++)
        if (cluster->partitions.items[i].is_default)
            return FAIL(reading->loader->error, value_get(table, "default")->place,
                        "partition '%s' is the default already", cluster->partitions.items[i].name);
    return true;
}

static bool read_partition(void *context, const Value *table)
{
    ClusterReading *reading = context;
    Loader *loader = reading->loader;
    Partition partition = partition_named(NULL);
    return read_keys(loader, table,
                     KEYS("name", "nodes", "default", "exclusive", "max_nodes", "max_time",
                          "priority_tier"),
                     NULL) &&
           read_required(loader, table, "name") && read_required(loader, table, "nodes") &&
           read_string(loader, value_get(table, "name"), &partition.name) &&
           read_nodes(loader, value_get(table, "nodes"), reading->cluster, &partition.members) &&
           read_boolean(loader, value_get(table, "default"), &partition.is_default) &&
           read_boolean(loader, value_get(table, "exclusive"), &partition.is_exclusive) &&
           read_count(loader, value_get(table, "max_nodes"), 1, MAX_NODES, &partition.max_nodes) &&
           read_limit(loader, value_get(table, "max_time"), &partition.max_time) &&
           read_count(loader, value_get(table, "priority_tier"), 0, UINT16_MAX, &partition.tier) &&
           check_one_default(reading, table, &partition) &&
           cluster_add_partition(reading->cluster, loader, table->place, &partition);
}

bool cluster_toml_read_tables(ClusterReading *reading, const Value *document)
{
    return read_tables(reading->loader, value_get(document, "nodes"), read_node_table, reading) &&
           read_tables(reading->loader, value_get(document, "partitions"), read_partition, reading);
}

static bool read_file(ClusterReading *reading, const InputFile *file)
{
    const Value *document = toml_parse(reading->loader, (Place){file->path, 1}, file->text);
    return document && toml_read_version(reading->loader, document) &&
           read_keys(reading->loader, document, KEYS("version", "about"), CLUSTER_KEYS) &&
           cluster_toml_read_tables(reading, document);
}

const ClusterFormat CLUSTER_TOML_FORMAT = {.read = read_file};
