/* Waits on the jobs that every variant ran, so that rejected jobs cannot pass for shorter waits. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_COMMON_JOBS_H
#define CHUNKSIM_SIM_STUDY_COMPARE_COMMON_JOBS_H

#include "sim/study/compare/trial.h"

/*
 * For one of a seed's `count` trials: {"wait": as in a report, "by_size" included, but of the jobs
 * that all of them started; "others": the same of the rest that it started}. A job's size is what
 * it had in the first trial. NULL when memory runs out.
 */
json_t *common_jobs_json(const Trial *trials, size_t count, const Trial *trial);

#endif
