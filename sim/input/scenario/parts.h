/* The readers of a scenario's parts. Each needs the finished cluster and the parts above it. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_PARTS_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_PARTS_H

#include "sim/input/scenario/scenario.h"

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

/* Reads a job's list of hostlists and groups, whose partition becomes the request's. */
bool scenario_read_groups(ScenarioReading *reading, const Value *list, Request *request,
                          JobSpec *job);

/* Adds a listed job under a name that must be new. Jobs must be sorted afterwards. */
bool scenario_add_job(ScenarioReading *reading, Place place, const char *name, JobSpec job);

/* Sorts the listed jobs by arrival, once all have been added. */
void scenario_sort_jobs(Scenario *scenario);

/* Gives the watch number of a listed job or array, and how many jobs it stands for. */
bool scenario_find_listed(ScenarioReading *reading, Place place, Span name, uint32_t *watch,
                          uint32_t *members);

/* Reserves a new name for a job, a step or an array. */
bool scenario_add_name(ScenarioReading *reading, Place place, const char *name, uint32_t *watch);

/* A job's name, which may be written as a number. */
bool read_job_name(Loader *loader, const Value *value, const char **name);

/* Gives the watch number of the job that a value names. It is an error if no such job can come. */
bool scenario_watch(ScenarioReading *reading, const Value *name, uint32_t *watch);

#endif
