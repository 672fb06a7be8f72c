/* Pricing like nodes once, pricing every node, and a plain search give the same placements. */
#include <stdlib.h>

#include "tests/support.h"

enum { SEEDS = 4, RANDOM_SEEDS = 60, JOBS = 900, FIRST_TO_MIND_MEMORY = 60, BIASES = 7 };

static const char *const QUEUES[] = {"fifo", "greedy", "easy", "backfill"};
static const char *const PACKING_ALLOCATORS[] = {"resource-best-fit", "fgd"};

static const char CLUSTER[] =
    "scheduler = {fast_schedule = 0, backfill_depth = 5}\n"
    "nodes = [\n"
    " {names = 'a[1-40]', cpus = 12, memory = 100, features = ['old'],"
    " gpus = [{count = 4, chunk_sizes = [1, 2, 4]}]},\n"
    " {names = 'b[1-40]', cpus = 12, memory = 100,"
    " gpus = [{count = 4, chunk_sizes = [1, 2, 4]}]},\n"
    " {names = 'c[1-60]', cpus = 16, memory = 100,"
    " gpus = [{type = 'x', count = 2}, {type = 'y', count = 2}]},\n"
    " {names = 'd[1-30]', cpus = 8, memory = 100, weight = 9, gpus = [{count = 3}]}]\n"
    "reservations = [{name = 'r', nodes = 'b[1-20]', start = 300, duration = 200}]\n"
    "events = [{at = 100, register = {nodes = 'd[1-9],c[1-9]', cpus = 5}},\n"
    " {at = 200, down = 'a[1-9]'}, {at = 250, drain = 'c[20-40]'},\n"
    " {at = 600, resume = 'a[1-9],c[20-40]'}]\n";

/* Only on odd seeds do any requests tell the nodes of a pool apart. */
static void describe(Text *text, uint32_t seed)
{
    static const char *const ASKS[] = {
        "gpus = 1",
        "gpus = 2",
        "gpus = 1\ngpu_type = 'x'",
        "gpus = 1\ngpu_type = 'y'",
        "gpus = 1\ngpu_milli = 300",
        "gpus = 1\ngpu_milli = 550",
        "gpus = 0",
        "gpus = 6\nnodes = 3",
        "gpus = 4",
        "gpus = 1\nconstraint = 'old'",
    };
    Random random = random_stream(seed, "cohorts");
    text_printf(text, "seed = %u\n%s", seed, CLUSTER);
    for (uint32_t job = 0; job < JOBS; job++) {
        const char *ask = ASKS[random_below(&random, COUNT_OF(ASKS) - 1 + seed % 2)];
        uint32_t cpus = 3 * (1 + random_below(&random, 2));
        uint32_t memory = 1 + random_below(&random, 60);
        uint32_t duration = 1 + random_below(&random, 700);
        text_printf(text, "[[jobs]]\nname = %u\nat = %u\n%s\ncpus = %u\nmemory = %u\n", job, job,
                    ask, cpus, memory);
        text_printf(text, "duration = %u\ntime_limit = %u\n", duration, 2 * duration);
    }
}

typedef struct {
    uint64_t prices_asked;
    uint64_t strangers_priced; /* nodes that the job may not use, which answer otherwise */
} Pricing;

/* Goes by all that may make nodes unlike, and has few values, so that biases matter too. */
static double cost_of(void *self, const chunksim_view *view, uint32_t node)
{
    uint64_t parts = 0;
    for (uint32_t gpu = 0; gpu < chunksim_node_gpus(view, node); gpu++)
        parts += hash_mix(1, chunksim_gpu_free_milli(view, node, gpu));
    uint64_t hash = hash_mix(chunksim_job_id(chunksim_current_job(view)), parts);
    hash = hash_mix(hash, chunksim_node_pool(view, node));
    hash = hash_mix(hash, (uint64_t)chunksim_node_free_cpus(view, node));
    hash = hash_mix(hash, chunksim_node_free_gpus(view, node));
    hash = hash_mix(hash, chunksim_node_largest_chunk(view, node));
    ((Pricing *)self)->prices_asked++;
    ((Pricing *)self)->strangers_priced += !bits_has(view->attempt->shape->eligible, node);
    return (double)(hash % 9);
}

static double bias_of(void *self, const chunksim_view *view, uint32_t node)
{
    return (double)(node * 3 % BIASES) - 4;
}

static double whole_cost_of(void *self, const chunksim_view *view, uint32_t node)
{
    double bias = bias_of(self, view, node);
    return (cost_of(self, view, node) + bias) * BIASES + bias;
}

/* Too much would only slow a search, which no placement shows. Returns what it should be. */
static int64_t check_most_memory(const Cohorts *cohorts, const Cohort *cohort, size_t place)
{
    if (place >= cohort->members.count)
        return 0;
    int64_t most = max_i64(check_most_memory(cohorts, cohort, cohort_below(place)),
                           check_most_memory(cohorts, cohort, cohort_below(place) + 1));
    most = max_i64(most, cohorts->of_node[cohort_member(cohort, place)].memory);
    REQUIRE(cohort->most_memory.items[place] == most);
    return most;
}

static void price_like_nodes_once(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill_cheapest_alike(plan, view, cost_of, bias_of);
    const Cohorts *cohorts = &view->replay->placer.cohorts;
    for (uint32_t pool = 0; cohorts->minds_memory && pool < view->replay->cluster->pools.count;
         pool++)
        for (const Cohort *cohort = cohorts_first(cohorts, pool); cohort;
             cohort = cohort_next(cohort))
            check_most_memory(cohorts, cohort, 0);
}

/* As if members had often lacked the memory. */
static void price_minding_memory(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    if (chunksim_job_id(chunksim_current_job(view)) >= FIRST_TO_MIND_MEMORY)
        view->replay->placer.cohorts.shortages = INT64_MAX;
    price_like_nodes_once(self, view, plan);
}

static void price_every_node(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill_cheapest(plan, view, whole_cost_of);
}

static bool is_cheaper(const chunksim_view *view, uint32_t node, uint32_t other)
{
    uint32_t weight = chunksim_node_weight(view, node);
    if (weight != chunksim_node_weight(view, other))
        return weight < chunksim_node_weight(view, other);
    return whole_cost_of(&(Pricing){0}, view, node) < whole_cost_of(&(Pricing){0}, view, other);
}

/* Prices the same nodes as price_every_node(), and then searches afresh for each that it adds. */
static void search_plainly(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    for (uint32_t node = 0; node < chunksim_node_count(view); node++)
        if (chunksim_plan_accepts(plan, node))
            cost_of(self, view, node);
    while (chunksim_plan_wants_more(plan)) {
        uint32_t cheapest = CHUNKSIM_NONE;
        for (uint32_t node = 0; node < chunksim_node_count(view); node++)
            if (chunksim_plan_accepts(plan, node) &&
                (cheapest == CHUNKSIM_NONE || is_cheaper(view, node, cheapest)))
                cheapest = node;
        if (cheapest == CHUNKSIM_NONE)
            return;
        chunksim_plan_add(plan, cheapest);
    }
}

static chunksim_allocator pricing(void (*choose)(void *, const chunksim_view *, chunksim_plan *))
{
    return (chunksim_allocator){.abi = CHUNKSIM_ALLOCATOR_ABI,
                                .traits = CHUNKSIM_COMPLETE,
                                .name = "pricing",
                                .self_size = sizeof(Pricing),
                                .choose_nodes = choose,
                                .choose_gpus = choose_first_chunk};
}

static void run_seed(Trial *trial, uint32_t seed, const TrialOptions *options)
{
    Text text = {0};
    describe(&text, seed);
    ck_assert_msg(trial_run(trial, text_string(&text), options), "%s", trial->error.text);
    ck_assert(text_free(&text));
}

static bool have_one_digest(const Run *a, const Run *b)
{
    return json_equal(json_object_get(a->report, "digest"), json_object_get(b->report, "digest"));
}

static const Pricing *pricing_of(const Trial *trial)
{
    return trial->run.replay.placer.self;
}

START_TEST(like_nodes_are_priced_once)
{
    chunksim_allocator every = pricing(price_every_node);
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        bool minds_memory = seed >= SEEDS / 2;
        chunksim_allocator once =
            pricing(minds_memory ? price_minding_memory : price_like_nodes_once);
        Trial quick;
        Trial slow;
        run_seed(&quick, seed, &(TrialOptions){.allocator = &once, .queue = QUEUES[_i]});
        run_seed(&slow, seed, &(TrialOptions){.allocator = &every, .queue = QUEUES[_i]});
        ck_assert_msg(have_one_digest(&quick.run, &slow.run), "seed %u differs", seed);
        ck_assert_uint_lt(pricing_of(&quick)->prices_asked, pricing_of(&slow)->prices_asked);
        ck_assert_uint_eq(pricing_of(&quick)->strangers_priced, 0);
        ck_assert(quick.run.replay.placer.cohorts.minds_memory == minds_memory);
        trial_free(&quick);
        trial_free(&slow);
    }
}
END_TEST

START_TEST(every_node_with_room_is_priced_and_the_cheapest_are_taken)
{
    chunksim_allocator every = pricing(price_every_node);
    chunksim_allocator plain = pricing(search_plainly);
    for (uint32_t seed = 0; seed < RANDOM_SEEDS; seed++) {
        Trial quick;
        Trial slow;
        char *text = random_scenario(seed);
        REQUIRE(text != NULL);
        REQUIRE(trial_run(&quick, text, &(TrialOptions){.allocator = &every, .queue = "greedy"}));
        REQUIRE(trial_run(&slow, text, &(TrialOptions){.allocator = &plain, .queue = "greedy"}));
        ck_assert_msg(have_one_digest(&quick.run, &slow.run), "seed %u differs", seed);
        ck_assert_uint_eq(pricing_of(&quick)->prices_asked, pricing_of(&slow)->prices_asked);
        trial_free(&quick);
        trial_free(&slow);
        free(text);
    }
}
END_TEST

static uint64_t prices_asked_in(const char *scenario)
{
    chunksim_allocator once = pricing(price_like_nodes_once);
    Trial trial;
    ck_assert_msg(trial_run(&trial, scenario, &(TrialOptions){.allocator = &once}), "%s",
                  trial.error.text);
    uint64_t prices = pricing_of(&trial)->prices_asked;
    trial_free(&trial);
    return prices;
}

/* Passing over the members of a cohort one by one must not cost more than there is to gain. */
START_TEST(a_narrow_choice_is_priced_node_by_node)
{
    static const char SCENARIO[] = "nodes = [{names = 'a[1-500]', cpus = 4}, {names = 'b[1-20]', "
                                   "cpus = 4, features = ['b']}]\n"
                                   "jobs = [{name = 'j', duration = 1, constraint = 'b'}]\n";
    ck_assert_uint_eq(prices_asked_in(SCENARIO), 20);
}
END_TEST

/* Without minding it, scarce memory has most nodes passed over, or else priced one by one. */
START_TEST(memory_is_minded_once_it_is_scarce)
{
    static const char *const MOST_MEMORY[] = {"8G", "128G"};
    Text text = {0};
    text_printf(&text,
                "nodes = [{names = 'n[1-600]', cpus = 64, memory = '512G', gpus = [{count = 8}]}]\n"
                "workload.generate = {jobs = 4000, load = 0.8, gpus = {1 = 1}, "
                "memory_per_gpu = ['1G', '%s']}\n",
                MOST_MEMORY[_i]);
    Trial trial;
    ck_assert_msg(trial_run(&trial, text_string(&text),
                            &(TrialOptions){.allocator_name = "resource-best-fit"}),
                  "%s", trial.error.text);
    const Cohorts *cohorts = &trial.run.replay.placer.cohorts;
    ck_assert(cohorts->minds_memory == (_i == 1));
    ck_assert_uint_lt(cohorts->shortages, 3 * cohorts->moves);
    trial_free(&trial);
    ck_assert(text_free(&text));
}
END_TEST

START_TEST(a_short_node_has_all_its_memory_for_a_job_that_asks_for_all)
{
    static const char SCENARIO[] =
        "scheduler.fast_schedule = 0\n"
        "nodes = [{names = 'a[1-200]', cpus = 4, memory = 100}]\n"
        "events = [{at = 0, register = {nodes = 'a[1-200]', memory = 70}}]\n"
        "jobs = [{name = 'j', at = 1, duration = 1, sbatch = '-N2 --mem=0'}]\n";
    ck_assert_uint_eq(prices_asked_in(SCENARIO), 1);
}
END_TEST

START_TEST(a_small_cluster_is_priced_node_by_node)
{
    static const char SCENARIO[] = "nodes = [{names = 'a[1-64]', cpus = 4}]\n"
                                   "jobs = [{name = 'j', duration = 1}]\n";
    ck_assert_uint_eq(prices_asked_in(SCENARIO), 64);
}
END_TEST

START_TEST(cohorts_change_no_packing)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        Trial quick;
        Run slow;
        run_seed(&quick, seed, &(TrialOptions){.allocator_name = PACKING_ALLOCATORS[_i]});
        quick.scenario.cluster.takes_no_shortcuts = true;
        ck_assert(run_scenario(&slow, &quick.scenario, &(RunOptions){0}, &quick.error));
        ck_assert_msg(have_one_digest(&quick.run, &slow), "seed %u differs", seed);
        ck_assert(quick.run.replay.placer.cohorts.of_node || seed % 2 != 0);
        ck_assert(!slow.replay.placer.cohorts.of_node);
        run_free(&slow);
        trial_free(&quick);
    }
}
END_TEST

void add_cohort_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, like_nodes_are_priced_once, QUEUES);
    tcase_add_test(tests, every_node_with_room_is_priced_and_the_cheapest_are_taken);
    tcase_add_test(tests, a_narrow_choice_is_priced_node_by_node);
    tcase_add_loop_test(tests, memory_is_minded_once_it_is_scarce, 0, 2);
    tcase_add_test(tests, a_short_node_has_all_its_memory_for_a_job_that_asks_for_all);
    tcase_add_test(tests, a_small_cluster_is_priced_node_by_node);
    ADD_TABLE_TEST(tests, cohorts_change_no_packing, PACKING_ALLOCATORS);
}
