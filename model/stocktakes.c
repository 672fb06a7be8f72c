#include "model/stocktakes.h"

/* Adds a node to the sums, or takes it out if it is in them. */
static void toggle(const Stocktake *stocktake, const State *state, uint32_t index)
{
    const NodeState *node = state_node(state, index);
    bool is_in = bits_has(stocktake->nodes, index);
    free_totals_add(&stocktake->sums[node->pool][node->in_service], node, is_in ? -1 : 1);
    (is_in ? bits_remove : bits_add)(stocktake->nodes, index);
}

static bool init_stocktake(Stocktake *stocktake, Arena *arena, const Cluster *cluster)
{
    stocktake->nodes = cluster_node_set(cluster, arena, NULL);
    stocktake->sums = arena_alloc(arena, cluster->pools.count, sizeof *stocktake->sums);
    return stocktake->nodes && stocktake->sums;
}

/* Any stocktake gives the right answer, but one that was last asked the same has least to do. */
static const Stocktake *stocktake_for(Stocktakes *stocktakes, const Cluster *cluster,
                                      const Word *eligible, const Word *barred)
{
    for (size_t i = 0; i < stocktakes->made && i < MOST_STOCKTAKES; i++)
        if (stocktakes->items[i].eligible == eligible && stocktakes->items[i].barred == barred)
            return &stocktakes->items[i];
    Stocktake *stocktake = &stocktakes->items[stocktakes->made % MOST_STOCKTAKES];
    if (stocktakes->made < MOST_STOCKTAKES &&
        !init_stocktake(stocktake, stocktakes->arena, cluster))
        return NULL;
    stocktakes->made++;
    stocktake->eligible = eligible;
    stocktake->barred = barred;
    return stocktake;
}

static void forget_all(const Stocktake *stocktake, const Cluster *cluster)
{
    bits_clear(stocktake->nodes, cluster->node_words);
    for (size_t pool = 0; pool < cluster->pools.count; pool++)
        stocktake->sums[pool][false] = stocktake->sums[pool][true] = (FreeTotals){0};
}

const FreeTotals *stocktakes_sum_closed(Stocktakes *stocktakes, const State *state, uint32_t pool,
                                        const Word *eligible, const Word *barred)
{
    const Stocktake *stocktake = stocktake_for(stocktakes, state->cluster, eligible, barred);
    if (!stocktake)
        return NULL;
    if (state->cluster->takes_no_shortcuts)
        forget_all(stocktake, state->cluster);
    const Pool *stretch = &state->cluster->pools.items[pool];
    for (uint32_t i = 0; i < stretch->words; i++) {
        uint32_t word = stretch->first_word + i;
        Word closed = ~eligible[word] | (barred ? barred[word] : 0);
        for (Word odd = stretch->nodes[i] & (closed ^ stocktake->nodes[word]); odd != 0;
             odd &= odd - 1)
            toggle(stocktake, state, word * WORD_BITS + word_lowest(odd));
    }
    return stocktake->sums[pool];
}

void stocktakes_drop_node(Stocktakes *stocktakes, const State *state, uint32_t node)
{
    for (size_t i = 0; i < stocktakes->made && i < MOST_STOCKTAKES; i++)
        if (bits_has(stocktakes->items[i].nodes, node))
            toggle(&stocktakes->items[i], state, node);
}
