/* Makes up a workload from a seed. */
#ifndef CHUNKSIM_SIM_INPUT_GENERATOR_H
#define CHUNKSIM_SIM_INPUT_GENERATOR_H

#include "model/base/random.h"
#include "sim/core/workload.h"
#include "sim/input/values.h"

typedef enum {
    DURATION_FIXED,
    DURATION_UNIFORM,
    DURATION_EXPONENTIAL,
    DURATION_LOGNORMAL
} DurationLaw;

typedef struct {
    uint32_t gpus;
    double cumulative; /* the share of jobs that have this size or an earlier one */
    const Request *request;
} JobSize;

/* Times are in milliseconds. */
typedef struct {
    int64_t jobs;    /* 0 if there is no generator */
    double mean_gap; /* between jobs */
    double burst;    /* the mean number of jobs that arrive together */
    VECTOR(JobSize) sizes;
    DurationLaw law;
    double mean_duration, sigma, least_duration;
    double overestimate[2];    /* the limit over the duration, least and most; 0 for no limits */
    int64_t memory_per_gpu[2]; /* least and most */
} Recipe;

/* Reads the table [workload.generate], for a finished cluster. */
bool recipe_read(Recipe *recipe, Loader *loader, RequestTable *requests, const Cluster *cluster,
                 const Value *table);

/*
 * Jobs are drawn a batch at a time, and each of their traits in a loop of its own, so that the
 * processor can overlap the logarithms. The batch is even, since normal numbers come in pairs.
 */
enum { GENERATOR_BATCH = 64 };

/* A decimal counter, right-aligned. */
typedef struct {
    char digits[23];
    uint8_t first;
} JobNumber;

/* It must not move. */
typedef struct {
    const Recipe *recipe;
    Random arrivals, sizes, durations, limits, memory;
    double clock;
    int64_t given;
    JobSpec batch[GENERATOR_BATCH];
    JobNumber number;
} Generator;

/* Whether one of the recipe's jobs has this name. */
bool generator_makes(const Recipe *recipe, const char *name);

/* Starts the recipe's jobs from the first. */
void generator_start(Generator *generator, const Recipe *recipe, uint64_t seed);

/* The next job, valid until the next call, or NULL after the last. Jobs are named from "1" up. */
JobSpec *generator_next(Generator *generator);

/* The job that generator_next() gave last, or NULL if it has given none. */
const JobSpec *generator_last(const Generator *generator);

#endif
