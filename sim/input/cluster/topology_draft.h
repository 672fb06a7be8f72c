/* Builds a cluster's topology from the switches or blocks of one file, and checks it. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_TOPOLOGY_DRAFT_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_TOPOLOGY_DRAFT_H

#include "model/cluster.h"

typedef struct {
    Place place;
    const char *children; /* a hostlist of switches, or NULL */
} UnitSource;

/* Start with only the first three fields set, once the cluster has its nodes. */
typedef struct {
    Loader *loader;
    Cluster *cluster;
    bool forgives_overlap; /* what is under two units stays with the first, and gets a note */

    Interner names;
    VECTOR(UnitSource) sources;
    Word *placed; /* the nodes that have a unit */
    bool has_noted_overlap;
} TopologyDraft;

/* Adds a unit with its name and members. The switches below it may be added later. */
bool topology_draft_add(TopologyDraft *draft, Place place, TopologyKind kind,
                        const TopologyUnit *unit, const char *children);

/* Checks and sets the block sizes, once the blocks are added. */
bool topology_draft_size_blocks(TopologyDraft *draft, Place place, const Numbers *sizes);

/* Joins the switches. An unknown one or a circle is an error. */
bool topology_draft_finish(TopologyDraft *draft);

#endif
