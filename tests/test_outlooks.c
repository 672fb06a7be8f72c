/* lifetime-fit's outlooks and their search, against a plain array and a scan of it. */
#include <string.h>

#include "sim/alloc/lifetime/undercut.h"
#include "tests/support.h"

enum { SEEDS = 4, NODES = 3 * FEWEST_TO_SORT + 1, ROUNDS = 1200, CHANGES = 8, TIDE = 300 };

typedef struct {
    Prospect prospect;
    chunksim_time stale_at;
    bool is_open, suits;
} Plain;

typedef struct {
    Outlooks outlooks;
    Plain nodes[NODES];
    Random random;
    chunksim_time now;
    uint32_t variety; /* few sorts of node fill many bins each, and many use up the kinds */
} Twins;

/* What the rounds have met, to show that they reach it. */
static struct {
    uint32_t undercuts, ties, rounds_unsorted, rounds_sorted, most_kinds, most_bins;
} seen;

/* A step at one horizon. The chances are coarse, so that costs tie. */
static Prospect draw_prospect(Twins *twins)
{
    Random *random = &twins->random;
    uint32_t step = random_below(random, twins->variety);
    Prospect prospect;
    for (unsigned i = 0; i < HORIZONS; i++)
        prospect.empty[i] = (i > step ? 0.92 : 0) + 0.04 * random_below(random, i % 4 ? 1 : 3);
    if (random_below(random, 8) == 0) /* so that one node alone may set a bound */
        prospect.empty[0] += 0.01 * random_unit(random);
    for (unsigned i = 0; i < RESOURCES; i++)
        prospect.free.of[i] = 2 + random_below(random, twins->variety);
    return prospect;
}

static Tariff draw_tariff(Twins *twins)
{
    Tariff tariff;
    for (unsigned i = 0; i < HORIZONS; i++)
        tariff.prices[i] = random_unit(&twins->random) - 0.5;
    for (unsigned i = 0; i < RESOURCES; i++)
        tariff.least.of[i] = random_below(&twins->random, 2 + twins->variety);
    return tariff;
}

/* The open nodes become many, and then few, by turns. */
static void change_a_node(Twins *twins)
{
    bool is_rising = twins->now / TIDE % 2 == 0;
    uint32_t node = random_below(&twins->random, NODES);
    Plain *plain = &twins->nodes[node];
    plain->stale_at = 0;
    plain->suits = random_below(&twins->random, 4) > 0;
    if (random_below(&twins->random, 5) == 0) {
        outlooks_void(&twins->outlooks, node);
        return;
    }
    plain->is_open = (random_below(&twins->random, 8) > 0) == is_rising;
    outlooks_note_change(&twins->outlooks, node, plain->is_open);
}

static void refresh(Twins *twins, uint32_t rival)
{
    uint32_t stale[NODES];
    uint32_t count = outlooks_list_stale(&twins->outlooks, rival, twins->now, stale);
    for (uint32_t i = 0; i < count; i++) {
        Plain *plain = &twins->nodes[stale[i]];
        REQUIRE(twins->now >= plain->stale_at && (plain->is_open || stale[i] == rival));
        plain->prospect = draw_prospect(twins);
        plain->stale_at = twins->now + 1 + random_below(&twins->random, TIDE);
        outlooks_set(&twins->outlooks, stale[i], &plain->prospect, plain->stale_at);
    }
    for (uint32_t node = 0; node < NODES; node++) {
        const Plain *plain = &twins->nodes[node];
        uint32_t slot = twins->outlooks.slots[node];
        REQUIRE(twins->outlooks.nodes[slot] == node);
        REQUIRE((slot < twins->outlooks.open_count) == plain->is_open);
        REQUIRE(twins->now < plain->stale_at || (!plain->is_open && node != rival));
    }
}

static double cost_of(const Plain *plain, const Tariff *tariff)
{
    double cost = 0;
    for (unsigned i = 0; i < HORIZONS; i++)
        cost += tariff->prices[i] * plain->prospect.empty[i];
    return cost;
}

static bool would_do(const Plain *plain, const Tariff *tariff)
{
    for (unsigned i = 0; i < RESOURCES; i++)
        if (plain->prospect.free.of[i] < tariff->least.of[i])
            return false;
    return plain->suits;
}

static uint32_t scan_for_cheapest(const Twins *twins, const Tariff *tariff, uint32_t best)
{
    double least = cost_of(&twins->nodes[best], tariff);
    for (uint32_t slot = 0; slot < twins->outlooks.open_count; slot++) {
        uint32_t node = twins->outlooks.nodes[slot];
        if (!would_do(&twins->nodes[node], tariff))
            continue;
        double cost = cost_of(&twins->nodes[node], tariff);
        seen.ties += cost == least && node != best;
        if (cost < least) {
            least = cost;
            best = node;
        }
    }
    return best;
}

static bool suits(const void *nodes, uint32_t node)
{
    return ((const Plain *)nodes)[node].suits;
}

static void check_bounds(const Twins *twins, uint32_t node)
{
    const Bins *bins = &twins->outlooks.bins;
    uint32_t bin = bins->places[node] / BIN_PLACES;
    if (!twins->nodes[node].is_open || bins->bins[bin].kind == UNSORTED)
        return;
    const Prospect *own = &twins->nodes[node].prospect;
    Prospect low = tiles_get(bins->lows, bin);
    Prospect high = tiles_get(bins->highs, bin);
    for (unsigned i = 0; i < HORIZONS; i++)
        REQUIRE(low.empty[i] <= own->empty[i] && own->empty[i] <= high.empty[i]);
    for (unsigned i = 0; i < RESOURCES; i++)
        REQUIRE(own->free.of[i] <= high.free.of[i]);
}

static void play_round(Twins *twins, Lead *leads)
{
    for (int i = 0; i < CHANGES; i++)
        change_a_node(twins);
    uint32_t rival = random_below(&twins->random, NODES);
    refresh(twins, rival);
    Tariff tariff = draw_tariff(twins);
    uint32_t found =
        undercut(&(Tender){&twins->outlooks, leads, &tariff, suits, twins->nodes}, rival);
    REQUIRE(found == scan_for_cheapest(twins, &tariff, rival));
    for (uint32_t node = 0; node < NODES; node++)
        check_bounds(twins, node);

    const Bins *bins = &twins->outlooks.bins;
    REQUIRE(bins->bin_count <= bins_needed(NODES) && bins->kind_count <= bins->most_kinds);
    seen.undercuts += found != rival;
    seen.rounds_sorted += bins->kind_count > 0;
    seen.rounds_unsorted += bins->newest[UNSORTED] != 0;
    seen.most_kinds = max_u32(seen.most_kinds, bins->kind_count);
    seen.most_bins = max_u32(seen.most_bins, bins->bin_count);
}

/* It is an allocator's start only because memory comes from a replay. */
static void play_rounds(void *self, const chunksim_view *view)
{
    Twins *twins = self;
    twins->random = random_stream(chunksim_seed(view), "outlooks");
    twins->variety = chunksim_seed(view) % 2 ? HORIZONS : 2;
    outlooks_init(&twins->outlooks, NODES, view);
    Lead *leads = chunksim_alloc(view, bins_needed(NODES), sizeof(Lead));
    for (twins->now = 1; twins->now < ROUNDS; twins->now++)
        play_round(twins, leads);
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
}

START_TEST(the_search_finds_the_node_that_a_scan_does)
{
    static const chunksim_allocator PLAYER = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                              .name = "player",
                                              .self_size = sizeof(Twins),
                                              .start = play_rounds,
                                              .choose_nodes = choose_nodes,
                                              .choose_gpus = choose_first_chunk};
    char text[100];
    (void)snprintf(text, sizeof text,
                   "seed = %d\nnodes = [{ names = 'n1', cpus = 1 }]\njobs = [{ name = 'a' }]", _i);
    memset(&seen, 0, sizeof seen);
    Trial trial;
    ck_assert_msg(trial_run(&trial, text, &(TrialOptions){.allocator = &PLAYER}), "%s",
                  trial.error.text);
    trial_free(&trial);
    ck_assert(seen.undercuts > ROUNDS / 2 && seen.ties > ROUNDS / 10);
    ck_assert(seen.rounds_sorted > ROUNDS / 4 && seen.rounds_unsorted > ROUNDS / 4);
    if (_i % 2)
        ck_assert_uint_eq(seen.most_kinds, NODES / NODES_PER_KIND);
    else
        ck_assert_uint_gt(seen.most_bins, seen.most_kinds + 4);
}
END_TEST

void add_outlook_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_search_finds_the_node_that_a_scan_does, 0, SEEDS);
}
