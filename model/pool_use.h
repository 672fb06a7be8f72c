/* How a demand would use the nodes of one pool. */
#ifndef CHUNKSIM_MODEL_POOL_USE_H
#define CHUNKSIM_MODEL_POOL_USE_H

#include "model/demand.h"
#include "model/links.h"

typedef struct {
    uint32_t pool;
    uint32_t weight;
    const Hardware *hardware;
    bool is_all_eligible;

    uint32_t domains[MAX_KINDS]; /* for each kind of GPU */
    uint32_t counted[MAX_KINDS]; /* for each counted resource */
    uint32_t index_domain;       /* whose index is searched... */
    uint32_t index_gpus;         /* ...for so many free GPUs */
    uint32_t first_chunk_bucket; /* no earlier bucket of it has them as a chunk */
    Word roomy_buckets[2]; /* of the first 64, those with enough; by whether it must be a chunk */
    uint32_t chunk_level;  /* whose chunks hold that many, or NONE */
    Word chunk_starts;     /* for the checker: some GPUs from which so many in a row are aligned */
    bool needs_links, needs_binding;
    bool narrows_gpus; /* sockets decide which of the free GPUs it may have */

    /* The least that one node must give. */
    uint32_t least_gpus[MAX_KINDS];
    uint32_t least_gpu_sum;
    uint32_t gpu_milli; /* of its one GPU, if it shares that; otherwise 0 */
    int64_t least_millicpus;

    int64_t millicpus_per_task, millicpus_per_gpu;
    int64_t millicpus_per_core;
} PoolUse;

/* Fills in `use`. Returns RULE_NONE, or why no node of the pool could ever serve the job. */
Rule pool_use_settle(PoolUse *use, const Pool *pool, const Request *request, const Demand *demand);

/* Of so many GPUs of each kind, lists the unchunked, to which links apply. Returns how many. */
uint32_t pool_use_link_quotas(const PoolUse *use, const Demand *demand, const uint32_t *counts,
                              GpuQuota *quotas);

/* The thousandths of a CPU that so many tasks and GPUs take on a node, in whole cores. */
static inline int64_t pool_use_millicpus(const PoolUse *use, uint32_t tasks, uint32_t gpus)
{
    int64_t wanted = max_i64(tasks * use->millicpus_per_task, gpus * use->millicpus_per_gpu);
    return max_i64(use->least_millicpus,
                   divide_up(wanted, use->millicpus_per_core) * use->millicpus_per_core);
}

#endif
