/* The names of a scenario's jobs, steps and arrays. */
#include <stdlib.h>

#include "model/base/suggest.h"
#include "sim/input/scenario/parts.h"

bool scenario_add_name(ScenarioReading *reading, Place place, const char *name, uint32_t *watch)
{
    Scenario *scenario = reading->scenario;
    uint32_t earlier = interner_find_string(&scenario->watched, name);
    if (earlier != NONE)
        return FAIL(reading->loader->error, place,
                    "the job name '%.200s' is already used on line %u; give each job its own", name,
                    scenario->watches.items[earlier].place.line);
    *watch = interner_count(&scenario->watched);
    if (*watch == MAX_LISTED_JOBS)
        return FAIL(reading->loader->error, place,
                    "a scenario can list at most %d jobs and steps; use a trace for more",
                    MAX_LISTED_JOBS);
    return intern_string(&scenario->watched, &scenario->arena, name) &&
           VECTOR_PUSH(&scenario->arena, &scenario->watches, (Watch){.place = place});
}

static bool add_named_part(ScenarioReading *reading, Place place, const char *job_name,
                           JobSpec *step)
{
    Text name = {0};
    text_printf(&name, "%s.%s", job_name, step->name);
    step->name = text_keep(&name, reading->loader->arena);
    return step->name && scenario_add_name(reading, place, step->name, &step->watch);
}

bool scenario_add_job(ScenarioReading *reading, Place place, const char *name, JobSpec job)
{
    Scenario *scenario = reading->scenario;
    JobSpec *steps = job.step_count > 0
                         ? arena_copy(&scenario->arena, job.steps, job.step_count, sizeof *steps)
                         : NULL;
    if ((job.step_count > 0 && !steps) || !scenario_add_name(reading, place, name, &job.watch))
        return false;
    job.name = interner_string(&scenario->watched, job.watch);
    job.steps = steps;
    for (uint32_t i = 0; i < job.step_count; i++)
        if (!add_named_part(reading, place, job.name, &steps[i]))
            return false;
    return VECTOR_PUSH(&scenario->arena, &scenario->jobs, job);
}

static int compare_arrivals(const void *left, const void *right)
{
    const JobSpec *a = left;
    const JobSpec *b = right;
    return a->submit != b->submit ? compare_i64(a->submit, b->submit)
                                  : compare_i64(a->watch, b->watch);
}

void scenario_sort_jobs(Scenario *scenario)
{
    if (scenario->jobs.count > 1)
        qsort(scenario->jobs.items, scenario->jobs.count, sizeof(JobSpec), compare_arrivals);
    scenario->listed_watches = interner_count(&scenario->watched);
}

bool read_job_name(Loader *loader, const Value *value, const char **name)
{
    if (value->kind != TOML_INTEGER)
        return read_string(loader, value, name) &&
               (value->string[0] != '\0' || value_must_be(loader, value, "a name"));
    Text digits = {0};
    text_printf(&digits, "%lld", (long long)value->integer);
    *name = text_keep(&digits, loader->arena);
    return *name != NULL;
}

bool scenario_find_listed(ScenarioReading *reading, Place place, Span name, uint32_t *watch,
                          uint32_t *members)
{
    const Scenario *scenario = reading->scenario;
    *watch = interner_find(&scenario->watched, name.start, name.length);
    if (*watch != NONE) {
        *members = max_u32(scenario->watches.items[*watch].tasks, 1);
        return true;
    }
    Suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < interner_count(&scenario->watched); i++)
        suggestion_consider(&suggestion, interner_string(&scenario->watched, i));
    return FAIL(reading->loader->error, place, "there is no job '%.*s'%s", SPAN_ARGS(name),
                suggestion_phrase(&suggestion));
}

bool scenario_watch(ScenarioReading *reading, const Value *name, uint32_t *watch)
{
    const char *text = "";
    uint32_t members = 0;
    if (!read_job_name(reading->loader, name, &text))
        return false;
    if (scenario_has_stream(reading->scenario) &&
        interner_find_string(&reading->scenario->watched, text) == NONE)
        return scenario_add_name(reading, name->place, text, watch);
    return scenario_find_listed(reading, name->place, span_of(text), watch, &members);
}
