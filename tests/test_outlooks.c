/* lifetime-fit's table of chances, against a plain array by node. */
#include <math.h>

#include "sim/alloc/lifetime/outlooks.h"
#include "tests/support.h"

enum { NODES = 3 * TILE_SLOTS - 1, TILES = NODES / TILE_SLOTS + 1, STEPS = 2000, AMOUNTS = 4 };

typedef struct {
    double empty[HORIZONS];
    chunksim_time stale_at;
    Headroom free;
    bool is_open;
} Plain;

static void draw_chances(Random *random, double *chances)
{
    for (unsigned i = 0; i < HORIZONS; i++)
        chances[i] = random_unit(random);
}

static Headroom draw_headroom(Random *random)
{
    double gpus = random_below(random, AMOUNTS);
    return (Headroom){gpus, random_below(random, AMOUNTS)};
}

static void change_a_node(Outlooks *outlooks, Plain *plain, Random *random)
{
    uint32_t node = random_below(random, NODES);
    uint32_t kind = random_below(random, 5);
    plain[node].stale_at = 0;
    if (kind == 0) {
        outlooks_void(outlooks, node);
    } else if (kind == 1) {
        plain[node].is_open = random_below(random, 2) != 0;
        outlooks_note_change(outlooks, node, plain[node].is_open);
    } else {
        draw_chances(random, plain[node].empty);
        plain[node].stale_at = 1 + (chunksim_time)random_below(random, STEPS);
        plain[node].free = draw_headroom(random);
        outlooks_set(outlooks, node, plain[node].empty, plain[node].free, plain[node].stale_at);
    }
}

/* The costs must agree to the bit, or a tie could go to another node. */
static bool agrees(const Outlooks *outlooks, const Plain *plain, uint32_t node,
                   const double *prices, Headroom least)
{
    uint32_t slot = outlooks->slots[node];
    double cost = 0;
    for (unsigned i = 0; i < HORIZONS; i++)
        cost += prices[i] * plain->empty[i];
    bool has_enough = plain->free.gpus >= least.gpus && plain->free.millicpus >= least.millicpus;
    double listed = has_enough ? cost : HUGE_VAL;
    return outlooks->nodes[slot] == node && (slot < outlooks->open_count) == plain->is_open &&
           outlooks->stale_at[slot] == plain->stale_at &&
           (plain->stale_at == 0 || (outlooks_price(outlooks, node, prices) == cost &&
                                     (!plain->is_open || outlooks->costs[slot] == listed)));
}

START_TEST(chances_follow_their_nodes_from_slot_to_slot)
{
    uint32_t slots[NODES];
    uint32_t nodes[NODES];
    chunksim_time stale_at[NODES] = {0};
    Tile tiles[TILES] = {0};
    double costs[TILES * TILE_SLOTS];
    Outlooks outlooks = {0, slots, nodes, stale_at, tiles, costs};
    Plain plain[NODES] = {0};
    for (uint32_t node = 0; node < NODES; node++)
        slots[node] = nodes[node] = node;

    Random random = random_stream(1, "outlooks");
    for (int step = 0; step < STEPS; step++) {
        double prices[HORIZONS];
        draw_chances(&random, prices);
        change_a_node(&outlooks, plain, &random);
        Headroom least = draw_headroom(&random);
        outlooks_price_open(&outlooks, prices, least);
        for (uint32_t node = 0; node < NODES; node++)
            ck_assert_msg(agrees(&outlooks, &plain[node], node, prices, least),
                          "node %u at step %d", node, step);
    }
}
END_TEST

void add_outlook_tests(TCase *tests)
{
    tcase_add_test(tests, chances_follow_their_nodes_from_slot_to_slot);
}
