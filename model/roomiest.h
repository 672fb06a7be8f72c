/*
 * The few nodes that have the most memory for a shape, which show how much is too much for it.
 *
 * Amounts are as a job asks for them: for a node, a CPU or a GPU. A node's bound is the least
 * amount that it has no room for, and 0 if it lacks the CPUs or the GPUs.
 */
#ifndef CHUNKSIM_MODEL_ROOMIEST_H
#define CHUNKSIM_MODEL_ROOMIEST_H

#include "model/walk.h"

typedef struct {
    int64_t bound;
    uint32_t node;
} RoomyNode;

typedef struct {
    RoomyNode *nodes; /* the highest bound first */
    uint32_t count, capacity;
    uint32_t needed; /* a job fits only if so many nodes have room */
    int64_t rest;    /* no other node's bound is higher, and none of those listed is lower */
} Roomiest;

/* Gives the list memory for any shape of up to so many nodes. False when that runs out. */
bool roomiest_init(Roomiest *roomiest, Arena *arena, uint32_t min_nodes);

/*
 * Makes the list anew from the nodes of `scope`. Returns false, with the list of no use, unless it
 * shows the attempt's own amount to be too much. It never does for all of a node's memory.
 */
bool roomiest_survey(Roomiest *roomiest, Walk *walk, const Attempt *attempt, const Word *scope);

/*
 * The least amount for which just the same nodes of `scope` have room as for the attempt's own. If
 * many have, it gives up, and returns that.
 */
int64_t roomiest_least_alike(Walk *walk, const Attempt *attempt, const Word *scope);

/* Follows what has become of the listed nodes. */
void roomiest_update(Roomiest *roomiest, const Attempt *attempt);

/* After that, takes in any node that may have gained room. */
void roomiest_add(Roomiest *roomiest, const Attempt *attempt, uint32_t node);

/* Shortens the list as far as that leaves roomiest_bound() the same for now. */
void roomiest_trim(Roomiest *roomiest);

/* An amount from which on too few nodes have room. */
static inline int64_t roomiest_bound(const Roomiest *roomiest)
{
    return roomiest->count < roomiest->needed ? roomiest->rest
                                              : roomiest->nodes[roomiest->needed - 1].bound;
}

#endif
