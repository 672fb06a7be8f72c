/* The bounds on memory are true, and change nothing that becomes of a job. */
#include "model/headcount.h"
#include "sim/core/job_life.h"
#include "sim/queue/bounds.h"
#include "sim/queue/queues.h"
#include "tests/support.h"

enum { SEEDS = 60, JOBS = 120, LAST_ARRIVAL = 300, FORMS = 3 };

static const Queue *const QUEUES[] = {&FIFO_QUEUE, &GREEDY_QUEUE, &EASY_QUEUE, &BACKFILL_QUEUE};

/* Each goes before an amount of memory. */
static const char *const OPTIONS[] = {
    "-N1 --gres=gpu:1 --mem",
    "-N1 --gres=gpu:2 --mem",
    "-N2 --gres=gpu:1 --mem",
    "-N3 -n5 --mem",
    "-N1 -c3 --mem",
    "-N12 --mem",
    "--gpus=2 --mem-per-gpu",
    "-n2 --mem-per-cpu",
    "-N1 -p q --mem",
    "-N1 -p p,q --mem",
    "-N1 --reservation=r0 --mem",
};

static void describe_cluster(Text *text, Random *random, uint32_t nodes, bool has_blocks)
{
    static const char NODES[] = "[[nodes]]\nnames = 'n[%u-%u]'\ncpus = 8\nmemory = %u\n"
                                "gpus = [{count = 4}]\n";
    text_printf(text, NODES, 1, nodes / 2, 30);
    text_printf(text, NODES, nodes / 2 + 1, nodes, 30 - 8 * random_below(random, 2));
    text_printf(text, "[[partitions]]\nname = 'p'\nnodes = 'n[1-%u]'\n", nodes);
    text_printf(text, "[[partitions]]\nname = 'q'\nnodes = 'n[1-%u]'\n", nodes / 2);
    for (uint32_t first = 1; has_blocks && first < nodes; first += 2)
        text_printf(text, "[[blocks]]\nname = 'b%u'\nnodes = 'n[%u-%u]'\n", first, first,
                    first + 1);
}

/* Times are coarse, so that jobs often end just as a reservation begins. */
static void describe_upsets(Text *text, Random *random, uint32_t nodes)
{
    for (uint32_t i = random_below(random, 3); i-- > 0;) {
        text_printf(text, "[[reservations]]\nname = 'r%u'\nnodes = 'n[%u-%u]'\n", i,
                    1 + i * nodes / 2, (1 + i) * nodes / 2 - 1);
        text_printf(text, "start = %u\nduration = 200\n", 100 * random_below(random, 7));
    }
    for (uint32_t i = random_below(random, 3); i-- > 0;) {
        uint32_t at = random_below(random, 2 * LAST_ARRIVAL);
        uint32_t node = 1 + random_below(random, nodes);
        text_printf(text, "[[events]]\nat = %u\n%s = 'n%u'\n[[events]]\nat = %u\nresume = 'n%u'\n",
                    at, i == 0 ? "down" : "drain", node, at + 200, node);
    }
}

static void describe_jobs(Text *text, Random *random, uint32_t count, bool has_blocks)
{
    const char *forms[FORMS];
    for (size_t i = 0; i < FORMS; i++)
        forms[i] = OPTIONS[random_below(random, COUNT_OF(OPTIONS))];
    if (has_blocks) {
        forms[0] = "-N1 --exclusive=topo --mem";
        forms[1] = "-N4 --segment=2 --mem";
    }
    for (uint32_t job = 0; job < count; job++) {
        uint32_t duration = 20 * (1 + random_below(random, 5));
        text_printf(text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\ntime_limit = %u\n", job,
                    job * LAST_ARRIVAL / count / 20 * 20, duration,
                    duration * (1 + random_below(random, 3)));
        text_printf(text, "sbatch = '%s=", forms[random_below(random, FORMS)]);
        text_printf(text, "%u'\n", 1 + random_below(random, 28));
    }
}

/* A large cluster has more nodes left at one instant than a bound can follow. */
static void describe_scenario(Text *text, uint32_t seed)
{
    Random random = random_stream(seed, "bounds");
    bool is_large = seed % 6 == 0;
    bool has_blocks = seed % 6 == 1;
    uint32_t nodes = is_large ? 4 * VACATED_NODES : 4 + 2 * random_below(&random, 6);
    text_add(text, "[scheduler]\nbackfill_depth = 10\n");
    describe_cluster(text, &random, nodes, has_blocks);
    describe_upsets(text, &random, nodes);
    describe_jobs(text, &random, is_large ? 4 * JOBS : JOBS, has_blocks);
}

typedef struct {
    uint64_t reasons; /* a hash of why the first jobs of all lanes waited, at each instant */
    int64_t bounds, wide_bounds, bounds_beside_upsets; /* that ruled a job out */
} Findings;

static uint32_t count_roomy_nodes(Replay *replay, const Lane *lane, int64_t memory)
{
    Attempt attempt = placer_attempt(&replay->placer, lane_head(lane), &replay->state, NULL);
    const Word *barred = reservations_barring(replay, lane->shape, replay->now, 0, NULL);
    attempt.memory = memory;
    uint32_t count = 0;
    FOR_EACH_BIT (node, lane->shape->eligible, replay->cluster->node_words)
        count += !(barred && bits_has(barred, node)) && room_measure(&attempt, node, &(Room){0});
    return count;
}

static void examine_lanes(void *self, Replay *replay, Job *no_job)
{
    Findings *findings = self;
    for (size_t i = 0; i < replay->waiting.busy.count; i++) {
        Lane *lane = replay->waiting.busy.items[i];
        findings->reasons = hash_mix(findings->reasons, job_reason(replay, lane_head(lane)->job));
        if (!bound_rules_out(replay, lane_head(lane)))
            continue;
        uint32_t needed = lane->shape->demand.min_nodes;
        REQUIRE(count_roomy_nodes(replay, lane, bound_recall(replay, lane)) < needed);
        findings->bounds++;
        findings->wide_bounds += needed > 1;
        findings->bounds_beside_upsets +=
            replay->reservations.live.count > 0 || !state_is_whole(&replay->state);
    }
}

/* The caller releases the digest. */
static json_t *run_for_digest(Scenario *scenario, bool takes_shortcuts, Findings *findings)
{
    static const Observer EXAMINER = {.at = {[JOBS_LEFT_WAITING] = examine_lanes}};
    RunOptions options = {.observers = &(BoundObserver){&EXAMINER, findings}, .observer_count = 1};
    Run run;
    Error error = ERROR_INIT;
    scenario->cluster.takes_no_shortcuts = !takes_shortcuts;
    ck_assert_msg(run_scenario(&run, scenario, &options, &error), "%s", error.text);
    json_t *digest = json_incref(json_object_get(run.report, "digest"));
    run_free(&run);
    return digest;
}

static void compare_runs(uint32_t seed, const Queue *queue, Findings *with, Findings *without)
{
    Text text = {0};
    describe_scenario(&text, seed);
    Scenario scenario;
    Error error = ERROR_INIT;
    ScenarioInputs inputs = {.path = "case.toml", .text = text_string(&text)};
    ck_assert_msg(scenario_load(&scenario, &inputs, &error), "%s", error.text);
    scenario.queue = queue;
    json_t *quick = run_for_digest(&scenario, true, with);
    json_t *slow = run_for_digest(&scenario, false, without);
    ck_assert_msg(json_equal(quick, slow), "placements differ on seed %u", seed);
    ck_assert_msg(with->reasons == without->reasons, "reasons differ on seed %u", seed);
    json_decref(quick);
    json_decref(slow);
    scenario_free(&scenario);
    ck_assert(text_free(&text));
}

START_TEST(bounds_are_true_and_change_no_result)
{
    const Queue *queue = QUEUES[_i];
    Findings with = {0};
    Findings without = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        compare_runs(seed, queue, &with, &without);
    ck_assert_int_eq(without.bounds, 0);
    if (queue == &GREEDY_QUEUE || queue == &EASY_QUEUE) {
        ck_assert_int_gt(with.wide_bounds, SEEDS);
        ck_assert_int_gt(with.bounds - with.wide_bounds, SEEDS);
        ck_assert_int_gt(with.bounds_beside_upsets, SEEDS);
    }
}
END_TEST

/* Asks whether the first job, which has ended, would still have its node beside a later one. */
static void count_heads(void *answer, Replay *replay, Job *job)
{
    if (job->id == 0)
        return;
    Attempt attempt = {.state = &replay->state, .shape = replay->waiting.lanes.items[0]->shape};
    Headcount headcount = {attempt, plain_need_in(&attempt, attempt.shape->uses.items), 1, 1};
    *(HeadcountAnswer *)answer = headcount_ask(&headcount, &attempt, &job->placement);
}

static bool is_sure_of_room_beside(const char *options)
{
    static const Observer COUNTER = {.at = {[JOB_STARTING] = count_heads}};
    Text text = {0};
    text_printf(&text,
                "nodes = [{names = 'n[1-2]', cpus = 1}]\n"
                "blocks = [{name = 'b', nodes = 'n[1-2]'}]\n"
                "jobs = [{name = 'a', at = 0, duration = 1, sbatch = '-N1 -x n1'},\n"
                "        {name = 'b', at = 2, duration = 1, sbatch = '-w n1 %s'}]\n",
                options);
    HeadcountAnswer answer = HEADCOUNT_ENOUGH;
    Trial trial;
    ck_assert_msg(
        trial_run(&trial, text_string(&text), &(TrialOptions){.observer = {&COUNTER, &answer}}),
        "%s", trial.error.text);
    trial_free(&trial);
    ck_assert(text_free(&text));
    return answer == HEADCOUNT_ENOUGH;
}

START_TEST(a_headcount_does_not_count_on_a_node_whose_block_would_be_claimed)
{
    ck_assert(is_sure_of_room_beside(""));
    ck_assert(!is_sure_of_room_beside("--exclusive=topo"));
}
END_TEST

void add_bound_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, bounds_are_true_and_change_no_result, QUEUES);
    tcase_add_test(tests, a_headcount_does_not_count_on_a_node_whose_block_would_be_claimed);
}
