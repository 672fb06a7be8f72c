/* A collection of waits, with exact percentiles. */
#ifndef CHUNKSIM_SIM_METRICS_SAMPLE_H
#define CHUNKSIM_SIM_METRICS_SAMPLE_H

#include <jansson.h>

#include "model/base/arena.h"
#include "model/base/numbers.h"

typedef struct {
    int64_t count; /* of the waits that these are of */
    Time p50, p95, p99, most;
} Percentiles;

/* Zeroed, it is empty. Waits of 0, which most are, take no memory. */
typedef struct {
    VECTOR(Time) above_zero;
    int64_t count;
    double sum;
    Percentiles last_found;
} Sample;

static inline bool sample_has_room(const Sample *sample)
{
    return sample->above_zero.count < sample->above_zero.capacity;
}

/* Adds one wait to a sample that has room. */
static inline void sample_append(Sample *sample, Time wait)
{
    sample->above_zero.items[sample->above_zero.count] = wait;
    sample->above_zero.count += wait != 0; /* a branch would go either way at random */
    sample->count++;
    sample->sum += (double)wait;
}

/* Adds one wait. False when memory runs out. */
static inline bool sample_add(Sample *sample, Arena *arena, Time wait)
{
    if (!VECTOR_RESERVE(arena, &sample->above_zero, sample->above_zero.count + 1))
        return false;
    sample_append(sample, wait);
    return true;
}

/* Adds all of another sample. False when memory runs out. */
bool sample_merge(Sample *sample, Arena *arena, const Sample *other);

/*
 * An object with jobs, waited, mean, p50, p95, p99 and max, in seconds and by nearest rank.
 * Reorders the sample. NULL without memory.
 */
json_t *sample_summary(Sample *sample);

#endif
