/* A job or a step during a replay, and the pool in which they are recycled. */
#ifndef CHUNKSIM_SIM_CORE_JOB_H
#define CHUNKSIM_SIM_CORE_JOB_H

#include "model/base/hints.h"
#include "model/placement.h"
#include "sim/core/roster.h"
#include "sim/core/tree.h"
#include "sim/core/workload.h"

typedef enum {
    JOB_PENDING,
    JOB_RUNNING,
    JOB_COMPLETED,
    JOB_TIMEOUT,
    JOB_CANCELLED,
    JOB_NODE_FAIL,
    JOB_REJECTED,
    JOB_STATE_COUNT,
} JobState;

typedef enum {
    CAUSE_CAPACITY,
    CAUSE_FRAGMENTATION,
    CAUSE_UNAVAILABLE,
    CAUSE_DEPENDENCY,
    CAUSE_COUNT
} Cause;

typedef struct Steps Steps;

enum { SHORT_NAME_SIZE = 16 };

/* What the end of a job reads comes first, since by then it has left the processor's caches. */
struct chunksim_job {
    uint64_t ticket; /* of the one timer that counts for it, or 0 */
    JobState state;
    Rule rule;           /* by which it was rejected */
    Reason hold;         /* why it waits outside the queue */
    uint32_t unfiled_at; /* kept by the queues that look ahead, as is `by_deadline` */
    bool is_booting;     /* it holds nodes that are not ready, and has not really started */
    bool has_begun;      /* at some time, as far as those that depend on it know */
    bool has_array_turn;
    bool has_waited; /* kept by the metrics, as is `waited` */
    Time waited[CAUSE_COUNT];
    Time start, end; /* NEVER until they happen */
    Time placed; /* when it was last given nodes, which is before its start if they had to boot */
    Time time_limit;     /* with its partition's default */
    Time duration;       /* its spec's, or longer for the flaws of its placement */
    const Word *picked;  /* the nodes of its groups, or NULL */
    Steps *steps;        /* NULL if it has none */
    const Shape *shape;  /* that it runs as; until then, in its first partition. NULL for a step */
    Placement placement; /* once it has started; before that, scratch */

    JobSpec spec;
    char short_name[SHORT_NAME_SIZE]; /* holds its name if that fits, or else `long_name` does */

    uint64_t id;
    uint32_t slot;
    int64_t asked_gpus;    /* if it was rounded up to more; otherwise 0 */
    VECTOR(Entry) entries; /* they lie in `only_entry` until there is a second */
    Entry only_entry;

    Job *parent; /* of a step */
    TreeNode by_deadline;
    VECTOR(char) long_name;

    /* Of its dependencies, if it has conditions. */
    Time met;       /* when those that have an answer are met, all or any */
    size_t settled; /* so many of the first have one, or do not hold it back */
};

/* Start with only `stores.arena` set. */
typedef struct {
    VECTOR(Job *) slots;
    VECTOR(Job *) spare;
    VECTOR(char) may_run; /* by slot: 1 for the running jobs, and for some that have stopped */
    ShareStores stores;   /* ended jobs hand theirs on, so that waiting ones need none */
} Jobs;

/* The bytes of a job that its end reads, or the arrival that takes its place. */
#define JOB_ENDING_BYTES offsetof(Job, by_deadline)

/* A pending job made from `spec`, at an address that never changes. NULL when memory runs out. */
Job *jobs_add(Jobs *jobs, Arena *arena, const JobSpec *spec);

/* Lets the memory of a job that has ended be used again. */
void jobs_recycle(Jobs *jobs, Job *job);

/* The next pending or running job after `job`, or the first for NULL. Steps are left out. */
Job *jobs_next(const Jobs *jobs, const Job *job, JobState state);

/* Makes room for a further entry, while the job is not queued. False when memory runs out. */
bool job_widen_entries(Job *job, Arena *arena);

/* Fetches an entry and its job at once; only the entry, if that is not the job's `only_entry`. */
static inline void job_prefetch_by_entry(const Entry *entry)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the result may lie outside any object */
    prefetch((const void *)((uintptr_t)entry - offsetof(Job, only_entry)), sizeof(Job));
}

/* Makes a job a running one. */
static inline void jobs_set_running(Jobs *jobs, Job *job)
{
    job->state = JOB_RUNNING;
    jobs->may_run.items[job->slot] = 1;
}

/* The state's name in reports and scenarios. */
const char *job_state_name(JobState state);

/* The cause's name in reports. */
const char *cause_name(Cause cause);

static inline bool job_has_started(const Job *job)
{
    return job->start != NEVER && !job->is_booting;
}

/* When it started, or NEVER. */
static inline Time job_shown_start(const Job *job)
{
    return job->is_booting ? NEVER : job->start;
}

/* A job whose nodes are booting runs as far as the core goes, but is pending to its user. */
static inline JobState job_shown_state(const Job *job)
{
    return job->state == JOB_RUNNING && job->is_booting ? JOB_PENDING : job->state;
}

/* Whether it has a placement, which it may since have given back. */
static inline bool job_is_placed(const Job *job)
{
    return job->start != NEVER;
}

/* Gives a queued job the limit of its first partition, which it has except while it is tried. */
static inline void job_show_first_limit(Job *job)
{
    job->time_limit = job->entries.items[0].limit;
}

static inline bool job_has_ended(const Job *job)
{
    return job->state > JOB_RUNNING;
}

#endif
