/* The life of a job: it arrives, is admitted, waits, starts and ends. Failures fail the replay. */
#ifndef CHUNKSIM_SIM_CORE_JOB_LIFE_H
#define CHUNKSIM_SIM_CORE_JOB_LIFE_H

#include "sim/core/replay.h"

/* Takes a job that arrives now. Returns it for job_enter(), unless rejected or with conditions. */
Job *job_submit(Replay *replay, const JobSpec *spec);

/* Queues such a job, or starts it if it need not wait. Call it once the next arrival is known. */
void job_enter(Replay *replay, Job *job);

/* Queues a job that was held by its conditions, if they are met now. */
void job_release(Replay *replay, Job *job);

/* Sets a job running once its nodes have booted. */
void job_begin(Replay *replay, Job *job);

/* Starts a waiting job on the placement that placer_propose() has just found for this entry. */
void job_start(Replay *replay, Entry *entry);

/* Ends a pending or running job. Unless it is watched, its memory may then be used again. */
void job_end(Replay *replay, Job *job, JobState state);

/* Stops a running job whose node has gone down. It is queued again, or ends as node_fail. */
void job_lose_node(Replay *replay, Job *job);

/* Tells the observers that a job and its steps are done with. */
void job_announce_retirement(Replay *replay, Job *job);

/* Ends the job or step that an event names, if it has not ended. */
void job_cancel(Replay *replay, const Event *event);

/* Sets the one timer that counts for a job or step, in place of any other. */
void job_set_timer(Replay *replay, Job *job, Time at, TimerKind kind);

/* Sets the timer for a job or step that has started to end by its duration or its limit. */
void job_set_end_timer(Replay *replay, Job *job, TimerKind kind);

/* Why a job is pending; REASON_NONE if it is not. It may use the replay's scratch. */
Reason job_reason(Replay *replay, const Job *job);

/* Whether a job would wait again if it lost a node. */
static inline bool job_requeues(const Replay *replay, const Job *job)
{
    uint32_t flags = job->spec.request->flags;
    return (flags & ASK_REQUEUE) || (replay->setup.policy.requeues && !(flags & ASK_NO_REQUEUE));
}

/* How a job ends if it is left to run. */
static inline JobState job_natural_end(const Job *job)
{
    return job->duration > job->time_limit ? JOB_TIMEOUT : JOB_COMPLETED;
}

#endif
