/* Goes through the regions in which a job may have room, in the order of their first open nodes. */
#ifndef CHUNKSIM_MODEL_REGION_TOUR_H
#define CHUNKSIM_MODEL_REGION_TOUR_H

#include "model/walk.h"

typedef struct {
    const Attempt *attempt;
    const Word *scope;
    uint32_t next_node;             /* no untried one comes before it */
    Word *roomy, *untried, *region; /* node sets */
} RegionTour;

/* Gives a tour its memory. False when that runs out. */
bool region_tour_init(RegionTour *tour, const Cluster *cluster, Arena *arena);

/* Starts a tour of `scope`, whose nodes must all be eligible. It uses `walk` up. */
void region_tour_start(RegionTour *tour, const Attempt *attempt, const Word *scope, Walk *walk);

/* The scope's part of the next region that may have so many nodes with room. NULL at the end. */
const Word *region_tour_next(RegionTour *tour, uint32_t least_nodes);

#endif
