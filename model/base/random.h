/* Seeded random numbers (SplitMix64), with a separate stream for each purpose. */
#ifndef CHUNKSIM_MODEL_BASE_RANDOM_H
#define CHUNKSIM_MODEL_BASE_RANDOM_H

#include "model/base/numbers.h"

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
}

/* The stream for `purpose`, which draws on other streams do not disturb. */
static inline Random random_stream(uint64_t seed, const char *purpose)
{
    Random random = {seed};
    random.state = random_next(&random);
    for (; *purpose != '\0'; purpose++)
        random.state = hash_mix(random.state, (unsigned char)*purpose);
    return random;
}

/* Uniform in [0, bound), for a bound above 0. */
static inline uint32_t random_below(Random *random, uint32_t bound)
{
    return (uint32_t)(random_next(random) % bound);
}

/* Uniform in (0, 1), so that its logarithm exists. */
static inline double random_unit(Random *random)
{
    return ((double)(random_next(random) >> 12U) + 0.5) * 0x1p-52;
}

#endif
