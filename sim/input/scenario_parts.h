/* The readers of a scenario's parts. Each needs the cluster finished, and the parts above it read.
 */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_PARTS_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_PARTS_H

#include "sim/input/scenario.h"

typedef struct {
    Loader *loader;
    Scenario *scenario;
} ScenarioReading;

/* Reads [[jobs]]. */
bool scenario_read_jobs(ScenarioReading *reading, const Value *tables);

/* Reads [[events]]. */
bool scenario_read_events(ScenarioReading *reading, const Value *tables);

/* Reads [[expect]]. */
bool scenario_read_expectations(ScenarioReading *reading, const Value *tables);

/* Gives the watch number of the job that a value names. It is an error if no such job can come. */
bool scenario_watch(ScenarioReading *reading, const Value *name, uint32_t *watch);

#endif
