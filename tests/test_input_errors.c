/* Bad scenarios, and the line and the cause that each must be told. */
#include "tests/support.h"

#define NODE "[[nodes]]\nnames = 'n[1-2]'\ncpus = 4\n"
#define GPUS NODE "[[nodes.gpus]]\ncount = 4\n"
#define JOB NODE "[[jobs]]\nname = 'a'\n"

static const struct {
    const char *text, *message;
} CASES[] = {
    {"x = [", "case.toml:1: bad TOML"},
    {"\xc3\xa9 = 1", "case.toml:1: bad TOML"},
    {"\na.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a = 1",
     ":2: a key may have at most 32"},
    {"about = 'x'", ":1: there is no cluster"},
    {"version = 2\nnew = 1", ":1: this file has format version 2"},
    {"untl = 3", ":1: unknown key 'untl'; did you mean 'until'?"},
    {"until = -1", ":1: 'until' must be a time"},
    {"until = nan", ":1: 'until' must be a time"},
    {"\ncluster = 'nowhere.toml'", ":2: cannot read 'nowhere.toml'"},
    {"[nodes]\nnames = 'n'", ":1: 'nodes' must be an array of tables"},
    {"[[nodes]]\nnames = 'n'", ":1: these nodes have no CPUs"},
    {"[[nodes]]\ncpus = 1\nnames = 'n[2-1]'", ":3: bad hostlist"},
    {NODE NODE, ":5: node 'n1' is defined twice"},
    {NODE "sockets = 3", ":3: 4 CPUs are not sockets times cores times threads"},
    {NODE "memory = 'lots'", ":4: 'memory' must be an amount of memory"},
    {GPUS "chunk_sizes = [0]", ":6: chunk size 0 is not between 1 and 1024"},
    {GPUS "chunk_sizes = [2048]", ":6: chunk size 2048 is not between"},
    {GPUS "chunk_sizes = [2, 2]", ":6: chunk size 2 is not above the 2"},
    {GPUS "chunk_sizes = [2, 3]", ":6: chunk size 3 is not a multiple of the 2"},
    {GPUS "chunk_sizes = [3]",
     ":6: the device count 4 is not a multiple of the largest chunk size 3"},
    {GPUS "chunk_order = [0, 1, 2, 3]", ":6: a chunk order needs chunk sizes"},
    {GPUS "chunk_sizes = [2]\nchunk_order = [0, 1, 1, 3]", ":7: the chunk order repeats device 1"},
    {GPUS "chunk_sizes = [2]\nchunk_order = [0, 1, 2, 4]", ":7: the chunk order names device 4"},
    {GPUS "chunk_sizes = [2]\nchunk_order = [1, 0]",
     ":7: the chunk order has 2 entries but the device count is 4"},
    {NODE "gpus = [{ count = 1026, chunk_sizes = [2] }]",
     ":4: the device count 1026 is over the 1024"},
    {GPUS "[[nodes.gpus]]\ncount = 1", ":6: these GPUs have the same type"},
    {GPUS "socket = [0, 0, 0, 1]", ":6: 'socket' must be a whole number from -1 to 0"},
    {GPUS "links = [[-1]]", ":6: 'links' needs 4 rows"},
    {NODE "gpus = [{ count = 2, links = [[-1, 1], [-1, 1]] }]", ":4: this is the row of GPU 1"},
    {NODE "[[partitions]]\nname = 'p'\nnodes = 'n3'", ":6: the cluster has no node 'n3'"},
    {NODE "[scheduler]\nqueue = 'esay'", "did you mean 'easy'?"},
    {NODE "[scheduler]\nallocator = 'frist-fit'", ":5: unknown allocator 'frist-fit'"},
    {NODE "[scheduler]\nallocator = 'first-fit:x=1'",
     ":5: allocator 'first-fit' has no parameter 'x'"},
    {NODE "[workload.generate]\njobs = 5", ":4: a load is a share of the GPUs"},
    {GPUS "[workload.generate]\njobs = 5\ngpus = { one = 1 }",
     ":8: 'gpus' must be a table of GPU counts"},
    {JOB "[[jobs]]\nname = 'a'", ":7: the job name 'a' is already used on line 5"},
    {JOB "sbatch = '--nodez=1'", ":6: unknown option '--nodez'; did you mean 'nodes'?"},
    {JOB "sbatch = '--overlap'", ":6: unknown option '--overlap'"},
    {JOB "sbatch = '-N'", ":6: a value is missing"},
    {JOB "sbatch = '-J \"x'", ":6: a quote is never closed"},
    {JOB "sbatch = '-N1'\ngpus = 1", ":7: 'gpus' cannot stand beside 'sbatch'"},
    {JOB "[[events]]\nat = 1\ncancel = 'b'", ":8: there is no job 'b'"},
    {JOB "[[events]]\nat = 1", ":6: this event does nothing"},
    {JOB "[[expect]]\njob = 'a'", ":6: this expectation checks nothing"},
    {JOB "[[expect]]\njob = 'a'\nstate = 'runing'",
     ":8: unknown state 'runing'; did you mean 'running'?"},
    {JOB "[[expect]]\nnode = 'x'\nstate = 'idle'", ":7: the cluster has no node 'x'"},
    {JOB "[[expect]]\nmetric = 'wait.p96'\nmax = 1", ":8: the report has no 'p96'"},
    {GPUS "[workload.generate]\njobs = 5\n[[expect]]\njob = '6'\nstart = 0",
     ":9: there is no job '6'"},
};

START_TEST(bad_input_names_its_line_and_cause)
{
    Trial trial;
    ck_assert_msg(!trial_run(&trial, CASES[_i].text, &(TrialOptions){0}), "accepted: %s",
                  CASES[_i].text);
    ck_assert_int_eq(trial.error.fault, FAULT_INPUT);
    assert_contains(trial.error.text, CASES[_i].message);
    trial_free(&trial);
}
END_TEST

static const struct {
    const char *expectation, *failure;
} WRONG[] = {
    {"job = 'a'\nstate = 'pending'", "case.toml:12: job a: wanted state pending, got running"},
    {"job = 'a'\nat = 0\nstate = 'running'",
     "job a at 0: wanted state running, got nothing, since it has not arrived"},
    {"job = 'a'\nstart = 2", "wanted start 2, got 1"},
    {"job = 'a'\nnodes = 'n[1-2]'", "wanted nodes n[1-2], got n1"},
    {"job = 'a'\ngpus = [1]", "wanted gpus [1], got [0, 1] on n1"},
    {"job = 'a'\ngpus = { n2 = [0, 1] }", "got nothing on n2; it has n1"},
    {"job = 'a'\ngpus_any_of = [[0], [2, 3]]", "wanted gpus [0] or [2, 3], got [0, 1]"},
    {"job = 'a'\ncpus = 2", "wanted cpus 2, got 1 on n1"},
    {"job = 'a'\nvisible_devices = '1,0'", "got 0,1"},
    {"job = 'a'\nreason = 'Priority'", "wanted reason Priority, got none"},
    {"job = 'a'\nrule = 'links'", "wanted rule links, got none"},
    {"node = 'n[1-2]'\nstate = 'idle'", "node n1: wanted state idle, got mixed"},
    {"node = 'n1'\nfeatures = ['x']", "wanted features x, got none"},
    {"metric = 'jobs.started'\nmin = 2", "wanted at least 2, got 1"},
    {"metric = 'jobs.started'\nmax = 0.5", "wanted at most 0.5, got 1"},
    {"metric = 'wait.max'\nequals = '1h'", "wanted 1h, got 0"},
    {"metric = 'wait.by_size.3.mean'\nmax = 1", "got no such figure"},
};

START_TEST(each_kind_of_expectation_can_fail)
{
    Text text = {0};
    text_printf(&text, GPUS "[[jobs]]\nname = 'a'\nat = 1\ngpus = 2\n[[expect]]\n%s",
                WRONG[_i].expectation);
    Trial trial;
    ck_assert_msg(trial_run(&trial, text_string(&text), &(TrialOptions){0}), "%s",
                  trial.error.text);
    ck_assert_uint_eq(interner_count(&trial.run.failures.messages), 1);
    assert_contains(interner_string(&trial.run.failures.messages, 0), WRONG[_i].failure);
    trial_free(&trial);
    text_free(&text);
}
END_TEST

void add_input_error_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, bad_input_names_its_line_and_cause, CASES);
    ADD_TABLE_TEST(tests, each_kind_of_expectation_can_fail, WRONG);
}
