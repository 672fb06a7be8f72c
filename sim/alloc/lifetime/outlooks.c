#include "sim/alloc/lifetime/outlooks.h"

#include <math.h>

#include "model/base/hints.h"

void outlooks_init(Outlooks *outlooks, const chunksim_view *view)
{
    uint32_t count = chunksim_node_count(view);
    size_t tiles = count / TILE_SLOTS + 1;
    *outlooks = (Outlooks){
        .slots = chunksim_alloc(view, count, sizeof(uint32_t)),
        .nodes = chunksim_alloc(view, count, sizeof(uint32_t)),
        .stale_at = chunksim_alloc(view, count, sizeof(chunksim_time)),
        .tiles = chunksim_alloc(view, tiles, sizeof(Tile)),
        .costs = chunksim_alloc(view, tiles * TILE_SLOTS, sizeof(double)),
    };
    for (uint32_t node = 0; outlooks->slots && outlooks->nodes && node < count; node++)
        outlooks->slots[node] = outlooks->nodes[node] = node;
}

static double *chance_at(const Outlooks *outlooks, uint32_t slot, unsigned horizon)
{
    return &outlooks->tiles[slot / TILE_SLOTS].empty[horizon][slot % TILE_SLOTS];
}

static Headroom free_at(const Outlooks *outlooks, uint32_t slot)
{
    const Tile *tile = &outlooks->tiles[slot / TILE_SLOTS];
    return (Headroom){tile->gpus[slot % TILE_SLOTS], tile->millicpus[slot % TILE_SLOTS]};
}

static void set_free(Outlooks *outlooks, uint32_t slot, Headroom free)
{
    Tile *tile = &outlooks->tiles[slot / TILE_SLOTS];
    tile->gpus[slot % TILE_SLOTS] = free.gpus;
    tile->millicpus[slot % TILE_SLOTS] = free.millicpus;
}

void outlooks_set(Outlooks *outlooks, uint32_t node, const double *empty, Headroom free,
                  chunksim_time stale_at)
{
    uint32_t slot = outlooks->slots[node];
    outlooks->stale_at[slot] = stale_at;
    set_free(outlooks, slot, free);
    for (unsigned i = 0; i < HORIZONS; i++)
        *chance_at(outlooks, slot, i) = empty[i];
}

void outlooks_void(Outlooks *outlooks, uint32_t node)
{
    outlooks->stale_at[outlooks->slots[node]] = 0;
}

static void move_slot(Outlooks *outlooks, uint32_t from, uint32_t to)
{
    outlooks->nodes[to] = outlooks->nodes[from];
    outlooks->slots[outlooks->nodes[to]] = to;
    outlooks->stale_at[to] = outlooks->stale_at[from];
    set_free(outlooks, to, free_at(outlooks, from));
    for (unsigned i = 0; outlooks->stale_at[to] != 0 && i < HORIZONS; i++)
        *chance_at(outlooks, to, i) = *chance_at(outlooks, from, i);
}

void outlooks_note_change(Outlooks *outlooks, uint32_t node, bool is_open)
{
    uint32_t slot = outlooks->slots[node];
    if (is_open != (slot < outlooks->open_count)) {
        uint32_t border = is_open ? outlooks->open_count++ : --outlooks->open_count;
        move_slot(outlooks, border, slot);
        outlooks->nodes[border] = node;
        outlooks->slots[node] = border;
    }
    outlooks_void(outlooks, node);
}

static inline double price_in_tile(const Tile *tile, unsigned lane, const double *prices)
{
    double cost = 0;
#pragma GCC unroll HORIZONS
    for (unsigned i = 0; i < HORIZONS; i++)
        cost += prices[i] * tile->empty[i][lane];
    return cost;
}

double outlooks_price(const Outlooks *outlooks, uint32_t node, const double *prices)
{
    uint32_t slot = outlooks->slots[node];
    return price_in_tile(&outlooks->tiles[slot / TILE_SLOTS], slot % TILE_SLOTS, prices);
}

static inline bool falls_short(const Tile *tile, unsigned lane, Headroom least)
{
    return (tile->gpus[lane] < least.gpus) | (tile->millicpus[lane] < least.millicpus);
}

static inline void price_tiles(const Tile *tiles, size_t count, const double *prices,
                               Headroom least, double *restrict costs)
{
    for (size_t tile = 0; tile < count; tile++)
        for (unsigned lane = 0; lane < TILE_SLOTS; lane++)
            costs[tile * TILE_SLOTS + lane] =
                price_in_tile(&tiles[tile], lane, prices) +
                (falls_short(&tiles[tile], lane, least) ? HUGE_VAL : 0);
}

#ifdef WITH_AVX2
/* A whole tile at a time. The sums are made in the same order, so they are the same. */
FLATTENED WITH_AVX2 static void price_tiles_with_avx2(const Tile *tiles, size_t count,
                                                      const double *prices, Headroom least,
                                                      double *restrict costs)
{
    price_tiles(tiles, count, prices, least, costs);
}
#endif

void outlooks_price_open(Outlooks *outlooks, const double *prices, Headroom least)
{
    size_t count = (outlooks->open_count + TILE_SLOTS - 1) / TILE_SLOTS;
#ifdef WITH_AVX2
    if (HAS_AVX2) {
        price_tiles_with_avx2(outlooks->tiles, count, prices, least, outlooks->costs);
        return;
    }
#endif
    price_tiles(outlooks->tiles, count, prices, least, outlooks->costs);
}
