/* NodeSet records, and the lists of nodes that may name them. */
#include <stdlib.h>
#include <string.h>

#include "model/hostlist.h"
#include "sim/input/slurm/site.h"

typedef struct {
    const Site *site;
    Place place;
    Word *nodes;
    Strings *unknown;
} Gathering;

static void add_members(Word *nodes, const NodeList *members)
{
    for (size_t i = 0; members && i < members->count; i++)
        bits_add(nodes, members->items[i]);
}

static bool gather(void *context, const char *name)
{
    const Gathering *gathering = context;
    const Site *site = gathering->site;
    const NodeList *set = node_classes_find(&site->node_sets, span_of(name));
    uint32_t node = cluster_find_node(site->cluster, name);
    if (node != NONE) {
        bits_add(gathering->nodes, node);
    } else if (set) {
        add_members(gathering->nodes, set);
    } else if (span_is(span_of(name), "ALL")) {
        bits_add_range(gathering->nodes, 0, cluster_node_count(site->cluster));
    } else if (gathering->unknown) {
        const char *copy = arena_strdup(site->loader->arena, name);
        return copy && VECTOR_PUSH(site->loader->arena, gathering->unknown, copy);
    } else {
        /* This fails, and suggests a name. */
        return cluster_list_nodes(site->cluster, site->loader, gathering->place, name,
                                  &(NodeList){0});
    }
    return true;
}

/* The nodes of a list, which may be NULL, and those of `more`. */
static bool list_nodes(const Site *site, const Field *field, const NodeList *more, NodeList *nodes,
                       Strings *unknown)
{
    uint32_t words = bits_words(cluster_node_count(site->cluster));
    Gathering gathering = {site, NOWHERE, calloc(words + 1, sizeof(Word)), unknown};
    if (!gathering.nodes)
        return false;
    bool ok = true;
    add_members(gathering.nodes, more);
    if (field && span_trim(span_of(field->value)).length > 0) {
        gathering.place = field->place;
        ok = hostlist_check(site->loader, field->place, field->value) &&
             hostlist_each(field->value, gather, &gathering);
    }
    FOR_EACH_BIT (node, gathering.nodes, words)
        ok = ok && VECTOR_PUSH(site->loader->arena, nodes, node);
    free(gathering.nodes);
    return ok;
}

bool site_list_nodes(const Site *site, const Field *field, NodeList *nodes, Strings *unknown)
{
    return list_nodes(site, field, NULL, nodes, unknown);
}

static bool index_features(Site *site)
{
    for (uint32_t node = 0; node < cluster_node_count(site->cluster); node++) {
        const Strings *features = &site->cluster->nodes.items[node].features;
        for (size_t i = 0; i < features->count; i++)
            if (!node_classes_add(&site->by_feature, site->loader->arena, features->items[i], node))
                return false;
    }
    return true;
}

bool site_add_node_set(Site *site, const Record *record)
{
    Loader *loader = site->loader;
    const Field *name = record_head(record);
    const Field *feature = record_get(record, "Feature");
    if (!record_check_keys(record, loader, "Nodes|Feature"))
        return false;
    if (cluster_find_node(site->cluster, name->value) != NONE ||
        node_classes_find(&site->node_sets, span_of(name->value)))
        return field_must_be(loader, name, "a name that no node and no other NodeSet has");
    if (feature && strpbrk(feature->value, ",&|()[]*"))
        return field_must_be(loader, feature, "one feature; give each a NodeSet of its own");
    if (feature && site->by_feature.members.count == 0 && !index_features(site))
        return false;
    const NodeList *having =
        feature ? node_classes_find(&site->by_feature, span_of(feature->value)) : NULL;
    NodeList nodes = {0};
    if (!list_nodes(site, record_get(record, "Nodes"), having, &nodes, NULL))
        return false;
    NodeList *set = node_classes_open(&site->node_sets, loader->arena, name->value);
    if (set)
        *set = nodes;
    return set != NULL;
}
