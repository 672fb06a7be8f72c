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

/*
 * Two long runs of idle nodes, of which the first is the longer unless its node 200 is of no use.
 * Jobs that need all the CPUs take the shortest run.
 */
static void describe_idle_runs(Text *text, uint32_t seed)
{
    static const char NODES[] = "[[nodes]]\nnames = 'n[%s]'\ncpus = 8\nmemory = %u\n";
    static const char *const OBSTACLES[] = {
        "",
        "", /* it has less memory */
        "[[events]]\nat = 0\ndown = 'n200'\n",
        "[[events]]\nat = 0\nregister = {nodes = 'n200', cpus = 4}\n",
        "[[jobs]]\nname = 'a'\nat = 0\nduration = 99\nsbatch = '-w n200'\n",
        "[[reservations]]\nname = 'r'\nnodes = 'n200'\nstart = 0\nduration = 99\n",
    };
    size_t obstacle = seed % COUNT_OF(OBSTACLES);
    text_add(text, "fast_schedule = 0\n");
    text_printf(text, NODES, "0-199", 8);
    text_printf(text, NODES, "200", obstacle == 1 ? 4 : 8);
    text_printf(text, NODES, "201-699", 8);
    text_add(text, OBSTACLES[obstacle]);
    text_add(text, "[[jobs]]\nname = 'b'\nat = 1\nduration = 9\n"
                   "sbatch = '--contiguous -N2 -c8 --mem=8 -x n420'\n");
}

/* Jobs keep to racks, partitions or named nodes, which begin and end within words. */
static void describe_narrow_jobs(Text *text, uint32_t seed)
{
    uint32_t rack_nodes = seed % 4 == 0 ? 17 : 45;
    uint32_t racks = POOL_NODES / rack_nodes + 1;
    Random random = random_stream(seed, "racks");
    bool has_blocks = seed % 2 != 0;
    for (uint32_t rack = 0; rack < racks; rack++) {
        uint32_t first = rack * rack_nodes;
        text_printf(text, "[[nodes]]\nnames = 'n[%u-%u]'\ncpus = %u\nfeatures = 'r%u'\n", first,
                    first + rack_nodes - 1, 4 + rack % 3, rack);
        if (has_blocks)
            text_printf(text, "[[blocks]]\nname = 'b%u'\nnodes = 'n[%u-%u]'\n", rack, first,
                        first + rack_nodes - 1);
        text_printf(text, "[[partitions]]\nname = 'p%u'\nnodes = 'n[%u-%u]'\n", rack,
                    seed % 3 == 0 ? 0 : first, racks * rack_nodes - 1);
    }
    for (uint32_t job = 0; job < POOL_NODES; job++) {
        uint32_t rack = random_below(&random, racks);
        uint32_t partition = random_below(&random, rack + 1);
        uint32_t cpus = 1 + random_below(&random, 4);
        uint32_t number = random_below(&random, rack_nodes);
        text_printf(text, "[[jobs]]\nname = %u\nat = %u\nduration = %u\n", job,
                    (2 + seed % 4) * job, 1 + random_below(&random, 150));
        text_printf(text, "sbatch = '-t3 -c%u -p p%u ", cpus, partition);
        if (job % 3 == 0)
            text_printf(text, "-w n%u'\n", rack * rack_nodes + number);
        else
            text_printf(text, "-C r%u -N%u%s'\n", rack, 1 + number,
                        has_blocks && job % 20 == 19 ? " --exclusive=topo" : "");
    }
}

#define EIGHT_TIMES(text) text text text text text text text text

/* Sockets run out of cores while they have GPUs. Some GPUs are on none, or past the first word. */
static void describe_bound_jobs(Text *text, uint32_t seed)
{
    static const char *const GPUS[] = {
        "{count = 4, socket = [0, 0, 1, 1], chunk_sizes = [1, 2, 4]}",
        "{count = 4, socket = [0, 1, 0, 1]}",
        "{count = 2, socket = [0, 0]}, {type = 'b', count = 2}",
        "{count = 64, socket = [" EIGHT_TIMES(
            EIGHT_TIMES("0,")) "]}, {type = 'b', count = 2, socket = [1, 1]}",
    };
    Random random = random_stream(seed, "binding");
    size_t kind = seed % COUNT_OF(GPUS);
    text_printf(text,
                "[[nodes]]\nnames = 'n[1-%d]'\nsockets = 2\ncores_per_socket = 6\ngpus = [%s]\n",
                2 * POOL_NODES, GPUS[kind]);
    for (uint32_t job = 0; job < 4 * POOL_NODES; job++) {
        uint32_t gpus = 1 + random_below(&random, 2);
        uint32_t cpus = 1 + random_below(&random, 4 * gpus + 2);
        text_printf(text, "[[jobs]]\nname = %u\nat = %u\nduration = %u\n", job, job / 10,
                    1 + random_below(&random, 300));
        text_printf(text, "sbatch = '-t5 -N1 -c%u --gres=gpu:%s%u%s'\n", cpus,
                    kind > 1 && job % 2 == 0 ? "b:" : "", gpus,
                    job % 3 != 0 ? " --gres-flags=enforce-binding" : "");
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
    uint32_t leapt, kept_cohorts, followed_idle, narrow_lanes;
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
    signs->kept_cohorts += quick.replay.placer.cohorts.of_node != NULL;
    signs->followed_idle += (quick.replay.state.extras->kept & EXTRA_IDLE) != 0;
    for (size_t i = 0; i < quick.replay.waiting.lanes.count; i++) {
        const Lane *lane = quick.replay.waiting.lanes.items[i];
        signs->narrow_lanes += lane && lane->shape->extent.words < scenario->cluster.node_words;
    }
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

START_TEST(passing_over_idle_words_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_idle_runs, "first-fit").followed_idle, SEEDS / 2);
}
END_TEST

START_TEST(keeping_to_a_shapes_words_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_narrow_jobs, ALLOCATORS[_i]).narrow_lanes, 1000);
}
END_TEST

START_TEST(ruling_out_sockets_changes_no_placement)
{
    ck_assert_uint_gt(compare_seeds(describe_bound_jobs, ALLOCATORS[_i]).leapt, 0);
}
END_TEST

static void check_order_of_lanes(void *most_lanes, Replay *replay, Job *no_job)
{
    const Waiting *waiting = &replay->waiting;
    size_t with_entries = 0;
    for (size_t i = 0; i < waiting->lanes.count; i++)
        with_entries += waiting->lanes.items[i] && waiting->lanes.items[i]->entries.count > 0;
    REQUIRE(waiting->busy.count == with_entries);
    for (size_t i = 1; i < waiting->busy.count; i++)
        REQUIRE(key_precedes(lane_head(waiting->busy.items[i - 1])->key,
                             lane_head(waiting->busy.items[i])->key));
    *(size_t *)most_lanes = max_u64(*(size_t *)most_lanes, with_entries);
}

START_TEST(many_lanes_stay_in_the_order_of_their_heads)
{
    static const Observer CHECKER = {.at = {[JOBS_LEFT_WAITING] = check_order_of_lanes}};
    Random random = random_stream(1, "lanes");
    Text text = {0};
    text_add(&text, "[[nodes]]\nnames = 'n[1-4]'\ncpus = 100\n");
    for (uint32_t job = 0; job < 2 * POOL_NODES; job++)
        text_printf(&text, "[[jobs]]\nname = %u\nat = %u\nduration = 20\ncpus = %u\n", job, job,
                    1 + random_below(&random, 100));
    size_t most_lanes = 0;
    Trial trial;
    TrialOptions options = {.queue = "greedy", .observer = {&CHECKER, &most_lanes}};
    ck_assert_msg(trial_run(&trial, text_string(&text), &options), "%s", trial.error.text);
    ck_assert_uint_gt(most_lanes, 64);
    trial_free(&trial);
    ck_assert(text_free(&text));
}
END_TEST

static void check_hint(void *hints, Replay *replay, Job *job)
{
    REQUIRE(job->state == JOB_RUNNING && job->ticket == timers_first(&replay->timers)->ticket);
    ++*(uint32_t *)hints;
}

/* Failures leave timers that no longer count, and have some whose subjects are not jobs. */
START_TEST(only_a_running_job_is_said_to_end_next)
{
    static const Observer CHECKER = {.at = {[JOB_ENDING_NEXT] = check_hint}};
    static const char SCENARIO[] =
        "nodes = [{names = 'n[1-2048]', cpus = 8, gpus = [{count = 8}]}]\n"
        "workload.failures = {mean_time_between = '1d', repair_time = '10m'}\n"
        "workload.generate = {jobs = 2000, load = 0.9}\n";
    uint32_t hints = 0;
    Trial trial;
    ck_assert_msg(trial_run(&trial, SCENARIO, &(TrialOptions){.observer = {&CHECKER, &hints}}),
                  "%s", trial.error.text);
    ck_assert_uint_gt(hints, 1000);
    trial_free(&trial);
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
    ADD_TABLE_TEST(tests, keeping_to_a_shapes_words_changes_no_placement, ALLOCATORS);
    ADD_TABLE_TEST(tests, ruling_out_sockets_changes_no_placement, ALLOCATORS);
    tcase_add_test(tests, only_a_running_job_is_said_to_end_next);
    tcase_add_test(tests, many_lanes_stay_in_the_order_of_their_heads);
    tcase_add_test(tests, passing_over_idle_words_changes_no_placement);
    tcase_add_test(tests, passing_over_short_runs_changes_no_placement);
}
