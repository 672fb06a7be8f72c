/* A scheduler's settings, beyond its allocator and its queue. */
#ifndef CHUNKSIM_SIM_CORE_POLICY_H
#define CHUNKSIM_SIM_CORE_POLICY_H

#include <stdbool.h>

#include "model/base/numbers.h"

typedef struct {
    uint32_t backfill_depth; /* how many waiting jobs a backfill pass looks at */
    Time backfill_window;    /* how far ahead it books nodes */
    bool requeues;           /* a job whose node goes down waits again, rather than failing */
} Policy;

/* Slurm's own defaults. */
#define POLICY_DEFAULT ((Policy){.backfill_depth = 500, .backfill_window = DAY, .requeues = true})

#endif
