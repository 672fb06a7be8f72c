/* The jobs that a scenario lists, and their names. */
#include <stdlib.h>

#include "model/base/suggest.h"
#include "model/sbatch.h"
#include "sim/input/scenario_parts.h"

static const char *const PLAIN_KEYS[] = {"gpus",        "gpu_type",   "nodes",     "cpus",
                                         "memory",      "time_limit", "partition", "constraint",
                                         "reservation", "priority",   NULL};

static bool add_watch(ScenarioReading *reading, Place place, const char *name, uint32_t *watch)
{
    Scenario *scenario = reading->scenario;
    *watch = interner_count(&scenario->watched);
    return intern_string(&scenario->watched, &scenario->arena, name) &&
           VECTOR_PUSH(&scenario->arena, &scenario->watched_at, place);
}

static bool name_job(ScenarioReading *reading, Place place, const char *name, JobSpec *job)
{
    uint32_t earlier = interner_find_string(&reading->scenario->watched, name);
    if (earlier != NONE)
        return FAIL(reading->loader->error, place,
                    "the job name '%.200s' is already used on line %u; give each job its own", name,
                    reading->scenario->watched_at.items[earlier].line);
    job->name = name;
    return add_watch(reading, place, name, &job->watch);
}

/* A name, which may be written as a number. */
static bool read_name(Loader *loader, const Value *value, const char **name)
{
    if (value->kind != TOML_INTEGER)
        return read_string(loader, value, name) &&
               (value->string[0] != '\0' || value_must_be(loader, value, "a name"));
    Text digits = {0};
    text_printf(&digits, "%lld", (long long)value->integer);
    *name = text_keep(&digits, loader->arena);
    return *name != NULL;
}

bool scenario_watch(ScenarioReading *reading, const Value *name, uint32_t *watch)
{
    const Scenario *scenario = reading->scenario;
    const char *text = "";
    if (!read_name(reading->loader, name, &text))
        return false;
    *watch = interner_find_string(&scenario->watched, text);
    if (*watch != NONE || scenario_has_stream(scenario))
        return *watch != NONE || add_watch(reading, name->place, text, watch);
    Suggestion suggestion = {.typed = span_of(text)};
    for (uint32_t i = 0; i < scenario->listed_watches; i++)
        suggestion_consider(&suggestion, interner_string(&scenario->watched, i));
    return FAIL(reading->loader->error, name->place, "there is no job '%.200s'%s", text,
                suggestion_phrase(&suggestion));
}

static bool read_request_string(ScenarioReading *reading, const Value *value, const char **field)
{
    const char *text = NULL;
    return !value || (read_list(reading->loader, value, &text) &&
                      request_set_string(&reading->scenario->requests, field, span_of(text)));
}

static bool read_amounts(Loader *loader, const Value *table, Amounts *amounts)
{
    bool ok = read_limit(loader, value_get(table, "time_limit"), &amounts->time_limit) &&
              read_integer(loader, value_get(table, "priority"), -MAX_PRIORITY, MAX_PRIORITY,
                           &amounts->priority);
    amounts->time_limit = amounts->time_limit == 0 ? NEVER : amounts->time_limit;
    return ok;
}

static bool read_plain_keys(ScenarioReading *reading, const Value *table, JobSpec *job)
{
    Loader *loader = reading->loader;
    PlainRequest plain = {0};
    if (!read_count(loader, value_get(table, "gpus"), 0, MAX_COUNT, &plain.gpus) ||
        !read_count(loader, value_get(table, "nodes"), 1, MAX_COUNT, &plain.nodes) ||
        !read_count(loader, value_get(table, "cpus"), 1, MAX_COUNT, &plain.cpus) ||
        !read_memory(loader, value_get(table, "memory"), &job->amounts.memory) ||
        !read_request_string(reading, value_get(table, "gpu_type"), &plain.gpu_type) ||
        !read_request_string(reading, value_get(table, "partition"), &plain.partition) ||
        !read_request_string(reading, value_get(table, "constraint"), &plain.constraint) ||
        !read_request_string(reading, value_get(table, "reservation"), &plain.reservation))
        return false;
    plain.has_memory = job->amounts.memory > 0;
    job->request = request_from_plain(&reading->scenario->requests, &plain);
    return job->request != NULL;
}

static bool read_options(ScenarioReading *reading, const Value *value, Command command,
                         JobSpec *job)
{
    RequestTable *requests = &reading->scenario->requests;
    Submission submission = {.amounts = AMOUNTS_UNSET};
    const char *text = "";
    if (!read_string(reading->loader, value, &text))
        return false;
    Span options = span_trim(span_of(text));
    span_take(&options, command == COMMAND_SRUN ? "srun " : "sbatch ");
    OptionSource source = {reading->loader, requests, value ? value->place : NOWHERE, command};
    if (!sbatch_parse(&source, options.start, &submission))
        return false;
    job->amounts = submission.amounts;
    job->request = request_intern(requests, &submission.request);
    return job->request != NULL;
}

static bool read_request(ScenarioReading *reading, const Value *table, JobSpec *job)
{
    const Value *sbatch = value_get(table, "sbatch");
    for (const char *const *key = PLAIN_KEYS; sbatch && *key; key++)
        if (value_get(table, *key) && !keys_have(KEYS("time_limit", "priority"), *key))
            return FAIL(reading->loader->error, value_get(table, *key)->place,
                        "'%s' cannot stand beside 'sbatch'; make it one of the options", *key);
    return (sbatch ? read_options(reading, sbatch, COMMAND_SBATCH, job)
                   : read_plain_keys(reading, table, job)) &&
           read_amounts(reading->loader, table, &job->amounts);
}

typedef struct {
    ScenarioReading *reading;
    const char *job_name;
    VECTOR(JobSpec) steps;
} StepReading;

static bool read_step(void *context, const Value *table)
{
    StepReading *steps = context;
    Loader *loader = steps->reading->loader;
    JobSpec step = {.duration = NEVER};
    const char *name = "";
    if (!read_keys(loader, table, KEYS("name", "after", "duration", "srun"), NULL) ||
        !read_required(loader, table, "name") ||
        !read_name(loader, value_get(table, "name"), &name) ||
        !read_time(loader, value_get(table, "after"), &step.submit) ||
        !read_time(loader, value_get(table, "duration"), &step.duration) ||
        !read_options(steps->reading, value_get(table, "srun"), COMMAND_SRUN, &step))
        return false;
    Text full_name = {0};
    text_printf(&full_name, "%s.%s", steps->job_name, name);
    name = text_keep(&full_name, loader->arena);
    return name && name_job(steps->reading, table->place, name, &step) &&
           VECTOR_PUSH(loader->arena, &steps->steps, step);
}

static bool read_job(void *context, const Value *table)
{
    ScenarioReading *reading = context;
    Loader *loader = reading->loader;
    JobSpec job = {.amounts = AMOUNTS_UNSET, .duration = NEVER};
    StepReading steps = {.reading = reading, .job_name = ""};
    if (!read_keys(loader, table, KEYS("name", "at", "duration", "sbatch", "steps", "user"),
                   PLAIN_KEYS) ||
        !read_required(loader, table, "name") ||
        !read_name(loader, value_get(table, "name"), &steps.job_name) ||
        !name_job(reading, value_get(table, "name")->place, steps.job_name, &job) ||
        !read_time(loader, value_get(table, "at"), &job.submit) ||
        !read_time(loader, value_get(table, "duration"), &job.duration) ||
        !read_string(loader, value_get(table, "user"), &job.user) ||
        !read_request(reading, table, &job) ||
        !read_tables(loader, value_get(table, "steps"), read_step, &steps))
        return false;
    job.steps = steps.steps.items;
    job.step_count = (uint32_t)steps.steps.count;
    return VECTOR_PUSH(loader->arena, &reading->scenario->jobs, job);
}

static int compare_arrivals(const void *left, const void *right)
{
    const JobSpec *a = left;
    const JobSpec *b = right;
    return a->submit != b->submit ? compare_i64(a->submit, b->submit)
                                  : compare_i64(a->watch, b->watch);
}

bool scenario_read_jobs(ScenarioReading *reading, const Value *tables)
{
    Scenario *scenario = reading->scenario;
    if (!read_tables(reading->loader, tables, read_job, reading))
        return false;
    if (scenario->jobs.count > 1)
        qsort(scenario->jobs.items, scenario->jobs.count, sizeof(JobSpec), compare_arrivals);
    scenario->listed_watches = interner_count(&scenario->watched);
    return true;
}
