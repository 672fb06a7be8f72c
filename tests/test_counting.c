/* Which requests `easy` may serve by counting CPUs: those for which any free ones will do. */
#include "tests/support.h"

static const struct {
    const char *sbatch;
    const char *second_pool; /* beside two nodes of 4 CPUs, which have feature 'a' */
    bool takes_any_cpus;
} CASES[] = {
    {"-n1", "cpus = 2", true},
    {"-n6", "cpus = 2", true},
    {"-n2 -N2", "cpus = 2", false},
    {"-n2 -N1", "cpus = 2", false},
    {"-n4 --ntasks-per-node=2", "cpus = 2", false},
    {"-n2 -c2", "cpus = 2", false},
    {"-n2 --mincpus=2", "cpus = 2", false},
    {"-n2 --exclusive", "cpus = 2", false},
    {"-n2 --contiguous", "cpus = 2", false},
    {"-n2 -x n1", "cpus = 2", false},
    {"-n2 -C a", "cpus = 2", false},
    {"-n2 -C [a|b]", "cpus = 2, features = 'b'", false},
    {"-n2", "cores_per_socket = 2, threads_per_core = 2", false},
    {"-n1 --gres=gpu:1", "cpus = 2, gpus = [{count = 1}]", false},
};

static void note_shape(void *self, Replay *replay, Job *job)
{
    *(int *)self = job->shape->takes_any_cpus;
}

START_TEST(only_a_job_that_takes_any_cpus_is_counted)
{
    static const Observer WITNESS = {.at = {[JOB_STARTING] = note_shape}};
    Text text = {0};
    text_printf(&text,
                "nodes = [{names = 'n[1-2]', cpus = 4, features = 'a'}, {names = 'n[3-4]', %s}]\n"
                "jobs = [{name = 'job', duration = 1, sbatch = '%s'}]\n",
                CASES[_i].second_pool, CASES[_i].sbatch);
    Trial trial;
    int takes_any_cpus = -1;
    TrialOptions options = {.observer = {&WITNESS, &takes_any_cpus}};
    ck_assert_msg(trial_run(&trial, text_string(&text), &options), "%s", trial.error.text);
    ck_assert_int_eq(takes_any_cpus, CASES[_i].takes_any_cpus);
    trial_free(&trial);
    ck_assert(text_free(&text));
}
END_TEST

void add_counting_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, only_a_job_that_takes_any_cpus_is_counted, CASES);
}
