/* Writes the files that a study keeps, whole or not at all. */
#ifndef CHUNKSIM_SIM_REPORT_WHOLE_FILE_H
#define CHUNKSIM_SIM_REPORT_WHOLE_FILE_H

#include "model/base/error.h"

/* Makes `text` the file's content. On failure the file is as it was. A device is just written. */
bool whole_file_write(const char *path, const Text *text, Error *error);

/* Fails if it is plain already that the file could not be written. */
bool whole_file_check(const char *path, Error *error);

/* Whether there is a regular file at `path` that begins with `start`. */
bool whole_file_begins_with(const char *path, Span start);

/* Whether there is a regular file at `path` that holds exactly `text`. */
bool whole_file_equals(const char *path, const Text *text);

/* Fails if `output` is the regular file `input` under any name. "-" is standard input. */
bool whole_file_spares(const char *output, const char *input, Error *error);

#endif
