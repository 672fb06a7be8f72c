/* CloudAI's test scenario: each iteration of a test is a job. */
#include <string.h>

#include "model/base/units.h"
#include "sim/input/cloudai/cloudai.h"

#define DEFAULT_RUN_TIME HOUR
#define START_DELAY (5 * SECOND) /* of a dependent test, in today's form */

typedef struct {
    const Value *table;
    uint32_t first, iterations; /* its jobs, whose numbers are also their watch numbers */
    Conditions *conditions;     /* for each of them */
    VECTOR(uint32_t) dependents;
    uint32_t unmet;
} Test;

typedef struct {
    ScenarioReading *reading;
    const char *reservation, *partition; /* or "" */
    bool is_old_form;
    Interner ids;
    VECTOR(Test) tests;
    uint32_t current;
} Suite;

/* Of the keys that are passed over, these would change what runs, or where. */
static bool note_unmodelled(Loader *loader, const Value *table)
{
    for (size_t i = 0; i < table->children.count; i++) {
        const char *key = table->children.items[i]->key;
        if (key && keys_have(KEYS("pre_test", "post_test", "extra_srun_args"), key) &&
            !NOTE(loader, (Place){table->place.file, 0}, "'%s' is not modelled", key))
            return false;
    }
    return true;
}

bool cloudai_take_tests(Loader *loader, Value *document, Value **tests)
{
    *tests = NULL;
    for (size_t i = 0; i < document->children.count; i++)
        if (strcmp(document->children.items[i]->key, "Tests") == 0)
            *tests = document->children.items[i];
    if (!*tests)
        return true;
    bool ok = note_unmodelled(loader, document);
    document->children.count = 0;
    return ok;
}

/* The old form quotes its numbers. */
static bool read_amount(Loader *loader, const Value *value, uint32_t *amount)
{
    int64_t number = 0;
    if (!value || value->kind != TOML_STRING ||
        !parse_digits(span_of(value->string), MAX_NODES, &number) || number == 0)
        return read_count(loader, value, 1, MAX_NODES, amount);
    *amount = (uint32_t)number;
    return true;
}

static bool read_run_time(ScenarioReading *reading, const Value *table, JobSpec *job)
{
    const Value *limit = value_get(table, "time_limit");
    if (limit && (limit->kind != TOML_STRING ||
                  !(parse_slurm_time(span_of(limit->string), &job->amounts.time_limit) ||
                    parse_time(span_of(limit->string), &job->amounts.time_limit))))
        return value_must_be(reading->loader, limit, "a time such as \"00:20:00\"");
    if (job->amounts.time_limit == 0) /* which is none to Slurm */
        job->amounts.time_limit = NEVER;
    job->duration = job->amounts.time_limit;
    if (job->duration != NEVER)
        return true;
    job->duration = reading->scenario->default_run_time = DEFAULT_RUN_TIME;
    return NOTE(reading->loader, (Place){table->place.file, 0},
                "tests with no time_limit are taken to run for 1h");
}

static bool read_request(Suite *suite, const Value *table, const Value *size, JobSpec *job)
{
    ScenarioReading *reading = suite->reading;
    RequestTable *requests = &reading->scenario->requests;
    const Value *nodes = value_get(table, "nodes");
    const char *excluded = "";
    Request request = {.min_nodes = 1, .flags = ASK_EXCLUSIVE};
    if (reading->scenario->cluster.total_gpus > 0) {
        request.gpus[0].per_node = 1; /* keeps it to GPU nodes, which it takes whole */
        request.gpu_kinds = 1;
    }
    if (!request_set_string(requests, &request.partition, span_of(suite->partition)) ||
        (nodes && !scenario_read_groups(reading, nodes, &request, job)) ||
        (!job->groups && !read_amount(reading->loader, size, &request.min_nodes)) ||
        !read_list(reading->loader, value_get(table, "exclude_nodes"), &excluded) ||
        !request_set_string(requests, &request.exclude, span_of(excluded)) ||
        !request_set_string(requests, &request.reservation, span_of(suite->reservation)))
        return false;
    request.max_nodes = request.min_nodes;
    job->request = request_intern(requests, &request);
    return job->request != NULL;
}

/* Adds the test's jobs from number `from` up to `to`, each after the one before. */
static bool add_iterations(Suite *suite, const Test *test, const char *id, JobSpec job,
                           uint32_t from, uint32_t to)
{
    Arena *arena = suite->reading->loader->arena;
    Text name = {0};
    bool ok = true;
    for (uint32_t i = from; ok && i < to; i++) {
        text_clear(&name);
        text_add(&name, id);
        if (i > 0) {
            text_printf(&name, "_%u", i + 1);
            ok = VECTOR_PUSH(arena, &test->conditions[i].dependencies,
                             (Dependency){AFTER_END, test->first + i - 1, 1, 0});
        }
        test->conditions[i].defers_arrival = true;
        job.conditions = &test->conditions[i];
        ok = ok && !name.failed &&
             scenario_add_job(suite->reading, test->table->place, text_string(&name), job);
    }
    return text_free(&name) && ok;
}

/* A list for num_nodes is a sweep, in which CloudAI runs the test at one size after another. */
static bool add_sweep(Suite *suite, Test *test, const char *id, uint32_t repeats)
{
    Loader *loader = suite->reading->loader;
    const Value *sizes = value_get(test->table, "num_nodes");
    bool is_list = sizes && sizes->kind == TOML_ARRAY;
    size_t count = is_list ? sizes->children.count : 1;
    if (count == 0)
        return value_must_be(loader, sizes, "a number of nodes, or a list of some");
    if (count > MAX_LISTED_JOBS / repeats)
        return FAIL(loader->error, test->table->place,
                    "a scenario can list at most %d jobs and steps; lower 'iterations'",
                    MAX_LISTED_JOBS);
    test->iterations = (uint32_t)count * repeats;
    test->conditions = ARENA_NEW(loader->arena, Conditions, test->iterations);
    bool ok = test->conditions &&
              (count == 1 || NOTE(loader, sizes->place,
                                  "the test is taken to run at each of these sizes in turn"));
    for (uint32_t i = 0; ok && i < count; i++) {
        JobSpec job = {.amounts = AMOUNTS_UNSET};
        ok = read_request(suite, test->table, is_list ? sizes->children.items[i] : sizes, &job) &&
             read_run_time(suite->reading, test->table, &job) &&
             add_iterations(suite, test, id, job, i * repeats, (i + 1) * repeats);
    }
    return ok;
}

static bool read_id(Suite *suite, const Value *table, const char **id)
{
    Loader *loader = suite->reading->loader;
    if (!suite->is_old_form)
        return read_required(loader, table, "id") &&
               read_job_name(loader, value_get(table, "id"), id);
    Text section = {0};
    text_printf(&section, "Tests.%s", table->key);
    *id = text_keep(&section, loader->arena);
    return *id != NULL;
}

static bool read_test(void *context, const Value *table)
{
    Suite *suite = context;
    Loader *loader = suite->reading->loader;
    Test test = {.table = table, .first = interner_count(&suite->reading->scenario->watched)};
    const char *id = "";
    uint32_t repeats = 1;
    return read_id(suite, table, &id) && note_unmodelled(loader, table) &&
           read_amount(loader, value_get(table, "iterations"), &repeats) &&
           add_sweep(suite, &test, id, repeats) && intern_string(&suite->ids, loader->arena, id) &&
           VECTOR_PUSH(loader->arena, &suite->tests, test);
}

static bool read_dependency(void *context, const Value *table)
{
    static const DependencyKind KINDS[] = {AFTER_START, AFTER_END, CANCEL_AFTER_END};
    Suite *suite = context;
    Loader *loader = suite->reading->loader;
    const char *key = suite->is_old_form ? "name" : "id";
    Value old_type = {TOML_STRING, table->place, .key = "dependency", .string = table->key};
    uint32_t type = 0;
    const char *id = "";
    if (table->children.count == 0)
        return true;
    if (!(suite->is_old_form || read_required(loader, table, "type")) ||
        !read_choice(loader, suite->is_old_form ? &old_type : value_get(table, "type"),
                     KEYS("start_post_init", "start_post_comp", "end_post_comp"), &type) ||
        !read_required(loader, table, key) || !read_job_name(loader, value_get(table, key), &id))
        return false;
    uint32_t number = interner_find_string(&suite->ids, id);
    if (number == NONE)
        return FAIL(loader->error, table->place, "there is no test '%.200s'", id);
    Test *test = &suite->tests.items[suite->current];
    Test *other = &suite->tests.items[number];
    bool cancels = KINDS[type] == CANCEL_AFTER_END;
    Dependency dependency = {
        KINDS[type], other->first + (KINDS[type] == AFTER_START ? 0 : other->iterations - 1), 1,
        suite->is_old_form || cancels ? 0 : START_DELAY};
    bool ok = read_time(loader, value_get(table, "time"), &dependency.delay);
    for (uint32_t i = 0; ok && i < (cancels ? test->iterations : 1); i++)
        ok = VECTOR_PUSH(loader->arena, &test->conditions[i].dependencies, dependency);
    test->unmet += !cancels;
    return ok && (cancels || VECTOR_PUSH(loader->arena, &other->dependents, suite->current));
}

/* Only waits count: a test may well be cancelled by one that waits for it to start. */
static bool check_for_cycles(Suite *suite)
{
    Loader *loader = suite->reading->loader;
    Test *tests = suite->tests.items;
    VECTOR(uint32_t) ready = {0};
    for (uint32_t i = 0; i < suite->tests.count; i++)
        if (tests[i].unmet == 0 && !VECTOR_PUSH(loader->arena, &ready, i))
            return false;
    while (ready.count > 0) {
        const Test *test = &tests[ready.items[--ready.count]];
        for (size_t i = 0; i < test->dependents.count; i++)
            if (--tests[test->dependents.items[i]].unmet == 0 &&
                !VECTOR_PUSH(loader->arena, &ready, test->dependents.items[i]))
                return false;
    }
    for (uint32_t i = 0; i < suite->tests.count; i++)
        if (tests[i].unmet > 0)
            return FAIL(loader->error, tests[i].table->place,
                        "test '%.200s' waits for a cycle of dependencies; remove one of them",
                        interner_string(&suite->ids, i));
    return true;
}

bool cloudai_read_tests(ScenarioReading *reading, const Value *tests, const ClusterReading *system)
{
    const char *reservation = system->reservation;
    Loader *loader = reading->loader;
    if (!tests)
        return true;
    if (reservation &&
        interner_find_string(&reading->scenario->cluster.reservation_names, reservation) == NONE)
        return FAIL(loader->error, tests->place,
                    "the system names the reservation '%.200s', which the cluster lacks; give it "
                    "with a further --cluster",
                    reservation);
    Suite suite = {reading, reservation ? reservation : "",
                   system->test_partition ? system->test_partition : "",
                   .is_old_form = tests->kind == TOML_TABLE};
    bool ok = cloudai_read_each(loader, tests, read_test, &suite);
    for (; ok && suite.current < suite.tests.count; suite.current++)
        ok = cloudai_read_each(loader,
                               value_get(suite.tests.items[suite.current].table, "dependencies"),
                               read_dependency, &suite);
    return ok && check_for_cycles(&suite);
}
