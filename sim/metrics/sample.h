/* A collection of waits, with exact percentiles. */
#ifndef CHUNKSIM_SIM_METRICS_SAMPLE_H
#define CHUNKSIM_SIM_METRICS_SAMPLE_H

#include <jansson.h>

#include "model/base/arena.h"
#include "model/base/numbers.h"

/* Zeroed, it is empty. Waits of 0, which most are, take no memory. */
typedef struct {
    VECTOR(Time) above_zero;
    int64_t count;
    double sum;
} Sample;

/* Adds one wait. False when memory runs out. */
static inline bool sample_add(Sample *sample, Arena *arena, Time wait)
{
    sample->count++;
    sample->sum += (double)wait;
    return wait == 0 || VECTOR_PUSH(arena, &sample->above_zero, wait);
}

/* Adds all of another sample. False when memory runs out. */
bool sample_merge(Sample *sample, Arena *arena, const Sample *other);

/*
 * An object with jobs, waited, mean, p50, p95, p99 and max, in seconds and by nearest rank.
 * Reorders the sample. NULL without memory.
 */
json_t *sample_summary(Sample *sample);

#endif
