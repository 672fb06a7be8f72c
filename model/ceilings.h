/*
 * Bounds on the CPUs, the memory and the part of a GPU that a bucket's nodes have free, for each of
 * its words, with a binary tree above them. The index sorts nodes by whole GPUs. These let a walk
 * leap over the nodes that have those but lack the rest.
 *
 * A ceiling goes up as soon as a node needs it to, but comes down only when a search finds it
 * too high.
 */
#ifndef CHUNKSIM_MODEL_CEILINGS_H
#define CHUNKSIM_MODEL_CEILINGS_H

#include "model/base/arena.h"
#include "model/base/numbers.h"

typedef struct {
    int64_t millicpus, memory;
    uint32_t gpu_milli; /* of one GPU */
} Ceiling;

typedef struct {
    Ceiling *tree;   /* from 1; the children of i are 2i and 2i + 1 */
    uint32_t leaves; /* a power of two, and where the words' own ceilings begin */
} Ceilings;

/* Makes ceilings of nothing for so many words. False when memory runs out. */
bool ceilings_init(Ceilings *ceilings, Arena *arena, uint32_t words);

/* Makes a word's ceiling at least `least`. */
void ceilings_raise(const Ceilings *ceilings, uint32_t word, Ceiling least);

/* Brings a word's ceiling down to `most`. */
void ceilings_lower(const Ceilings *ceilings, uint32_t word, Ceiling most);

/* The first word, from `from` on, whose ceiling covers a need of some CPU. Or NONE. */
uint32_t ceilings_next(const Ceilings *ceilings, uint32_t from, Ceiling need);

static inline bool ceiling_covers(Ceiling ceiling, Ceiling need)
{
    return (ceiling.millicpus >= need.millicpus) & (ceiling.memory >= need.memory) &
           (ceiling.gpu_milli >= need.gpu_milli);
}

/* The lowest ceiling that covers both. */
static inline Ceiling ceiling_over(Ceiling a, Ceiling b)
{
    return (Ceiling){max_i64(a.millicpus, b.millicpus), max_i64(a.memory, b.memory),
                     max_u32(a.gpu_milli, b.gpu_milli)};
}

#endif
