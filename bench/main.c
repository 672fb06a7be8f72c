/* Measures the speed and the memory of whole replays. usage: bench [JOBS] */
#include <chunksim/chunksim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "tests/twins/twins.h"

typedef struct {
    const char *title;
    const char *allocator, *queue;
    const chunksim_allocator *twin;
} Contender;

typedef struct {
    double cpu_seconds, peak_megabytes;
    char digest[32];
} Measure;

static const Contender CONTENDERS[] = {
    {"aligned-best-fit, fifo", "aligned-best-fit", "fifo", NULL},
    {"aligned-first-fit, fifo", "aligned-first-fit", "fifo", NULL},
    {"first-fit, fifo", "first-fit", "fifo", NULL},
    {"aligned-best-fit, greedy", "aligned-best-fit", "greedy", NULL},
    {"aligned-best-fit, easy", "aligned-best-fit", "easy", NULL},
    {"scanning twin of the first", "aligned-best-fit", "fifo", &SCANNING_ALIGNED_BEST_FIT},
};

static bool describe_work(chunksim_setup *setup, const Contender *contender, long jobs,
                          chunksim_error *error)
{
    char workload[128];
    (void)snprintf(workload, sizeof workload,
                   "workload.generate={ jobs = %ld, load = 0.85, overestimate = [1, 3] }", jobs);
    chunksim_setup_use_allocator(setup, contender->twin);
    return chunksim_setup_add(setup, "set",
                              "nodes=[{ names = 'n[1-10000]', cpus = 64, gpus = [{ count = 8, "
                              "chunk_sizes = [1, 2, 4, 8] }] }]",
                              error) &&
           chunksim_setup_add(setup, "set", workload, error) &&
           chunksim_setup_add(setup, "allocator", contender->allocator, error) &&
           chunksim_setup_add(setup, "queue", contender->queue, error);
}

/* Runs in a process of its own, whose time and peak memory are then this replay's alone. */
static bool measure_here(const Contender *contender, long jobs, Measure *measure)
{
    chunksim_error error = {CHUNKSIM_BAD_INPUT, "out of memory"};
    chunksim_setup *setup = chunksim_setup_new();
    chunksim_scenario *scenario = setup && describe_work(setup, contender, jobs, &error)
                                      ? chunksim_scenario_load(setup, &error)
                                      : NULL;
    chunksim_replay *replay = scenario ? chunksim_replay_new(scenario) : NULL;
    struct rusage usage;
    bool ok = replay && chunksim_replay_run(replay, &error) && getrusage(RUSAGE_SELF, &usage) == 0;
    if (ok) {
        measure->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
        measure->peak_megabytes = (double)usage.ru_maxrss / 1024;
        (void)snprintf(measure->digest, sizeof measure->digest, "%s",
                       chunksim_replay_digest(replay));
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    chunksim_replay_free(replay);
    chunksim_scenario_free(scenario);
    chunksim_setup_free(setup);
    return ok;
}

static bool measure_apart(const Contender *contender, long jobs, Measure *measure)
{
    int ends[2];
    if (fflush(stdout) != 0 || pipe(ends) != 0)
        return false;
    pid_t child = fork();
    if (child == 0)
        _exit(measure_here(contender, jobs, measure) &&
                      write(ends[1], measure, sizeof *measure) == sizeof *measure
                  ? 0
                  : 1);
    close(ends[1]);
    bool ok = child > 0 && read(ends[0], measure, sizeof *measure) == sizeof *measure;
    close(ends[0]);
    return child > 0 && waitpid(child, NULL, 0) == child && ok;
}

/* The wall-clock seconds of a comparison of two allocators on four seeds, or 0 if it fails. */
static double time_comparison(long jobs, const char *threads)
{
    chunksim_error error = {CHUNKSIM_BAD_INPUT, "out of memory"};
    chunksim_setup *setup = chunksim_setup_new();
    bool ok =
        setup && describe_work(setup, &CONTENDERS[0], jobs, &error) &&
        chunksim_setup_add(setup, "allocators", "aligned-first-fit,aligned-best-fit", &error) &&
        chunksim_setup_add(setup, "seeds", "4", &error) &&
        chunksim_setup_add(setup, "threads", threads, &error);
    uint64_t start = uv_hrtime();
    chunksim_comparison *comparison = ok ? chunksim_comparison_load(setup, &error) : NULL;
    ok = comparison && chunksim_comparison_run(comparison, &error);
    double seconds = (double)(uv_hrtime() - start) / 1e9;
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    chunksim_comparison_free(comparison);
    chunksim_setup_free(setup);
    return ok ? seconds : 0;
}

static bool show_thread_gain(long jobs)
{
    double alone = time_comparison(jobs, "1");
    double paired = alone > 0 ? time_comparison(jobs, "2") : 0;
    return paired > 0 && printf("\ncompare, 2 allocators on 4 seeds: %.1f s on one thread, %.1f s "
                                "on two, %.2fx as fast\n",
                                alone, paired, alone / paired) > 0;
}

int main(int count, char **words)
{
    long jobs = count > 1 ? strtol(words[1], NULL, 10) : 1000000;
    printf("%ld generated jobs at 85%% load on 10,000 nodes of 8 GPUs\n\n", jobs);
    printf("%-28s %16s %9s %14s\n", "", "jobs/CPU second", "peak MiB", "cost vs first");
    Measure first = {0};
    for (size_t i = 0; i < COUNT_OF(CONTENDERS); i++) {
        Measure measure = {0};
        if (!measure_apart(&CONTENDERS[i], jobs, &measure))
            return EXIT_FAILURE;
        first = i == 0 ? measure : first;
        printf("%-28s %16.0f %9.1f %13.2fx\n", CONTENDERS[i].title,
               (double)jobs / measure.cpu_seconds, measure.peak_megabytes,
               measure.cpu_seconds / first.cpu_seconds);
        if (CONTENDERS[i].twin && strcmp(measure.digest, first.digest) != 0) {
            (void)fputs("the twin made other placements, so the comparison is void\n", stderr);
            return EXIT_FAILURE;
        }
    }
    return show_thread_gain(jobs) && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
