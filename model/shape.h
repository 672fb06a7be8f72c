/*
 * A shape is a request resolved against one partition: which nodes may serve it, and with what.
 * Memory and time limits stay out of it, so a million jobs have a few hundred shapes.
 */
#ifndef CHUNKSIM_MODEL_SHAPE_H
#define CHUNKSIM_MODEL_SHAPE_H

#include "model/constraint.h"
#include "model/pool_use.h"
#include "model/regions.h"

/* What a shape gets of idle nodes, if that is all the CPUs of each. See model/bulk.h. */
typedef struct {
    uint32_t nodes;            /* 0 if the shape is not like that */
    uint32_t tasks, millicpus; /* on each */
    bool by_pdep;              /* the processor picks a word's nodes in one quick instruction */
} Bulk;

typedef struct {
    const Request *request;
    uint32_t partition;
    uint32_t reservation; /* that it runs in, or NONE */
    bool is_drawn_in;     /* by a magnetic reservation that it did not name */
    Demand demand;
    int64_t least_millicpus, least_gpus; /* on all its nodes together */
    /* On one node, in the pools where that is least and most. */
    int64_t least_node_millicpus, most_node_millicpus;

    Rule refusal;      /* why it can never run, if that shows without trying to place it */
    Rule over_limit;   /* the partition limit that it is beyond, if any */
    Rule nearest_rule; /* what turned down the nodes that came closest to being eligible */

    const Word *eligible;
    Extent extent;        /* of a node set; no other word has eligible nodes */
    const Word *required; /* nodes that it must have, or NULL */
    uint32_t required_count;
    NodeSets scopes; /* all its nodes lie in one of these parts of `eligible`; first choice first */
    NodeQuotas quotas, group_quotas; /* as in a Constraint */
    RegionRule regions;
    bool claims_blocks; /* it needs empty base blocks, and keeps other jobs out of them */

    /* Any eligible nodes will do that have the CPUs, the memory and the GPUs, of one kind. */
    bool has_plain_room;
    /*
     * Besides, no sockets bear on what it gets there, and the GPUs fit in a word. Most jobs are
     * like that, and each step of a search has a short cut for them.
     */
    bool is_plain;
    /* It takes neither whole nodes nor parts of GPUs, and each pool's buckets fit in a word. */
    bool has_few_buckets;
    /* It has few buckets, and uses one pool. */
    bool has_short_walk;
    /* Then: a bit for each word of that pool's stretch that has eligible nodes. */
    const Word *eligible_words;
    /* It is plain, has a short walk, and takes GPUs on one node, in a share of the least size. */
    bool is_solo;
    /* It is plain, and any CPUs of the cluster will do, as for the jobs of an SWF trace. */
    bool takes_any_cpus;
    /*
     * It fits or not whatever the order in which nodes are offered. Any other shape may come to fit
     * even by another job's start.
     */
    bool has_steady_fit;
    /*
     * It lacks that, or plain room. Sockets can keep a job with a steady fit off an idle node, and
     * let it on once another has GPUs there.
     */
    bool may_come_to_fit;
    Bulk bulk;

    VECTOR(PoolUse) uses;   /* the pools with eligible nodes, lightest first */
    const uint32_t *use_of; /* by pool, an index into `uses` */
} Shape;

/* Where shapes are made. Start with only `cluster` and `arena` set. */
typedef struct {
    const Cluster *cluster;
    Arena *arena;
    Interner node_sets; /* many shapes have the same eligible nodes */
} ShapeMaker;

/* Resolves a request, which must outlive the shape. False when memory runs out. */
bool shape_make(Shape *shape, ShapeMaker *maker, const Request *request, uint32_t partition,
                uint32_t reservation);

/*
 * For shape_make(): sets the short cuts of a shape that is otherwise finished, and not refused.
 * False when memory runs out.
 */
bool shape_find_shortcuts(Shape *shape, const Cluster *cluster, Arena *arena);

/* The GPUs that the request asks for in all, as far as that can be told of one that is refused. */
int64_t shape_asked_gpus(const Shape *shape);

/* Whether the job's node list leaves no node to be chosen. */
static inline bool shape_names_all_nodes(const Shape *shape)
{
    return shape->required_count >= shape->demand.min_nodes;
}

/* How the shape uses an eligible node. */
static inline const PoolUse *shape_use(const Shape *shape, uint32_t pool)
{
    return &shape->uses.items[shape->use_of[pool]];
}

#endif
