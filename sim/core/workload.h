/* What a replay is fed, whatever file it came from. */
#ifndef CHUNKSIM_SIM_CORE_WORKLOAD_H
#define CHUNKSIM_SIM_CORE_WORKLOAD_H

#include "model/request.h"

typedef struct JobSpec {
    const char *name;
    const char *user;       /* or NULL; lasts as long as the replay */
    const Request *request; /* interned */
    Amounts amounts;
    Time submit;    /* for a step, counted from its job's start */
    Time duration;  /* NEVER: until it is cancelled or reaches its limit */
    uint32_t watch; /* its number among the jobs that events and expectations can name, or NONE */
    uint32_t step_count;
    const struct JobSpec *steps;
} JobSpec;

/* Gives jobs in order of arrival. */
typedef struct {
    void *self;
    /* Sets `*job` to NULL at the end. The job's name lasts until the next call. False on failure.
     */
    bool (*next)(void *self, const JobSpec **job);
} JobSource;

typedef enum { EVENT_CANCEL, EVENT_DRAIN, EVENT_DOWN, EVENT_RESUME, EVENT_RESERVE } EventKind;

/* Something that a scenario makes happen. */
typedef struct {
    Time at;
    EventKind kind;
    Place place;
    size_t order; /* in its file */
    /* What it is about, by its kind. */
    uint32_t watch;
    uint32_t reservation;
    NodeList nodes;
    const char *reason; /* for taking them out of service, or NULL */
} Event;

#endif
