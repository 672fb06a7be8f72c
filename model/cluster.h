/* A cluster as configured. Readers add to it, cluster_finish() seals it, and replays only read it.
 */
#ifndef CHUNKSIM_MODEL_CLUSTER_H
#define CHUNKSIM_MODEL_CLUSTER_H

#include "model/hardware.h"

typedef VECTOR(uint32_t) NodeList;

typedef struct {
    const char *name;
    const Hardware *hardware;
    uint32_t weight;
    Strings features; /* sorted, without repeats */
    uint32_t pool;    /* from cluster_finish() */
} Node;

/* What an amount of memory in a request is counted by. */
typedef enum {
    MEMORY_UNSET,
    MEMORY_PER_NODE,
    MEMORY_PER_CPU,
    MEMORY_PER_GPU,
    MEMORY_PER_JOB,
    MEMORY_WHOLE_NODE,
} MemoryBasis;

/* What a job gets when it does not say. Zero stands for no default. */
typedef struct {
    MemoryBasis memory_basis;
    int64_t memory;
    int64_t memory_per_gpu;
    uint32_t cpus_per_gpu;
} JobDefaults;

typedef struct {
    const char *name;
    NodeList members;
    bool is_default;
    bool is_exclusive;
    uint32_t tier;
    uint32_t min_nodes, max_nodes;
    Time max_time, default_time;
    JobDefaults defaults;

    /* From cluster_finish(). */
    const Word *nodes;
    uint32_t node_count;
} Partition;

/* Nodes with the same hardware, weight and partitions, which the free index keeps together. */
typedef struct {
    const Hardware *hardware;
    uint32_t weight;
    uint32_t node_count;
    uint32_t first_word, words; /* the stretch of a node set that holds its members */
    Word *nodes;                /* that stretch alone */
} Pool;

/* What becomes of a job that is beyond the limits of a partition. */
typedef enum {
    LIMITS_REJECT_IF_ALL, /* rejected if that holds for all its partitions */
    LIMITS_REJECT_IF_ANY,
    LIMITS_HOLD, /* it waits for ever */
} LimitPolicy;

/* Zeroed, it is empty. Node sets are `node_words` long. */
typedef struct {
    VECTOR(Node) nodes;
    VECTOR(Partition) partitions;
    Interner node_names, partition_names;
    HardwareTable hardware;

    LimitPolicy limit_policy;
    bool shares_memory; /* requests must fit a node's memory, but take none of it */

    /* From cluster_finish(). */
    uint32_t node_words;
    VECTOR(Pool) pools; /* lightest first */
    Interner feature_names;
    VECTOR(NodeList) feature_nodes;
    uint32_t default_partition;
    uint32_t most_gpu_words, most_tracked_sockets;
    int64_t total_cpus, total_gpus;
} Cluster;

/* Adds a copy of `model` for each name in a hostlist. A name that is taken is an error. */
bool cluster_add_nodes(Cluster *cluster, Loader *loader, Place place, const char *hostlist,
                       const Node *model);

/* A partition with no nodes and no limits. */
Partition partition_named(const char *name);

/* Adds a partition. A name that is taken is an error. */
bool cluster_add_partition(Cluster *cluster, Loader *loader, Place place,
                           const Partition *partition);

/* Appends the nodes of a hostlist to `nodes`. An unknown name is an error. */
bool cluster_list_nodes(const Cluster *cluster, Loader *loader, Place place, const char *hostlist,
                        NodeList *nodes);

/* Adds the features in `text`, split at commas and spaces. False when memory runs out. */
bool features_add(Strings *features, Arena *arena, const char *text);

/* Whether a list of features has this one. */
bool features_have(const Strings *features, const char *feature);

/* Works out the derived fields, once all is added. False when memory runs out. */
bool cluster_finish(Cluster *cluster, Arena *arena);

/* A new node set with the nodes of a list, or an empty one for NULL. NULL when memory runs out. */
Word *cluster_node_set(const Cluster *cluster, Arena *arena, const NodeList *nodes);

/* Appends a node set as a hostlist. */
void cluster_describe_nodes(const Cluster *cluster, const Word *nodes, Text *out);

static inline uint32_t cluster_node_count(const Cluster *cluster)
{
    return (uint32_t)cluster->nodes.count;
}

/* The node with this name, or NONE. */
static inline uint32_t cluster_find_node(const Cluster *cluster, const char *name)
{
    return interner_find_string(&cluster->node_names, name);
}

/* The partition with this name, or NONE. */
static inline uint32_t cluster_find_partition(const Cluster *cluster, Span name)
{
    return interner_find(&cluster->partition_names, name.start, name.length);
}

/* How many of the pool's nodes are in a node set. */
static inline uint32_t pool_count_in(const Pool *pool, const Word *nodes)
{
    return bits_count_common(pool->nodes, nodes + pool->first_word, pool->words);
}

#endif
