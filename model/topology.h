/* How nodes are wired: a tree of switches, or blocks. */
#ifndef CHUNKSIM_MODEL_TOPOLOGY_H
#define CHUNKSIM_MODEL_TOPOLOGY_H

#include "model/domain.h"

typedef VECTOR(uint32_t) NodeList;

/* Some nodes of one word of a node set. */
typedef struct {
    Word bits;
    uint32_t word, count;
} NodeBatch;

static inline NodeBatch batch_of(uint32_t node)
{
    return (NodeBatch){(Word)1 << node % WORD_BITS, node / WORD_BITS, 1};
}

typedef struct {
    const NodeBatch *first, *end;
} NodeBatches;

typedef enum { TOPOLOGY_FLAT, TOPOLOGY_TREE, TOPOLOGY_BLOCKS } TopologyKind;

/* A switch, or a base block. */
typedef struct {
    const char *name;
    NodeList members;  /* the nodes of a leaf switch or a block; empty for a higher switch */
    uint32_t parent;   /* the switch above, or NONE; never part of a circle */
                       /* From cluster_finish(). */
    uint32_t top;      /* the highest switch above it, or else itself */
    NodeBatches below; /* of a top, all its nodes; the tops' batches follow one another */
} TopologyUnit;

/* Zeroed, it is flat. A node is in at most one unit. */
typedef struct {
    TopologyKind kind;
    VECTOR(TopologyUnit) units; /* in the order written */
    /*
     * In nodes. The first is that of a base block, and each later one is the first times a power of
     * two, and rises. If empty, they are the smallest block's size and all its doublings.
     */
    Numbers block_sizes;
    /* From cluster_finish(). */
    bool is_in_node_order;     /* each top's nodes are neighbours, and follow the previous top's */
    uint32_t most_below_a_top; /* the nodes of the largest tree or base block */
} Topology;

/* For cluster_finish(): works out the derived fields. False when memory runs out. */
bool topology_finish(Topology *topology, Arena *arena);

#endif
