/* Holds jobs back until their begin time, their dependencies and their array's limit allow. */
#ifndef CHUNKSIM_SIM_CORE_CONDITIONS_H
#define CHUNKSIM_SIM_CORE_CONDITIONS_H

#include "sim/core/job.h"

typedef struct Replay Replay;

typedef struct {
    Job *job;
    const Dependency *dependency; /* one of the job's */
} Dependent;

/* How far a job that can be named has got, or an array of them. */
typedef struct {
    uint32_t started, ended, completed;
    Time last_start, last_end;
    VECTOR(Dependent) dependents;

    /* For an array with a limit. */
    uint32_t active; /* tasks that have been let into the queue, and have not ended */
    VECTOR(Job *) held;
    size_t next_held;
} Milestones;

/* Has a job with conditions, which has just arrived, follow the jobs that it depends on. */
void conditions_attach(Replay *replay, Job *job);

/* Sets or clears a pending job's hold. Returns whether it may be queued now. */
bool conditions_are_met(Replay *replay, Job *job);

/* Tells those that depend on a watched job that it has started for the first time. */
void conditions_job_started(Replay *replay, Job *job);

/* Tells those that depend on a watched job that it has ended. */
void conditions_job_ended(Replay *replay, Job *job);

/* Once nothing more can happen, marks the jobs whose dependencies are still unmet. */
void conditions_give_up(Replay *replay);

#endif
