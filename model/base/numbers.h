/* Time and small arithmetic. */
#ifndef CHUNKSIM_MODEL_BASE_NUMBERS_H
#define CHUNKSIM_MODEL_BASE_NUMBERS_H

#include "model/base/limits.h"

/* Milliseconds. */
typedef int64_t Time;

#define SECOND ((Time)1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define NEVER INT64_MAX

/* CPUs are counted in thousandths. */
#define MILLI 1000

/* No node, no job, no index. */
#define NONE UINT32_MAX

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t amount, int64_t parts)
{
    return (amount + parts - 1) / parts;
}

/* -1, 0 or 1, for sorting. */
static inline int compare_i64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* `start` + `length`, where a length of NEVER stays NEVER. */
static inline Time time_after(Time start, Time length)
{
    return length == NEVER ? NEVER : start + length;
}

static inline double time_seconds(Time time)
{
    return (double)time / (double)SECOND;
}

enum { HASH_FOLD_SHIFT = 29 };

/* The two halves of hash_mix(). */
static inline uint64_t hash_spread(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * 0x9e3779b97f4a7c15U;
}

static inline uint64_t hash_fold(uint64_t spread)
{
    return spread ^ (spread >> HASH_FOLD_SHIFT);
}

/* Mixes `value` into a running hash. The result is the same on every machine. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    return hash_fold(hash_spread(hash, value));
}

#endif
