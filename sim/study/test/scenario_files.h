/* Finds the scenario files under a path. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_SCENARIO_FILES_H
#define CHUNKSIM_SIM_STUDY_TEST_SCENARIO_FILES_H

#include "model/base/error.h"

/* Appends `path` if it is a file, or else the TOML files below it, sorted. Hidden ones are left
 * out. */
bool scenario_files_find(Strings *files, Arena *arena, const char *path, Error *error);

#endif
