/*
 * Visits, through the free index, the nodes that have enough free GPUs for an attempt. It may leave
 * out those that lack the CPUs, the memory or a part of a GPU.
 */
#ifndef CHUNKSIM_MODEL_WALK_H
#define CHUNKSIM_MODEL_WALK_H

#include "model/base/hints.h"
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
    uint32_t words_in_vain; /* since a node was last of use */
    Word pending;           /* nodes of the word before `next_word` that are yet to be visited */

    /* A short walk keeps its buckets as bits instead. */
    const FreeIndex *index; /* NULL for any other walk */
    Word buckets_at_hand, later_buckets;
} Walk;

/* Gives a walk its memory. False when that runs out. */
bool walk_init(Walk *walk, const Cluster *cluster, Arena *arena);

/* For walk_has_pending(): finds the next word with nodes to visit. False at the end. */
bool walk_refill(Walk *walk);

/* Starts a short walk, and fills `pending` if the first word that it looks at has nodes. */
void walk_start_eagerly(Walk *walk, const Attempt *attempt, const Word *scope, WalkOrder order);

/* Sets `roomy` to the nodes of `scope` that may have room. */
void walk_collect(const Attempt *attempt, const Word *scope, Word *roomy);

/* For walk_has_enough(): the answer for any shape. */
bool walk_counts_enough(const State *state, const Shape *shape, bool is_aligned);

/* Whether an eligible node has the free GPUs that a walk for the attempt looks for. */
bool walk_has_gpus(const Attempt *attempt, uint32_t node);

/* The buckets that have nodes with enough GPUs, for a shape with few buckets. */
static inline Word walk_short_buckets(const FreeIndex *index, const PoolUse *use, bool is_aligned)
{
    return index->occupied[0] & use->roomy_buckets[is_aligned];
}

/* Whether an eligible node is in one of those, for a shape with a short walk. */
static inline bool walk_short_has_node(const Attempt *attempt, uint32_t node)
{
    const PoolUse *use = attempt->shape->uses.items;
    uint32_t bucket = state_node(attempt->state, node)->domains[use->index_domain].bucket;
    return bucket != NONE && (use->roomy_buckets[attempt->is_aligned] >> bucket & 1U) != 0;
}

/* For the two below. */
static inline void walk_reset(Walk *walk, const Attempt *attempt, const Word *scope,
                              WalkOrder order)
{
    walk->attempt = attempt;
    walk->words_in_vain = 0;
    walk->scope = scope;
    walk->order = order;
    walk->pending = 0;
}

static inline void walk_start_short(Walk *walk, const Attempt *attempt, const Word *scope,
                                    WalkOrder order)
{
    const PoolUse *use = attempt->shape->uses.items;
    const FreeIndex *index = &attempt->state->pools[use->pool].indexes[use->index_domain];
    walk->later_buckets = walk_short_buckets(index, use, attempt->is_aligned);
    walk->buckets_at_hand = 0;
    walk->index = index;
    walk_reset(walk, attempt, scope, order);
}

/* Starts a walk over the nodes of `scope`, which must all be eligible. */
static inline void walk_start(Walk *walk, const Attempt *attempt, const Word *scope,
                              WalkOrder order)
{
    if (attempt->shape->has_short_walk) {
        walk_start_short(walk, attempt, scope, order);
    } else {
        walk_reset(walk, attempt, scope, order);
        walk->index = NULL;
        walk->end_use = walk->bucket_count = 0;
    }
}

/* Says that a node had room. Leaping pays only where few have. */
static inline void walk_found_room(Walk *walk)
{
    walk->words_in_vain = 0;
}

/* The first node of the word that `pending` is of. */
static inline uint32_t walk_word_start(const Walk *walk)
{
    return (walk->next_word - 1) * WORD_BITS;
}

/* Makes sure that `pending` has nodes. False at the end. */
static inline bool walk_has_pending(Walk *walk)
{
    return walk->pending != 0 || walk_refill(walk);
}

/* The next node, which may still lack CPUs or memory. NONE at the end. */
static inline uint32_t walk_next(Walk *walk)
{
    if (!walk_has_pending(walk))
        return NONE;
    uint32_t node = walk_word_start(walk) + word_lowest(walk->pending);
    walk->pending &= walk->pending - 1;
    return node;
}

/*
 * What walk_has_enough() reads of a state, for a shape with a short walk that one node can satisfy.
 * It lasts as long as the state, and spares going through the shape to get there.
 */
typedef struct {
    const Word *occupied; /* NULL for any other shape */
    Word roomy_buckets;
    const int64_t *free_millicpus;
    int64_t least_millicpus;
} Gauge;

INLINED Gauge gauge_for(const State *state, const Shape *shape, bool is_aligned)
{
    if (!shape->has_short_walk || shape->demand.min_nodes > 1)
        return (Gauge){0};
    const PoolUse *use = shape->uses.items;
    const PoolState *pool = &state->pools[use->pool];
    return (Gauge){pool->indexes[use->index_domain].occupied, use->roomy_buckets[is_aligned],
                   &pool->totals[true].millicpus, shape->least_millicpus};
}

INLINED bool gauge_shows_enough(const Gauge *gauge, const State *state)
{
    return (*gauge->occupied & gauge->roomy_buckets) != 0 &&
           (*gauge->free_millicpus >= gauge->least_millicpus || state->short_nodes > 0);
}

/* False if the index alone shows that a shape has no room. */
INLINED bool walk_has_enough(const State *state, const Shape *shape, bool is_aligned)
{
    Gauge gauge = gauge_for(state, shape, is_aligned);
    return gauge.occupied ? gauge_shows_enough(&gauge, state)
                          : walk_counts_enough(state, shape, is_aligned);
}

/* The same for an attempt. */
INLINED bool walk_could_succeed(const Attempt *attempt)
{
    return walk_has_enough(attempt->state, attempt->shape, attempt->is_aligned);
}

#endif
