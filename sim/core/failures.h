/* Seeded node failures, and their repairs. */
#ifndef CHUNKSIM_SIM_CORE_FAILURES_H
#define CHUNKSIM_SIM_CORE_FAILURES_H

#include "model/base/random.h"
#include "sim/core/timers.h"

typedef struct Replay Replay;

/* Zeroed, nothing fails. */
typedef struct {
    Time mean_time_between; /* failures of one node */
    Time repair_time;
    double gpu_loss; /* the chance that a node comes back with a GPU missing */
} FailureRates;

typedef enum { REPAIR_NONE, REPAIR_WHOLE, REPAIR_WITHOUT_GPU } Repair;

typedef struct {
    Random random;
    Repair *repairs; /* by node: the one under way */
} Failures;

/* Sets the first failure, if there are to be any. Call it when the first job is known. */
bool failures_start(Replay *replay);

/* Handles a TIMER_FAILURE or a TIMER_REPAIR. */
void failures_fire(Replay *replay, const Timer *timer);

#endif
