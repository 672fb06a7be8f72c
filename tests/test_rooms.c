/* What an allocator is told in bulk, against what it is told node by node and GPU by GPU. */
#include <stdlib.h>
#include <string.h>

#include "tests/support.h"

enum { SEEDS = 60, MOST_NODES = 1024 };

static const char *const QUEUES[] = {"greedy", "backfill"};

/* What the comparisons have met, to show that the scenarios reach it. */
static struct {
    uint64_t joined_nodes, nodes_with_least_gpus, nodes_with_least_cpus, nodes_near_least_memory;
    uint32_t shared_milli; /* on the first node, the last time */
} seen;

static int64_t unheld_memory(const chunksim_view *view, uint32_t node)
{
    int64_t memory = chunksim_node_memory(view, node);
    for (const chunksim_job *job = NULL; (job = chunksim_next_running(view, job));)
        for (uint32_t i = 0; i < chunksim_job_node_count(job); i++)
            memory -= chunksim_job_node(job, i) == node ? chunksim_job_memory(job, i) : 0;
    return memory;
}

static void compare_least(const chunksim_view *view, const chunksim_plan *plan, uint32_t node)
{
    uint32_t least = chunksim_plan_least_gpus(plan);
    uint32_t whole = chunksim_node_vacancy(view, node).whole;
    REQUIRE(least <= whole);
    seen.nodes_with_least_gpus += least == whole && least > 1;

    double least_cpus = (double)chunksim_plan_least_millicpus(plan) / MILLI;
    double free_cpus = chunksim_node_free_cpus(view, node);
    REQUIRE(least_cpus <= free_cpus);
    seen.nodes_with_least_cpus += least_cpus == free_cpus && least_cpus > 1;

    if (chunksim_is_trial(view)) /* which lists jobs that hold nothing any more */
        return;
    int64_t unheld = unheld_memory(view, node);
    REQUIRE(chunksim_plan_least_memory(plan) <= unheld);
    REQUIRE(chunksim_node_free_memory(view, node) <= unheld);
    seen.nodes_near_least_memory += 2 * chunksim_plan_least_memory(plan) > unheld;
}

static void compare_list(const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_stretch stretches[MOST_NODES];
    REQUIRE(chunksim_node_count(view) <= MOST_NODES);
    const chunksim_stretch *end = stretches + chunksim_plan_list(plan, view, stretches);
    uint32_t node = chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER);
    for (const chunksim_stretch *stretch = stretches; stretch < end; stretch++) {
        for (uint32_t i = 0; i < stretch->count; i++, node = chunksim_plan_next(plan)) {
            chunksim_room room = chunksim_plan_room(plan, node);
            REQUIRE(node == stretch->first + i);
            REQUIRE(chunksim_node_weight(view, node) == stretch->weight);
            compare_least(view, plan, node);
            REQUIRE(memcmp(&room, &stretch->room, sizeof room) == 0);
        }
        seen.joined_nodes += stretch->count - 1;
    }
    REQUIRE(node == CHUNKSIM_NONE);
}

static void compare_vacancy(const chunksim_view *view, uint32_t node)
{
    chunksim_vacancy sum = {0};
    for (uint32_t gpu = 0; gpu < chunksim_node_gpus(view, node); gpu++) {
        sum.whole += chunksim_gpu_is_free(view, node, gpu);
        sum.shared_milli += chunksim_gpu_free_milli(view, node, gpu) % MILLI;
    }
    chunksim_vacancy vacancy = chunksim_node_vacancy(view, node);
    REQUIRE(vacancy.whole == sum.whole && vacancy.shared_milli == sum.shared_milli);
    if (node == 0)
        seen.shared_milli = sum.shared_milli;
}

static void compare_and_choose(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_set_cores(plan, CHUNKSIM_CORES_FIRST_NEAR_GPUS);
    compare_list(view, plan);
    chunksim_plan_set_cores(plan, CHUNKSIM_CORES_FOLLOW_GPUS);
    compare_list(view, plan);
    for (uint32_t node = 0; node <= chunksim_node_count(view); node++)
        compare_vacancy(view, node);
    chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
    compare_list(view, plan);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_best_chunk(pick);
}

static const chunksim_allocator COMPARING = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .name = "comparing",
    .summary = "",
    .choose_nodes = compare_and_choose,
    .choose_gpus = choose_gpus,
};

START_TEST(bulk_answers_equal_single_ones)
{
    memset(&seen, 0, sizeof seen);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Trial trial;
        char *text = random_scenario(seed);
        REQUIRE(text != NULL);
        if (!trial_run(&trial, text, &(TrialOptions){.allocator = &COMPARING, .queue = QUEUES[_i]}))
            ck_abort_msg("seed %d: %s", (int)seed, trial.error.text);
        trial_free(&trial);
        free(text);
    }
    ck_assert_uint_gt(seen.joined_nodes, SEEDS);
    ck_assert_uint_gt(seen.nodes_with_least_gpus, SEEDS);
    ck_assert_uint_gt(seen.nodes_with_least_cpus, SEEDS);
    ck_assert_uint_gt(seen.nodes_near_least_memory, SEEDS);
}
END_TEST

START_TEST(idle_nodes_have_the_room_of_their_own_pool_in_any_word)
{
    static const char *const TEXT = "nodes = [{names = 'a[1-70]', cpus = 2, weight = 2},\n"
                                    "         {names = 'b[1-130]', cpus = 3, weight = 2},\n"
                                    "         {names = 'c[1-70]', cpus = 4, weight = 1}]\n"
                                    "jobs = [{name = 'wide', sbatch = '-n 500', duration = 60},\n"
                                    "        {name = 'next', sbatch = '-n 9', duration = 60}]\n";
    memset(&seen, 0, sizeof seen);
    Trial trial;
    if (!trial_run(&trial, TEXT, &(TrialOptions){.allocator = &COMPARING}))
        ck_abort_msg("%s", trial.error.text);
    trial_free(&trial);
    ck_assert_uint_gt(seen.joined_nodes, 0);
}
END_TEST

START_TEST(a_vacancy_leaves_out_a_shared_gpu_that_is_lost)
{
    static const char *const TEXT =
        "scheduler = {fast_schedule = 0}\n"
        "nodes = [{names = 'n1', cpus = 8, gpus = [{count = 2}]}]\n"
        "events = [{at = 5, register = {nodes = 'n1', gpus = 1}}]\n"
        "jobs = [{name = 'a', gpus = 1, gpu_milli = 700, duration = 60},\n"
        "        {name = 'b', gpus = 1, gpu_milli = 600, duration = 60},\n"
        "        {name = 'c', gpus = 1, gpu_milli = 100, duration = 60, at = 10}]\n";
    Trial trial;
    if (!trial_run(&trial, TEXT, &(TrialOptions){.allocator = &COMPARING}))
        ck_abort_msg("%s", trial.error.text);
    trial_free(&trial);
    ck_assert_uint_eq(seen.shared_milli, 300);
}
END_TEST

void add_room_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, bulk_answers_equal_single_ones, QUEUES);
    tcase_add_test(tests, idle_nodes_have_the_room_of_their_own_pool_in_any_word);
    tcase_add_test(tests, a_vacancy_leaves_out_a_shared_gpu_that_is_lost);
}
