/* The choice of one type's GPUs on one node, and the common ways to make it. */
#ifndef CHUNKSIM_MODEL_PICK_H
#define CHUNKSIM_MODEL_PICK_H

#include "model/plan.h"

typedef struct {
    const Attempt *attempt;
    const NodeState *node;
    Share *share;
    const Word *cores; /* the job's on each socket, if they were chosen first */
    uint32_t kind;     /* of the request's GPUs */
    const Domain *domain;
    uint32_t count;        /* to take */
    uint32_t level;        /* whose chunks hold that many, or NONE */
    const Word *allowed;   /* the node's GPUs that may be taken, of any type */
    const Word *positions; /* the same by chunk position, if the domain is chunked */
    bool needs_links;
    Breach *breach;
} Pick;

typedef enum { CHUNK_FIRST_FIT, CHUNK_BEST_FIT } ChunkRule;

/* Takes one GPU. Whether that was allowed is for the checker to say. */
void pick_gpu(Pick *pick, uint32_t gpu);

/* Takes `set`, or the lowest linked set instead if the job needs one and `set` is not. */
void pick_set(Pick *pick, const Word *set);

/* Takes the lowest indexes, whatever chunks they lie in. */
void pick_lowest(Pick *pick);

/* Takes a chunk by `rule`; outside a chunk domain, the best linked GPUs. */
void pick_aligned(Pick *pick, ChunkRule rule);

/* Takes the allowed GPU with the least free, the lowest of equals, for a job that shares one. */
void pick_fullest(Pick *pick);

/* Whether there are links to go by. */
static inline bool pick_follows_links(const Pick *pick)
{
    return pick->node->hardware->links &&
           !(pick->attempt->shape->request->flags & ASK_IGNORE_LINKS);
}

/* Fills `set` with the allowed GPUs of the pick's domain. */
void pick_candidates(const Pick *pick, Word *set);

#endif
