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
} Walk;

/* Gives a walk its memory. False when that runs out. */
bool walk_init(Walk *walk, const Cluster *cluster, Arena *arena);

/* Starts a walk over the nodes of `scope`, which must all be eligible. */
void walk_start(Walk *walk, const Attempt *attempt, const Word *scope, WalkOrder order);

/* The next node, which may still lack CPUs or memory. NONE at the end. */
uint32_t walk_next(Walk *walk);

/* False if the index alone shows that the attempt cannot succeed. */
bool walk_could_succeed(const Attempt *attempt);

#endif
