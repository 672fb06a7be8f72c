/* JSON from a file, with errors that name the line. */
#ifndef CHUNKSIM_SIM_INPUT_JSON_FILE_H
#define CHUNKSIM_SIM_INPUT_JSON_FILE_H

#include <jansson.h>

#include "sim/input/file.h"

/*
 * The document in `text`, which begins at `origin`, for the caller to drop. `flags` are jansson's.
 * NULL on failure.
 */
json_t *json_parse(Place origin, Span text, size_t flags, Error *error);

/* The same for a file that was read whole. */
json_t *json_file_parse(const InputFile *file, Error *error);

/*
 * For a file that chunksim wrote, where an invisible character is part of a name. They are replaced
 * only if the file is not valid with them. `flags` are jansson's.
 */
json_t *json_own_file_parse(const InputFile *file, size_t flags, Error *error);

/* Some versions of Slurm wrap a number in an object. NULL if the value is unset or infinite. */
const json_t *json_unwrap(const json_t *value);

/* Appends a string or a whole number, even one written "4.0", as Slurm's text forms have it. */
void text_add_json_scalar(Text *text, const json_t *value);

#endif
