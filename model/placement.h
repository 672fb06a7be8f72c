/* Where a job runs: what it holds on each of its nodes. */
#ifndef CHUNKSIM_MODEL_PLACEMENT_H
#define CHUNKSIM_MODEL_PLACEMENT_H

#include "model/shape.h"
#include "model/share_stores.h"

/* A job's part of one node. Its size depends on the cluster, so shares are reached by function. */
typedef struct {
    uint32_t millicpus, node; /* in this order the digest reads both at once */
    uint32_t tasks;
    uint16_t gpu_count;
    uint16_t gpu_milli; /* of its one GPU, if it shares that; otherwise 0 */
    int64_t memory;
    Word gpus[]; /* by index */
} Share;

enum {
    SHARE_HEAD_WORDS = sizeof(Share) / sizeof(Word),
    LEAST_SHARE_WORDS = SHARE_HEAD_WORDS + 1,
    BATCH_WORDS = sizeof(NodeBatch) / sizeof(Word)
};

/* Zeroed, it is empty. It must not move, and keeps its memory from one use to the next. */
typedef struct {
    const Shape *shape;
    uint32_t count;       /* of shares, which are in node order */
    uint32_t share_words; /* the size of each */
    uint32_t gpu_words;   /* of that, for GPUs; the cores on each counted socket come after */
    uint32_t batch_count; /* of its nodes, which follow the shares; 0 unless made in bulk */
    Word *words, *end;    /* in `near` or `far` */

    /* Of all the shares together. */
    uint32_t gpus;
    uint32_t most_gpus; /* in one share */
    int64_t gpu_milli;  /* with a shared GPU counted in part */
    int64_t millicpus;

    Word near[LEAST_SHARE_WORDS]; /* holds the shares if they fit, as those of most jobs do... */
    ShareStore far;               /* ...and otherwise this does */
} Placement;

/* Gives `to` the shares of `from`, which may then be changed. False when memory runs out. */
bool placement_copy(Placement *to, const Placement *from, ShareStores *stores);

/* Whether one that is not empty has a share on a node. */
bool placement_has_node(const Placement *placement, uint32_t node);

/* Adds the placement's nodes to a node set. */
void placement_mark_nodes(const Placement *placement, Word *nodes);

/* Appends the placement's nodes as a hostlist. */
void placement_describe_nodes(const Placement *placement, const Cluster *cluster, Text *out);

static inline NodeBatch *placement_batches(const Placement *placement)
{
    return (NodeBatch *)placement->end;
}

/* The word after the batches, if there are any: whether all the shares have been written. */
static inline Word *placement_complete_mark(const Placement *placement)
{
    return (Word *)(placement_batches(placement) + placement->batch_count);
}

/* For placement_complete(). */
void placement_write_shares(const Placement *placement);

/*
 * One that was made in bulk has only its first share until this writes the others, which changes
 * nothing that a reader can see. So reach later shares by the functions below, not from the first.
 */
static inline void placement_complete(const Placement *placement)
{
    if (UNLIKELY(placement->batch_count > 0) && !*placement_complete_mark(placement))
        placement_write_shares(placement);
}

static inline Share *placement_share(const Placement *placement, uint32_t index)
{
    if (index > 0)
        placement_complete(placement);
    return (Share *)&placement->words[(size_t)index * placement->share_words];
}

/* A loop keeps these in registers, where it would have to read the placement's after each write. */
typedef struct {
    Share *first, *end;
    size_t step; /* in bytes */
} ShareRange;

static inline ShareRange placement_range(const Placement *placement)
{
    placement_complete(placement);
    return (ShareRange){(Share *)placement->words, (Share *)placement->end,
                        placement->share_words * sizeof(Word)};
}

#define FOR_EACH_SHARE(share, placement)                                                \
    for (ShareRange share##_range = placement_range(placement); share##_range.step > 0; \
         share##_range.step = 0)                                                        \
        for (Share *share = share##_range.first; share != share##_range.end;            \
             share = (Share *)((char *)share + share##_range.step))

/* Whether it has any node of a set. */
static inline bool placement_touches(const Placement *placement, const Word *nodes)
{
    FOR_EACH_SHARE (share, placement)
        if (bits_has(nodes, share->node))
            return true;
    return false;
}

/* Leaves it no shares. */
static inline void placement_empty(Placement *placement)
{
    placement->count = placement->batch_count = 0;
    placement->end = placement->words;
}

/* Leaves it no shares, and hands on the memory that held them. */
static inline void placement_give_up_store(Placement *placement, ShareStores *stores)
{
    share_stores_take_back(stores, &placement->far);
    placement->words = placement->near;
    placement_empty(placement);
}

/* Finds room for the shares and batches that the placement counts. False when memory runs out. */
static inline bool placement_reserve(Placement *placement, ShareStores *stores)
{
    size_t share_words = (size_t)placement->count * placement->share_words;
    size_t mark_words = placement->batch_count > 0;
    size_t words = share_words + (size_t)placement->batch_count * BATCH_WORDS + mark_words;
    bool is_near = words <= COUNT_OF(placement->near);
    if (!is_near && !share_stores_provide(stores, &placement->far, words)) {
        placement_empty(placement);
        return false;
    }
    placement->words = is_near ? placement->near : placement->far.words;
    placement->end = placement->words + share_words;
    return true;
}

/* Makes the placement so many shares and batches, yet to be filled in. False without memory. */
static inline bool placement_reset(Placement *placement, const Cluster *cluster,
                                   ShareStores *stores, uint32_t count, uint32_t batch_count)
{
    placement->gpu_words = cluster->most_gpu_words;
    placement->share_words =
        SHARE_HEAD_WORDS + cluster->most_gpu_words + cluster->most_tracked_sockets;
    placement->count = count;
    placement->batch_count = batch_count;
    placement->gpus = placement->most_gpus = 0;
    placement->gpu_milli = placement->millicpus = 0;
    return placement_reserve(placement, stores);
}

/* The same for one share of the least size, which it returns. It leaves the totals as they are. */
static inline Share *placement_reset_to_one(Placement *placement)
{
    placement->gpu_words = placement->count = 1;
    placement->share_words = LEAST_SHARE_WORDS;
    placement->batch_count = 0;
    placement->words = placement->near;
    placement->end = placement->near + LEAST_SHARE_WORDS;
    return (Share *)placement->near;
}

/* Takes a share's GPUs and cores away. */
static inline void placement_clear_share(const Placement *placement, Share *share)
{
    bits_clear(share->gpus, placement->share_words - SHARE_HEAD_WORDS);
}

/* The thousandths of a GPU that a share holds in all. */
static inline uint32_t share_gpu_milli(const Share *share)
{
    return share->gpu_milli > 0 ? share->gpu_milli : (uint32_t)share->gpu_count * MILLI;
}

/* Adds a share that has been filled in to the placement's totals. */
static inline void placement_count_share(Placement *placement, const Share *share)
{
    placement->millicpus += share->millicpus;
    if (share->gpu_count == 0)
        return;
    placement->gpus += share->gpu_count;
    placement->most_gpus = max_u32(placement->most_gpus, share->gpu_count);
    placement->gpu_milli += share_gpu_milli(share);
}

/* The cores that a share holds on each of the node's tracked sockets. */
static inline Word *placement_cores(const Placement *placement, uint32_t index)
{
    return placement_share(placement, index)->gpus + placement->gpu_words;
}

#endif
