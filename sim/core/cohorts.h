/*
 * A cohort is the nodes of one pool that have the same CPUs and GPUs free. Even a large cluster
 * mostly has few, so an allocator can price each instead of every node. They follow one state, and
 * catch up with it only when they are wanted.
 */
#ifndef CHUNKSIM_SIM_CORE_COHORTS_H
#define CHUNKSIM_SIM_CORE_COHORTS_H

#include "model/state.h"
#include "sim/core/tree.h"

typedef struct Cohort {
    TreeNode link; /* among those of its pool */
    /* A heap by bias and then node, never empty: each comes before the two at cohort_below(). */
    VECTOR(SortKey) members;
    VECTOR(int64_t) most_memory; /* by place, of the members there and below; if that is minded */
    struct Cohort *next_spare;
} Cohort;

/* Where a node is. */
typedef struct {
    Cohort *cohort; /* NULL while the node can take no job */
    size_t place;   /* among its members */
    double bias;
    int64_t memory; /* that no job holds */
} Membership;

typedef struct {
    Membership *of_node;
    Tree *of_pool;
    Cohort *spare;
    Arena *arena;
    uint64_t moves;     /* of nodes */
    uint64_t shortages; /* searches count here each member that they find short of memory */
    bool minds_memory;  /* from when that has happened often */
} Cohorts;

/* Makes cohorts with no members. False when memory runs out. */
bool cohorts_init(Cohorts *cohorts, const Cluster *cluster, Arena *arena);

/* Gives a node its bias. Each needs one before the first cohorts_follow(). */
void cohorts_set_bias(Cohorts *cohorts, uint32_t node, double bias);

/* Moves the nodes that have changed into their cohorts. False when memory runs out. */
bool cohorts_follow(Cohorts *cohorts, const State *state);

/* These two give NULL at the end. */

static inline const Cohort *cohorts_first(const Cohorts *cohorts, uint32_t pool)
{
    return (const Cohort *)cohorts->of_pool[pool].end[BEFORE];
}

static inline const Cohort *cohort_next(const Cohort *cohort)
{
    return (const Cohort *)cohort->link.next[AFTER];
}

/* The node at a place among the members. */
static inline uint32_t cohort_member(const Cohort *cohort, size_t place)
{
    return (uint32_t)cohort->members.items[place].minor;
}

/* Whether there may be a member with so much memory, at a place or below. */
static inline bool cohort_may_have(const Cohorts *cohorts, const Cohort *cohort, size_t place,
                                   int64_t memory)
{
    return place < cohort->members.count &&
           (!cohorts->minds_memory || cohort->most_memory.items[place] >= memory);
}

/* The first of the two places that follow one in the heap. They may lie past its end. */
static inline size_t cohort_below(size_t place)
{
    return 2 * place + 1;
}

#endif
