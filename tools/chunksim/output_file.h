/* A file that is written whole or not at all: under another name first, then renamed. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_OUTPUT_FILE_H
#define CHUNKSIM_TOOLS_CHUNKSIM_OUTPUT_FILE_H

#include <chunksim/chunksim.h>
#include <stdio.h>

/* Zeroed, it is closed. */
typedef struct {
    const char *path;
    char *target;    /* the path with its links followed */
    char *temporary; /* NULL for a device or a pipe, which is written directly */
    FILE *stream;
    int error_number;
} OutputFile;

/* Opens the file, unless it is one of the scenario's inputs; the scenario may be NULL. */
bool output_open(OutputFile *file, const char *path, const chunksim_scenario *scenario,
                 chunksim_error *error);

/* Fails if writing to `path` would replace the file `input`. */
bool output_spares(const char *path, const char *input, chunksim_error *error);

/* The open file, as the library takes it. */
chunksim_sink output_sink(OutputFile *file);

/* Puts the file in place if `keeps`, and otherwise removes it. Returns whether it was kept. */
bool output_close(OutputFile *file, bool keeps, chunksim_error *error);

/* Whether a path ends in this extension, in any letter case. */
bool has_extension(const char *path, const char *extension);

#endif
