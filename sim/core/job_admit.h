/* Decides whether a job that arrives is rejected, held, or given entries in the queue. */
#ifndef CHUNKSIM_SIM_CORE_JOB_ADMIT_H
#define CHUNKSIM_SIM_CORE_JOB_ADMIT_H

#include "sim/core/replay.h"

/*
 * Gives the job an entry for each partition that takes it; failing that, a hold or a rule. The
 * entries are not yet in the queue. False when memory runs out.
 */
bool job_admit(Replay *replay, Job *job);

/* Fixes the nodes of a job that names groups, or gives it a rule. False when memory runs out. */
bool job_pick_groups(Replay *replay, Job *job);

/* Lets the nodes that were picked for a job count as idle again. */
void job_unpick_groups(Replay *replay, Job *job);

/*
 * Admits a job that a chunk rule has rejected with the next larger GPU count on each node that will
 * do, if there is one. False when memory runs out.
 */
bool job_round_up(Replay *replay, Job *job);

/* Its amounts as admission takes them. A limit that its partition merely caps counts as 0. */
Amounts job_judged_amounts(const Job *job);

#endif
