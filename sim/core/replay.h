/* One run of the simulation: its clock, and all the state that it owns. */
#ifndef CHUNKSIM_SIM_CORE_REPLAY_H
#define CHUNKSIM_SIM_CORE_REPLAY_H

#include "sim/core/conditions.h"
#include "sim/core/failures.h"
#include "sim/core/node_life.h"
#include "sim/core/observer.h"
#include "sim/core/pass.h"
#include "sim/core/placer.h"
#include "sim/core/policy.h"
#include "sim/core/power.h"
#include "sim/core/reservations.h"
#include "sim/core/tenants.h"
#include "sim/core/timers.h"

/* Decides who goes next. */
typedef struct {
    const char *name;
    size_t self_size;
    /* Makes one pass over the waiting jobs, starting those that it will. */
    void (*serve)(void *self, Replay *replay);
    /*
     * For a job that arrives alone while others wait: true only if serve() would start it, and no
     * other. It then need not join the queue. Either way serve() follows. May be NULL.
     */
    bool (*lets_pass)(void *self, Replay *replay, const Entry *newcomer);
    Observer observer;
    /* Why an entry waits. NULL if the passes record that, with the rest behind for priority. */
    Reason (*explain)(const void *self, Replay *replay, const Entry *entry);
} Queue;

/* Is called now and then with the jobs submitted so far, and returns false to stop the replay. */
typedef bool Progress(void *context, uint64_t jobs, double seconds);

/* All of this must outlive the replay. */
typedef struct {
    const Cluster *cluster;
    const Cluster *layout; /* whose chunks the metrics measure by, if not the cluster's own */
    const AllocatorChoice *allocator;
    const Queue *queue;
    Policy policy;
    FailureRates failure_rates;
    JobSource source;
    const Event *events; /* in time order */
    size_t event_count;
    uint32_t watch_count;
    uint64_t seed;
    Time until;         /* when the run ends; NEVER for when nothing more can happen */
    Progress *progress; /* or NULL */
    void *progress_context;
} ReplaySetup;

typedef struct {
    Hook *hook;
    void *self;
} BoundHook;

typedef struct {
    const Observer *observer;
    void *self;
} BoundObserver;

/* A request that has one route, outside any reservation, and the lane in which its jobs wait. */
typedef struct {
    const Request *request;
    Route *route;
    Lane *lane;
} KnownWay;

enum { KNOWN_WAYS = 1024 };

/* It must not move once it is set up. */
struct Replay {
    ReplaySetup setup;
    const Cluster *cluster;
    Arena *arena;
    Notes *notes;
    Error *error;
    bool has_failed;

    Time now;
    Time first_arrival; /* NEVER until there has been one */
    Time last_activity; /* the last start or end of a job */
    uint64_t submitted;
    uint64_t starts;
    uint64_t instants;

    State state;
    uint64_t upsets;         /* counts the changes to nodes and reservations */
    uint64_t version;        /* counts those, and the jobs that stop */
    uint64_t served_version; /* when the queue was last served */
    QualityMap quality_map;
    bool slows_jobs; /* for some flaw of their placements */
    NodeHealth *health;
    Reservations reservations;
    Power power;
    Failures failures;
    Admission admission;
    Placer placer;
    Waiting waiting;
    void *queue_self;
    Timers timers;
    Jobs jobs;
    Job **watched;           /* by watch number; NULL until submitted */
    Milestones *milestones;  /* by watch number */
    uint64_t given_up_after; /* so many instants, on the dependencies that were still unmet */
    uint32_t *picks; /* by node, the jobs that it was picked for from a group; NULL until one is */
    RequestTable pinned_requests; /* of those jobs */

    Tenants tenants;
    Word *scratch_nodes;

    const JobSpec *next_job;
    Time next_arrival; /* or NEVER */
    size_t next_event;
    Time next_event_at; /* or NEVER */
    VECTOR(BoundHook) hooks[MOMENT_COUNT];
    VECTOR(BoundObserver) observers;
    KnownWay known_ways[KNOWN_WAYS]; /* by address; which requests share a slot changes no result */
};

/* Sets up a replay in the loader's arena. Call replay_close() whether or not it succeeds. */
bool replay_init(Replay *replay, const ReplaySetup *setup, const Loader *loader);

/* Adds an observer, before the replay first advances. False when memory runs out. */
bool replay_observe(Replay *replay, const Observer *observer, void *self);

/* Adds a hook that few replays need, though not during its own moment. False without memory. */
bool replay_add_hook(Replay *replay, Moment moment, Hook *hook, void *self);

/* Runs every instant up to and including `time`, which may be NEVER. False on failure. */
bool replay_advance(Replay *replay, Time time);

/* Advances, and sets the clock to `time` so that the replay can be looked at. False on failure. */
bool replay_pause_at(Replay *replay, Time time);

/*
 * Ends the replay, and retires the jobs that are left. Sets the clock to the end of the makespan:
 * the setup's `until`, or else the last start or end of a job. False on failure.
 */
bool replay_finish(Replay *replay);

/* Calls the setup's progress function. False, with the error set, if that says to stop. */
bool replay_report_progress(Replay *replay);

/* Stops the allocator. The replay's memory goes with its arena. */
void replay_close(Replay *replay);

/* Fails the replay unless `succeeded`. Returns whether the replay is still sound. */
static inline bool replay_require(Replay *replay, bool succeeded)
{
    if (UNLIKELY(!succeeded))
        replay->has_failed = true;
    return !replay->has_failed;
}

/* Follows a change to a node or a reservation. */
static inline void replay_note_upset(Replay *replay)
{
    replay->upsets++;
    replay->version++;
}

/* Grows whenever what is free, or reserved, changes. */
static inline uint64_t replay_changes(const Replay *replay)
{
    return replay->version + replay->starts;
}

/* The usual few hooks are each called from a place of their own, which the processor foresees. */
static inline void replay_announce(Replay *replay, Moment moment, Job *job)
{
    enum { USUAL_HOOKS = 6 };
    const BoundHook *bound = replay->hooks[moment].items;
    size_t count = replay->hooks[moment].count;
#pragma GCC unroll USUAL_HOOKS
    for (size_t i = 0; i < USUAL_HOOKS; i++) {
        if (i == count)
            return;
        bound[i].hook(bound[i].self, replay, job);
    }
    for (size_t i = USUAL_HOOKS; i < count; i++)
        bound[i].hook(bound[i].self, replay, job);
}

#endif
