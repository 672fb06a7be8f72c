/* What the public interface does not reach: the generator, the event queue and single decisions. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>
#include <zlib.h>

#include "bench/bare_heap.h"
#include "bench/work.h"
#include "sim/core/timers.h"
#include "sim/metrics/figures.h"
#include "sim/study/run.h"
#include "sim/study/setup.h"

/* A scenario whose generator is ready to give the first job. */
typedef struct {
    const Work *work;
    Reading *reading;
    Error *error;
    Arena arena;
    Scenario scenario;
    Generator generator;
} Stage;

/* The reading's amount is the CPU time of loading and of `act`, unless that gives its own. */
static bool on_stage(const Work *work, bool (*act)(Stage *), Reading *reading, Error *error)
{
    double start = cpu_seconds();
    Stage stage = {.work = work, .reading = reading, .error = error};
    Work generated = *work;
    generated.trace = NULL;
    chunksim_setup *setup = work_setup(&generated, error);
    ScenarioInputs inputs;
    bool ok = setup && setup_single_inputs(setup, &inputs, error) &&
              scenario_load(&stage.scenario, &inputs, error);
    reading->amount = -1;
    if (ok) {
        generator_start(&stage.generator, &stage.scenario.recipe, stage.scenario.seed);
        ok = act(&stage);
    }
    if (reading->amount < 0)
        reading->amount = cpu_seconds() - start;
    scenario_free(&stage.scenario);
    chunksim_setup_free(setup);
    arena_free(&stage.arena);
    return ok;
}

typedef struct {
    Time submit, duration;
} Drawn;

static Drawn draw(Stage *stage)
{
    const JobSpec *job = generator_next(&stage->generator);
    return (Drawn){job->submit, job->duration};
}

/*
 * Every job starts as it arrives. The queue holds the running jobs' ends and the next arrival,
 * which is the least that a simulator can keep there. Without `drawn`, the generator gives the
 * jobs.
 */
static bool pass_through_timers(Stage *stage, const Drawn *drawn)
{
    const TimerKind arrival = TIMER_RELEASE; /* any kind that fires after an end would do */
    Timers timers = TIMERS_EMPTY;
    bool ok = true;
    for (int64_t i = 0; ok && i < stage->work->jobs; i++) {
        Drawn job = drawn ? drawn[i] : draw(stage);
        ok = timers_set(&timers, &stage->arena, job.submit, arrival, NULL) != 0;
        for (bool has_arrived = false; ok && !has_arrived;) {
            has_arrived = timer_kind(timers_first(&timers)) == arrival;
            ok = timers_drop_first(&timers, &stage->arena);
        }
        ok = ok && timers_set(&timers, &stage->arena, job.submit + job.duration, TIMER_JOB_END,
                              NULL) != 0;
    }
    for (; ok && !timers_are_empty(&timers); ok = timers_drop_first(&timers, &stage->arena))
        stage->reading->answer = (uint64_t)timers_first(&timers)->at;
    return ok;
}

static bool pass_through_bare_heap(Stage *stage, const Drawn *drawn)
{
    BareHeap heap = {ARENA_NEW(&stage->arena, BareEvent, (size_t)stage->work->jobs + 1), 0};
    for (int64_t i = 0; heap.events && i < stage->work->jobs; i++) {
        Drawn job = drawn ? drawn[i] : draw(stage);
        bare_heap_push(&heap, (BareEvent){job.submit, UINT64_MAX});
        while (bare_heap_pop(&heap).order != UINT64_MAX)
            continue;
        bare_heap_push(&heap, (BareEvent){job.submit + job.duration, (uint64_t)i});
    }
    while (heap.count > 0)
        stage->reading->answer = (uint64_t)bare_heap_pop(&heap).at;
    return heap.events != NULL;
}

static bool pass_through_queue(Stage *stage, const Drawn *drawn)
{
    return (stage->work->is_heap_bare ? pass_through_bare_heap : pass_through_timers)(stage, drawn);
}

static bool pass_drawn_jobs(Stage *stage)
{
    Drawn *drawn = ARENA_NEW(&stage->arena, Drawn, (size_t)stage->work->jobs);
    if (!drawn)
        return false;
    for (int64_t i = 0; i < stage->work->jobs; i++)
        drawn[i] = draw(stage);
    double start = cpu_seconds();
    bool ok = pass_through_queue(stage, drawn);
    stage->reading->amount = cpu_seconds() - start;
    return ok;
}

static bool draw_and_pass_jobs(Stage *stage)
{
    return pass_through_queue(stage, NULL);
}

bool time_events(const Work *work, Reading *reading, Error *error)
{
    return on_stage(work, pass_drawn_jobs, reading, error);
}

bool time_events_and_drawing(const Work *work, Reading *reading, Error *error)
{
    return on_stage(work, draw_and_pass_jobs, reading, error);
}

static uint32_t gpus_of(const Recipe *recipe, const JobSpec *job)
{
    const JobSize *size = recipe->sizes.items;
    while (size->request != job->request)
        size++;
    return size->gpus;
}

static int write_csv_row(gzFile file, const JobSpec *job, uint32_t gpus)
{
    return gzprintf(file, "%s,%.3f,%.3f,%u,%.3f\n", job->name, time_seconds(job->submit),
                    time_seconds(job->duration), gpus, time_seconds(job->amounts.time_limit));
}

/* SWF has whole seconds, and takes a run time of 0 for a job that never ran. */
static int write_swf_row(gzFile file, const JobSpec *job, uint32_t processors)
{
    return gzprintf(
        file, "%s %" PRId64 " -1 %" PRId64 " %u -1 -1 %u %" PRId64 " -1 1 1 1 -1 -1 -1 -1 -1\n",
        job->name, job->submit / SECOND, job->duration / SECOND + 1, processors, processors,
        job->amounts.time_limit / SECOND + 1);
}

static bool write_jobs(Stage *stage)
{
    const char *path = stage->work->trace;
    const char *name = strrchr(path, '/');
    bool is_swf = strstr(name, ".swf") != NULL;
    gzFile file = gzopen(path, strstr(name, ".gz") ? "wb" : "wbT");
    bool ok = file && gzputs(file, is_swf ? "; Version: 2.2\n"
                                          : "job,submit,duration,gpus,time_limit\n") > 0;
    for (const JobSpec *job; ok && (job = generator_next(&stage->generator));)
        ok = (is_swf ? write_swf_row : write_csv_row)(file, job,
                                                      gpus_of(&stage->scenario.recipe, job)) > 0;
    return (gzclose(file) == Z_OK && ok) ||
           FAIL_AS(stage->error, FAULT_SYSTEM, (Place){path, 0}, "cannot write this trace");
}

bool write_trace(const Work *work, Reading *reading, Error *error)
{
    return on_stage(work, write_jobs, reading, error);
}

static bool deal_jobs(Stage *stage)
{
    const Cluster *cluster = &stage->scenario.cluster;
    const char *path = stage->work->trace;
    FILE *file = fopen(path, "w");
    bool ok = file && fputs("submit,duration,gpus,cpus,memory,time_limit,partition\n", file) >= 0;
    size_t turn = 0;
    for (const JobSpec *job; ok && (job = generator_next(&stage->generator)); turn++) {
        uint32_t gpus = gpus_of(&stage->scenario.recipe, job);
        size_t cpus = 1 + turn % max_u32(gpus * stage->work->most_cpus_per_gpu, 1);
        ok = fprintf(file, "%.3f,%.3f,%u,%zu,%" PRId64 ",%.3f,%s\n", time_seconds(job->submit),
                     time_seconds(job->duration), gpus, cpus, job->amounts.memory,
                     time_seconds(job->amounts.time_limit),
                     cluster->partitions.items[turn % cluster->partitions.count].name) > 0;
    }
    return (file && fclose(file) == 0 && ok) ||
           FAIL_AS(stage->error, FAULT_SYSTEM, (Place){path, 0}, "cannot write this trace");
}

bool write_dealt_trace(const Work *work, Reading *reading, Error *error)
{
    return on_stage(work, deal_jobs, reading, error);
}

static bool write_units(const Work *work, bool are_switches, Error *error)
{
    enum { UNIT_NODES = 16 };
    uint32_t units = work->nodes / UNIT_NODES;
    FILE *file = fopen(work->trace, "w");
    bool ok = file && fprintf(file,
                              "[[nodes]]\nnames = 'n[1-%u]'\ncpus = 64\n"
                              "gpus = [{count = 8, chunk_sizes = [1, 2, 4, 8]}]\n",
                              work->nodes) > 0;
    for (uint32_t unit = 1; ok && unit <= units; unit++)
        ok = fprintf(file, "[[%s]]\nname = 'u%u'\nnodes = 'n[%u-%u]'\n",
                     are_switches ? "switches" : "blocks", unit, (unit - 1) * UNIT_NODES + 1,
                     unit * UNIT_NODES) > 0;
    if (ok && are_switches)
        ok = fprintf(file, "[[switches]]\nname = 'top'\nswitches = 'u[1-%u]'\n", units) > 0;
    return (file && fclose(file) == 0 && ok) ||
           FAIL_AS(error, FAULT_SYSTEM, (Place){work->trace, 0}, "cannot write this cluster");
}

bool write_blocks(const Work *work, Reading *reading, Error *error)
{
    return write_units(work, false, error);
}

bool write_switches(const Work *work, Reading *reading, Error *error)
{
    return write_units(work, true, error);
}

/* An allocator's `self` is its own, so the stopwatch around it has nowhere else to live. */
static struct {
    const chunksim_allocator *timed;
    Arena *arena;
    VECTOR(int64_t) nanoseconds; /* of each decision */
} stopwatch;

static void choose_nodes_timed(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    uint64_t start = uv_hrtime();
    stopwatch.timed->choose_nodes(self, view, plan);
    int64_t taken = (int64_t)(uv_hrtime() - start);
    if (!VECTOR_PUSH(stopwatch.arena, &stopwatch.nanoseconds, taken))
        chunksim_fail(view, "out of memory");
}

static void choose_gpus_timed(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    uint64_t start = uv_hrtime();
    stopwatch.timed->choose_gpus(self, view, pick);
    int64_t taken = (int64_t)(uv_hrtime() - start);
    if (stopwatch.nanoseconds.count > 0)
        stopwatch.nanoseconds.items[stopwatch.nanoseconds.count - 1] += taken;
}

static int compare_times(const void *a, const void *b)
{
    return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

/* By nearest rank. */
static void read_percentile(int64_t *nanoseconds, size_t count, uint32_t percentile,
                            Reading *reading)
{
    qsort(nanoseconds, count, sizeof *nanoseconds, compare_times);
    reading->amount = (double)nanoseconds[divide_up((int64_t)count * percentile, 100) - 1] / 1e9;
    reading->items = 1;
}

static bool replay_with_stopwatch(Stage *stage)
{
    AllocatorChoice *choice = &stage->scenario.allocator;
    chunksim_allocator wrapper = *choice->allocator;
    wrapper.choose_nodes = choose_nodes_timed;
    wrapper.choose_gpus = choose_gpus_timed;
    stopwatch.timed = choice->allocator;
    stopwatch.arena = &stage->arena;

    Run run;
    choice->allocator = &wrapper;
    bool ok = run_scenario(&run, &stage->scenario, &(RunOptions){0}, stage->error) &&
              require_all_started(figure_number(run.report, "jobs.started"),
                                  (double)stage->work->jobs, stage->error);
    run_free(&run);
    choice->allocator = stopwatch.timed;
    stopwatch.arena = NULL;
    if (ok)
        read_percentile(stopwatch.nanoseconds.items, stopwatch.nanoseconds.count,
                        stage->work->percentile, stage->reading);
    return ok;
}

bool time_decisions(const Work *work, Reading *reading, Error *error)
{
    return on_stage(work, replay_with_stopwatch, reading, error);
}

bool time_clock(const Work *work, Reading *reading, Error *error)
{
    int64_t nanoseconds[10000];
    for (size_t i = 0; i < COUNT_OF(nanoseconds); i++) {
        uint64_t start = uv_hrtime();
        nanoseconds[i] = (int64_t)(uv_hrtime() - start);
    }
    read_percentile(nanoseconds, COUNT_OF(nanoseconds), 50, reading);
    return true;
}
