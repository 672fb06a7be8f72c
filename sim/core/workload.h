/* What a replay is fed, whatever file it came from. */
#ifndef CHUNKSIM_SIM_CORE_WORKLOAD_H
#define CHUNKSIM_SIM_CORE_WORKLOAD_H

#include "model/group_pick.h"

typedef enum {
    AFTER_START,
    AFTER_END,
    AFTER_SUCCESS,
    AFTER_FAILURE,
    CANCEL_AFTER_END
} DependencyKind;

typedef struct {
    DependencyKind kind;
    uint32_t watch;   /* of a job, or of an array */
    uint32_t members; /* 1, or the array's tasks */
    Time delay;
} Dependency;

/* What holds a watched job back. The tasks of an array share theirs. */
typedef struct {
    Time begin;
    VECTOR(Dependency) dependencies;
    bool needs_any; /* of them, rather than all */
    bool is_killed_if_never_met;
    bool defers_arrival; /* it is submitted, and judged, only once they are met */
    uint32_t array;      /* its array's watch number, if `array_size` is not 0 */
    uint32_t array_size, array_limit;
} Conditions;

/* What accounting records say became of a job. Zeroed for any other. */
typedef struct {
    Time wait; /* from its submission to its start, if `has_wait` */
    Time held; /* from its submission until it was eligible */
    bool did_run, has_wait;
    bool is_unfinished;   /* so its duration is only what it had run by then */
    bool is_form_assumed; /* of its option for GPUs */
} Recording;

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
    const Conditions *conditions; /* or NULL */
    const GroupAsks *groups;      /* or NULL */
    Recording recording;
    bool is_unlimited; /* so its limit is its partition's longest, and not the default */
    bool is_timeless;  /* it fills the cluster, and no limit ends it */
    bool is_copy;      /* of another job, made to fill the cluster */
} JobSpec;

/* Gives jobs in order of arrival. */
typedef struct {
    void *self;
    /* Sets `*job`, to NULL at the end. Its name lasts until the next call. False on failure. */
    bool (*next)(void *self, const JobSpec **job);
} JobSource;

typedef enum {
    EVENT_CANCEL,
    EVENT_DRAIN,
    EVENT_DOWN,
    EVENT_RESUME,
    EVENT_RESERVE,
    EVENT_FAIL,
    EVENT_REGISTER
} EventKind;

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
    int64_t cpus, memory, gpus; /* that they register with; -1 for as configured */
    const char *reason;         /* for taking them out of service, or NULL */
} Event;

#endif
