/* What lies ahead for nodes, laid out so that the processor prices several together. */
#ifndef CHUNKSIM_SIM_ALLOC_LIFETIME_TILES_H
#define CHUNKSIM_SIM_ALLOC_LIFETIME_TILES_H

#include "model/base/bits.h"

enum {
    HORIZONS = 12, /* the times ahead at which nodes are compared: 4 s, 16 s and so on to 194 d */
    TILE_LANES = 4,
};

enum { WHOLE_GPUS, MILLICPUS, MEBIBYTES, RESOURCES };

/* The most that a node has free, or the least that a job needs. */
typedef struct {
    double of[RESOURCES];
} Headroom;

/* Less than any job needs. */
#define NO_HEADROOM ((Headroom){{-1, -1, -1}})

/* The chance that a node is empty by each horizon, and what it has free. */
typedef struct {
    double empty[HORIZONS];
    Headroom free;
} Prospect;

/* What a job would pay for each of those chances, and what it needs. */
typedef struct {
    double prices[HORIZONS];
    Headroom least;
} Tariff;

typedef double Lanes __attribute__((vector_size(TILE_LANES * sizeof(double)), aligned(8)));

/* A prospect in each lane. In an array of tiles, places count the lanes of all. */
typedef struct {
    Lanes empty[HORIZONS];
    Lanes free[RESOURCES];
} Tile;

static inline Prospect tiles_get(const Tile *tiles, size_t place)
{
    const Tile *tile = &tiles[place / TILE_LANES];
    size_t lane = place % TILE_LANES;
    Prospect prospect;
#pragma GCC unroll RESOURCES
    for (unsigned i = 0; i < RESOURCES; i++)
        prospect.free.of[i] = tile->free[i][lane];
#pragma GCC unroll HORIZONS
    for (unsigned i = 0; i < HORIZONS; i++)
        prospect.empty[i] = tile->empty[i][lane];
    return prospect;
}

static inline void tiles_set(Tile *tiles, size_t place, const Prospect *prospect)
{
    Tile *tile = &tiles[place / TILE_LANES];
    size_t lane = place % TILE_LANES;
#pragma GCC unroll RESOURCES
    for (unsigned i = 0; i < RESOURCES; i++)
        tile->free[i][lane] = prospect->free.of[i];
#pragma GCC unroll HORIZONS
    for (unsigned i = 0; i < HORIZONS; i++)
        tile->empty[i][lane] = prospect->empty[i];
}

/* Moves the values at a place in `lows` and `highs` apart, until a prospect's lie between them. */
void tiles_widen(Tile *lows, Tile *highs, size_t place, const Prospect *prospect);

/* The sum of the chances at a place, each times its price. */
double tiles_price_one(const Tile *tiles, size_t place, const Tariff *tariff);

/*
 * Leaves the same in `costs`, which has WORD_BITS places, for at most so many. Returns those that
 * have the headroom, and cost no more than `ceiling`.
 */
Word tiles_price(const Tile *tiles, size_t count, const Tariff *tariff, double ceiling,
                 double *costs);

/* Likewise for the best that anything could be whose values lie between `lows` and `highs`. */
Word tiles_price_between(const Tile *lows, const Tile *highs, size_t count, const Tariff *tariff,
                         double ceiling, double *costs);

#endif
