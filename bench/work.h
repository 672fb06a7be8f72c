/* The things that the benchmark can measure. Each runs in a process of its own. */
#ifndef CHUNKSIM_BENCH_WORK_H
#define CHUNKSIM_BENCH_WORK_H

#include <chunksim/chunksim.h>

#include "model/base/error.h"
#include "model/base/numbers.h"

typedef struct {
    double amount;      /* seconds; bytes from a task that weighs */
    double items;       /* the jobs or searches that the amount is for */
    uint64_t answer;    /* a hash of what was computed */
    bool is_over_limit; /* of CPU time, and so there is no amount */
} Reading;

typedef struct Work Work;

/* Does the work once, and fills in the reading. */
typedef bool Task(const Work *work, Reading *reading, Error *error);

/* As chunksim_setup_add() takes it. One with no name is passed over. */
typedef struct {
    const char *name, *value;
} Setting;

typedef enum { ASK_FIRST_FIT, ASK_BEST_FIT, ASK_CENSUS } ChunkQuestion;

enum { MOST_SETTINGS = 4 };

/* Each task says which of the last fields it reads. */
struct Work {
    Task *task;
    const char *scenario;
    Setting settings[MOST_SETTINGS];
    int64_t jobs;      /* 0 for as many as the trace has */
    const char *trace; /* which holds those jobs, in place of the scenario's generator; or NULL */
    const chunksim_allocator *allocator; /* in place of the scenario's; or NULL */

    chunksim_format records; /* CHUNKSIM_TEXT for none */
    uint32_t devices, percentile, nodes, most_cpus_per_gpu;
    ChunkQuestion question;
    bool is_heap_bare; /* events go through a binary heap, not the simulator's queue */
    double free_share;
    const char *const *command; /* ends with NULL */
    const char *output;
    const char *name; /* of the command, for messages */
};

/* The CPU time of this process, and of the children that it has waited for. */
double cpu_seconds(void);

/* The time on a clock that never goes back. */
double wall_seconds(void);

/* ---- replays.c: runs through the public interface ---- */

/* The work's scenario and settings, for the caller to free. NULL on failure. */
chunksim_setup *work_setup(const Work *work, Error *error);

/* Fails unless all the jobs started, since a replay that turned some away would look fast. */
bool require_all_started(double started, double jobs, Error *error);

/* Loading, replaying and making the report. `records` are formatted and thrown away. */
Task time_replay;

/* The peak resident memory of the same. */
Task weigh_replay;

/* Loading, and reading the whole trace into jobs with no replay. */
Task time_reading;

/* A comparison, by the wall clock. */
Task time_comparison;

/* ---- inside.c, which needs the library's own headers ---- */

/* Pushing and popping each job's arrival and end. The jobs are drawn before the clock starts. */
Task time_events;

/* The same, with loading, and with each job drawn as it is needed. */
Task time_events_and_drawing;

/* Writes the generator's jobs to `trace`: as SWF or CSV, and gzipped or not, by its name. */
Task write_trace;

/*
 * The same as CSV, for jobs with limits. They are dealt to the partitions in turn, and ask for each
 * count of CPUs in turn, up to `most_cpus_per_gpu`; if that is 0, for one.
 */
Task write_dealt_trace;

/* Writes a cluster file to `trace`: so many `nodes` of 8 GPUs, in blocks of 16. */
Task write_blocks;

/* The same with a leaf switch for each block, and one switch above them all. */
Task write_switches;

/* The `percentile` of the wall time that the allocator takes to decide on a job. */
Task time_decisions;

/* The median of what time_decisions() would measure around a call that did nothing. */
Task time_clock;

/* ---- chunks.c: the `question`, asked `jobs` times of `devices` with a `free_share` ---- */

/* With the library's search. */
Task time_chunk_search;

/* Device by device, in a loop that is written to be fast. */
Task time_chunk_loop;

/* Device by device, in the loop that one would write first. */
Task time_chunk_twin;

/* ---- process.c ---- */

/*
 * The whole process of `command`. Its standard output goes to `output`, and is its answer. The
 * processes that it leaves behind are ended.
 */
Task time_command;

/*
 * Runs the work's task in a child process, which is ended after `limit` seconds of CPU time.
 * Fails if it takes ten times as long by the wall clock.
 */
bool work_run_apart(const Work *work, int64_t limit, Reading *reading, Error *error);

#endif
