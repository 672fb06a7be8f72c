/* A plan or a placement that was made in bulk passes for one that was made node by node. */
#include <stdlib.h>
#include <string.h>

#include "model/checker.h"
#include "tests/support.h"

enum { SEEDS = 20, LEAST_QUESTIONS = 400, MOST_NODES = 256 };

static void run_seeds(const TrialOptions *options)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Trial trial;
        char *text = filling_scenario(seed);
        REQUIRE(text != NULL);
        ck_assert_msg(trial_run(&trial, text, options), "%d: %s", (int)seed, trial.error.text);
        trial_free(&trial);
        free(text);
    }
}

/* The nodes that a plan was offered, of which it took the first so many. */
typedef struct {
    const chunksim_view *view;
    chunksim_plan *plan;
    uint32_t nodes[MOST_NODES + 1]; /* ending in CHUNKSIM_NONE */
    uint32_t taken;
} Offer;

static void ask_what_it_has(const Offer *offer)
{
    for (uint32_t i = 0; offer->nodes[i] != CHUNKSIM_NONE; i++)
        REQUIRE(chunksim_plan_has(offer->plan, offer->nodes[i]) == (i < offer->taken));
}

static void ask_what_it_accepts(const Offer *offer)
{
    for (uint32_t i = 0; offer->nodes[i] != CHUNKSIM_NONE; i++)
        REQUIRE(chunksim_plan_accepts(offer->plan, offer->nodes[i]) == (i >= offer->taken));
}

static void ask_for_rooms(const Offer *offer)
{
    for (uint32_t i = 0; offer->nodes[i] != CHUNKSIM_NONE; i++)
        REQUIRE((chunksim_plan_room(offer->plan, offer->nodes[i]).tasks > 0) ==
                (i >= offer->taken));
}

static void ask_for_the_next(const Offer *offer)
{
    REQUIRE(chunksim_plan_next(offer->plan) == offer->nodes[offer->taken]);
}

static void ask_for_a_list(const Offer *offer)
{
    chunksim_stretch stretches[MOST_NODES];
    uint32_t count = chunksim_plan_list(offer->plan, offer->view, stretches);
    REQUIRE((count > 0 ? stretches->first : CHUNKSIM_NONE) == offer->nodes[offer->taken]);
}

static void fill_twice(const Offer *offer)
{
    chunksim_plan_fill(offer->plan, CHUNKSIM_TIGHTEST_FIRST);
    ask_what_it_has(offer);
}

static void start_again(const Offer *offer)
{
    chunksim_plan_take_back(offer->plan);
    REQUIRE(!chunksim_plan_has(offer->plan, offer->nodes[0]));
    ask_for_the_next(offer);
    fill_twice(offer);
}

static void (*const QUESTIONS[])(const Offer *offer) = {
    ask_what_it_has, ask_what_it_accepts, ask_for_rooms, ask_for_the_next,
    ask_for_a_list,  fill_twice,          start_again};

/* Only the first question finds the batches, so each is put in a test of its own. */
static struct {
    void (*put)(const Offer *offer);
    int times;
} question;

static void fill_and_ask(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    Offer offer = {.view = view, .plan = plan};
    uint32_t *node = offer.nodes;
    for (*node = chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER); *node != CHUNKSIM_NONE;)
        *++node = chunksim_plan_next(plan);
    chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
    if (plan->plan->batch_count == 0)
        return;
    offer.taken = plan->plan->count;
    question.put(&offer);
    question.times++;
}

START_TEST(a_plan_in_batches_answers_like_any_other)
{
    static const chunksim_allocator CURIOUS = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                               .name = "curious",
                                               .choose_nodes = fill_and_ask,
                                               .choose_gpus = choose_first_chunk};
    question.put = QUESTIONS[_i];
    question.times = 0;
    run_seeds(&(TrialOptions){.allocator = &CURIOUS});
    ck_assert_int_gt(question.times, LEAST_QUESTIONS);
}
END_TEST

static void rule_out_pdep(void *self, Replay *replay, Job *job)
{
    for (size_t i = 0; i < replay->admission.routes.count; i++)
        replay->admission.routes.items[i].items[0]->shape.bulk.by_pdep = false;
}

START_TEST(any_processor_takes_the_same_nodes)
{
    static const Observer PORTABLE = {.at = {[JOB_ARRIVED] = rule_out_pdep}};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Trial native;
        Trial portable;
        char *text = filling_scenario(seed);
        REQUIRE(text && trial_run(&native, text, &(TrialOptions){0}) &&
                trial_run(&portable, text, &(TrialOptions){.observer = {&PORTABLE, NULL}}));
        ck_assert(json_equal(native.run.report, portable.run.report));
        trial_free(&native);
        trial_free(&portable);
        free(text);
    }
}
END_TEST

typedef enum { MOVE, DROP, RETASK, RESIZE, BAR, CLAIM, CHANGES } Change;

typedef struct {
    Random random;
    int legal, illegal[CHANGES];
} Survey;

/* Gives a placement batches that agree with its shares. */
static void batch_anew(Placement *placement, const Placement *shares, Arena *arena)
{
    size_t words = (size_t)shares->count * shares->share_words;
    *placement = *shares;
    placement->words = ARENA_NEW(arena, Word, words + (size_t)shares->count * BATCH_WORDS + 1);
    REQUIRE(placement->words != NULL);
    placement->end = placement->words + words;
    memcpy(placement->words, shares->words, words * sizeof(Word));
    for (uint32_t i = 0; i < shares->count; i++) {
        NodeBatch own = batch_of(placement_share(shares, i)->node);
        NodeBatch *batch = placement_batches(placement) + placement->batch_count;
        if (i > 0 && batch[-1].word == own.word && batch[-1].bits < own.bits) {
            batch[-1].bits |= own.bits;
            batch[-1].count++;
        } else {
            *batch = own;
            placement->batch_count++;
        }
    }
    *placement_complete_mark(placement) = true;
}

static void spoil(Placement *placement, Attempt *attempt, State *state, Word *nodes, Random *random,
                  Change change)
{
    uint32_t node = random_below(random, cluster_node_count(state->cluster));
    uint32_t nudge = random_below(random, 3);
    bits_add(nodes, node);
    attempt->barred = change == BAR ? nodes : NULL;
    if (change == CLAIM) {
        state->claimed = nodes;
        state->claims = 1;
    }
    if (change == MOVE)
        placement_share(placement, placement->count - 1)->node = node;
    FOR_EACH_SHARE (share, placement) {
        share->tasks += change == RETASK ? nudge - 1 : 0;
        share->millicpus += change == RESIZE ? nudge - 1 : 0;
    }
    if (change == DROP && placement->count > 1) {
        placement->end -= placement->share_words;
        placement->count--;
    }
}

static void survey_job(void *self, Replay *replay, Job *job)
{
    Survey *survey = self;
    Arena scratch = {0};
    for (Change change = 0; job->placement.batch_count > 0 && change < CHANGES; change++) {
        State state = replay->state;
        Attempt attempt = {.state = &state, .shape = job->shape};
        Word *nodes = cluster_node_set(replay->cluster, &scratch, NULL);
        Placement shares = {0};
        Placement batched;
        REQUIRE(nodes &&
                placement_copy(&shares, &job->placement, &(ShareStores){.arena = &scratch}) &&
                shares.batch_count == 0);
        spoil(&shares, &attempt, &state, nodes, &survey->random, change);
        batch_anew(&batched, &shares, &scratch);
        const char *rule = check_placement(&attempt, &shares).rule;
        REQUIRE(check_placement(&attempt, &batched).rule == rule);
        (*(rule ? &survey->illegal[change] : &survey->legal))++;
    }
    arena_free(&scratch);
}

START_TEST(the_check_in_bulk_accepts_nothing_illegal)
{
    static const Observer SURVEYOR = {.at = {[JOB_STARTING] = survey_job}};
    Survey survey = {.random = random_stream(0, "changes")};
    run_seeds(&(TrialOptions){.observer = {&SURVEYOR, &survey}});
    ck_assert_int_gt(survey.legal, SEEDS);
    for (Change change = 0; change < CHANGES; change++)
        ck_assert_int_gt(survey.illegal[change], SEEDS);
}
END_TEST

/* The records go unread for so many starts, and from then on are read at each. */
typedef struct {
    uint32_t unread_for;
    int catch_ups;
} Audit;

static void audit_records(void *self, Replay *replay, Job *starting)
{
    Audit *audit = self;
    if (replay->starts < audit->unread_for)
        return;
    uint32_t jobs[MOST_NODES] = {0};
    int64_t held[MOST_NODES] = {0};
    for (Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_RUNNING));)
        FOR_EACH_SHARE (share, &job->placement) {
            jobs[share->node] += job != starting;
            held[share->node] += job != starting ? share->millicpus : 0;
        }
    audit->catch_ups += !replay->state.extras->keeps_records;
    for (uint32_t index = 0; index < cluster_node_count(replay->cluster); index++) {
        const NodeState *node = state_node(&replay->state, index);
        int64_t free = (int64_t)node->hardware->cpus * MILLI - held[index];
        REQUIRE(node->jobs == jobs[index]);
        REQUIRE(!state_is_whole(&replay->state) ||
                (node->free_millicpus == free && (node->domains->bucket == NONE) == (free == 0)));
    }
}

START_TEST(records_that_are_first_read_late_agree_with_the_running_jobs)
{
    static const Observer AUDITOR = {.at = {[JOB_STARTING] = audit_records}};
    Audit audit = {0};
    for (audit.unread_for = 1; audit.unread_for < 64; audit.unread_for *= 2)
        run_seeds(&(TrialOptions){.observer = {&AUDITOR, &audit}});
    ck_assert_int_gt(audit.catch_ups, SEEDS);
}
END_TEST

void add_bulk_tests(TCase *tests)
{
    tcase_add_test(tests, records_that_are_first_read_late_agree_with_the_running_jobs);
    ADD_TABLE_TEST(tests, a_plan_in_batches_answers_like_any_other, QUESTIONS);
    tcase_add_test(tests, any_processor_takes_the_same_nodes);
    tcase_add_test(tests, the_check_in_bulk_accepts_nothing_illegal);
}
