/* Finds what keeps the first job of a line waiting. */
#ifndef CHUNKSIM_SIM_METRICS_INQUEST_H
#define CHUNKSIM_SIM_METRICS_INQUEST_H

#include "model/stocktakes.h"
#include "sim/core/replay.h"

/* Start with only `stocktakes.arena` set. It must not move. */
typedef struct {
    Stocktakes stocktakes;
    bool is_observing; /* changes to nodes, as it must once there is a stocktake */
} Inquest;

/* The cause now, between passes. If memory runs out, the replay fails. */
Cause inquest_find_cause(Inquest *inquest, Replay *replay, const Entry *head);

#endif
