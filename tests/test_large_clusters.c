/* The short cuts that only clusters of some hundred nodes take change no placement. */
#include "sim/queue/queues.h"
#include "tests/support.h"

enum { SEEDS = 12, POOL_NODES = 200, UNIT_NODES = 5 };

static const char *const ALLOCATORS[] = {"first-fit", "aligned-best-fit", "slurm"};
static const char *const PRICING_ALLOCATORS[] = {"resource-best-fit", "fgd"};

/* CPUs or memory run out first. Even seeds have one pool, and so short walks. */
static void describe_crowded_cluster(Text *text, uint32_t seed)
{
    static const char NODES[] = "[[nodes]]\nnames = '%c[0-%d]'\ncpus = %u\nmemory = 100\n"
                                "gpus = [{count = 4, chunk_sizes = [1, 2, 4]}]\n";
    text_printf(text, NODES, 'a', POOL_NODES - 1, 10);
    if (seed % 2 != 0)
        text_printf(text, NODES, 'b', POOL_NODES - 1, 7);
    text_printf(text,
                "[workload.failures]\nmean_time_between = '3d'\nrepair_time = '10m'\n"
                "[workload.generate]\njobs = %u\nload = 2\noverestimate = [1, 3]\n"
                "gpus = {1 = 60, 2 = 30, 8 = %u}\ncpus_per_gpu = %u\nmemory_per_gpu = [1, %u]\n",
                seed % 2 != 0 ? 1500 : 900, seed % 3 == 0 ? 10 : 0, 1 + seed % 3,
                seed % 3 == 0 ? 25 : 50);
}

/* Parts of GPUs run out first. */
static void describe_shared_gpus(Text *text, uint32_t seed)
{
    Random random = random_stream(seed, "parts");
    text_printf(text, "[[nodes]]\nnames = 'n[1-%d]'\ncpus = 64\ngpus = [{count = %u}]\n",
                POOL_NODES, 1 + seed % 2);
    for (uint32_t job = 0; job < 4 * POOL_NODES; job++) {
        uint32_t milli = 100 * (1 + random_below(&random, 10));
        text_printf(text, "[[jobs]]\nname = %u\nat = %u\ngpus = 1\ngpu_milli = %u\n", job, job,
                    milli);
        text_printf(text, "duration = %u\ntime_limit = 2000\n", 1 + random_below(&random, 2000));
    }
}

/* Blocks, or switches that are cut off from each other. On odd seeds their nodes interleave. */
static void describe_regions(Text *text, uint32_t seed)
{
    enum { UNITS = POOL_NODES / UNIT_NODES };
    text_printf(text, "[[nodes]]\nnames = 'n[0-%d]'\ncpus = 8\ngpus = [{count = 2}]\n",
                POOL_NODES - 1);
    for (uint32_t unit = 0; unit < UNITS; unit++) {
        text_printf(text, "[[%s]]\nname = 'u%u'\nnodes = '", seed % 3 == 0 ? "switches" : "blocks",
                    unit);
        for (uint32_t i = 0; i < UNIT_NODES; i++)
            text_printf(text, "%sn%u", i > 0 ? "," : "",
                        seed % 2 != 0 ? i * UNITS + unit : unit * UNIT_NODES + i);
        text_add(text, "'\n");
    }
    text_add(text, "[workload.generate]\njobs = 1000\nload = 2\noverestimate = [1, 3]\n"
                   "gpus = {1 = 40, 2 = 20, 4 = 20, 8 = 15, 16 = 5}\n");
}

/* Runs of neighbours cross words and weights, and memory breaks those that have the GPUs. */
static void describe_contiguous_jobs(Text *text, uint32_t seed)
{
    static const char NODES[] = "[[nodes]]\nnames = '%c[0-%d]'\ncpus = 8\nmemory = 100\n"
                                "weight = %u\ngpus = [{count = 2}]\n";
    Random random = random_stream(seed, "runs");
    text_printf(text, NODES, 'a', WORD_BITS + 5, 1 + seed % 2);
    text_printf(text, NODES, 'b', WORD_BITS - 7 + (int)(seed % 3), 1);
    for (uint32_t job = 0; job < POOL_NODES; job++) {
        uint32_t nodes = 1 + random_below(&random, 6);
        uint32_t gpus = 1 + random_below(&random, 2);
        uint32_t memory = 1 + random_below(&random, 90);
        text_printf(text, "[[jobs]]\nname = %u\nat = %u\nduration = %u\n", job, job,
                    1 + random_below(&random, 150));
        text_printf(text, "sbatch = '--contiguous -t3 -N%u --gres=gpu:%u --mem=%u'\n", nodes, gpus,
                    memory);
    }
}

static void run_or_fail(Run *run, Scenario *scenario, bool takes_shortcuts)
{
    Error error = ERROR_INIT;
    scenario->cluster.takes_no_shortcuts = !takes_shortcuts;
    ck_assert_msg(run_scenario(run, scenario, &(RunOptions){0}, &error), "%s", error.text);
}

/* What shows that short cuts were taken. */
typedef struct {
    uint32_t leapt, kept_cohorts;
    uint64_t tries_spared;
} Signs;

static void compare_runs(Scenario *scenario, Signs *signs)
{
    Run quick;
    Run slow;
    run_or_fail(&quick, scenario, true);
    run_or_fail(&slow, scenario, false);
    ck_assert_msg(
        json_equal(json_object_get(quick.report, "digest"), json_object_get(slow.report, "digest")),
        "seed %d differs under %s", (int)scenario->seed, scenario->queue->name);
    ck_assert(!(slow.replay.state.extras->kept & EXTRA_CEILINGS));
    signs->leapt += (quick.replay.state.extras->kept & EXTRA_CEILINGS) != 0;
    signs->kept_cohorts += quick.replay.placer.cohorts.members != NULL;
    if (scenario->queue == &FIFO_QUEUE)
        signs->tries_spared +=
            slow.replay.placer.search.plan.tries - quick.replay.placer.search.plan.tries;
    run_free(&quick);
    run_free(&slow);
}

static Signs compare_seeds(void (*describe)(Text *, uint32_t), const char *allocator)
{
    static const Queue *const QUEUES[] = {&FIFO_QUEUE, &GREEDY_QUEUE, &EASY_QUEUE, &BACKFILL_QUEUE};
    Signs signs = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        Text text = {0};
        text_printf(&text, "seed = %u\n[scheduler]\nallocator = '%s'\nbackfill_depth = 5\n", seed,
                    allocator);
        describe(&text, seed);
        Scenario scenario;
        Error error = ERROR_INIT;
        ScenarioInputs inputs = {.path = "case.toml", .text = text_string(&text)};
        ck_assert_msg(scenario_load(&scenario, &inputs, &error), "%s", error.text);
        scenario.queue = QUEUES[seed * COUNT_OF(QUEUES) / SEEDS];
        compare_runs(&scenario, &signs);
        scenario_free(&scenario);
        ck_assert(text_free(&text));
    }
    return signs;
}

START_TEST(leaping_over_nodes_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_crowded_cluster, ALLOCATORS[_i]).leapt, SEEDS / 2);
}
END_TEST

START_TEST(leaping_over_full_gpus_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_shared_gpus, ALLOCATORS[_i]).leapt, SEEDS / 2);
}
END_TEST

START_TEST(passing_over_regions_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_regions, ALLOCATORS[_i]).tries_spared, 1000);
}
END_TEST

START_TEST(passing_over_short_runs_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_contiguous_jobs, "first-fit").tries_spared, 1000);
}
END_TEST

START_TEST(pricing_cohorts_changes_no_placement)
{
    const char *allocator = PRICING_ALLOCATORS[_i];
    ck_assert_uint_gt(compare_seeds(describe_crowded_cluster, allocator).kept_cohorts, SEEDS / 2);
    ck_assert_uint_gt(compare_seeds(describe_shared_gpus, allocator).kept_cohorts, SEEDS / 2);
    ck_assert_uint_gt(compare_seeds(describe_regions, allocator).kept_cohorts, SEEDS / 2);
}
END_TEST

void add_large_cluster_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, pricing_cohorts_changes_no_placement, PRICING_ALLOCATORS);
    ADD_TABLE_TEST(tests, leaping_over_nodes_changes_no_placement, ALLOCATORS);
    ADD_TABLE_TEST(tests, leaping_over_full_gpus_changes_no_placement, ALLOCATORS);
    ADD_TABLE_TEST(tests, passing_over_regions_changes_no_placement, ALLOCATORS);
    tcase_add_test(tests, passing_over_short_runs_changes_no_placement);
}
