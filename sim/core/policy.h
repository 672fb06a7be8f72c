/* A scheduler's settings, beyond its allocator and its queue. */
#ifndef CHUNKSIM_SIM_CORE_POLICY_H
#define CHUNKSIM_SIM_CORE_POLICY_H

#include "model/quality.h"
#include "model/registration.h"

/* Slurm's ReturnToService: which down nodes come back when they register. */
typedef enum { RETURN_NEVER, RETURN_IF_SILENT, RETURN_ALWAYS } Comeback;

typedef struct {
    uint32_t backfill_depth; /* how many waiting jobs a backfill pass looks at */
    Time backfill_window;    /* how far ahead it books nodes */
    bool requeues;           /* a job whose node goes down waits again, rather than failing */
    Trust trust;
    Comeback comeback;
    Time boot_time;    /* of a cloud node */
    Time suspend_time; /* idle, after which it powers down; or NEVER */
    bool rounds_up;    /* a GPU count that is no chunk size is raised, rather than rejected */
    double slowdowns[FLAW_COUNT]; /* how many times as long a job with the flaw runs; or 0 */
    double fill; /* the share of the GPUs that a packing experiment asks for; or 0 */
} Policy;

#define POLICY_DEFAULT                 \
    ((Policy){.backfill_depth = 500,   \
              .backfill_window = DAY,  \
              .requeues = true,        \
              .trust = DRAIN_IF_SHORT, \
              .boot_time = 3 * MINUTE, \
              .suspend_time = 10 * MINUTE})

#endif
