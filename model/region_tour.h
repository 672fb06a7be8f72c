/* Goes through the regions in which a job may have room, in the order of their first open nodes. */
#ifndef CHUNKSIM_MODEL_REGION_TOUR_H
#define CHUNKSIM_MODEL_REGION_TOUR_H

#include "model/walk.h"

/*
 * Nodes of which no region of so many blocks has `least_nodes`, whatever the state. Where they are
 * those that had room in an earlier tour, only the regions that have gained some need a count.
 */
typedef struct {
    uint32_t blocks, least_nodes;
    Word *nodes;
} Scatter;

enum { SCATTERS = 16 };

typedef struct {
    const Attempt *attempt;
    const Word *scope;
    uint32_t next_node;             /* no untried one comes before it */
    Word *roomy, *untried, *region; /* node sets */
    Scatter *scatter;               /* of this tour */
    Scatter scatters[SCATTERS];
} RegionTour;

/* Gives a tour its memory. False when that runs out. */
bool region_tour_init(RegionTour *tour, const Cluster *cluster, Arena *arena);

/*
 * Starts a tour of the regions that may have so many nodes with room in `scope`, whose nodes must
 * all be eligible. The cluster must have a topology.
 */
void region_tour_start(RegionTour *tour, const Attempt *attempt, const Word *scope,
                       uint32_t least_nodes);

/* The scope's part of the next region. NULL at the end. */
const Word *region_tour_next(RegionTour *tour);

#endif
