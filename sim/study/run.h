/* Takes one scenario from its first arrival to its report. */
#ifndef CHUNKSIM_SIM_STUDY_RUN_H
#define CHUNKSIM_SIM_STUDY_RUN_H

#include <jansson.h>

#include "sim/input/scenario/arrivals.h"

/* Zeroed, these give a plain run. */
typedef struct {
    Progress *progress;
    void *progress_context;
    const BoundObserver *observers; /* besides the metrics */
    size_t observer_count;
    /* Puts the observers back as they were before the run, or fails; NULL if they cannot be. */
    bool (*rewind_observers)(void *context, Error *error);
    void *rewind_context;
    const Cluster *layout; /* to measure alignment and fragmentation by, or NULL for its own */
    bool pauses;           /* at `pause_at`, leaving the replay unfinished and no report */
    Time pause_at;         /* -1 for before anything has happened */
} RunOptions;

/* It must not move once it has run. */
typedef struct {
    Arena arena;
    Notes notes;
    Notes failures; /* the expectations that did not hold */
    Arrivals arrivals;
    Replay replay;
    json_t *report;
} Run;

/* Replays a scenario, which must outlive the run. Call run_free() whether or not it succeeds. */
bool run_scenario(Run *run, const Scenario *scenario, const RunOptions *options, Error *error);

/* Frees all that a run holds. It may be zeroed. */
void run_free(Run *run);

#endif
