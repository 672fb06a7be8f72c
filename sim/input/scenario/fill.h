/* The packing experiment of Weng et al. (USENIX ATC 2023): jobs come in random order, and stay. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_FILL_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_FILL_H

#include "sim/input/scenario/scenario.h"

typedef struct {
    JobSpec job;
    size_t row;
} SortedRow;

typedef VECTOR(SortedRow) TraceRows;

/* Reads `fill` from a workload's table, which may be NULL. The scenario's queue is set first. */
bool fill_read(Scenario *scenario, Loader *loader, const Value *table);

/* Shuffles a whole trace, takes its times away, and trims or pads it to the scenario's `fill`. */
bool fill_arrange(TraceRows *rows, const Scenario *scenario, Loader *loader);

#endif
