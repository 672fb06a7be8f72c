/* The jobs that a scenario lists. */
#include <math.h>

#include "model/base/dates.h"
#include "model/base/units.h"
#include "sim/input/scenario/job_conditions.h"

static const char *const PLAIN_KEYS[] = {"gpus",        "gpu_type",   "nodes",     "cpus",
                                         "memory",      "time_limit", "partition", "constraint",
                                         "reservation", "priority",   "gpu_milli", NULL};

/* A --dependency, which can be read only when all jobs have their names. */
typedef struct {
    Conditions *conditions;
    const char *text;
    Place place;
} LateDependency;

typedef struct {
    ScenarioReading *reading;
    VECTOR(LateDependency) late;

    /* Of the job at hand. */
    Submission submission;
    Place options_at;
    VECTOR(JobSpec) steps;
} JobReading;

static bool read_request_string(ScenarioReading *reading, const Value *value, const char **field)
{
    const char *text = NULL;
    return !value || (read_list(reading->loader, value, &text) &&
                      request_set_string(&reading->scenario->requests, field, span_of(text)));
}

/* These keys overrule the options. */
static bool read_amounts(Loader *loader, const Value *table, Submission *submission, JobSpec *job)
{
    const Value *limit = value_get(table, "time_limit");
    Amounts *amounts = &submission->amounts;
    bool ok = read_limit(loader, limit, &amounts->time_limit) &&
              read_integer(loader, value_get(table, "priority"), -MAX_PRIORITY, MAX_PRIORITY,
                           &amounts->priority);
    uint32_t *flags = &submission->request.flags;
    job->is_unlimited = limit ? amounts->time_limit == NEVER : *flags & ASK_UNLIMITED_TIME;
    if (limit)
        *flags &= ~(uint32_t)ASK_UNLIMITED_TIME;
    amounts->time_limit = amounts->time_limit == 0 ? NEVER : amounts->time_limit;
    return ok;
}

static bool read_fractions(Loader *loader, const Value *table, PlainRequest *plain)
{
    const Value *gpu_milli = value_get(table, "gpu_milli");
    double cpus = 0;
    if (!read_real(loader, value_get(table, "cpus"), 1.0 / MILLI, MAX_COUNT, &cpus) ||
        !read_count(loader, gpu_milli, 0, MILLI, &plain->gpu_milli))
        return false;
    plain_set_millicpus(plain, llround(cpus * MILLI));
    const char *wanted = plain_settle_gpu_milli(plain);
    return !wanted || value_must_be(loader, gpu_milli, wanted);
}

static bool read_plain_keys(ScenarioReading *reading, const Value *table, Submission *submission)
{
    Loader *loader = reading->loader;
    PlainRequest plain = {0};
    if (!read_count(loader, value_get(table, "gpus"), 0, MAX_COUNT, &plain.gpus) ||
        !read_count(loader, value_get(table, "nodes"), 1, MAX_COUNT, &plain.nodes) ||
        !read_fractions(loader, table, &plain) ||
        !read_memory(loader, value_get(table, "memory"), &submission->amounts.memory) ||
        !read_request_string(reading, value_get(table, "gpu_type"), &plain.gpu_type) ||
        !read_request_string(reading, value_get(table, "partition"), &plain.partition) ||
        !read_request_string(reading, value_get(table, "constraint"), &plain.constraint) ||
        !read_request_string(reading, value_get(table, "reservation"), &plain.reservation))
        return false;
    plain.has_memory = submission->amounts.memory > 0;
    const Request *request = request_from_plain(&reading->scenario->requests, &plain);
    if (request)
        submission->request = *request;
    return request != NULL;
}

static bool read_options(ScenarioReading *reading, const Value *value, Command command,
                         Submission *submission)
{
    const char *text = "";
    if (!read_string(reading->loader, value, &text))
        return false;
    Span options = span_trim(span_of(text));
    span_take(&options, command == COMMAND_SRUN ? "srun " : "sbatch ");
    OptionSource source = {reading->loader, &reading->scenario->requests,
                           value ? value->place : NOWHERE, command, false};
    return sbatch_parse(&source, options.start, submission);
}

static bool read_request(ScenarioReading *reading, const Value *table, Submission *submission)
{
    const Value *sbatch = value_get(table, "sbatch");
    for (const char *const *key = PLAIN_KEYS; sbatch && *key; key++)
        if (value_get(table, *key) && !keys_have(KEYS("time_limit", "priority"), *key))
            return FAIL(reading->loader->error, value_get(table, *key)->place,
                        "'%s' cannot stand beside 'sbatch'; make it one of the options", *key);
    return sbatch ? read_options(reading, sbatch, COMMAND_SBATCH, submission)
                  : read_plain_keys(reading, table, submission);
}

static bool take_submission(ScenarioReading *reading, const Submission *submission, JobSpec *job)
{
    job->amounts = submission->amounts;
    job->request = request_intern(&reading->scenario->requests, &submission->request);
    return job->request != NULL;
}

static bool read_step(void *context, const Value *table)
{
    JobReading *jobs = context;
    Loader *loader = jobs->reading->loader;
    JobSpec step = {.duration = NEVER};
    Submission submission = {.amounts = AMOUNTS_UNSET};
    return read_keys(loader, table, KEYS("name", "after", "duration", "srun"), NULL) &&
           read_required(loader, table, "name") &&
           read_job_name(loader, value_get(table, "name"), &step.name) &&
           read_time(loader, value_get(table, "after"), &step.submit) &&
           read_time(loader, value_get(table, "duration"), &step.duration) &&
           read_options(jobs->reading, value_get(table, "srun"), COMMAND_SRUN, &submission) &&
           take_submission(jobs->reading, &submission, &step) &&
           VECTOR_PUSH(loader->arena, &jobs->steps, step);
}

bool scenario_read_groups(ScenarioReading *reading, const Value *list, Request *request,
                          JobSpec *job)
{
    Loader *loader = reading->loader;
    GroupAsks *asks = ARENA_NEW(loader->arena, GroupAsks, 1);
    const char *partition = NULL;
    if (request->nodelist &&
        !NOTE(loader, list->place, "the groups give the nodes, so --nodelist is passed over"))
        return false;
    bool is_array = list->kind == TOML_ARRAY;
    for (size_t i = 0; asks && i < (is_array ? list->children.count : 1); i++) {
        const Value *entry = is_array ? list->children.items[i] : list;
        const char *text = "";
        if (!read_string(loader, entry, &text) ||
            !group_ask_parse(asks, &partition, &reading->scenario->cluster, loader, entry->place,
                             text))
            return false;
        job->groups = asks;
    }
    return asks && (!partition || request_set_string(&reading->scenario->requests,
                                                     &request->partition, span_of(partition)));
}

static bool read_conditions(JobReading *jobs, JobSpec *job, Conditions **made, Numbers *tasks)
{
    Loader *loader = jobs->reading->loader;
    Submission *submission = &jobs->submission;
    if (!submission->begin && !submission->dependency && !submission->array)
        return true;
    Conditions *conditions = ARENA_NEW(loader->arena, Conditions, 1);
    bool is_valid = true;
    if (!conditions ||
        (submission->array && !array_parse(loader, jobs->options_at, span_of(submission->array),
                                           tasks, &conditions->array_limit, &is_valid)))
        return false;
    Time date = 0;
    if (submission->begin && parse_date(span_of(submission->begin), &date))
        return FAIL(loader->error, jobs->options_at,
                    "a scenario has no calendar; write --begin as now+2hours or 16:00");
    if (!is_valid || (submission->begin &&
                      !begin_parse(span_of(submission->begin), job->submit, &conditions->begin))) {
        submission->request.refusal = RULE_INVALID_OPTION;
        tasks->count = 0;
        return true;
    }
    conditions->is_killed_if_never_met = submission->is_killed_if_never_met;
    job->conditions = *made = conditions;
    return !submission->dependency ||
           VECTOR_PUSH(loader->arena, &jobs->late,
                       (LateDependency){conditions, submission->dependency, jobs->options_at});
}

static bool add_array(ScenarioReading *reading, Place place, const JobSpec *job,
                      Conditions *conditions, const Numbers *tasks)
{
    if (!scenario_add_name(reading, place, job->name, &conditions->array))
        return false;
    conditions->array_size = (uint32_t)tasks->count;
    reading->scenario->watches.items[conditions->array] =
        (Watch){place, conditions->array_size, job->step_count + 1};
    Text name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < tasks->count; i++) {
        text_clear(&name);
        text_printf(&name, "%s_%d", job->name, (int)tasks->items[i]);
        ok = !name.failed && scenario_add_job(reading, place, text_string(&name), *job);
    }
    return text_free(&name) && ok;
}

static bool read_job(void *context, const Value *table)
{
    JobReading *jobs = context;
    ScenarioReading *reading = jobs->reading;
    Loader *loader = reading->loader;
    const Value *name = value_get(table, "name");
    const Value *groups = value_get(table, "groups");
    JobSpec job = {.duration = NEVER};
    Conditions *conditions = NULL;
    Numbers tasks = {0};
    jobs->submission = (Submission){.amounts = AMOUNTS_UNSET};
    jobs->options_at =
        value_get(table, "sbatch") ? value_get(table, "sbatch")->place : table->place;
    jobs->steps.count = 0;
    if (!read_keys(loader, table,
                   KEYS("name", "at", "duration", "sbatch", "steps", "user", "groups"),
                   PLAIN_KEYS) ||
        !read_required(loader, table, "name") || !read_job_name(loader, name, &job.name) ||
        !read_time(loader, value_get(table, "at"), &job.submit) ||
        !read_time(loader, value_get(table, "duration"), &job.duration) ||
        !read_string(loader, value_get(table, "user"), &job.user) ||
        !read_request(reading, table, &jobs->submission) ||
        !read_amounts(loader, table, &jobs->submission, &job) ||
        (groups && !scenario_read_groups(reading, groups, &jobs->submission.request, &job)) ||
        !read_conditions(jobs, &job, &conditions, &tasks) ||
        !take_submission(reading, &jobs->submission, &job) ||
        !read_tables(loader, value_get(table, "steps"), read_step, jobs))
        return false;
    job.steps = jobs->steps.items;
    job.step_count = (uint32_t)jobs->steps.count;
    return conditions && tasks.count > 0 ? add_array(reading, name->place, &job, conditions, &tasks)
                                         : scenario_add_job(reading, name->place, job.name, job);
}

bool scenario_read_jobs(ScenarioReading *reading, const Value *tables)
{
    JobReading jobs = {.reading = reading};
    if (!read_tables(reading->loader, tables, read_job, &jobs))
        return false;
    for (size_t i = 0; i < jobs.late.count; i++) {
        const LateDependency *late = &jobs.late.items[i];
        if (!dependencies_parse(reading, late->place, span_of(late->text), late->conditions))
            return false;
    }
    scenario_sort_jobs(reading->scenario);
    return true;
}
