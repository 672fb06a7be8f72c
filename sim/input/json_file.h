/* JSON from a file, with errors that name the line. */
#ifndef CHUNKSIM_SIM_INPUT_JSON_FILE_H
#define CHUNKSIM_SIM_INPUT_JSON_FILE_H

#include <jansson.h>

#include "sim/input/file.h"

/* The document in a file that was read whole, for the caller to drop. NULL on failure. */
json_t *json_file_parse(const InputFile *file, Error *error);

#endif
