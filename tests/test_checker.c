/* An allocator that does as it is told, and the rule that each illegal proposal must break. */
#include "model/base/units.h"
#include "tests/support.h"

static const struct {
    const char *sbatch, *nodes, *gpus, *rule;
} PROPOSALS[] = {
    {"-N1 --gres=gpu:a:2", "0", "2 3", NULL},
    {"-N1 --gres=gpu:a:2", "0", "1 2", "'misaligned' with job 'job' at 1 s"},
    {"-N1 --gres=gpu:a:2", "0", "0 1", "'double-booked'"},
    {"-N1 --gres=gpu:a:2", "0", "2 2", "'double-booked'"},
    {"-N1 --gres=gpu:a:2", "0", "2", "'wrong-count'"},
    {"-N1 --gres=gpu:a:1", "0", "4", "'wrong-count'"},
    {"-N1 --gres=gpu:a:1", "0", "2 4", "'wrong-count'"},
    {"-N1 --gres=gpu:a:1", "0", "70", "'unknown-gpu'"},
    {"-N1 --gres=gpu:b:2 --gres-flags=enforce-links", "0", "4 6", "'not-linked'"},
    {"-N1", "9", "", "'unknown-node'"},
    {"-N2", "1 1", "", "'node-twice'"},
    {"-N1", "0 1", "", "'wrong-count'"},
    {"-N1 -x n2", "1", "", "'not-eligible'"},
    {"-N1 -c4", "0", "", "'no-room'"},
    {"-N1 --exclusive", "0", "", "'no-room'"},
};

static void follow(const chunksim_view *view, const char *parameter, void (*take)(void *, uint32_t),
                   void *choice)
{
    Span rest = span_of(chunksim_job_id(chunksim_current_job(view)) == 0 ? "0" : parameter);
    int64_t number = 0;
    for (Span word; span_next_word(&rest, " ", &word) && parse_digits(word, 99, &number);)
        take(choice, (uint32_t)number);
}

static void add_node(void *plan, uint32_t node)
{
    chunksim_plan_add(plan, node);
}

static void take_gpu(void *pick, uint32_t gpu)
{
    chunksim_pick_take(pick, gpu);
}

/* The scenario's seed is the row of the table. */
static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    follow(view, PROPOSALS[chunksim_seed(view)].nodes, add_node, plan);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    follow(view, PROPOSALS[chunksim_seed(view)].gpus, take_gpu, pick);
}

static const chunksim_allocator OBEDIENT = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                            .name = "obedient",
                                            .choose_nodes = choose_nodes,
                                            .choose_gpus = choose_gpus};

START_TEST(illegal_proposals_are_caught)
{
    Text text = {0};
    text_printf(&text,
                "seed = %d\njobs = [{ name = 'first', sbatch = '--gres=gpu:a:1' }, { name = 'job', "
                "at = 1, sbatch = '%s' }]\n"
                "[[nodes]]\nnames = 'n[1-2]'\ncpus = 4\ngpus = [{ type = 'a', count = 4, "
                "chunk_sizes = [1, 2] },\n"
                "{ type = 'b', count = 3, links = [[0,0,0,0,-1,1,0], [0,0,0,0,1,-1,0], "
                "[0,0,0,0,0,0,-1]] }]",
                _i, PROPOSALS[_i].sbatch);
    Trial trial;
    bool is_legal = trial_run(&trial, text_string(&text), &(TrialOptions){.allocator = &OBEDIENT});
    ck_assert_msg(is_legal == !PROPOSALS[_i].rule, "%s", trial.error.text);
    if (!is_legal) {
        ck_assert_int_eq(trial.error.fault, FAULT_ALLOCATOR);
        assert_contains(trial.error.text, PROPOSALS[_i].rule);
    }
    if (_i == 1)
        assert_contains(trial.error.text, "n1  a [0:first *1:. | *2:. 3:.]  b [4:. 5:. 6:.]");
    trial_free(&trial);
    text_free(&text);
}
END_TEST

void add_checker_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, illegal_proposals_are_caught, PROPOSALS);
}
