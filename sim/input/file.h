/* Turns a file, gzipped or not, into UTF-8 text: all at once, or line by line. */
#ifndef CHUNKSIM_SIM_INPUT_FILE_H
#define CHUNKSIM_SIM_INPUT_FILE_H

#include <zlib.h>

#include "model/base/error.h"
#include "model/base/limits.h"
#include "sim/input/invisibles.h"

typedef enum {
    FILE_WHOLE,
    FILE_STREAMED, /* if it is long and can be read again; a pipe is kept whole */
} FileAccess;

typedef struct {
    const char *path;
    Span text;     /* with its invisibles replaced, and LF for CR alone */
    Span exact;    /* with those left alone, for TOML, which has rules for them */
    char ending;   /* what ends a line in the file itself */
    bool is_whole; /* otherwise `text` is only the beginning, and ends with a line */
    Invisibles replaced;
} InputFile;

/* Reads a file, or standard input for "-". `named_at` is blamed if it cannot be opened. */
bool file_read(InputFile *file, Loader *loader, Place named_at, const char *path,
               FileAccess access);

/* Makes `text` afresh from `exact`, as file_read() did for all invisibles. False without memory. */
bool file_make_plain(InputFile *file, Arena *arena, Invisibles which);

/* `path` beside the file that it was written in, or as it is for a flag. NULL without memory. */
const char *file_resolve(Arena *arena, Place written_at, const char *path);

/* Whether there is a file, not a folder, at `path`. */
bool file_exists(const char *path);

/* Whether `path` can be read more than once, unlike a pipe or "-". */
bool file_is_regular(const char *path);

typedef struct {
    Place place; /* of the line last given */
    Span rest;
    bool is_unended; /* the file's last line has been given, and had no ending */
    char ending;     /* what ends a line */
    gzFile stream;   /* while there is more to read */
    char *buffer;
    Invisibles replaced;
} Lines;

/* Starts reading lines. Call lines_close() whether or not it succeeds. */
bool lines_open(Lines *lines, const InputFile *file, Loader *loader);

/*
 * Gives the next line without its ending, valid until the next call; its `start` is NULL at the
 * end. The byte after a line can be read, and is a line ending or zero.
 */
bool lines_next(Lines *lines, Span *line, Error *error);

/* For text that is not read by lines: gives its next stretch, which is empty at the end. */
bool lines_next_block(Lines *lines, Span *block, Error *error);

/* Closes the file, if one is open. */
void lines_close(Lines *lines);

/* Cuts the next line off text that is in memory. False at its end. */
bool span_next_line(Span *rest, Span *line);

#endif
