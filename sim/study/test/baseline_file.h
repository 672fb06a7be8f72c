/* The file NAME.baseline.json. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_BASELINE_FILE_H
#define CHUNKSIM_SIM_STUDY_TEST_BASELINE_FILE_H

#include <jansson.h>

#include "model/base/error.h"

enum { BASELINE_VERSION = 1 };

/* Where a scenario's baseline belongs. NULL when memory runs out. */
const char *baseline_path(Arena *arena, const char *scenario_path);

/* Sets `*baseline` to the checked JSON, for the caller to drop; to NULL if there is no file. */
bool baseline_read(json_t **baseline, const char *path, Error *error);

/* Checks that the file, if there is one, may be overwritten: that it is not of a newer version. */
bool baseline_may_replace(const char *path, Error *error);

/* Appends a baseline, with a line for each figure, decision and checkpoint. */
void baseline_write(Text *out, json_t *baseline);

#endif
