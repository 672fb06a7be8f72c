/* A tour gives just the regions that have enough nodes, whatever the tours before it found. */
#include "model/region_tour.h"
#include "tests/support.h"

enum { BLOCK_NODES = 6, BLOCKS = 24, NODES = BLOCK_NODES * BLOCKS, TOURS = 20000 };
enum { WORDS = (NODES + WORD_BITS - 1) / WORD_BITS };

/* After its one job the cluster is idle, so every node in scope has room. */
static void run_in_blocks(Trial *trial)
{
    Text text = {0};
    text_printf(&text, "nodes = [{names = 'n[0-%d]', cpus = 1}]\n", NODES - 1);
    text_add(&text, "jobs = [{name = 'j', duration = 1, nodes = 2, cpus = 2}]\n");
    for (uint32_t block = 0; block < BLOCKS; block++)
        text_printf(&text, "[[blocks]]\nname = 'b%u'\nnodes = 'n[%u-%u]'\n", block,
                    block * BLOCK_NODES, (block + 1) * BLOCK_NODES - 1);
    ck_assert_msg(trial_run(trial, text_string(&text), &(TrialOptions){0}), "%s",
                  trial->error.text);
    ck_assert(text_free(&text));
}

/* Returns how many regions had enough nodes. */
static uint32_t check_tour(RegionTour *tour, const Attempt *attempt, const Word *scope,
                           uint32_t least_nodes)
{
    uint32_t size = attempt->shape->regions.blocks * BLOCK_NODES;
    uint32_t found = 0;
    region_tour_start(tour, attempt, scope, least_nodes);
    for (uint32_t first = 0; first < NODES; first += size) {
        if (bits_count_range(scope, first, first + size) < least_nodes)
            continue;
        const Word *region = region_tour_next(tour);
        REQUIRE(region != NULL);
        for (uint32_t node = 0; node < NODES; node++)
            REQUIRE(bits_has(region, node) ==
                    (bits_has(scope, node) && node / size == first / size));
        found++;
    }
    REQUIRE(region_tour_next(tour) == NULL);
    return found;
}

START_TEST(a_tour_gives_the_regions_with_enough_nodes)
{
    Trial trial;
    run_in_blocks(&trial);
    Replay *replay = &trial.run.replay;
    Shape shape = *replay->waiting.lanes.items[0]->shape;
    Attempt attempt = {.state = &replay->state, .shape = &shape};
    Random random = random_stream(1, "tours");
    Word scope[WORDS] = {0};
    uint32_t least_nodes = 1;
    uint32_t fruitless = 0;
    for (uint32_t tour = 0; tour < TOURS; tour++) {
        uint32_t node = random_below(&random, NODES);
        scope[node / WORD_BITS] ^= batch_of(node).bits;
        if (random_below(&random, 20) == 0)
            shape.regions.blocks = 1U << random_below(&random, 4);
        if (random_below(&random, 20) == 0)
            least_nodes = 1 + random_below(&random, 2 * SCATTERS);
        fruitless += check_tour(&replay->placer.search.tour, &attempt, scope, least_nodes) == 0;
    }
    ck_assert(fruitless > TOURS / 10 && fruitless < TOURS - TOURS / 10);
    trial_free(&trial);
}
END_TEST

void add_region_tour_tests(TCase *tests)
{
    tcase_add_test(tests, a_tour_gives_the_regions_with_enough_nodes);
}
