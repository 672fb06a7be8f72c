/* Writes the files that a study keeps, whole or not at all. */
#ifndef CHUNKSIM_SIM_REPORT_WHOLE_FILE_H
#define CHUNKSIM_SIM_REPORT_WHOLE_FILE_H

#include "model/base/error.h"

/* Makes `text` the file's content. On failure the file is as it was. A device is just written. */
bool whole_file_write(const char *path, const Text *text, Error *error);

/* Whether there is a regular file at `path` that holds exactly `text`. */
bool whole_file_equals(const char *path, const Text *text);

#endif
