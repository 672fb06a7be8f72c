/* Reads sbatch's --begin, --array and --dependency. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_JOB_CONDITIONS_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_JOB_CONDITIONS_H

#include "model/sbatch.h"
#include "sim/input/scenario/parts.h"

/* What a --begin means for a job submitted at `submit`. False if Slurm would refuse it. */
bool begin_parse(Span text, Time submit, Time *begin);

/*
 * Appends an --array's task numbers, and gives its % limit or 0. `*is_valid` is false if Slurm
 * would refuse it.
 */
bool array_parse(Loader *loader, Place place, Span text, Numbers *tasks, uint32_t *limit,
                 bool *is_valid);

/* Adds a --dependency's entries to `conditions`, once all jobs have their names. */
bool dependencies_parse(ScenarioReading *reading, Place place, Span text, Conditions *conditions);

#endif
