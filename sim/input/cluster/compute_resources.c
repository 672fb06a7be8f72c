/* [[compute_resources]]: cloud nodes, named and tagged as AWS ParallelCluster does. */
#include <string.h>

#include "sim/input/cluster/hardware_toml.h"
#include "sim/input/cluster/parts.h"

enum { STATIC_WEIGHT = 1, DYNAMIC_WEIGHT = 1000 };

typedef struct {
    const Value *table;
    const char *queue, *name, *instance_type;
    uint32_t min_count, max_count;
    bool has_efa;
    Node model; /* with the custom features only */
} Resource;

static bool read_word(Loader *loader, const Value *value, const char **word)
{
    return read_string(loader, value, word) &&
           (!value || ((*word)[0] != '\0' && (*word)[strcspn(*word, " ,[]")] == '\0') ||
            value_must_be(loader, value, "one word, without commas or brackets"));
}

static bool read_resource(ClusterReading *reading, const Value *table, Resource *resource)
{
    Loader *loader = reading->loader;
    const Value *most = value_get(table, "max_count");
    if (!read_keys(loader, table,
                   KEYS("queue", "name", "instance_type", "min_count", "max_count", "efa"),
                   NODE_KEYS) ||
        !read_required(loader, table, "queue") || !read_required(loader, table, "name") ||
        !read_word(loader, value_get(table, "queue"), &resource->queue) ||
        !read_word(loader, value_get(table, "name"), &resource->name) ||
        !read_word(loader, value_get(table, "instance_type"), &resource->instance_type) ||
        !read_count(loader, value_get(table, "min_count"), 0, MAX_NODES, &resource->min_count) ||
        !read_boolean(loader, value_get(table, "efa"), &resource->has_efa))
        return false;
    resource->max_count = resource->min_count;
    return (resource->min_count > 0 || read_required(loader, table, "max_count")) &&
           read_count(loader, most, max_u32(resource->min_count, 1), MAX_NODES,
                      &resource->max_count) &&
           node_toml_read(reading, table, &resource->model);
}

/* Adds a system word that is true of the node. A custom one that is not stays, with a note. */
static bool add_system_word(Loader *loader, const Resource *resource, Node *node, const char *word,
                            bool is_true)
{
    if (is_true)
        return features_add(&node->features, loader->arena, word);
    return !features_have(&resource->model.features, word) ||
           NOTE(loader, value_get(resource->table, "features")->place,
                "the custom feature '%s' is kept, though it is not true of all nodes of '%s'", word,
                resource->name);
}

static bool add_features(Loader *loader, const Resource *resource, Node *node)
{
    node->features = (Strings){0};
    for (size_t i = 0; i < resource->model.features.count; i++)
        if (!features_add(&node->features, loader->arena, resource->model.features.items[i]))
            return false;
    return features_add(&node->features, loader->arena, resource->name) &&
           features_add(&node->features, loader->arena, resource->instance_type) &&
           add_system_word(loader, resource, node, "static", !node->is_cloud) &&
           add_system_word(loader, resource, node, "dynamic", node->is_cloud) &&
           add_system_word(loader, resource, node, "efa", resource->has_efa) &&
           add_system_word(loader, resource, node, "gpu", node->hardware->gpu_count > 0);
}

static bool add_nodes(ClusterReading *reading, const Resource *resource, bool is_dynamic)
{
    uint32_t count = is_dynamic ? resource->max_count - resource->min_count : resource->min_count;
    if (count == 0)
        return true;
    Node node = resource->model;
    node.is_cloud = is_dynamic;
    if (!value_get(resource->table, "weight"))
        node.weight = is_dynamic ? DYNAMIC_WEIGHT : STATIC_WEIGHT;
    Text names = {0};
    text_printf(&names, "%s-%s-%s-[1-%u]", resource->queue, is_dynamic ? "dy" : "st",
                resource->name, count);
    bool ok = !names.failed && add_features(reading->loader, resource, &node) &&
              cluster_add_nodes(reading->cluster, reading->loader, resource->table->place,
                                text_string(&names), &node);
    text_free(&names);
    return ok;
}

static bool join_queue(ClusterReading *reading, const Resource *resource, uint32_t first_node)
{
    Cluster *cluster = reading->cluster;
    Partition fresh = partition_named(resource->queue);
    fresh.is_bare_queue = true;
    if (cluster_find_partition(cluster, span_of(resource->queue)) == NONE &&
        !cluster_add_partition(cluster, reading->loader, resource->table->place, &fresh))
        return false;
    Partition *partition =
        &cluster->partitions.items[cluster_find_partition(cluster, span_of(resource->queue))];
    for (uint32_t node = first_node; node < cluster_node_count(cluster); node++)
        if (!VECTOR_PUSH(reading->loader->arena, &partition->members, node))
            return false;
    return true;
}

static bool add_resource(void *context, const Value *table)
{
    ClusterReading *reading = context;
    Resource resource = {.table = table, .instance_type = ""};
    uint32_t first_node = cluster_node_count(reading->cluster);
    return read_resource(reading, table, &resource) && add_nodes(reading, &resource, false) &&
           add_nodes(reading, &resource, true) && join_queue(reading, &resource, first_node);
}

bool compute_resources_read(ClusterReading *reading, const Value *document)
{
    return read_tables(reading->loader, value_get(document, "compute_resources"), add_resource,
                       reading);
}
