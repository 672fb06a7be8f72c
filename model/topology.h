/* How nodes are wired: a tree of switches, or blocks. */
#ifndef CHUNKSIM_MODEL_TOPOLOGY_H
#define CHUNKSIM_MODEL_TOPOLOGY_H

#include "model/domain.h"

typedef VECTOR(uint32_t) NodeList;

typedef enum { TOPOLOGY_FLAT, TOPOLOGY_TREE, TOPOLOGY_BLOCKS } TopologyKind;

/* A switch, or a base block. */
typedef struct {
    const char *name;
    NodeList members; /* the nodes of a leaf switch or a block; empty for a higher switch */
    uint32_t parent;  /* the switch above, or NONE; never part of a circle */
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
} Topology;

#endif
