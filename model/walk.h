/* Visits, through the free index, the nodes that have enough free GPUs for an attempt. */
#ifndef CHUNKSIM_MODEL_WALK_H
#define CHUNKSIM_MODEL_WALK_H

#include "model/room.h"

/* Lighter nodes come first in either order. */
typedef enum {
    WALK_IN_NODE_ORDER,
    WALK_TIGHTEST_FIRST, /* by largest free chunk, then free GPUs, then node order */
} WalkOrder;

/* The state must not change during a walk. */
typedef struct {
    const Attempt *attempt;
    const Word *scope;
    WalkOrder order;
    uint32_t first_use, end_use; /* the pools of the weight at hand */
    int64_t tightness;           /* of the buckets at hand; -1 before the first of a weight */
    const Bucket **buckets;      /* at hand; room for one a node */
    uint32_t bucket_count;
    uint32_t next_word;
    Word pending; /* nodes of the word before `next_word` that are yet to be visited */

    /* A short walk keeps its buckets as bits instead. */
    const FreeIndex *index; /* NULL for any other walk */
    Word buckets_at_hand, later_buckets;
} Walk;

/* Gives a walk its memory. False when that runs out. */
bool walk_init(Walk *walk, const Cluster *cluster, Arena *arena);

/* For walk_next(): finds the next word with nodes to visit. False at the end. */
bool walk_refill(Walk *walk);

/* For walk_could_succeed(): the answer for any shape. */
bool walk_counts_enough(const Attempt *attempt);

/* The index of a shape that has a short walk. */
static inline const FreeIndex *walk_short_index(const Attempt *attempt)
{
    const PoolUse *use = attempt->shape->uses.items;
    return &attempt->state->pools[use->pool].indexes[use->index_domain];
}

/* Those of its buckets that have nodes with enough GPUs. */
static inline Word walk_short_buckets(const Attempt *attempt)
{
    return walk_short_index(attempt)->occupied[0] &
           attempt->shape->uses.items->roomy_buckets[attempt->is_aligned];
}

/* Starts a walk over the nodes of `scope`, which must all be eligible. */
static inline void walk_start(Walk *walk, const Attempt *attempt, const Word *scope,
                              WalkOrder order)
{
    walk->scope = scope;
    walk->order = order;
    walk->pending = 0;
    if (attempt->shape->has_short_walk) {
        walk->index = walk_short_index(attempt);
        walk->buckets_at_hand = 0;
        walk->later_buckets = walk_short_buckets(attempt);
    } else {
        walk->index = NULL;
        walk->attempt = attempt;
        walk->end_use = walk->bucket_count = 0;
    }
}

/* The next node, which may still lack CPUs or memory. NONE at the end. */
static inline uint32_t walk_next(Walk *walk)
{
    if (walk->pending == 0 && !walk_refill(walk))
        return NONE;
    uint32_t node = (walk->next_word - 1) * WORD_BITS + word_lowest(walk->pending);
    walk->pending &= walk->pending - 1;
    return node;
}

/* False if the index alone shows that the attempt cannot succeed. */
static inline bool walk_could_succeed(const Attempt *attempt)
{
    const Shape *shape = attempt->shape;
    if (!shape->has_short_walk || shape->demand.min_nodes > 1)
        return walk_counts_enough(attempt);
    const State *state = attempt->state;
    return walk_short_buckets(attempt) != 0 &&
           (state->pools[shape->uses.items->pool].totals[true].millicpus >=
                shape->least_millicpus ||
            state->short_nodes > 0);
}

#endif
