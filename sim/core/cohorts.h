/*
 * A cohort is the nodes of one pool that have the same CPUs and GPUs free, in order of their
 * biases. Even a large cluster mostly has few, so an allocator can price each instead of every
 * node. They follow one state, and catch up with it only when they are wanted.
 */
#ifndef CHUNKSIM_SIM_CORE_COHORTS_H
#define CHUNKSIM_SIM_CORE_COHORTS_H

#include "model/state.h"
#include "sim/core/tree.h"

typedef struct Cohort {
    TreeNode link; /* among those of its pool */
    Tree members;
    struct Cohort *next_spare;
} Cohort;

typedef struct {
    TreeNode link;  /* among the members of its cohort */
    Cohort *cohort; /* NULL while the node can take no job */
    double bias;
} Member;

typedef struct {
    Member *members; /* by node */
    Tree *of_pool;
    Cohort *spare;
} Cohorts;

/* Makes cohorts with no members. False when memory runs out. */
bool cohorts_init(Cohorts *cohorts, const Cluster *cluster, Arena *arena);

/* Gives a node its bias. Each needs one before the first cohorts_follow(). */
void cohorts_set_bias(Cohorts *cohorts, uint32_t node, double bias);

/* Moves the nodes that have changed into their cohorts. */
void cohorts_follow(Cohorts *cohorts, const State *state);

/* Each of these gives NULL at the end. */

static inline const Cohort *cohorts_first(const Cohorts *cohorts, uint32_t pool)
{
    return (const Cohort *)cohorts->of_pool[pool].end[BEFORE];
}

static inline const Cohort *cohort_next(const Cohort *cohort)
{
    return (const Cohort *)cohort->link.next[AFTER];
}

static inline const Member *cohort_first_member(const Cohort *cohort)
{
    return (const Member *)cohort->members.end[BEFORE];
}

static inline const Member *member_next(const Member *member)
{
    return (const Member *)member->link.next[AFTER];
}

/* The node that a member stands for. */
static inline uint32_t member_node(const Member *member)
{
    return (uint32_t)member->link.key.minor;
}

#endif
