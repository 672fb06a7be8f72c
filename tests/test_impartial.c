/* What the queues infer from an impartial allocator's answers changes no result. */
#include "sim/core/job_life.h"
#include "tests/support.h"

enum { SEEDS = 40, JOBS = 250, FORMS = 4 };

/* The most memory that a job asks for, if a node has plenty and if it does not. */
enum { AMPLE = 7, SCARCE = 45 };

static const char *const ALLOCATORS[] = {"first-fit", "aligned-first-fit", "aligned-best-fit",
                                         "slurm"};

static const char *const QUEUES[] = {"fifo", "greedy", "easy", "backfill"};

/* Each goes before an amount of memory. */
static const char *const OPTIONS[] = {
    "-N1 --gres=gpu:1 --mem",         "-N1 --gres=gpu:2 --mem", "-N2 --gres=gpu:1 --mem",
    "-N3 --gres=gpu:2 --mem",         "-N1 -c3 --mem",          "-n9 --mem",
    "-N2 --gres=gpu:2 --mem-per-gpu", "--gpus=3 --mem-per-gpu", "-n3 --mem-per-cpu",
    "-N1 -c2 --mem-per-cpu",          "-N2 --contiguous --mem",
};

/* The jobs of a case go to the first so many of these. */
static const char *const PARTITIONS[] = {"all", "low", "high", "high,low"};

static void describe_cluster(Text *text, Random *random)
{
    uint32_t nodes = 6 + random_below(random, 6);
    text_printf(text, "[[nodes]]\nnames = 'n[1-%u]'\ncpus = 8\nmemory = 60\n", nodes);
    text_printf(text, "gpus = [{count = 4}]\n[[partitions]]\nname = 'all'\nnodes = 'n[1-%u]'\n",
                nodes);
    text_add(text, "[[partitions]]\nname = 'low'\nnodes = 'n[1-4]'\n");
    text_printf(text, "[[partitions]]\nname = 'high'\nnodes = 'n[4-%u]'\n", nodes);
    if (random_below(random, 4) == 0)
        text_printf(text,
                    "[[reservations]]\nname = 'r'\nnodes = 'n[1-2]'\nstart = %u\nduration = 500\n",
                    random_below(random, 900));
    if (random_below(random, 4) == 0)
        text_add(
            text,
            "[[events]]\nat = 200\ndown = 'n[1-2]'\n[[events]]\nat = 500\nresume = 'n[1-2]'\n");
}

/* Jobs arrive one at a time, and far faster than they end. */
static void describe_jobs(Text *text, Random *random, uint32_t partitions)
{
    const char *forms[FORMS];
    for (size_t i = 0; i < FORMS; i++)
        forms[i] = OPTIONS[random_below(random, COUNT_OF(OPTIONS))];
    uint32_t priorities = 1 + 2 * random_below(random, 2);
    uint32_t most_memory = random_below(random, 3) == 0 ? AMPLE : SCARCE;
    for (uint32_t job = 0; job < JOBS; job++) {
        uint32_t duration = 1 + random_below(random, 200);
        text_printf(text, "[[jobs]]\nname = 'j%u'\nat = %u\nduration = %u\n", job, 3 * job,
                    duration);
        text_printf(text, "time_limit = %u\n", duration * (1 + random_below(random, 3)));
        text_printf(text, "sbatch = '--nice=%u ", random_below(random, priorities));
        text_printf(text, "-p %s ", PARTITIONS[random_below(random, partitions)]);
        text_printf(text, "%s=", forms[random_below(random, FORMS)]);
        text_printf(text, "%u'\n", 1 + random_below(random, most_memory));
    }
}

typedef struct {
    uint64_t outcome; /* a hash of the placements, and of why each job waited at each instant */
    uint64_t passes, searches;
} Findings;

static void note_reasons(void *self, Replay *replay, Job *no_job)
{
    Findings *findings = self;
    for (const Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_PENDING));)
        findings->outcome = hash_mix(findings->outcome, job_reason(replay, job));
}

static void run_with_traits(Scenario *scenario, uint32_t mask, Findings *findings)
{
    static const Observer WITNESS = {.at = {[JOBS_LEFT_WAITING] = note_reasons}};
    RunOptions options = {.observers = &(BoundObserver){&WITNESS, findings}, .observer_count = 1};
    const chunksim_allocator *declared = scenario->allocator.allocator;
    chunksim_allocator masked = *declared;
    masked.traits &= mask;
    scenario->allocator.allocator = &masked;
    Run run;
    Error error = ERROR_INIT;
    ck_assert_msg(run_scenario(&run, scenario, &options, &error), "%s", error.text);
    for (const char *digit = json_string_value(json_object_get(run.report, "digest")); *digit;
         digit++)
        findings->outcome = hash_mix(findings->outcome, (uint64_t)*digit);
    findings->passes += run.replay.waiting.pass;
    findings->searches += run.replay.placer.search.plan.tries;
    run_free(&run);
    scenario->allocator.allocator = declared;
}

static void load(Scenario *scenario, Text *text)
{
    Error error = ERROR_INIT;
    ScenarioInputs inputs = {.path = "case.toml", .text = text_string(text)};
    ck_assert_msg(scenario_load(scenario, &inputs, &error), "%s", error.text);
}

static void compare_runs(uint32_t seed, const char *queue, const char *allocator,
                         uint32_t partitions, Findings *with, Findings *without)
{
    Random random = random_stream(seed, allocator);
    Text text = {0};
    text_printf(&text, "[scheduler]\nqueue = '%s'\nallocator = '%s'\n", queue, allocator);
    text_printf(&text, "backfill_depth = 12\nbackfill_window = %u\n",
                seed % 3 == 0 ? 60 + random_below(&random, 200)
                              : 300 + random_below(&random, 3000));
    describe_cluster(&text, &random);
    describe_jobs(&text, &random, partitions);
    Scenario scenario;
    load(&scenario, &text);
    run_with_traits(&scenario, UINT32_MAX, with);
    run_with_traits(&scenario, ~(uint32_t)CHUNKSIM_IMPARTIAL, without);
    ck_assert_msg(with->outcome == without->outcome, "the runs differ on seed %u", seed);
    scenario_free(&scenario);
    ck_assert(text_free(&text));
}

START_TEST(easy_asks_less_to_the_same_end)
{
    Findings with = {0};
    Findings without = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        compare_runs(seed, "easy", ALLOCATORS[_i], 1, &with, &without);
    ck_assert_uint_lt(with.passes, without.passes);
    /* Each pass that is left asks less, too. */
    ck_assert_uint_lt(with.searches * without.passes, without.searches * with.passes);
}
END_TEST

START_TEST(a_queue_asks_less_with_several_partitions)
{
    Findings with = {0};
    Findings without = {0};
    for (uint32_t seed = 0; seed < 2 * SEEDS; seed++)
        compare_runs(seed, QUEUES[_i], ALLOCATORS[seed % COUNT_OF(ALLOCATORS)],
                     2 + seed % (COUNT_OF(PARTITIONS) - 1), &with, &without);
    ck_assert_uint_lt(with.searches, without.searches);
}
END_TEST

/* Of each pair of jobs, one would delay the promise in q, and the other that in p. */
static uint64_t searches_between_two_promises(uint32_t pairs)
{
    Text text = {0};
    text_add(&text,
             "until = 1\nscheduler = {queue = 'easy'}\n"
             "nodes = [{names = 'n[1-3]', cpus = 4, memory = 40}]\n"
             "partitions = [{name = 'p', nodes = 'n[1-2]'}, {name = 'q', nodes = 'n[2-3]'}]\n"
             "jobs = [\n{name = 'a', sbatch = '-p p -w n1 -c4 -t 30'},\n"
             "{name = 'b', sbatch = '-p q -w n3 -c4 -t 10'},\n"
             "{name = 'c', sbatch = '-p p -N2 -c4'},\n{name = 'd', sbatch = '-p q -N2 -c4'},\n");
    for (uint32_t i = 0; i < pairs; i++) {
        text_printf(&text, "{name = 'short%u', sbatch = '-p q -N1 --mem=30 -t 20'},\n", i);
        text_printf(&text, "{name = 'long%u', sbatch = '-p q -N1 --mem=20 -t 40'},\n", i);
    }
    text_add(&text, "]\n");
    Scenario scenario;
    load(&scenario, &text);
    Findings findings = {0};
    run_with_traits(&scenario, UINT32_MAX, &findings);
    scenario_free(&scenario);
    ck_assert(text_free(&text));
    return findings.searches;
}

START_TEST(a_longer_queue_behind_two_promises_takes_no_more_searches)
{
    ck_assert_uint_eq(searches_between_two_promises(100), searches_between_two_promises(2));
}
END_TEST

START_TEST(backfill_asks_less_to_the_same_end)
{
    Findings with = {0};
    Findings without = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++)
        compare_runs(seed, "backfill", ALLOCATORS[_i], 1, &with, &without);
    ck_assert_uint_lt(with.searches, without.searches);
}
END_TEST

void add_impartial_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, easy_asks_less_to_the_same_end, ALLOCATORS);
    ADD_TABLE_TEST(tests, a_queue_asks_less_with_several_partitions, QUEUES);
    tcase_add_test(tests, a_longer_queue_behind_two_promises_takes_no_more_searches);
    ADD_TABLE_TEST(tests, backfill_asks_less_to_the_same_end, ALLOCATORS);
}
