/* How metrics, writers and queues hear of what happens in a replay. */
#ifndef CHUNKSIM_SIM_CORE_OBSERVER_H
#define CHUNKSIM_SIM_CORE_OBSERVER_H

#include "sim/core/job.h"

typedef struct Replay Replay;

typedef enum {
    JOB_ARRIVED,     /* it has a shape, and a rule if it is about to be rejected */
    JOB_QUEUED,      /* it is eligible and has joined the queue, perhaps not for the first time */
    JOB_STARTING,    /* its placement is about to be taken; it need not have joined the queue */
    JOB_ENDING_NEXT, /* a hint, on large clusters only, to prefetch what its end will read */
    JOB_STOPPING,    /* its placement is about to be released */
    JOB_LOSING_NODE, /* it is about to be stopped for that */
    JOB_RETIRED,     /* it has ended, or the replay has */
    STEP_RETIRED,
    JOBS_LEFT_WAITING, /* just before the next, if the queue is not empty */
    INSTANT_SETTLED,   /* nothing more happens at this time; there is no job */
    MOMENT_COUNT,
} Moment;

/* A hook that fails says so with replay_require(). */
typedef void Hook(void *self, Replay *replay, Job *job);

/* Any hook may be NULL. */
typedef struct {
    Hook *at[MOMENT_COUNT];
    /* Before and after a node changes for some reason other than a job. */
    void (*node_changing)(void *self, Replay *replay, uint32_t node);
    void (*node_changed)(void *self, Replay *replay, uint32_t node);
} Observer;

#endif
