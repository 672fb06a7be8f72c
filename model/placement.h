/* Where a job runs: what it holds on each of its nodes. */
#ifndef CHUNKSIM_MODEL_PLACEMENT_H
#define CHUNKSIM_MODEL_PLACEMENT_H

#include "model/shape.h"

/* A job's part of one node. Its size depends on the cluster, so shares are reached by function. */
typedef struct {
    uint32_t node;
    uint32_t millicpus;
    uint32_t tasks;
    uint16_t gpu_count;
    uint16_t gpu_milli; /* of its one GPU, if it shares that; otherwise 0 */
    int64_t memory;
    Word gpus[]; /* by index */
} Share;

/* Zeroed, it is empty. Its memory is kept from one use to the next. */
typedef struct {
    const Shape *shape;
    uint32_t count;       /* of shares, which are in node order */
    uint32_t share_words; /* the size of each */
    uint32_t gpu_words;   /* of that, for GPUs; the cores on each counted socket come after */
    VECTOR(Word) words;
} Placement;

/* Makes the placement `count` zeroed shares. False when memory runs out. */
bool placement_reset(Placement *placement, const Cluster *cluster, Arena *arena, uint32_t count);

/* Makes `to` the same as `from`. False when memory runs out. */
bool placement_copy(Placement *to, const Placement *from, Arena *arena);

/* The GPUs of all the shares. */
uint32_t placement_gpus(const Placement *placement);

/* The same in thousandths, with a shared GPU counted in part. */
int64_t placement_gpu_milli(const Placement *placement);

/* Adds the placement's nodes to a node set. */
void placement_mark_nodes(const Placement *placement, Word *nodes);

/* Appends the placement's nodes as a hostlist. */
void placement_describe_nodes(const Placement *placement, const Cluster *cluster, Text *out);

static inline Share *placement_share(const Placement *placement, uint32_t index)
{
    return (Share *)&placement->words.items[(size_t)index * placement->share_words];
}

/* The thousandths of a GPU that a share holds in all. */
static inline uint32_t share_gpu_milli(const Share *share)
{
    return share->gpu_milli > 0 ? share->gpu_milli : (uint32_t)share->gpu_count * MILLI;
}

/* The cores that a share holds on each of the node's tracked sockets. */
static inline Word *placement_cores(const Placement *placement, uint32_t index)
{
    return placement_share(placement, index)->gpus + placement->gpu_words;
}

#endif
