#include "sim/alloc/lifetime/bins.h"

enum { DEPARTURES_TO_TIGHTEN = BIN_PLACES / 4 };

static uint32_t most_kinds(uint32_t nodes)
{
    return nodes >= FEWEST_TO_SORT ? nodes / NODES_PER_KIND : 0;
}

/* The full ones; one that is not, for each kind and for the unsorted; and bin 0. */
size_t bins_needed(uint32_t nodes)
{
    return nodes / BIN_PLACES + most_kinds(nodes) + 2;
}

void bins_init(Bins *bins, uint32_t nodes, const chunksim_view *view)
{
    size_t count = bins_needed(nodes);
    *bins = (Bins){
        .places = chunksim_alloc(view, nodes, sizeof(uint32_t)),
        .nodes = chunksim_alloc(view, count * BIN_PLACES, sizeof(uint32_t)),
        .tiles = chunksim_alloc(view, count * BIN_PLACES / TILE_LANES, sizeof(Tile)),
        .bins = chunksim_alloc(view, count, sizeof(Bin)),
        .lows = chunksim_alloc(view, count / TILE_LANES + 1, sizeof(Tile)),
        .highs = chunksim_alloc(view, count / TILE_LANES + 1, sizeof(Tile)),
        .bin_count = 1,
        .newest = chunksim_alloc(view, (size_t)nodes + 1, sizeof(uint32_t)),
        .most_kinds = most_kinds(nodes),
    };
}

/*
 * A hash of how many chances lie below each of some marks, and of the octaves of what is free.
 * Unlike nodes that share one only loosen their bins' bounds.
 */
static uint32_t kind_of(const Bins *bins, const Prospect *prospect)
{
    static const double MARKS[] = {0.1, 0.5, 0.9};
    uint64_t digits = 0;
    for (unsigned i = 0; i < RESOURCES; i++)
        digits =
            digits * WORD_BITS + word_highest((Word)max_i64(2 * (int64_t)prospect->free.of[i], 1));
    for (size_t mark = 0; mark < sizeof MARKS / sizeof *MARKS; mark++) {
        digits *= HORIZONS + 1;
#pragma GCC unroll HORIZONS
        for (unsigned i = 0; i < HORIZONS; i++)
            digits += prospect->empty[i] < MARKS[mark];
    }
    return 1 + (uint32_t)(hash_mix(0, digits) >> 32U) % (bins->most_kinds * NODES_PER_KIND);
}

static uint32_t choose_kind(const Bins *bins, const Prospect *prospect)
{
    if (bins->node_count < FEWEST_TO_SORT)
        return UNSORTED;
    uint32_t kind = kind_of(bins, prospect);
    return bins->newest[kind] != 0 || bins->kind_count < bins->most_kinds ? kind : UNSORTED;
}

static void set_bounds(Bins *bins, uint32_t bin, const Prospect *prospect)
{
    tiles_set(bins->lows, bin, prospect);
    tiles_set(bins->highs, bin, prospect);
}

static void store(Bins *bins, uint32_t place, uint32_t node, const Prospect *prospect)
{
    uint32_t bin = place / BIN_PLACES;
    bins->places[node] = place;
    bins->nodes[place] = node;
    tiles_set(bins->tiles, place, prospect);
    if (bins->bins[bin].kind != UNSORTED)
        tiles_widen(bins->lows, bins->highs, bin, prospect);
}

/* No search then finds the bin by its bounds. */
static void void_bounds(Bins *bins, uint32_t bin)
{
    set_bounds(bins, bin, &(Prospect){.free = NO_HEADROOM});
}

static uint32_t open_bin(Bins *bins, uint32_t kind, const Prospect *first)
{
    uint32_t bin = bins->first_empty != 0 ? bins->first_empty : bins->bin_count++;
    bins->first_empty = bins->bins[bin].older;
    bins->bins[bin] = (Bin){.kind = kind, .older = bins->newest[kind]};
    if (kind == UNSORTED) {
        void_bounds(bins, bin);
    } else {
        set_bounds(bins, bin, first);
        bins->kind_count += bins->newest[kind] == 0;
    }
    return bins->newest[kind] = bin;
}

static void close_bin(Bins *bins, uint32_t number)
{
    Bin *bin = &bins->bins[number];
    bins->newest[bin->kind] = bin->older;
    bins->kind_count -= bin->kind != UNSORTED && bin->older == 0;
    bin->older = bins->first_empty;
    bins->first_empty = number;
    void_bounds(bins, number);
}

void bins_remove(Bins *bins, uint32_t node)
{
    uint32_t place = bins->places[node];
    if (place == 0)
        return;
    Bin *own = &bins->bins[place / BIN_PLACES];
    uint32_t newest = bins->newest[own->kind];
    uint32_t last = newest * BIN_PLACES + --bins->bins[newest].count;
    if (last != place) {
        Prospect moved = tiles_get(bins->tiles, last);
        store(bins, place, bins->nodes[last], &moved);
    }
    own->departures++;
    if (bins->bins[newest].count == 0)
        close_bin(bins, newest);
    bins->places[node] = 0;
    bins->node_count--;
}

void bins_put(Bins *bins, uint32_t node, const Prospect *prospect)
{
    uint32_t kind = choose_kind(bins, prospect);
    uint32_t place = bins->places[node];
    if (place != 0 && bins->bins[place / BIN_PLACES].kind == kind) {
        bins->bins[place / BIN_PLACES].departures++;
    } else {
        bins_remove(bins, node);
        uint32_t bin = bins->newest[kind];
        if (bin == 0 || bins->bins[bin].count == BIN_PLACES)
            bin = open_bin(bins, kind, prospect);
        place = bin * BIN_PLACES + bins->bins[bin].count++;
        bins->node_count++;
    }
    store(bins, place, node, prospect);
}

void bins_tighten(Bins *bins, uint32_t number)
{
    Bin *bin = &bins->bins[number];
    if (bin->departures < DEPARTURES_TO_TIGHTEN)
        return;
    bin->departures = 0;
    for (uint32_t i = 0; i < bin->count; i++) {
        Prospect prospect = tiles_get(bins->tiles, number * BIN_PLACES + i);
        if (i == 0)
            set_bounds(bins, number, &prospect);
        tiles_widen(bins->lows, bins->highs, number, &prospect);
    }
}
