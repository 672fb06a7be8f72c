/* A command's files, written whole or not at all: under other names first, then renamed. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_OUTPUT_FILE_H
#define CHUNKSIM_TOOLS_CHUNKSIM_OUTPUT_FILE_H

#include <chunksim/chunksim.h>
#include <stdio.h>

/* Start with only `path` set. A file without one was not asked for, and is never opened. */
typedef struct {
    const char *path;
    char *target;    /* the path with its links followed */
    char *temporary; /* NULL for a device or a pipe, which is written directly */
    FILE *stream;
    bool has_bytes;
    int error_number;
} OutputFile;

/* Opens the files, which must be distinct. Call outputs_close() whether or not it succeeds. */
bool outputs_open(OutputFile *files, size_t count, chunksim_error *error);

/* An open file, as the library takes it. */
chunksim_sink output_sink(OutputFile *file);

/* Whether output_rewind() can work: the file is no device or pipe, or was not asked for. */
bool output_can_rewind(const OutputFile *file);

/* Empties the file, if it is open. */
bool output_rewind(OutputFile *file);

/* If `keeps` and all are whole, puts them in place. Otherwise removes them and returns false. */
bool outputs_close(OutputFile *files, size_t count, bool keeps, chunksim_error *error);

/* Fails if `path`, which may be NULL, is the regular file that standard output goes to. */
bool output_spares_stdout(const char *path, chunksim_error *error);

/*
 * The path at which to make a new file, so that a link to it stays a link; else a copy of `path`.
 * The caller frees it. NULL, with errno set, on failure.
 */
char *output_follow_dangling(const char *path);

/* Whether a path ends in this extension, in any letter case. */
bool has_extension(const char *path, const char *extension);

#endif
