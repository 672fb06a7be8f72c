#include "sim/alloc/lifetime/undercut.h"

/* The cheapest node so far. */
typedef struct {
    double cost;
    uint32_t node, slot;
} Offer;

static inline void consider(const Tender *tender, uint32_t node, double cost, Offer *best)
{
    if (cost > best->cost)
        return;
    uint32_t slot = tender->outlooks->slots[node];
    if ((cost < best->cost || slot < best->slot) && tender->suits(tender->context, node))
        *best = (Offer){cost, node, slot};
}

static void search_bin(const Tender *tender, size_t bin, Offer *best)
{
    const Bins *bins = &tender->outlooks->bins;
    const uint32_t *nodes = &bins->nodes[bin * BIN_PLACES];
    double costs[BIN_PLACES];
    Word cheap = tiles_price(&bins->tiles[bin * BIN_PLACES / TILE_LANES], bins->bins[bin].count,
                             tender->tariff, best->cost, costs);
    for (; cheap != 0; cheap &= cheap - 1)
        consider(tender, nodes[word_lowest(cheap)], costs[word_lowest(cheap)], best);
}

/* Lists and counts the sorted bins that may have a node which costs no more than `ceiling`. */
static size_t list_leads(const Tender *tender, double ceiling)
{
    const Bins *bins = &tender->outlooks->bins;
    size_t count = 0;
    for (uint32_t first = 0; first < bins->bin_count; first += WORD_BITS) {
        double bounds[WORD_BITS];
        Word hopeful = tiles_price_between(
            &bins->lows[first / TILE_LANES], &bins->highs[first / TILE_LANES],
            min_u32(bins->bin_count - first, WORD_BITS), tender->tariff, ceiling, bounds);
        for (; hopeful != 0; hopeful &= hopeful - 1)
            tender->leads[count++] =
                (Lead){bounds[word_lowest(hopeful)], first + word_lowest(hopeful)};
    }
    return count;
}

static void put_best_first(Lead *leads, size_t count)
{
    size_t place = 0;
    Lead best = leads[0];
    for (size_t i = 1; i < count; i++)
        if (leads[i].bound < best.bound)
            best = leads[place = i];
    leads[place] = leads[0];
    leads[0] = best;
}

/* The most promising bin mostly rules out the others. */
static void search_sorted_bins(const Tender *tender, Offer *best)
{
    size_t count = list_leads(tender, best->cost);
    put_best_first(tender->leads, count);
    for (const Lead *lead = tender->leads; lead < tender->leads + count; lead++) {
        if (lead->bound <= best->cost) {
            search_bin(tender, lead->bin, best);
            bins_tighten(&tender->outlooks->bins, lead->bin);
        }
    }
}

uint32_t undercut(const Tender *tender, uint32_t rival)
{
    const Bins *bins = &tender->outlooks->bins;
    /* No slot comes before 0, so the rival wins a tie. */
    Offer best = {tiles_price_one(bins->tiles, bins->places[rival], tender->tariff), rival, 0};
    if (bins->kind_count > 0)
        search_sorted_bins(tender, &best);
    for (uint32_t bin = bins->newest[UNSORTED]; bin != 0; bin = bins->bins[bin].older)
        search_bin(tender, bin, &best);
    return best.node;
}
