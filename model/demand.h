/* What a request means in one partition: its options reconciled, and the defaults filled in. */
#ifndef CHUNKSIM_MODEL_DEMAND_H
#define CHUNKSIM_MODEL_DEMAND_H

#include "model/request.h"

/* The GPUs of one type. Exactly one of the three counts is set. */
typedef struct {
    const char *type;
    uint32_t per_node;
    uint32_t per_task; /* only where nodes may differ in their tasks */
    uint32_t total;    /* only where nodes may differ in their GPUs */
} GpuNeed;

typedef struct {
    uint32_t min_nodes, max_nodes;
    bool wants_most_nodes; /* a range, of which it takes as many as it can */
    bool may_span;         /* as the chunk rules see it */
    bool is_one_node;      /* by its options or its partition, not only by default */
    bool has_task_count;
    bool is_whole_node;
    bool is_uniform; /* each node gets the same, whichever nodes they are */

    uint32_t tasks;                   /* to divide among the nodes; 0 if each gets `least_tasks` */
    uint32_t least_tasks, most_tasks; /* on a node */
    uint32_t cpus_per_task, cpus_per_gpu;
    uint32_t least_cpus;       /* on a node */
    uint32_t unused_millicpus; /* of the last CPU of a task */

    uint32_t gpu_kinds;
    GpuNeed gpus[MAX_KINDS];
    uint32_t gpu_milli; /* the least that it takes of the one GPU that it shares on a node; or 0 */

    MemoryBasis memory_basis;
    int64_t default_memory; /* the amount, if the request gave none */
} Demand;

/* What a demand depends on besides the request and the partition. */
typedef struct {
    uint32_t listed_nodes;             /* in its node list */
    uint32_t counted_nodes;            /* that the counts in its constraint add up to */
    uint32_t widest_gpus, widest_cpus; /* the most on any node that it could use */
    uint32_t even_nodes;    /* the fewest over which its total of GPUs can be spread evenly */
    uint32_t sharing_milli; /* the least of a GPU that its shard or mps is on any node; or 0 */
} DemandContext;

/* Fills in `demand`. Returns RULE_NONE, or the rule by which the request contradicts itself. */
Rule demand_settle(Demand *demand, const Request *request, const Partition *partition,
                   const DemandContext *context);

/* The fewest GPUs of one kind that the job takes on a node. */
uint32_t demand_least_gpus(const Demand *demand, uint32_t kind);

/* The fewest GPUs that the job takes in all, were it not given whole nodes. */
int64_t demand_total_gpus(const Demand *demand);

/* The fewest CPUs that the job takes in all, were it not given whole nodes or cores. */
int64_t demand_total_cpus(const Demand *demand);

/* The thousandths of a CPU that each task asks for. */
static inline int64_t demand_task_millicpus(const Demand *demand)
{
    return (int64_t)demand->cpus_per_task * MILLI - demand->unused_millicpus;
}

/* Whether each task asks for only part of its last CPU. */
static inline bool demand_splits_cpu(const Demand *demand)
{
    return demand->unused_millicpus > 0;
}

/* The thousandths that the job takes of each of its GPUs. */
static inline uint32_t demand_gpu_milli(const Demand *demand)
{
    return demand->gpu_milli > 0 ? demand->gpu_milli : MILLI;
}

/* A job's amount of memory as this demand counts it, given what the job asked for. */
static inline int64_t demand_memory(const Demand *demand, int64_t asked)
{
    if (UNLIKELY(demand->memory_basis == MEMORY_PER_JOB))
        return demand->min_nodes > 1 ? divide_up(asked, demand->min_nodes) : asked;
    return asked > 0 ? asked : demand->default_memory;
}

#endif
