/* What the HTML page draws of one run. Its memory does not grow with the run's length. */
#ifndef CHUNKSIM_SIM_REPORT_HISTORY_HISTORY_H
#define CHUNKSIM_SIM_REPORT_HISTORY_HISTORY_H

#include "sim/report/history/history_parts.h"

/* Zeroed, it is ready. What it points to is in the replay's arena, so there is nothing to free. */
typedef struct {
    bool is_started;
    Levels levels;
    Occupancy occupancy;
    WaitHistory waits;
} History;

/* Its `self` is a History. */
extern const Observer HISTORY_OBSERVER;

/*
 * The history of a finished replay that is not yet freed: {"span", "size_classes", "levels",
 * "occupancy", "waits"}, as history_parts.h describes them. NULL when memory runs out.
 */
json_t *history_json(History *history, Replay *replay);

#endif
