/* What is free on each node at one moment, with the index and the totals that summarise it. */
#ifndef CHUNKSIM_MODEL_STATE_H
#define CHUNKSIM_MODEL_STATE_H

#include "model/free_index.h"
#include "model/placement.h"
#include "model/registration.h"

/* The free memory of a node whose memory is not counted. */
#define AMPLE_MEMORY ((int64_t)1 << 42)

/* The free memory of a node that is idle and whole. */
static inline int64_t idle_memory(const Hardware *hardware)
{
    return hardware->memory == MEMORY_NOT_COUNTED ? AMPLE_MEMORY : hardware->memory;
}

typedef struct {
    Word *positions;      /* of a chunked domain: its free devices by chunk position */
    uint32_t bucket;      /* or NONE while the node is out of service or has no CPU free */
    uint32_t spare_milli; /* left on its GPUs that are shared, which do not count as free */
    uint16_t free;
    uint16_t largest;          /* free chunk; outside a chunk domain, the free count */
    uint16_t levels;           /* that have a free chunk */
    uint16_t most_spare_milli; /* on any one of its shared GPUs */
} DomainState;

/* A simple node is whole and in service, counts no units, and has few GPUs of one type in order. */
typedef enum { NODE_INTRICATE, NODE_SIMPLE_GPUS, NODE_SIMPLE_CPUS } NodeKind;

/* It must not move. */
typedef struct {
    int64_t free_millicpus;
    int64_t free_memory;
    uint32_t pool;
    uint32_t jobs;
    bool in_service;
    uint8_t kind; /* a NodeKind */
    const Hardware *hardware;
    Word *free_gpus;      /* followed by as many words of missing GPUs that no job holds */
    DomainState *domains; /* up to and including the hardware's any_domain */
    /* Where those two point if they fit, so that most nodes lie in one stretch of memory. */
    Word near_gpus[2];
    DomainState near_domain;
    int64_t *free_units;    /* the cores of each tracked socket, then each counted resource */
    uint16_t *shared_milli; /* by GPU, what the jobs that share it hold */
    Shortfall shortfall;    /* taken from what is free, which a running job can make negative */
} NodeState;

/* What is free on some nodes of one pool, taken together. */
typedef struct {
    int64_t millicpus, memory;
    int64_t gpu_milli[MAX_DOMAINS + 1];
} FreeTotals;

typedef struct {
    const Pattern *patterns; /* of the one domain of its simple nodes */
    FreeIndex *indexes;      /* by domain */
    FreeTotals totals[2];    /* by whether the nodes are in service */
} PoolState;

typedef enum { EXTRA_IDLE = 1U << 0U, EXTRA_CEILINGS = 1U << 1U, EXTRA_CHANGES = 1U << 2U } Extra;

/* Summaries that few replays want, so that each is kept only from its first use on. */
typedef struct {
    bool keeps_records; /* until then, jobs that go in bulk change only the index and the totals */
    unsigned kept;      /* a set of Extra */
    Word *idle;
    Word *has_changed; /* the same nodes as in `changed` */
    uint32_t *changed, changed_count;
} Extras;

typedef struct {
    const Cluster *cluster;
    NodeState *records; /* read them by state_nodes(), or they may be behind */
    PoolState *pools;
    Word *out_of_service;
    uint32_t out_of_service_count;
    uint32_t short_nodes; /* that have a shortfall */
    int64_t missing_gpus;
    Word *claimed;   /* the nodes of blocks that jobs keep to themselves */
    uint32_t claims; /* how many jobs do */
    Extras *extras;
} State;

/* Makes the state of a finished cluster that is idle and in service. False without memory. */
bool state_init(State *state, const Cluster *cluster, Arena *arena);

/* Takes what a placement holds, all of which must be free. */
void state_take(State *state, const Placement *placement);

/* Undoes state_take(). */
void state_release(State *state, const Placement *placement);

/* Each does the same for one share of a placement that claims no blocks. */
void state_take_share(State *state, const Placement *placement, const Share *share);
void state_release_share(State *state, const Placement *placement, const Share *share);

/* The nodes on which no job runs. */
const Word *state_idle_nodes(const State *state);

/*
 * A node that may have changed since this last gave it, as at first all have. Or NONE. Each change
 * is given once, so a state can have only one follower.
 */
uint32_t state_next_changed(const State *state);

/*
 * The first word of a node set, from `from` on, in which a bucket of the state may have a node with
 * so much free. Or NONE.
 */
uint32_t state_next_roomy_word(const State *state, const Bucket *bucket, uint32_t from,
                               Ceiling need);

/* For the state's own changes: brings the extras that are kept in line with a node. */
void state_update_extras(const State *state, uint32_t node);

/* For state_keep_records(), the first time. */
RARE void state_catch_up(const State *state);

/* Puts a node in or out of service. What runs on it stays. */
void state_set_service(State *state, uint32_t node, bool in_service);

/* Sets what a node lacks of its hardware. What runs on it stays. */
void state_set_shortfall(State *state, uint32_t node, const Shortfall *shortfall);

/* Adds what is free on a node to `totals`, or takes it away if `sign` is -1. */
void free_totals_add(FreeTotals *totals, const NodeState *node, int64_t sign);

/* Brings the nodes' records in line with the index, and has them kept so from now on. */
static inline void state_keep_records(const State *state)
{
    if (UNLIKELY(!state->extras->keeps_records))
        state_catch_up(state);
}

/* The nodes' records, which stay true as the state changes. */
static inline const NodeState *state_nodes(const State *state)
{
    state_keep_records(state);
    return state->records;
}

/* One of them. */
static inline const NodeState *state_node(const State *state, uint32_t node)
{
    return &state_nodes(state)[node];
}

/* The same, sooner. But if the node has no GPUs, its jobs, CPUs and bucket may be behind. */
static inline const NodeState *state_peek(const State *state, uint32_t node)
{
    return &state->records[node];
}

/* The thousandths that are left on a node's shared GPUs. */
static inline uint32_t node_spare_milli(const NodeState *node)
{
    return LIKELY(node->kind == NODE_SIMPLE_GPUS)
               ? node->near_domain.spare_milli
               : node->domains[node->hardware->any_domain].spare_milli;
}

/* Whether a node is in service. It reads no record. */
static inline bool state_is_in_service(const State *state, uint32_t node)
{
    return !bits_has(state->out_of_service, node);
}

/* Whether every node is in service, with all its hardware. */
static inline bool state_is_whole(const State *state)
{
    return state->out_of_service_count + state->short_nodes == 0;
}

/* The idle nodes in service of a pool without GPUs, if its others are all full. Otherwise NULL. */
static inline const Bucket *state_idle_bucket(const State *state, const PoolUse *use)
{
    const PoolState *pool = &state->pools[use->pool];
    const Bucket *with_room = pool->indexes->buckets;
    int64_t if_idle = (int64_t)with_room->node_count * use->hardware->cpus * MILLI;
    return pool->totals[true].millicpus == if_idle ? with_room : NULL;
}

/* The CPUs that a share keeps from others. A whole node's include those that are missing now. */
static inline int64_t state_held_millicpus(const State *state, const Placement *placement,
                                           const Share *share)
{
    return placement->shape->demand.is_whole_node
               ? (int64_t)state_node(state, share->node)->hardware->cpus * MILLI
               : share->millicpus;
}

/* The free CPUs to show to a user or an allocator: none where a shortfall leaves less. */
static inline double node_free_cpus(const NodeState *node)
{
    return (double)max_i64(node->free_millicpus, 0) / MILLI;
}

/* The thousandths of a GPU that a job could still be given. */
static inline uint32_t node_free_milli(const NodeState *node, uint32_t gpu)
{
    if (node->shared_milli[gpu] == 0)
        return bits_has(node->free_gpus, gpu) ? MILLI : 0;
    bool is_present = gpu < node->hardware->gpu_count - node->shortfall.gpus;
    return is_present ? MILLI - (uint32_t)node->shared_milli[gpu] : 0;
}

/* The most of that on any one of the node's GPUs. */
static inline uint32_t node_largest_free_part(const NodeState *node)
{
    const DomainState *all = &node->domains[node->hardware->any_domain];
    return all->free > 0 ? MILLI : all->most_spare_milli;
}

/* The free units of one of a node's counted resources. */
static inline int64_t *node_free_counted(const NodeState *node, uint32_t counted)
{
    return &node->free_units[hardware_tracked_sockets(node->hardware) + counted];
}

#endif
