/* A cluster as configured. Readers add to it, cluster_finish() seals it, and replays read it. */
#ifndef CHUNKSIM_MODEL_CLUSTER_H
#define CHUNKSIM_MODEL_CLUSTER_H

#include "model/hardware.h"
#include "model/topology.h"

/* How a node is when a run begins. A future node counts in totals, but no job can ever have it. */
typedef enum {
    NODE_STARTS_UP,
    NODE_STARTS_DRAINED,
    NODE_STARTS_DOWN,
    NODE_STARTS_FUTURE
} NodeStart;

/* As in Slurm, this reason marks a node that is down only for that. */
#define NOT_RESPONDING "Not responding"

typedef struct {
    const char *name;
    const Hardware *hardware;
    uint32_t weight;
    Strings features; /* sorted, without repeats */
    bool is_cloud;    /* it begins powered down, boots for a job, and powers down when idle */
    NodeStart start;
    const char *reason; /* why it starts drained or down, or NULL */
    /* From cluster_finish(). */
    uint32_t pool;
    uint32_t unit; /* its leaf switch or base block, or NONE */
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

/* A named part of a partition, such as one scalable unit. */
typedef struct {
    const char *name;
    NodeList members;
    NodeList in_node_order; /* from cluster_finish() */
} NodeGroup;

typedef enum {
    PARTITION_UP,
    PARTITION_DOWN,     /* takes jobs, and starts none */
    PARTITION_DRAIN,    /* takes no jobs */
    PARTITION_INACTIVE, /* nor does this */
} PartitionState;

typedef struct {
    const char *name;
    NodeList members;
    PartitionState state;
    bool spreads_jobs; /* Slurm's LLN: the least loaded node first */
    bool is_default;
    bool is_exclusive;
    bool is_bare_queue; /* of [[compute_resources]], and no table has given it settings */
    VECTOR(NodeGroup) groups;
    Interner group_names;
    VECTOR(Word) member_set; /* of the first `members_in_set`, to check groups against */
    size_t members_in_set;
    Strings required_features; /* if any, a job's constraint must name exactly one */
    uint32_t tier;
    uint32_t min_nodes, max_nodes;
    Time max_time, default_time;
    JobDefaults defaults; /* with the site's filled in */

    /* From cluster_finish(). */
    const Word *nodes;
    Extent extent; /* of those */
    uint32_t node_count;
} Partition;

typedef enum {
    RESERVE_IGNORE_JOBS = 1U << 0U,
    RESERVE_MAINT = 1U << 1U,
    RESERVE_FLEX = 1U << 2U,
    RESERVE_MAGNETIC = 1U << 3U,
    RESERVE_OVERLAP = 1U << 4U,
} ReservationFlag;

typedef struct {
    const char *name;
    NodeList members;
    Time start, end; /* `end` is NEVER if it has none */
    uint32_t flags;
    bool is_from_event; /* it does not exist until an event makes it */
    const Word *nodes;  /* from cluster_finish() */
} Reservation;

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
    VECTOR(Reservation) reservations;
    Interner node_names, partition_names, reservation_names;
    Topology topology;
    HardwareTable hardware;

    LimitPolicy limit_policy;
    bool shares_memory; /* requests must fit a node's memory, but take none of it */

    /* Tasks fill one socket before the next: CR_CPU, CR_CORE_DEFAULT_DIST_BLOCK. */
    bool packs_sockets;
    bool gives_whole_cores_to_tasks; /* CR_ONE_TASK_PER_CORE */
    bool honours_special_cores;      /* AllowSpecResourcesUsage: --core-spec takes whole nodes */

    bool takes_no_shortcuts; /* for tests, which show that the short cuts change no result */

    /* From cluster_finish(). */
    uint32_t node_words;
    VECTOR(Pool) pools; /* lightest first */
    Interner feature_names;
    VECTOR(NodeList) feature_nodes;
    const Word *future_nodes;
    uint32_t default_partition;
    uint32_t most_gpu_words, most_tracked_sockets;
    int64_t total_cpus, total_gpus;
} Cluster;

/* Checks that `hostlist` is one. */
bool hostlist_check(Loader *loader, Place place, const char *hostlist);

/* Adds a copy of `model` for each name in a hostlist. A name that is taken is an error. */
bool cluster_add_nodes(Cluster *cluster, Loader *loader, Place place, const char *hostlist,
                       const Node *model);

/* A partition with no nodes and no limits. */
Partition partition_named(const char *name);

/* Adds a partition. A name that is taken is an error. */
bool cluster_add_partition(Cluster *cluster, Loader *loader, Place place,
                           const Partition *partition);

/* Adds a group. A name that is taken, or a node outside the partition, is an error. */
bool partition_add_group(Partition *partition, const Cluster *cluster, Loader *loader, Place place,
                         const NodeGroup *group);

/* Adds a reservation. A name that is taken is an error. */
bool cluster_add_reservation(Cluster *cluster, Loader *loader, Place place,
                             const Reservation *reservation);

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
