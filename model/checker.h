/*
 * Tests a placement against the rules before it is committed. It calls none of the code that finds
 * placements, and reads neither the free index nor the chunk counts, so a fault there shows here.
 */
#ifndef CHUNKSIM_MODEL_CHECKER_H
#define CHUNKSIM_MODEL_CHECKER_H

#include "model/plan.h"

/* Returns the first rule that the placement breaks; its `rule` is NULL if there is none. */
Breach check_placement(const Attempt *attempt, const Placement *placement);

/* Whether the share is a whole node, or has nothing, one chunk or all of each chunk domain. */
bool share_is_aligned(const Share *share, const Shape *shape, const Hardware *hardware);

#endif
