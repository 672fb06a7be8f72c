#include "sim/input/scenario/arrivals.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/hints.h"

static int compare_rows(const void *left, const void *right)
{
    const SortedRow *a = left;
    const SortedRow *b = right;
    return a->job.submit != b->job.submit ? compare_i64(a->job.submit, b->job.submit)
                                          : compare_i64((int64_t)a->row, (int64_t)b->row);
}

static bool sort_trace(Arrivals *arrivals)
{
    Arena *arena = arrivals->loader.arena;
    for (JobSpec *job = NULL;;) {
        if (!trace_next(&arrivals->trace, &job))
            return false;
        if (!job)
            break;
        job->name = arena_strdup(arena, job->name);
        if (!job->name ||
            !VECTOR_PUSH(arena, &arrivals->sorted, (SortedRow){*job, arrivals->sorted.count}))
            return false;
    }
    if (arrivals->scenario->policy.fill > 0)
        return fill_arrange(&arrivals->sorted, arrivals->scenario, &arrivals->loader);
    if (arrivals->sorted.count > 1)
        qsort(arrivals->sorted.items, arrivals->sorted.count, sizeof(SortedRow), compare_rows);
    return true;
}

bool arrivals_open(Arrivals *arrivals, const Scenario *scenario, const Loader *loader, bool sorts)
{
    const Window *window = &scenario->window;
    *arrivals = (Arrivals){
        .scenario = scenario,
        .loader = *loader,
        .is_seen = ARENA_NEW(loader->arena, bool, interner_count(&scenario->watched)),
        .origin = NEVER,
        .first_kept = NEVER,
        .latest = INT64_MIN,
        .has_window = window->from.is_date || window->from.time > 0 || window->to.time != NEVER ||
                      window->load_scale != 1,
        .is_sorted = sorts || scenario->policy.fill > 0,
    };
    generator_start(&arrivals->generator, &scenario->recipe, scenario->seed);
    return arrivals->is_seen &&
           (!scenario->trace.format || (trace_open(&arrivals->trace, &scenario->trace, loader) &&
                                        (!arrivals->is_sorted || sort_trace(arrivals))));
}

static bool fetch_row(Arrivals *arrivals)
{
    if (arrivals->is_sorted)
        arrivals->streamed = arrivals->next_sorted < arrivals->sorted.count
                                 ? &arrivals->sorted.items[arrivals->next_sorted++].job
                                 : NULL;
    else if (!trace_next(&arrivals->trace, &arrivals->streamed))
        return false;
    JobSpec *job = arrivals->streamed;
    if (!job)
        return true;
    arrivals->is_out_of_order = job->submit < arrivals->latest;
    arrivals->latest = job->submit;
    if (arrivals->origin == NEVER)
        arrivals->origin = arrivals->trace.is_dated ? job->submit : 0;
    job->submit -= arrivals->origin;
    return !arrivals->is_out_of_order || FAIL(arrivals->loader.error, arrivals->trace.lines.place,
                                              "the trace changed while it was being read");
}

/* Where a bound of the window lies on the run's clock. */
static bool find_bound(const Arrivals *arrivals, const Bound *bound, Time *time)
{
    *time = bound->is_date ? bound->time - arrivals->origin : bound->time;
    return !bound->is_date || arrivals->trace.is_dated ||
           FAIL(arrivals->loader.error, bound->place,
                "the trace has no dates; give the window in seconds, or as a time such as \"7d\"");
}

static bool note_if_held_at_limit(Arrivals *arrivals, const JobSpec *job)
{
    return job->submit < MAX_TIME || NOTE(&arrivals->loader, NOWHERE,
                                          "jobs that would arrive after 1e11 s, the latest time, "
                                          "all arrive then; raise the load");
}

/* More load is the same jobs with shorter gaps between them. The first stays where it is. */
static bool scale_load(Arrivals *arrivals, JobSpec *job)
{
    double scale = arrivals->scenario->window.load_scale;
    bool is_first = arrivals->first_kept == NEVER;
    if (is_first)
        arrivals->first_kept = job->submit;
    if (scale == 1)
        return true;
    job->submit = min_i64(arrivals->first_kept +
                              llround((double)(job->submit - arrivals->first_kept) / scale),
                          MAX_TIME);
    return note_if_held_at_limit(arrivals, job) &&
           (!is_first || !job->recording.did_run ||
            NOTE(&arrivals->loader, (Place){.file = arrivals->scenario->trace.file.path},
                 "the load is scaled, but the recorded waits are those of the real load"));
}

/* Accounting records show how long a job was not eligible, though not why. */
static bool hold_as_recorded(Arrivals *arrivals, JobSpec *job)
{
    if (job->recording.held == 0)
        return true;
    Conditions held = {.begin = job->submit + job->recording.held};
    job->conditions = arena_copy(arrivals->loader.arena, &held, 1, sizeof held);
    return job->conditions != NULL;
}

static bool fetch_in_window(Arrivals *arrivals)
{
    const Window *window = &arrivals->scenario->window;
    while (fetch_row(arrivals)) {
        JobSpec *job = arrivals->streamed;
        Time from = 0;
        Time to = 0;
        if (LIKELY(!job || (!arrivals->has_window && job->recording.held == 0)))
            return true;
        if (!find_bound(arrivals, &window->from, &from) || !find_bound(arrivals, &window->to, &to))
            return false;
        if (job->submit >= from && job->submit < to)
            return scale_load(arrivals, job) && hold_as_recorded(arrivals, job);
        if (!trace_count_skipped(&arrivals->trace,
                                 job->submit < from ? "before-window" : "after-window"))
            return false;
    }
    return false;
}

/* The first job with a name that the scenario asks about is the one meant. */
APART static bool watch_if_named(Arrivals *arrivals, JobSpec *job)
{
    const Scenario *scenario = arrivals->scenario;
    uint32_t watch = interner_find_string(&scenario->watched, job->name);
    if (watch < scenario->listed_watches)
        return FAIL(arrivals->loader.error, scenario->watches.items[watch].place,
                    "the workload has a job named '%.200s' too; rename this one", job->name);
    if (watch != NONE && !arrivals->is_seen[watch]) {
        arrivals->is_seen[watch] = true;
        job->watch = watch;
    }
    return true;
}

static bool fetch(Arrivals *arrivals)
{
    const Scenario *scenario = arrivals->scenario;
    if (!scenario->trace.format)
        arrivals->streamed = generator_next(&arrivals->generator);
    else if (!fetch_in_window(arrivals))
        return false;
    arrivals->is_fetched = true;
    return !arrivals->streamed || LIKELY(interner_count(&scenario->watched) == 0) ||
           watch_if_named(arrivals, arrivals->streamed);
}

FLATTENED static bool next_job(void *self, const JobSpec **job)
{
    Arrivals *arrivals = self;
    const Scenario *scenario = arrivals->scenario;
    if (!arrivals->is_fetched && !fetch(arrivals))
        return false;
    const JobSpec *listed = arrivals->next_listed < scenario->jobs.count
                                ? &scenario->jobs.items[arrivals->next_listed]
                                : NULL;
    if (listed && (!arrivals->streamed || listed->submit <= arrivals->streamed->submit)) {
        *job = listed;
        arrivals->next_listed++;
    } else {
        *job = arrivals->streamed;
        arrivals->is_fetched = !arrivals->streamed;
    }
    return true;
}

FLATTENED static bool next_generated_job(void *self, const JobSpec **job)
{
    *job = generator_next(self);
    return true;
}

JobSource arrivals_source(Arrivals *arrivals)
{
    const Scenario *scenario = arrivals->scenario;
    bool is_all_generated = !scenario->trace.format && scenario->jobs.count == 0 &&
                            interner_count(&scenario->watched) == 0;
    return is_all_generated ? (JobSource){&arrivals->generator, next_generated_job}
                            : (JobSource){arrivals, next_job};
}

bool arrivals_finish(Arrivals *arrivals)
{
    const Scenario *scenario = arrivals->scenario;
    while (scenario->trace.format && (!arrivals->is_fetched || arrivals->streamed))
        if (!fetch(arrivals))
            return false;
    for (uint32_t watch = scenario->listed_watches; watch < interner_count(&scenario->watched);
         watch++) {
        const char *name = interner_string(&scenario->watched, watch);
        if (!arrivals->is_seen[watch] && !generator_makes(&scenario->recipe, name))
            return FAIL(arrivals->loader.error, scenario->watches.items[watch].place,
                        "there is no job '%.200s', in the scenario or its workload", name);
    }
    const JobSpec *last = generator_last(&arrivals->generator);
    return !last || note_if_held_at_limit(arrivals, last);
}

void arrivals_close(Arrivals *arrivals)
{
    trace_close(&arrivals->trace);
}
