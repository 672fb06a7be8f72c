#include "model/cluster.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/suggest.h"
#include "model/hostlist.h"

bool hostlist_check(Loader *loader, Place place, const char *hostlist)
{
    const char *problem = hostlist_problem(hostlist);
    return !problem || FAIL(loader->error, place, "bad hostlist '%.200s': %s", hostlist, problem);
}

typedef struct {
    Cluster *cluster;
    Loader *loader;
    Place place;
    const Node *model;
} NodeAdder;

static bool add_node(void *context, const char *name)
{
    const NodeAdder *adder = context;
    Cluster *cluster = adder->cluster;
    if (cluster_find_node(cluster, name) != NONE)
        return FAIL(adder->loader->error, adder->place, "node '%s' is defined twice", name);
    if (cluster->nodes.count == MAX_NODES)
        return FAIL(adder->loader->error, adder->place, "a cluster can have at most %d nodes",
                    MAX_NODES);
    Node node = *adder->model;
    node.name = intern_string(&cluster->node_names, adder->loader->arena, name);
    return node.name && VECTOR_PUSH(adder->loader->arena, &cluster->nodes, node);
}

bool cluster_add_nodes(Cluster *cluster, Loader *loader, Place place, const char *hostlist,
                       const Node *model)
{
    return hostlist_check(loader, place, hostlist) &&
           hostlist_each(hostlist, add_node, &(NodeAdder){cluster, loader, place, model});
}

Partition partition_named(const char *name)
{
    return (Partition){
        .name = name, .tier = 1, .max_nodes = NONE, .max_time = NEVER, .default_time = NEVER};
}

bool cluster_add_partition(Cluster *cluster, Loader *loader, Place place,
                           const Partition *partition)
{
    if (cluster_find_partition(cluster, span_of(partition->name)) != NONE)
        return FAIL(loader->error, place, "partition '%s' is defined twice", partition->name);
    Partition copy = *partition;
    copy.name = intern_string(&cluster->partition_names, loader->arena, partition->name);
    return copy.name && VECTOR_PUSH(loader->arena, &cluster->partitions, copy);
}

/* Members can be added between one group and the next. */
static bool update_member_set(Partition *partition, const Cluster *cluster, Arena *arena)
{
    while (partition->member_set.count < bits_words(cluster->nodes.count))
        if (!VECTOR_PUSH(arena, &partition->member_set, 0))
            return false;
    while (partition->members_in_set < partition->members.count)
        bits_add(partition->member_set.items,
                 partition->members.items[partition->members_in_set++]);
    return true;
}

bool partition_add_group(Partition *partition, const Cluster *cluster, Loader *loader, Place place,
                         const NodeGroup *group)
{
    if (interner_find_string(&partition->group_names, group->name) != NONE)
        return FAIL(loader->error, place, "partition '%s' has a group '%s' already",
                    partition->name, group->name);
    if (!update_member_set(partition, cluster, loader->arena))
        return false;
    for (size_t i = 0; i < group->members.count; i++)
        if (!bits_has(partition->member_set.items, group->members.items[i]))
            return FAIL(loader->error, place, "node '%s' of group '%s' is not in partition '%s'",
                        cluster->nodes.items[group->members.items[i]].name, group->name,
                        partition->name);
    return intern_string(&partition->group_names, loader->arena, group->name) &&
           VECTOR_PUSH(loader->arena, &partition->groups, *group);
}

bool cluster_add_reservation(Cluster *cluster, Loader *loader, Place place,
                             const Reservation *reservation)
{
    if (interner_find_string(&cluster->reservation_names, reservation->name) != NONE)
        return FAIL(loader->error, place, "reservation '%s' is defined twice", reservation->name);
    Reservation copy = *reservation;
    copy.name = intern_string(&cluster->reservation_names, loader->arena, reservation->name);
    return copy.name && VECTOR_PUSH(loader->arena, &cluster->reservations, copy);
}

typedef struct {
    const Cluster *cluster;
    Loader *loader;
    Place place;
    NodeList *nodes;
} NodeLister;

static bool list_node(void *context, const char *name)
{
    const NodeLister *lister = context;
    uint32_t node = cluster_find_node(lister->cluster, name);
    if (node != NONE)
        return VECTOR_PUSH(lister->loader->arena, lister->nodes, node);
    Suggestion suggestion = {.typed = span_of(name)};
    for (size_t i = 0; i < lister->cluster->nodes.count; i++)
        suggestion_consider(&suggestion, lister->cluster->nodes.items[i].name);
    return FAIL(lister->loader->error, lister->place, "the cluster has no node '%s'%s", name,
                suggestion_phrase(&suggestion));
}

bool cluster_list_nodes(const Cluster *cluster, Loader *loader, Place place, const char *hostlist,
                        NodeList *nodes)
{
    return hostlist_check(loader, place, hostlist) &&
           hostlist_each(hostlist, list_node, &(NodeLister){cluster, loader, place, nodes});
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool features_have(const Strings *features, const char *feature)
{
    for (size_t i = 0; i < features->count; i++)
        if (strcmp(features->items[i], feature) == 0)
            return true;
    return false;
}

bool features_add(Strings *features, Arena *arena, const char *text)
{
    Span rest = span_of(text);
    for (Span word; span_next_word(&rest, ", \t", &word);) {
        const char *feature = arena_strndup(arena, word.start, word.length);
        if (!feature ||
            !(features_have(features, feature) || VECTOR_PUSH(arena, features, feature)))
            return false;
    }
    if (features->count > 1)
        qsort(features->items, features->count, sizeof *features->items, compare_strings);
    return true;
}

Word *cluster_node_set(const Cluster *cluster, Arena *arena, const NodeList *nodes)
{
    Word *set = ARENA_NEW(arena, Word, cluster->node_words);
    for (size_t i = 0; set && nodes && i < nodes->count; i++)
        bits_add(set, nodes->items[i]);
    return set;
}

void cluster_describe_nodes(const Cluster *cluster, const Word *nodes, Text *out)
{
    HostlistWriter writer = {.out = out};
    FOR_EACH_BIT (node, nodes, cluster->node_words)
        hostlist_add(&writer, cluster->nodes.items[node].name);
    hostlist_finish(&writer);
}
