/* Ceilings, and the walks that leap by them on a cluster whose CPUs or memory run out first. */
#include "model/ceilings.h"
#include "sim/queue/queues.h"
#include "tests/support.h"

enum { MOST_WORDS = 70, STEPS = 3000, SEEDS = 6 };

static const uint32_t WORD_COUNTS[] = {1, 2, 3, 8, 33, MOST_WORDS};

static Ceiling draw_ceiling(Random *random)
{
    return (Ceiling){1 + random_below(random, 9), random_below(random, 9)};
}

static uint32_t scan_for_word(const Ceiling *words, uint32_t count, uint32_t from, Ceiling need)
{
    for (uint32_t word = from; word < count; word++)
        if (words[word].millicpus >= need.millicpus && words[word].memory >= need.memory)
            return word;
    return NONE;
}

START_TEST(ceilings_find_the_word_that_a_scan_does)
{
    uint32_t count = WORD_COUNTS[_i];
    Random random = random_stream(count, "ceilings");
    Arena arena = {0};
    Ceilings ceilings;
    Ceiling words[MOST_WORDS] = {0};
    uint32_t found = 0;
    ck_assert(ceilings_init(&ceilings, &arena, count));
    for (int step = 0; step < STEPS; step++) {
        uint32_t word = random_below(&random, count);
        Ceiling drawn = draw_ceiling(&random);
        if (random_below(&random, 3) == 0) {
            ceilings_raise(&ceilings, word, drawn);
            words[word] = ceiling_over(words[word], drawn);
        } else {
            words[word] = (Ceiling){min_i64(words[word].millicpus, drawn.millicpus),
                                    min_i64(words[word].memory, drawn.memory)};
            ceilings_lower(&ceilings, word, words[word]);
        }
        Ceiling top = {0};
        for (uint32_t i = 0; i < count; i++)
            top = ceiling_over(top, words[i]);
        REQUIRE(ceiling_covers(top, ceilings.tree[1])); /* or lowering would spare no search */

        Ceiling need = draw_ceiling(&random);
        uint32_t from = random_below(&random, count + 1);
        uint32_t expected = scan_for_word(words, count, from, need);
        REQUIRE(ceilings_next(&ceilings, from, need) == expected);
        found += expected != NONE;
    }
    ck_assert_uint_gt(found, STEPS / 20);
    ck_assert_uint_lt(found, STEPS - STEPS / 20);
    arena_free(&arena);
}
END_TEST

static const char *const ALLOCATORS[] = {"first-fit", "aligned-best-fit", "slurm"};

/* Even seeds have one pool, and so short walks. Nodes fail, and may come back short of GPUs. */
static void describe_crowded_cluster(Text *text, uint32_t seed, const char *allocator)
{
    static const char NODES[] = "[[nodes]]\nnames = '%c[1-200]'\ncpus = %u\nmemory = 100\n"
                                "gpus = [{count = 4, chunk_sizes = [1, 2, 4]}]\n";
    text_printf(text, "seed = %u\n[scheduler]\nallocator = '%s'\nbackfill_depth = 5\n", seed,
                allocator);
    text_printf(text, NODES, 'a', 10);
    if (seed % 2 != 0)
        text_printf(text, NODES, 'b', 7);
    text_printf(text,
                "[workload.failures]\nmean_time_between = '3d'\nrepair_time = '10m'\n"
                "[workload.generate]\njobs = %u\nload = 2\noverestimate = [1, 3]\n"
                "gpus = {1 = 60, 2 = 30, 8 = %u}\ncpus_per_gpu = %u\nmemory_per_gpu = [1, %u]\n",
                seed % 2 != 0 ? 1500 : 900, seed % 3 == 0 ? 10 : 0, 1 + seed % 3,
                seed % 3 == 0 ? 25 : 50);
}

static void run_or_fail(Run *run, Scenario *scenario, bool takes_shortcuts)
{
    Error error = ERROR_INIT;
    scenario->cluster.takes_no_shortcuts = !takes_shortcuts;
    ck_assert_msg(run_scenario(run, scenario, &(RunOptions){0}, &error), "%s", error.text);
}

/* Returns whether a walk leapt. */
static bool compare_runs(Scenario *scenario)
{
    Run leaping;
    Run walking;
    run_or_fail(&leaping, scenario, true);
    run_or_fail(&walking, scenario, false);
    ck_assert_msg(json_equal(json_object_get(leaping.report, "digest"),
                             json_object_get(walking.report, "digest")),
                  "seed %d differs under %s", (int)scenario->seed, scenario->queue->name);
    ck_assert(!(walking.replay.state.extras->kept & EXTRA_CEILINGS));
    bool has_leapt = leaping.replay.state.extras->kept & EXTRA_CEILINGS;
    run_free(&leaping);
    run_free(&walking);
    return has_leapt;
}

START_TEST(leaping_changes_no_placement)
{
    static const Queue *const QUEUES[] = {&FIFO_QUEUE, &GREEDY_QUEUE, &EASY_QUEUE, &BACKFILL_QUEUE};
    uint32_t leapt = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        Text text = {0};
        describe_crowded_cluster(&text, seed, ALLOCATORS[_i]);
        Scenario scenario;
        Error error = ERROR_INIT;
        ScenarioInputs inputs = {.path = "case.toml", .text = text_string(&text)};
        ck_assert_msg(scenario_load(&scenario, &inputs, &error), "%s", error.text);
        scenario.queue = QUEUES[(seed + (uint32_t)_i) % COUNT_OF(QUEUES)];
        leapt += compare_runs(&scenario);
        scenario_free(&scenario);
        ck_assert(text_free(&text));
    }
    ck_assert_uint_gt(leapt, SEEDS / 2);
}
END_TEST

void add_ceiling_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, ceilings_find_the_word_that_a_scan_does, WORD_COUNTS);
    ADD_TABLE_TEST(tests, leaping_changes_no_placement, ALLOCATORS);
}
