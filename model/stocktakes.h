/*
 * What is free on the nodes that a job may not use. The sums last from one question to the next, so
 * that an answer visits only the nodes that have changed.
 */
#ifndef CHUNKSIM_MODEL_STOCKTAKES_H
#define CHUNKSIM_MODEL_STOCKTAKES_H

#include "model/state.h"

typedef struct {
    const Word *eligible, *barred; /* of the last question; only their addresses matter */
    Word *nodes;                   /* that are in the sums */
    FreeTotals (*sums)[2];         /* by pool, and by being in service */
} Stocktake;

enum { MOST_STOCKTAKES = 8 };

/* Start with only `arena` set. All calls must be about the same state. */
typedef struct {
    Arena *arena;
    Stocktake items[MOST_STOCKTAKES];
    size_t made; /* past the most, each new one takes the place of the oldest */
} Stocktakes;

/*
 * The totals of a pool's nodes that are not eligible, or are barred, by being in service. `barred`
 * may be NULL. They last until the next call. NULL when memory runs out.
 */
const FreeTotals *stocktakes_sum_closed(Stocktakes *stocktakes, const State *state, uint32_t pool,
                                        const Word *eligible, const Word *barred);

/* Takes a node out of the sums. Once any were made, this must come before each change to it. */
void stocktakes_drop_node(Stocktakes *stocktakes, const State *state, uint32_t node);

#endif
