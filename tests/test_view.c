/* What an allocator is shown of nodes and jobs. */
#include <string.h>

#include "tests/support.h"

static const char SCENARIO[] =
    "nodes = [{ names = 'n1', cpus = 4, memory = 100, gpus = [{ count = 8, chunk_sizes = [1, 2, "
    "4] }] }]\n"
    "partitions = [{ name = 'p', nodes = 'n1', default_time = 60 }]\n"
    "jobs = [{ name = 'runs', user = 'ann', gpus = 2, memory = 30 },\n"
    "  { name = 'held', sbatch = '--begin=now+100' },\n"
    "  { name = 'asks', at = 5, gpus = 1 },\n"
    "  { name = 'behind', at = 5, gpus = 8 }]\n";

static void assert_nodes(const chunksim_view *view)
{
    ck_assert_str_eq(chunksim_node_name(view, 0), "n1");
    ck_assert_int_eq(chunksim_node_free_memory(view, 0), 70);
    ck_assert_int_eq(chunksim_node_memory(view, 0), 100);
    ck_assert_uint_eq(chunksim_node_free_gpus(view, 0), 6);
    ck_assert_uint_eq(chunksim_node_largest_chunk(view, 0), 4);
    ck_assert(!chunksim_gpu_is_free(view, 0, 1) && chunksim_gpu_is_free(view, 0, 2));

    /* What does not exist has nothing. */
    ck_assert_str_eq(chunksim_node_name(view, 1), "");
    ck_assert_int_eq(chunksim_node_free_memory(view, 1), 0);
    ck_assert_int_eq(chunksim_node_memory(view, 1), 0);
    ck_assert_uint_eq(chunksim_node_largest_chunk(view, 1), 0);
    ck_assert(!chunksim_gpu_is_free(view, 0, 8) && !chunksim_gpu_is_free(view, 1, 0));
}

static void assert_running(const chunksim_view *view)
{
    const chunksim_job *job = chunksim_next_running(view, NULL);
    ck_assert_str_eq(chunksim_job_name(job), "runs");
    ck_assert_str_eq(chunksim_job_user(job), "ann");
    ck_assert_uint_eq(chunksim_job_node_count(job), 1);
    ck_assert(chunksim_job_has_gpu(job, 0, 1) && !chunksim_job_has_gpu(job, 0, 2));
    ck_assert(!chunksim_job_has_gpu(job, 1, 1) && !chunksim_job_has_gpu(job, 0, WORD_BITS + 1));
    ck_assert(chunksim_job_memory(job, 0) == 30 && chunksim_job_memory(job, 1) == 0);
    ck_assert_ptr_null(chunksim_next_running(view, job));
}

/* A job that its conditions hold is not yet in the queue. */
static void assert_waiting(const chunksim_view *view)
{
    int count = 0;
    for (const chunksim_job *job = NULL; (job = chunksim_next_waiting(view, job)); count++) {
        ck_assert_int_eq(chunksim_job_submit(job), 5 * SECOND);
        ck_assert_str_eq(chunksim_job_user(job), "");
        ck_assert_int_eq(chunksim_job_time_limit(job), MINUTE); /* whether tried yet or not */
        ck_assert(!chunksim_job_has_gpu(job, 0, 0));
        ck_assert_int_eq(chunksim_job_memory(job, 0), 0);
    }
    ck_assert_int_eq(count, 2);
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    if (strcmp(chunksim_job_name(chunksim_current_job(view)), "asks") == 0) {
        assert_nodes(view);
        assert_running(view);
        assert_waiting(view);
    }
    chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
}

START_TEST(the_view_shows_the_replay)
{
    static const chunksim_allocator LOOKER = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                              .name = "looker",
                                              .choose_nodes = choose_nodes,
                                              .choose_gpus = choose_first_chunk};
    Trial trial;
    ck_assert_msg(trial_run(&trial, SCENARIO, &(TrialOptions){.allocator = &LOOKER}), "%s",
                  trial.error.text);
    ck_assert_int_eq((int)figure_number(trial.run.report, "jobs.started"), 4);
    trial_free(&trial);
}
END_TEST

static void decline_once(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    bool *has_declined = self;
    if (*has_declined)
        chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
    *has_declined = true;
}

START_TEST(an_allocator_that_may_decline_is_asked_once_an_instant)
{
    static const chunksim_allocator SHY = {.abi = CHUNKSIM_ALLOCATOR_ABI,
                                           .name = "shy",
                                           .self_size = sizeof(bool),
                                           .choose_nodes = decline_once,
                                           .choose_gpus = choose_first_chunk};
    static const char TEXT[] = "nodes = [{ names = 'n1', cpus = 2 }]\n"
                               "jobs = [{ name = 'a' }, { name = 'b', at = 7 }]\n";
    Trial trial;
    ck_assert_msg(trial_run(&trial, TEXT, &(TrialOptions){.allocator = &SHY}), "%s",
                  trial.error.text);
    ck_assert_int_eq((int)figure_number(trial.run.report, "wait.max"), 7);
    trial_free(&trial);
}
END_TEST

void add_view_tests(TCase *tests)
{
    tcase_add_test(tests, the_view_shows_the_replay);
    tcase_add_test(tests, an_allocator_that_may_decline_is_asked_once_an_instant);
}
