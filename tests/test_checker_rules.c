/*
 * The checker by itself. The plan and the pick stop most bad proposals before it sees them, so
 * these tests take a legal placement at its job's start and spoil it.
 */
#include <stdlib.h>
#include <string.h>

#include "model/checker.h"
#include "tests/support.h"

/* A copy of a placement, and of the little around it that may be spoilt too. */
typedef struct {
    Arena *arena;
    State state;
    Attempt attempt;
    Placement placement;
    Word *nodes; /* an empty set */
} Proposal;

static void copy_proposal(Proposal *proposal, Arena *arena, const Replay *replay, const Job *job)
{
    *proposal = (Proposal){.arena = arena,
                           .state = replay->state,
                           .attempt = {.state = &proposal->state,
                                       .shape = job->shape,
                                       .is_aligned = replay->placer.is_aligned},
                           .nodes = cluster_node_set(replay->cluster, arena, NULL)};
    REQUIRE(proposal->nodes &&
            placement_copy(&proposal->placement, &job->placement, &(ShareStores){.arena = arena}));
}

/* The rule that is broken, or "legal". The quick way must come to the same as the long one. */
static const char *judge(const Proposal *proposal)
{
    Shape shape = *proposal->attempt.shape;
    shape.is_plain = shape.is_solo = false;
    Attempt long_way = proposal->attempt;
    long_way.shape = &shape;
    const char *rule = check_placement(&long_way, &proposal->placement).rule;
    if (rule && !check_placement(&proposal->attempt, &proposal->placement).rule)
        ck_abort_msg("a plain placement that is '%s' was accepted", rule);
    return rule ? rule : "legal";
}

typedef enum {
    NO_CHANGE,
    SET_NODE,
    SET_GPUS,
    SET_TASKS,
    SET_MILLICPUS,
    SET_MEMORY,
    BAR_NODE,
    CLAIM_NODE,
    DRAIN_NODE,
    DROP_SHARE,
    SET_CORES, /* a decimal digit for each of two sockets */
} Change;

static void spoil(Proposal *proposal, uint32_t index, Change change, uint64_t value)
{
    State *state = &proposal->state;
    Placement *placement = &proposal->placement;
    Share *share = placement_share(placement, index);
    switch (change) {
    case NO_CHANGE:
        break;
    case SET_NODE:
        share->node = (uint32_t)value;
        break;
    case SET_GPUS:
        share->gpus[0] = value;
        share->gpu_count = (uint16_t)bits_count(share->gpus, placement->gpu_words);
        break;
    case SET_TASKS:
        share->tasks = (uint32_t)value;
        break;
    case SET_MILLICPUS:
        share->millicpus = (uint32_t)value;
        break;
    case SET_MEMORY:
        share->memory = (int64_t)value;
        break;
    case BAR_NODE:
        bits_add(proposal->nodes, (uint32_t)value);
        proposal->attempt.barred = proposal->nodes;
        break;
    case CLAIM_NODE:
        bits_add(proposal->nodes, (uint32_t)value);
        state->claimed = proposal->nodes;
        state->claims = 1;
        break;
    case DRAIN_NODE:
        state->records = arena_copy(proposal->arena, state_nodes(state),
                                    state->cluster->nodes.count, sizeof(NodeState));
        REQUIRE(state->records != NULL);
        state->records[value].in_service = false;
        break;
    case DROP_SHARE:
        placement->end -= placement->share_words;
        placement->count--;
        break;
    case SET_CORES:
        placement_cores(placement, index)[0] = value / 10;
        placement_cores(placement, index)[1] = value % 10;
        break;
    }
}

/* Node 0 has lost a CPU, a GPU and some memory to a job, and node 6 its disk. Node 3 is drained. */
static const char CLUSTER[] =
    "blocks = [{ name = 'b1', nodes = 'n[0-3]' }, { name = 'b2', nodes = 'n[4-6]' }]\n"
    "events = [{ at = 0, drain = 'n3' }]\n"
    "[[nodes]]\nnames = 'n[0-4]'\ncpus = 4\nmemory = 100\nfeatures = 'near'\n"
    "gpus = [{ type = 'a', count = 4, chunk_sizes = [1, 2] }]\n"
    "[[nodes]]\nnames = 'n5'\nsockets = 2\ncores_per_socket = 2\nresources = { disk = 2 }\n"
    "features = 'far'\ngpus = [{ type = 's', count = 4, socket = [0, 0, 1, 1] }]\n"
    "[[nodes]]\nnames = 'n6'\ncpus = 4\nresources = { disk = 1 }\n"
    "features = 'near'\ngpus = [{ type = 'p', count = 4 }]\n"
    "[[jobs]]\nname = 'on-0'\nsbatch = '-w n0 --gres=gpu:1 --mem=40'\n"
    "[[jobs]]\nname = 'on-6'\nsbatch = '-w n6 --gres=gpu:1,disk:1'\n";

/* The changes are made to the job's last share. */
static const struct {
    const char *job;
    struct {
        Change change;
        uint64_t value;
    } changes[2];
    const char *rule;
} CASES[] = {
    {"sbatch = '-n1'", {{SET_NODE, 1}}, "legal"},
    {"sbatch = '-n1'", {{SET_NODE, 3}}, "out-of-service"},
    {"sbatch = '-x n1'", {{SET_NODE, 1}}, "not-eligible"},
    {"sbatch = '-n1'", {{BAR_NODE, 0}}, "not-eligible"},
    {"sbatch = '-n1'", {{CLAIM_NODE, 0}}, "not-eligible"},
    {"sbatch = '-w n1'", {{SET_NODE, 2}}, "not-eligible"},
    {"sbatch = '-N2 -w n1'", {{SET_NODE, 2}}, "not-eligible"},
    {"sbatch = '-N2 -C [near*1&far*1]'", {{SET_NODE, 6}}, "not-eligible"},
    {"sbatch = '-N2 -x n[0-3] -C [near|far]'", {{SET_NODE, 5}, {SET_CORES, 10}}, "not-eligible"},
    {"sbatch = '-N2'", {{SET_NODE, 0}}, "node-twice"},
    {"sbatch = '-N2'", {{SET_NODE, 4}}, "split-topology"},
    {"sbatch = '-n1'", {{SET_MILLICPUS, 3000}}, "legal"},
    {"sbatch = '-n1'", {{SET_MILLICPUS, 3001}}, "no-room"},
    {"sbatch = '-n1'", {{SET_MEMORY, 60}}, "legal"},
    {"sbatch = '-n1'", {{SET_MEMORY, 61}}, "no-room"},
    {"sbatch = '--exclusive'", {{SET_NODE, 0}, {SET_MILLICPUS, 1000}}, "no-room"},
    {"sbatch = '--gres=disk:1'", {{SET_NODE, 6}}, "no-room"},
    {"sbatch = '--gres=gpu:s:1'", {{SET_CORES, 30}}, "no-room"},
    {"sbatch = '--gres=gpu:s:1 -c2'", {{SET_CORES, 10}}, "no-room"},
    {"sbatch = '--gres=gpu:s:1 -n1 --gres-flags=enforce-binding'", {{SET_CORES, 1}}, "not-bound"},
    {"sbatch = '-c2'", {{SET_MILLICPUS, 1999}}, "wrong-count"},
    {"sbatch = '-N1'", {{SET_TASKS, 0}}, "wrong-count"},
    {"sbatch = '-N1 -n3'", {{SET_TASKS, 2}}, "wrong-count"},
    {"sbatch = '-n5'", {{SET_TASKS, 1}}, "wrong-count"},
    {"sbatch = '-N2'", {{DROP_SHARE, 0}}, "wrong-count"},
    {"sbatch = '-n1'", {{SET_GPUS, 0x2}}, "wrong-count"},
    {"sbatch = '--gpus=p:2'", {{SET_GPUS, 0x2}}, "wrong-count"},
    {"sbatch = '--gpus=p:2'", {{SET_GPUS, 0xe}}, "wrong-count"},
    {"sbatch = '--gres=gpu:a:1'", {{SET_GPUS, 0x1}}, "double-booked"},
    {"gpus = 1\ngpu_milli = 500\ngpu_type = 'p'", {{SET_GPUS, 0x4}}, "legal"},
    {"gpus = 1\ngpu_milli = 500\ngpu_type = 'p'", {{SET_GPUS, 0x1}}, "double-booked"},
    {"sbatch = '--gres=gpu:a:2'", {{SET_GPUS, 0x6}}, "misaligned"},
    {"sbatch = '--gres=gpu:a:2'", {{SET_GPUS, 0xa}}, "misaligned"},
};

typedef struct {
    size_t row;
    const char *rule;
} Case;

static void spoil_as_told(void *self, Replay *replay, Job *job)
{
    Case *test = self;
    if (strcmp(job->spec.name, "job") != 0)
        return;
    Proposal proposal;
    copy_proposal(&proposal, replay->arena, replay, job);
    ck_assert_str_eq(judge(&proposal), "legal");
    for (size_t i = 0; i < COUNT_OF(CASES->changes); i++)
        spoil(&proposal, proposal.placement.count - 1, CASES[test->row].changes[i].change,
              CASES[test->row].changes[i].value);
    test->rule = judge(&proposal);
}

START_TEST(each_rule_is_checked)
{
    static const Observer SPOILER = {.at = {[JOB_STARTING] = spoil_as_told}};
    Case test = {(size_t)_i, "never started"};
    Text text = {0};
    text_printf(&text, "%s[[jobs]]\nname = 'job'\nat = 1\n%s", CLUSTER, CASES[_i].job);
    Trial trial;
    TrialOptions options = {.allocator_name = "aligned-first-fit", .observer = {&SPOILER, &test}};
    ck_assert_msg(trial_run(&trial, text_string(&text), &options), "%s", trial.error.text);
    ck_assert_str_eq(test.rule, CASES[_i].rule);
    trial_free(&trial);
    text_free(&text);
}
END_TEST

static void take_neighbours_by_index(void *self, Replay *replay, Job *job)
{
    Proposal proposal;
    copy_proposal(&proposal, replay->arena, replay, job);
    ck_assert(job->shape->is_solo);
    spoil(&proposal, 0, SET_GPUS, 0x3);
    *(const char **)self = judge(&proposal);
}

START_TEST(a_chunk_is_judged_by_its_order)
{
    static const Observer SPOILER = {.at = {[JOB_STARTING] = take_neighbours_by_index}};
    static const char TEXT[] =
        "[[nodes]]\nnames = 'n1'\ncpus = 1\n"
        "gpus = [{ count = 4, chunk_sizes = [2], chunk_order = [0, 2, 1, 3] }]\n"
        "[[jobs]]\nname = 'job'\ngpus = 2\n";
    const char *rule = "never started";
    Trial trial;
    TrialOptions options = {.observer = {&SPOILER, (void *)&rule}};
    ck_assert_msg(trial_run(&trial, TEXT, &options), "%s", trial.error.text);
    ck_assert_str_eq(rule, "misaligned");
    trial_free(&trial);
}
END_TEST

enum { SEEDS = 60, PROPOSALS_PER_JOB = 30, LEAST_OF_EACH = 50 };

static const char *const VERDICTS[] = {"legal",   "node-twice",  "out-of-service", "not-eligible",
                                       "no-room", "wrong-count", "double-booked",  "misaligned"};

typedef struct {
    Random random;
    int64_t seen[2][COUNT_OF(VERDICTS)]; /* by whether the nodes have several domains */
} Survey;

/* As many GPUs as the share has, side by side or not; or its own with one more or less. */
static Word random_gpus(Random *random, const Share *share, uint32_t on_node)
{
    uint32_t first = random_below(random, on_node);
    uint32_t way = random_below(random, 4);
    Word gpus = way == 0 ? share->gpus[0] ^ (Word)1 << first : 0;
    for (uint32_t i = 0; way > 0 && i < share->gpu_count; i++)
        gpus |= (Word)1 << (way == 1 ? random_below(random, on_node) : (first + i) % on_node);
    return gpus;
}

static void spoil_at_random(Proposal *proposal, Random *random)
{
    uint32_t index = random_below(random, proposal->placement.count);
    const Share *share = placement_share(&proposal->placement, index);
    const NodeState *node = state_node(&proposal->state, share->node);
    uint32_t on_node = min_u32(node->hardware->gpu_count, WORD_BITS);
    uint32_t other = random_below(random, cluster_node_count(proposal->state.cluster));
    uint32_t nudge = random_below(random, 3);
    if (on_node > 0 && random_below(random, 2) == 0) {
        spoil(proposal, index, SET_GPUS, random_gpus(random, share, on_node));
        return;
    }
    /* The pick makes sure that a share has only GPUs that its node has. */
    bool may_move = state_node(&proposal->state, other)->hardware->gpu_count >= on_node;
    const uint64_t values[] = {
        [SET_NODE] = may_move ? other : share->node,
        [SET_GPUS] = 0,
        [SET_TASKS] = max_u32(share->tasks + nudge, 1) - 1,
        [SET_MILLICPUS] =
            (uint64_t)(nudge == 0 ? share->millicpus / 2 : node->free_millicpus + nudge - 1),
        [SET_MEMORY] = (uint64_t)node->free_memory + nudge,
        [BAR_NODE] = other,
        [CLAIM_NODE] = other,
        [DRAIN_NODE] = other,
        [DROP_SHARE] = 0,
    };
    Change change = random_below(random, COUNT_OF(values));
    if (change != DROP_SHARE || proposal->placement.count > 1)
        spoil(proposal, index, change, values[change]);
}

static void survey_job(void *self, Replay *replay, Job *job)
{
    Survey *survey = self;
    const NodeState *node = state_node(&replay->state, placement_share(&job->placement, 0)->node);
    Arena scratch = {0};
    for (int i = 0; job->shape->is_plain && i < PROPOSALS_PER_JOB; i++) {
        Proposal proposal;
        copy_proposal(&proposal, &scratch, replay, job);
        do
            spoil_at_random(&proposal, &survey->random);
        while (random_below(&survey->random, 3) == 0);
        const char *verdict = judge(&proposal);
        for (size_t known = 0; known < COUNT_OF(VERDICTS); known++)
            survey->seen[node->hardware->domain_count > 1][known] +=
                strcmp(verdict, VERDICTS[known]) == 0;
    }
    arena_free(&scratch);
}

START_TEST(the_quick_check_accepts_nothing_illegal)
{
    static const Observer SURVEYOR = {.at = {[JOB_STARTING] = survey_job}};
    Survey survey = {.random = random_stream(1, "proposals")};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        char *text = plain_scenario(seed);
        Trial trial;
        TrialOptions options = {.allocator_name = seed % 4 == 0 ? "first-fit" : "aligned-best-fit",
                                .observer = {&SURVEYOR, &survey}};
        REQUIRE(text != NULL);
        ck_assert_msg(trial_run(&trial, text, &options), "%s", trial.error.text);
        trial_free(&trial);
        free(text);
    }
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++)
        ck_assert_msg(min_i64(survey.seen[false][i], survey.seen[true][i]) >= LEAST_OF_EACH,
                      "too few proposals were '%s'", VERDICTS[i]);
}
END_TEST

void add_checker_rule_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, each_rule_is_checked, CASES);
    tcase_add_test(tests, a_chunk_is_judged_by_its_order);
    tcase_add_test(tests, the_quick_check_accepts_nothing_illegal);
}
