#include "sim/alloc/lifetime/tiles.h"

#include <assert.h>
#include <string.h>

#include "model/base/hints.h"

typedef uint64_t LaneBits __attribute__((vector_size(TILE_LANES * sizeof(uint64_t))));

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline void widen(Lanes *low, Lanes *high, size_t lane, double value)
{
    (*low)[lane] = lesser((*low)[lane], value);
    (*high)[lane] = greater((*high)[lane], value);
}

void tiles_widen(Tile *lows, Tile *highs, size_t place, const Prospect *prospect)
{
    Tile *low = &lows[place / TILE_LANES];
    Tile *high = &highs[place / TILE_LANES];
    size_t lane = place % TILE_LANES;
#pragma GCC unroll RESOURCES
    for (unsigned i = 0; i < RESOURCES; i++)
        widen(&low->free[i], &high->free[i], lane, prospect->free.of[i]);
#pragma GCC unroll HORIZONS
    for (unsigned i = 0; i < HORIZONS; i++)
        widen(&low->empty[i], &high->empty[i], lane, prospect->empty[i]);
}

double tiles_price_one(const Tile *tiles, size_t place, const Tariff *tariff)
{
    double cost = 0;
#pragma GCC unroll HORIZONS
    for (unsigned i = 0; i < HORIZONS; i++)
        cost += tariff->prices[i] * tiles[place / TILE_LANES].empty[i][place % TILE_LANES];
    return cost;
}

/* Every sum is made in one order. Rounding then keeps equal costs equal, and a bound a bound. */
INLINED Word sweep(const Tile *lows, const Tile *highs, size_t count, const Tariff *tariff,
                   double ceiling, double *restrict costs)
{
    static_assert(TILE_LANES == 4, "the lanes are spelled out here");
    LaneBits found = {0};
    LaneBits bits = {1, 2, 4, 8};
    for (size_t tile = 0; tile * TILE_LANES < count; tile++, bits <<= TILE_LANES) {
        Lanes cost = {0};
#pragma GCC unroll HORIZONS
        for (unsigned i = 0; i < HORIZONS; i++)
            cost += tariff->prices[i] * (tariff->prices[i] < 0 ? highs : lows)[tile].empty[i];
        memcpy(&costs[tile * TILE_LANES], &cost, sizeof cost);
        LaneBits cheap = bits & (LaneBits)(cost <= ceiling);
#pragma GCC unroll RESOURCES
        for (unsigned i = 0; i < RESOURCES; i++)
            cheap &= (LaneBits)(highs[tile].free[i] >= tariff->least.of[i]);
        found |= cheap;
    }
    return (found[0] | found[1] | found[2] | found[3]) & word_of_range(0, 0, (uint32_t)count);
}

#ifdef WITH_AVX2
WITH_AVX2 static Word price_with_avx2(const Tile *tiles, size_t count, const Tariff *tariff,
                                      double ceiling, double *restrict costs)
{
    return sweep(tiles, tiles, count, tariff, ceiling, costs);
}

WITH_AVX2 static Word price_between_with_avx2(const Tile *lows, const Tile *highs, size_t count,
                                              const Tariff *tariff, double ceiling,
                                              double *restrict costs)
{
    return sweep(lows, highs, count, tariff, ceiling, costs);
}
#endif

Word tiles_price(const Tile *tiles, size_t count, const Tariff *tariff, double ceiling,
                 double *costs)
{
#ifdef WITH_AVX2
    if (HAS_AVX2)
        return price_with_avx2(tiles, count, tariff, ceiling, costs);
#endif
    return sweep(tiles, tiles, count, tariff, ceiling, costs);
}

Word tiles_price_between(const Tile *lows, const Tile *highs, size_t count, const Tariff *tariff,
                         double ceiling, double *costs)
{
#ifdef WITH_AVX2
    if (HAS_AVX2)
        return price_between_with_avx2(lows, highs, count, tariff, ceiling, costs);
#endif
    return sweep(lows, highs, count, tariff, ceiling, costs);
}
