/* Each node's chances of being empty, laid out so that the open nodes are priced in one sweep. */
#ifndef CHUNKSIM_SIM_ALLOC_LIFETIME_OUTLOOKS_H
#define CHUNKSIM_SIM_ALLOC_LIFETIME_OUTLOOKS_H

#include <chunksim/allocator.h>

enum {
    HORIZONS = 12, /* the times ahead at which nodes are compared: 4 s, 16 s and so on to 194 d */
    TILE_SLOTS = 4,
};

/* The most that a node has free, or the least that a job needs. */
typedef struct {
    double gpus, millicpus; /* the GPUs are whole ones */
} Headroom;

/* Neighbouring slots lie side by side, so that the processor prices them together. */
typedef struct {
    double empty[HORIZONS][TILE_SLOTS];
    double gpus[TILE_SLOTS], millicpus[TILE_SLOTS];
} Tile;

/* Every node has a slot. The open nodes, which are busy but may have room, have the first ones. */
typedef struct {
    uint32_t open_count;
    uint32_t *slots; /* by node; the rest is by slot */
    uint32_t *nodes;
    chunksim_time *stale_at; /* when its chances are to be worked out again; 0 if it has none */
    Tile *tiles;
    double *costs; /* from outlooks_price_open() */
} Outlooks;

/* Gives every node a slot, with none open. If memory runs out, the replay ends. */
void outlooks_init(Outlooks *outlooks, const chunksim_view *view);

/* Stores the chance that a node is empty by each horizon, and the most that it has free. */
void outlooks_set(Outlooks *outlooks, uint32_t node, const double *empty, Headroom free,
                  chunksim_time stale_at);

/* Makes a node's chances stale. */
void outlooks_void(Outlooks *outlooks, uint32_t node);

/* The same, and opens or closes it. That may give another node a new slot. */
void outlooks_note_change(Outlooks *outlooks, uint32_t node, bool is_open);

/* The sum of a node's chances, each times its price. */
double outlooks_price(const Outlooks *outlooks, uint32_t node, const double *prices);

/* Leaves the same in `costs` for every open node; infinity if it cannot have so much free. */
void outlooks_price_open(Outlooks *outlooks, const double *prices, Headroom least);

#endif
