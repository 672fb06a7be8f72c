/* How much of a job one node could take now. */
#ifndef CHUNKSIM_MODEL_ROOM_H
#define CHUNKSIM_MODEL_ROOM_H

#include "model/state.h"

/* One try at placing one job. */
typedef struct {
    const State *state;
    const Shape *shape;
    int64_t memory;     /* from demand_memory() */
    const Word *barred; /* nodes that the job may not have this time, or NULL */
    bool is_aligned;    /* GPUs in a chunk domain must form a chunk */
} Attempt;

typedef struct {
    uint32_t node;
    uint32_t tasks;
    uint32_t gpus[MAX_KINDS];
} Room;

/* Whether an eligible node can take a part of the job now, and if so the largest part. */
bool room_measure(const Attempt *attempt, uint32_t node, Room *room);

/* Of `offered` thousandths of a CPU, those that whole tasks could use. Slurm's size of a node. */
int64_t room_size(const Attempt *attempt, const Room *room, int64_t offered);

/* Shrinks a room to what has its cores beside its GPUs. False if that is too little. */
bool room_keep_near(const Attempt *attempt, Room *room);

/* The thousandths of a CPU that the job could use on a node, given what memory is free too. */
static inline int64_t room_millicpus(const Attempt *attempt, const NodeState *node)
{
    if (attempt->shape->demand.memory_basis != MEMORY_PER_CPU || attempt->memory == 0)
        return node->free_millicpus;
    int64_t core = node->hardware->threads_per_core;
    return min_i64(node->free_millicpus, node->free_memory / attempt->memory / core * core * MILLI);
}

/* The room's GPUs of all kinds. */
static inline uint32_t room_gpus(const Room *room)
{
    uint32_t gpus = 0;
    for (uint32_t kind = 0; kind < MAX_KINDS; kind++)
        gpus += room->gpus[kind];
    return gpus;
}

/* The memory that the job needs on a node where it gets so many CPUs and GPUs. */
static inline int64_t attempt_memory(const Attempt *attempt, const Hardware *hardware,
                                     int64_t millicpus, uint32_t gpus)
{
    if (attempt->shape->demand.memory_basis == MEMORY_UNSET)
        return attempt->memory;
    switch (attempt->shape->demand.memory_basis) {
    case MEMORY_PER_CPU:
        return attempt->memory * millicpus / MILLI;
    case MEMORY_PER_GPU:
        return attempt->memory * gpus;
    case MEMORY_WHOLE_NODE:
        return max_i64(hardware->memory, 0);
    default:
        return attempt->memory;
    }
}

/* The memory for the least that the job takes on a node of a pool. */
static inline int64_t attempt_least_memory(const Attempt *attempt, const PoolUse *use)
{
    return attempt_memory(attempt, use->hardware, use->least_millicpus, use->least_gpu_sum);
}

/* The least of that in any pool that it may use. */
static inline int64_t attempt_least_memory_anywhere(const Attempt *attempt)
{
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < attempt->shape->uses.count; i++)
        least = min_i64(least, attempt_least_memory(attempt, &attempt->shape->uses.items[i]));
    return least;
}

/* What a plain shape needs of the nodes of one pool. */
typedef struct {
    uint32_t pool;
    int64_t least_millicpus, memory;
    int64_t millicpus_per_task; /* 0 if each node gets the most tasks */
    uint32_t most_tasks, gpus;
} PlainNeed;

static inline PlainNeed plain_need_in(const Attempt *attempt, const PoolUse *use)
{
    const Demand *demand = &attempt->shape->demand;
    return (PlainNeed){
        use->pool,
        use->least_millicpus,
        attempt_least_memory(attempt, use),
        demand->is_uniform ? 0 : use->millicpus_per_task,
        demand->most_tasks,
        use->least_gpu_sum,
    };
}

static inline PlainNeed plain_need(const Attempt *attempt, uint32_t pool)
{
    return plain_need_in(attempt, shape_use(attempt->shape, pool));
}

/* Whether a node of its pool has the least CPUs and memory. */
static inline bool plain_need_is_met(const PlainNeed *need, const NodeState *node)
{
    return node->free_millicpus >= need->least_millicpus && node->free_memory >= need->memory;
}

/* The tasks of a room there, or 0. The node is known to be in service, with enough GPUs. */
static inline uint32_t plain_need_tasks(const PlainNeed *need, const NodeState *node)
{
    if (!plain_need_is_met(need, node))
        return 0;
    if (need->millicpus_per_task == 0)
        return need->most_tasks;
    return min_u32(need->most_tasks,
                   (uint32_t)node->free_millicpus / (uint32_t)need->millicpus_per_task);
}

#endif
