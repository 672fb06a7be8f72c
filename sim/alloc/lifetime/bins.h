/*
 * Nodes' prospects, sorted so that like ones share a bin. A bin has bounds on what it holds, so
 * a search for the cheapest node can pass over most bins.
 */
#ifndef CHUNKSIM_SIM_ALLOC_LIFETIME_BINS_H
#define CHUNKSIM_SIM_ALLOC_LIFETIME_BINS_H

#include <chunksim/allocator.h>

#include "sim/alloc/lifetime/tiles.h"

enum { BIN_PLACES = WORD_BITS };

/* Fewer nodes than this are priced sooner than they are sorted. Their bins have no bounds. */
enum { FEWEST_TO_SORT = 768, UNSORTED = 0 };

/* Each kind in use may leave a bin nearly empty, so the cluster must have so many nodes for it. */
enum { NODES_PER_KIND = 32 };

/* Its nodes are of one kind, and have its first places. All but the newest of a kind are full. */
typedef struct {
    uint32_t count;
    uint32_t kind;
    uint32_t older;      /* the next of its kind or, if it is empty, the next empty one; or 0 */
    uint32_t departures; /* of prospects, since its bounds were tight */
} Bin;

/* Bin 0 stays empty, so that 0 can stand for no bin, and for no place. */
typedef struct {
    uint32_t *places; /* by node */
    uint32_t *nodes;  /* by place, as are the tiles' lanes */
    Tile *tiles;
    uint32_t node_count; /* that have places */

    Bin *bins;
    Tile *lows, *highs; /* the bounds, with a lane for each bin */
    uint32_t bin_count; /* that have ever been used */
    uint32_t first_empty;

    uint32_t *newest;                /* by kind, its bin */
    uint32_t kind_count, most_kinds; /* in use; the nodes of any further kind stay unsorted */
} Bins;

/* The most bins that a cluster needs. */
size_t bins_needed(uint32_t nodes);

/* Makes empty bins for so many nodes. If memory runs out, the replay ends. */
void bins_init(Bins *bins, uint32_t nodes, const chunksim_view *view);

/* Stores a node's prospect, in place of any that it had. */
void bins_put(Bins *bins, uint32_t node, const Prospect *prospect);

/* Drops a node's prospect, if it has one. */
void bins_remove(Bins *bins, uint32_t node);

/* Makes a sorted bin's bounds tight again, if many prospects have left it. */
void bins_tighten(Bins *bins, uint32_t number);

#endif
