/* Works out what follows from a cluster's nodes and partitions. */
#include <stdlib.h>

#include "model/cluster.h"

static bool add_batch_partition(Cluster *cluster, Arena *arena)
{
    Partition batch = partition_named("batch");
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++)
        if (!VECTOR_PUSH(arena, &batch.members, node))
            return false;
    return intern_string(&cluster->partition_names, arena, batch.name) &&
           VECTOR_PUSH(arena, &cluster->partitions, batch);
}

static int compare_nodes(const void *a, const void *b)
{
    return compare_i64(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool finish_group(NodeGroup *group, Arena *arena)
{
    NodeList *sorted = &group->in_node_order;
    *sorted = (NodeList){0};
    for (size_t i = 0; i < group->members.count; i++)
        if (!VECTOR_PUSH(arena, sorted, group->members.items[i]))
            return false;
    if (sorted->count > 1)
        qsort(sorted->items, sorted->count, sizeof *sorted->items, compare_nodes);
    return true;
}

static bool finish_partitions(Cluster *cluster, Arena *arena)
{
    if (cluster->partitions.count == 0 && !add_batch_partition(cluster, arena))
        return false;
    for (uint32_t i = 0; i < cluster->partitions.count; i++) {
        Partition *partition = &cluster->partitions.items[i];
        partition->nodes = cluster_node_set(cluster, arena, &partition->members);
        if (!partition->nodes)
            return false;
        partition->extent = bits_extent(partition->nodes, cluster->node_words);
        partition->node_count = bits_count(partition->nodes, cluster->node_words);
        for (size_t group = 0; group < partition->groups.count; group++)
            if (!finish_group(&partition->groups.items[group], arena))
                return false;
        if (partition->is_default)
            cluster->default_partition = i;
    }
    return true;
}

static bool finish_node_sets(Cluster *cluster, Arena *arena)
{
    Word *future = cluster_node_set(cluster, arena, NULL);
    for (uint32_t node = 0; future && node < cluster_node_count(cluster); node++) {
        cluster->nodes.items[node].unit = NONE;
        if (cluster->nodes.items[node].start == NODE_STARTS_FUTURE)
            bits_add(future, node);
    }
    cluster->future_nodes = future;
    for (uint32_t unit = 0; unit < cluster->topology.units.count; unit++) {
        const NodeList *members = &cluster->topology.units.items[unit].members;
        for (size_t i = 0; i < members->count; i++)
            cluster->nodes.items[members->items[i]].unit = unit;
    }
    for (size_t i = 0; i < cluster->reservations.count; i++) {
        Reservation *reservation = &cluster->reservations.items[i];
        reservation->nodes = cluster_node_set(cluster, arena, &reservation->members);
        if (!reservation->nodes)
            return false;
    }
    return future != NULL;
}

static bool index_features(Cluster *cluster, Arena *arena, uint32_t node)
{
    const Strings *features = &cluster->nodes.items[node].features;
    for (size_t i = 0; i < features->count; i++) {
        Span name = span_of(features->items[i]);
        uint32_t feature = interner_add(&cluster->feature_names, arena, name.start, name.length);
        if (feature == NONE ||
            (feature == cluster->feature_nodes.count &&
             !VECTOR_PUSH(arena, &cluster->feature_nodes, (NodeList){0})) ||
            !VECTOR_PUSH(arena, &cluster->feature_nodes.items[feature], node))
            return false;
    }
    return true;
}

static void add_to_totals(Cluster *cluster, const Hardware *hardware)
{
    cluster->total_cpus += hardware->cpus;
    cluster->total_gpus += hardware->gpu_count;
    cluster->most_gpu_words = max_u32(cluster->most_gpu_words, hardware->gpu_words);
    cluster->most_tracked_sockets =
        max_u32(cluster->most_tracked_sockets, hardware_tracked_sockets(hardware));
}

typedef struct {
    uint32_t weight, node;
} WeighedNode;

static int compare_weighed(const void *left, const void *right)
{
    const WeighedNode *a = left;
    const WeighedNode *b = right;
    return a->weight != b->weight ? compare_i64(a->weight, b->weight)
                                  : compare_i64(a->node, b->node);
}

/* By node, a hash of the partitions that it is in. NULL when memory runs out. */
static uint64_t *hash_memberships(const Cluster *cluster, Arena *arena)
{
    uint64_t *hashes = ARENA_NEW(arena, uint64_t, cluster->nodes.count);
    for (size_t i = 0; hashes && i < cluster->partitions.count; i++)
        FOR_EACH_BIT (node, cluster->partitions.items[i].nodes, cluster->node_words)
            hashes[node] = hash_mix(hash_mix(hashes[node], 1), i + 1);
    return hashes;
}

/* Nodes must join in order of weight, then of index. */
static bool join_pool(Cluster *cluster, Arena *arena, Interner *keys, Arena *scratch,
                      uint32_t index, uint64_t membership)
{
    Node *node = &cluster->nodes.items[index];
    uint64_t key[] = {(uintptr_t)node->hardware, node->weight, membership};
    node->pool = interner_add(keys, scratch, key, sizeof key);
    Pool fresh = {
        .hardware = node->hardware, .weight = node->weight, .first_word = index / WORD_BITS};
    if (node->pool == NONE ||
        (node->pool == cluster->pools.count && !VECTOR_PUSH(arena, &cluster->pools, fresh)))
        return false;
    Pool *pool = &cluster->pools.items[node->pool];
    pool->node_count++;
    pool->words = index / WORD_BITS - pool->first_word + 1;
    return true;
}

static bool form_pools(Cluster *cluster, Arena *arena, Arena *scratch)
{
    uint32_t count = cluster_node_count(cluster);
    WeighedNode *order = ARENA_NEW(scratch, WeighedNode, count);
    const uint64_t *memberships = hash_memberships(cluster, scratch);
    if (!order || !memberships)
        return false;
    for (uint32_t node = 0; node < count; node++)
        order[node] = (WeighedNode){cluster->nodes.items[node].weight, node};
    qsort(order, count, sizeof *order, compare_weighed);

    Interner keys = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!join_pool(cluster, arena, &keys, scratch, order[i].node, memberships[order[i].node]))
            return false;
    for (uint32_t node = 0; node < count; node++) {
        Pool *pool = &cluster->pools.items[cluster->nodes.items[node].pool];
        if (!pool->nodes)
            pool->nodes = ARENA_NEW(arena, Word, pool->words);
        if (!pool->nodes)
            return false;
        bits_add(pool->nodes, node - pool->first_word * WORD_BITS);
    }
    return true;
}

bool cluster_finish(Cluster *cluster, Arena *arena)
{
    cluster->node_words = bits_words(cluster->nodes.count);
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++) {
        add_to_totals(cluster, cluster->nodes.items[node].hardware);
        if (!index_features(cluster, arena, node))
            return false;
    }
    Arena scratch = {0};
    bool finished = finish_partitions(cluster, arena) && finish_node_sets(cluster, arena) &&
                    topology_finish(&cluster->topology, arena) &&
                    form_pools(cluster, arena, &scratch);
    arena_free(&scratch);
    return finished;
}
