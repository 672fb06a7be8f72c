/* A cluster's tables in TOML. */
#include <inttypes.h>

#include "model/hostlist.h"
#include "sim/input/cloudai/cloudai.h"
#include "sim/input/cluster/hardware_toml.h"
#include "sim/input/cluster/parts.h"

const char *const CLUSTER_KEYS[] = {"nodes",  "partitions",  "reservations", "switches",
                                    "blocks", "block_sizes", "site",         "compute_resources",
                                    NULL};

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

static bool read_start(Loader *loader, const Value *table, Node *node)
{
    const Value *reason = value_get(table, "reason");
    uint32_t start = NODE_STARTS_UP;
    if (!read_choice(loader, value_get(table, "state"), NODE_START_WORDS, &start))
        return false;
    node->start = (NodeStart)start;
    if (reason && node->start == NODE_STARTS_UP)
        return FAIL(loader->error, reason->place,
                    "nodes that are up have no reason; add state = \"drain\" or \"down\"");
    return read_string(loader, reason, &node->reason);
}

static bool read_node_table(void *context, const Value *table)
{
    ClusterReading *reading = context;
    Loader *loader = reading->loader;
    const Value *names = value_get(table, "names");
    const char *hostlist = NULL;
    Node node = {.weight = 1};
    return read_keys(loader, table, KEYS("names", "state", "reason", "cloud"), NODE_KEYS) &&
           read_boolean(loader, value_get(table, "cloud"), &node.is_cloud) &&
           read_required(loader, table, "names") && read_list(loader, names, &hostlist) &&
           node_toml_read(reading, table, &node) && read_start(loader, table, &node) &&
           cluster_add_nodes(reading->cluster, loader, names->place, hostlist, &node);
}

/* Adds up one key of each table in `total`, which is one of the `totals`. */
static bool sum_hostlists(Error *error, const Value *tables, const char *key,
                          const ClusterTotals *totals, int64_t *total)
{
    for (size_t i = 0; tables && i < tables->children.count; i++) {
        const Value *list = value_get(tables->children.items[i], key);
        if (!list || list->kind != TOML_STRING)
            continue;
        *total += hostlist_size(list->string);
        if (!cluster_totals_check(*totals, list->place, error))
            return false;
    }
    return true;
}

bool cluster_toml_read_tables(ClusterReading *reading, const Value *document)
{
    Error *error = reading->loader->error;
    ClusterTotals totals = {0};
    return sum_hostlists(error, value_get(document, "nodes"), "names", &totals, &totals.nodes) &&
           sum_hostlists(error, value_get(document, "partitions"), "nodes", &totals,
                         &totals.partition_members) &&
           read_tables(reading->loader, value_get(document, "nodes"), read_node_table, reading) &&
           compute_resources_read(reading, document) && partitions_toml_read(reading, document) &&
           topology_toml_read(reading, document) &&
           cluster_toml_read_reservations(reading, document, false) &&
           site_toml_read(reading, document);
}

static bool read_file(ClusterReading *reading, const InputFile *file)
{
    const Value *document = toml_parse(reading->loader, (Place){file->path, 1}, file->exact);
    if (cloudai_is_system(document))
        return cloudai_read_system(reading, document);
    return document && toml_read_version(reading->loader, document) &&
           read_keys(reading->loader, document, KEYS("version", "about"), CLUSTER_KEYS) &&
           cluster_toml_read_tables(reading, document);
}

const ClusterFormat CLUSTER_TOML_FORMAT = {.read = read_file};
