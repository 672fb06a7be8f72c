/* Job steps, which share out their job's GPUs. They ignore chunks, and wait only for GPUs. */
#ifndef CHUNKSIM_SIM_CORE_STEPS_H
#define CHUNKSIM_SIM_CORE_STEPS_H

#include "sim/core/replay.h"

/* Makes the steps of a job that is arriving. False when memory runs out. */
bool steps_create(Replay *replay, Job *job);

/* Makes the steps as if their job had never started. */
void steps_reset(Replay *replay, Job *job);

/* Sets the times at which the steps of a job that has started are submitted. */
void steps_schedule(Replay *replay, Job *job);

/* Starts a step, or has it wait, or rejects it if its job could never hold it. */
void step_submit(Replay *replay, Job *step);

/* Ends a step. Its GPUs are handed on once all else that ends at this instant has ended. */
void step_end(Replay *replay, Job *step, JobState state);

/* Starts the job's waiting steps that fit, in order of submission. */
void steps_start_waiting(Replay *replay, Job *job);

/* Cancels the remaining steps of a job that has ended. */
void steps_end_all(Replay *replay, Job *job);

/* Tells the observers that the job's steps are done with. */
void steps_announce_retirement(Replay *replay, Job *job);

#endif
