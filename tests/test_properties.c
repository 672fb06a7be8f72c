/* What must hold on any scenario, tried on seeded random ones. */
#include <math.h>
#include <stdlib.h>

#include "model/chunk_search.h"
#include "tests/support.h"
#include "tests/twins/twins.h"

enum { SEEDS = 40 };

static const char *const QUEUES[] = {"fifo", "greedy", "easy", "backfill"};
static const chunksim_allocator *const TWINS[] = {&SCANNING_FIRST_FIT, &SCANNING_ALIGNED_FIRST_FIT,
                                                  &SCANNING_ALIGNED_BEST_FIT};

static void run_or_fail(Trial *trial, uint64_t seed, const TrialOptions *options)
{
    char *text = random_scenario(seed);
    REQUIRE(text != NULL);
    if (!trial_run(trial, text, options))
        ck_abort_msg("seed %d under %s: %s", (int)seed, options->queue, trial->error.text);
    free(text);
}

START_TEST(indexed_allocators_equal_their_twins)
{
    const chunksim_allocator *twin = TWINS[(size_t)_i % COUNT_OF(TWINS)];
    const char *queue = QUEUES[(size_t)_i / COUNT_OF(TWINS)];
    double waited = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Trial indexed;
        Trial scanning;
        run_or_fail(&indexed, seed, &(TrialOptions){.allocator_name = twin->name, .queue = queue});
        run_or_fail(&scanning, seed, &(TrialOptions){.allocator = twin, .queue = queue});
        ck_assert_msg(json_equal(indexed.run.report, scanning.run.report),
                      "%s under %s differs from its twin on seed %d", twin->name, queue, (int)seed);
        waited += figure_number(indexed.run.report, "wait.waited");
        trial_free(&indexed);
        trial_free(&scanning);
    }
    ck_assert_msg(waited > SEEDS * 5, "the scenarios are too easy to show anything");
}
END_TEST

/* The test's own account of a replay. */
typedef struct {
    Word (*held)[GPU_WORDS]; /* by node */
    int64_t running, retired;
    double wait;
    Time next_instant; /* at the soonest, since each settles once */
} Audit;

static bool is_reserved_for_others(const Replay *replay, const Job *job, uint32_t node)
{
    const Reservation *reservation = replay->cluster->reservations.items;
    return reservation && job->shape->reservation == NONE && bits_has(reservation->nodes, node) &&
           replay->now < reservation->end &&
           time_after(replay->now, job->time_limit) > reservation->start;
}

static void audit_start(void *self, Replay *replay, Job *job)
{
    Audit *audit = self;
    if (!audit->held)
        audit->held = arena_alloc(replay->arena, replay->cluster->nodes.count, sizeof *audit->held);
    REQUIRE(audit->held != NULL);
    for (uint32_t i = 0; i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        REQUIRE(state_node(&replay->state, share->node)->in_service);
        REQUIRE(!is_reserved_for_others(replay, job, share->node));
        REQUIRE(bits_count_common(audit->held[share->node], share->gpus,
                                  job->placement.gpu_words) == 0);
        bits_unite(audit->held[share->node], share->gpus, job->placement.gpu_words);
    }
    audit->running++;
}

static void audit_stop(void *self, Replay *replay, Job *job)
{
    Audit *audit = self;
    for (uint32_t i = 0; i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        bits_subtract(audit->held[share->node], share->gpus, job->placement.gpu_words);
    }
    audit->running--;
}

static void audit_retirement(void *self, Replay *replay, Job *job)
{
    Audit *audit = self;
    audit->retired++;
    if (!job_has_started(job))
        return;
    Time by_cause = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        REQUIRE(job->waited[cause] >= 0);
        by_cause += job->waited[cause];
    }
    REQUIRE(by_cause == job->start - job->spec.submit);
    audit->wait += time_seconds(by_cause);
}

static void audit_domain(const State *state, uint32_t index, uint32_t number)
{
    const NodeState *node = state_node(state, index);
    const Domain *domain = &node->hardware->domains[number];
    const DomainState *summary = &node->domains[number];
    REQUIRE(summary->free ==
            bits_count_range(node->free_gpus, domain->first, domain->first + domain->count));
    uint32_t most_spare = 0;
    for (uint32_t gpu = domain->first; gpu < domain->first + domain->count; gpu++)
        most_spare = max_u32(most_spare, node_free_milli(node, gpu) % MILLI);
    REQUIRE(summary->most_spare_milli == most_spare);
    REQUIRE((summary->bucket != NONE) == (node->in_service && node->free_millicpus > 0));
    if (summary->bucket == NONE)
        return;
    const Bucket *bucket = &state->pools[node->pool].indexes[number].buckets[summary->bucket];
    REQUIRE(bucket->free == summary->free && bucket->largest == summary->largest);
    REQUIRE(bits_has(bucket->nodes, index - bucket->first_word * WORD_BITS));
    REQUIRE(bucket->node_count == bits_count(bucket->nodes, bucket->words));
}

static void audit_state(void *self, Replay *replay, Job *no_job)
{
    Audit *audit = self;
    const State *state = &replay->state;
    REQUIRE(replay->now >= audit->next_instant);
    audit->next_instant = replay->now + 1;
    int64_t unaccounted_millicpus = 0;
    for (uint32_t index = 0; index < cluster_node_count(replay->cluster); index++) {
        const NodeState *node = state_node(state, index);
        REQUIRE(!audit->held || bits_count_common(audit->held[index], node->free_gpus,
                                                  node->hardware->gpu_words) == 0);
        REQUIRE(node->free_millicpus >= 0 && node->free_memory >= 0);
        unaccounted_millicpus += node->free_millicpus;
        for (uint32_t number = 0; number <= node->hardware->any_domain; number++)
            audit_domain(state, index, number);
    }
    for (size_t pool = 0; pool < replay->cluster->pools.count; pool++)
        unaccounted_millicpus -=
            state->pools[pool].totals[true].millicpus + state->pools[pool].totals[false].millicpus;
    REQUIRE(unaccounted_millicpus == 0);
}

static const Observer AUDITOR = {.at = {[JOB_STARTING] = audit_start,
                                        [JOB_STOPPING] = audit_stop,
                                        [JOB_RETIRED] = audit_retirement,
                                        [INSTANT_SETTLED] = audit_state}};

static void assert_all_free(const State *state)
{
    for (uint32_t index = 0; index < cluster_node_count(state->cluster); index++) {
        const NodeState *node = state_node(state, index);
        REQUIRE(node->jobs == 0 && node->free_millicpus == (int64_t)node->hardware->cpus * MILLI);
        REQUIRE(node->free_memory == node->hardware->memory);
        REQUIRE(bits_count(node->free_gpus, node->hardware->gpu_words) ==
                node->hardware->gpu_count);
    }
}

static void assert_sums(const json_t *report, const Audit *audit)
{
    double by_cause = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        by_cause += figure_number(figure_find(report, "wait.causes"), cause_name(cause));
    REQUIRE(fabs(by_cause - audit->wait) < 1e-6);
    REQUIRE(fabs(figure_number(report, "wait.mean") * figure_number(report, "jobs.started") -
                 audit->wait) < 1e-6);
    REQUIRE(audit->running == 0 &&
            audit->retired == (int64_t)figure_number(report, "jobs.submitted"));
    /* A job waits to the end only for one that was rejected, and so never starts. */
    REQUIRE(figure_number(report, "jobs.by_state.pending") <=
            figure_number(report, "jobs.dependency_never_met"));
}

START_TEST(nothing_is_held_twice_or_lost)
{
    for (uint64_t seed = 100; seed < 100 + SEEDS; seed++) {
        double rejected = -1;
        for (size_t index = 0; chunksim_built_in_allocator(index); index++) {
            Audit audit = {0};
            Trial trial;
            run_or_fail(&trial, seed,
                        &(TrialOptions){.allocator = chunksim_built_in_allocator(index),
                                        .queue = QUEUES[_i],
                                        .observer = {&AUDITOR, &audit}});
            assert_all_free(&trial.run.replay.state);
            assert_sums(trial.run.report, &audit);
            /* Admission does not depend on the allocator. */
            REQUIRE(rejected < 0 ||
                    fabs(rejected - figure_number(trial.run.report, "jobs.rejected")) < 1);
            rejected = figure_number(trial.run.report, "jobs.rejected");
            trial_free(&trial);
        }
    }
}
END_TEST

static void audit_first_node(void *with_spare, Replay *replay, Job *no_job)
{
    const NodeState *node = state_node(&replay->state, 0);
    for (uint32_t domain = 0; domain <= node->hardware->any_domain; domain++)
        audit_domain(&replay->state, 0, domain);
    *(uint32_t *)with_spare += node_spare_milli(node) > 0;
}

/* The random scenarios share no GPU. Here two types are shared, and one GPU comes and goes. */
START_TEST(summaries_follow_shared_gpus)
{
    enum { JOBS = 300 };
    static const Observer NODE_AUDITOR = {.at = {[INSTANT_SETTLED] = audit_first_node}};
    static const char *const TYPES[] = {"", "gpu_type = 'a'", "gpu_type = 'b'"};
    Random random = random_stream(1, "sharing");
    Text text = {0};
    text_add(&text, "scheduler = {fast_schedule = 0, queue = 'greedy'}\n"
                    "[[nodes]]\nnames = 'n'\ncpus = 64\n"
                    "gpus = [{type = 'a', count = 2}, {type = 'b', count = 2}]\n");
    for (uint32_t job = 0; job < JOBS; job++) {
        uint32_t milli = 100 * (1 + random_below(&random, 10));
        text_printf(&text, "[[jobs]]\nname = %u\nat = %u\ngpus = 1\ngpu_milli = %u\n%s\n", job, job,
                    milli, TYPES[job % COUNT_OF(TYPES)]);
        text_printf(&text, "duration = %u\n", 1 + random_below(&random, 9));
        if (job % 10 == 0)
            text_printf(&text, "[[events]]\nat = %u\nregister = {nodes = 'n', gpus = %u}\n", job,
                        3 + job / 10 % 2);
    }
    uint32_t with_spare = 0;
    Trial trial;
    TrialOptions options = {.observer = {&NODE_AUDITOR, &with_spare}};
    ck_assert_msg(trial_run(&trial, text_string(&text), &options), "%s", trial.error.text);
    ck_assert_uint_gt(with_spare, JOBS / 2);
    trial_free(&trial);
    ck_assert(text_free(&text));
}
END_TEST

void add_property_tests(TCase *tests)
{
    tcase_add_loop_test(tests, indexed_allocators_equal_their_twins, 0,
                        (int)(COUNT_OF(TWINS) * COUNT_OF(QUEUES)));
    ADD_TABLE_TEST(tests, nothing_is_held_twice_or_lost, QUEUES);
    tcase_add_test(tests, summaries_follow_shared_gpus);
}
