/*
 * Errors and notes as values.
 *
 * A function that can fail returns false or NULL. If the input is to blame it says why through its
 * Error. If memory ran out it says nothing, since that is what a fresh Error already reads.
 */
#ifndef CHUNKSIM_MODEL_BASE_ERROR_H
#define CHUNKSIM_MODEL_BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#include "model/base/interner.h"
#include "model/base/text.h"

/* Where something was written. Line 0 stands for a whole file, or for a flag named in `file`. */
typedef struct {
    const char *file;
    uint32_t line;
} Place;

#define NOWHERE ((Place){0})

typedef enum { FAULT_SYSTEM, FAULT_INPUT, FAULT_ALLOCATOR, FAULT_STOPPED } Fault;

typedef struct {
    Fault fault;
    char text[2048];
} Error;

#define ERROR_INIT                                     \
    {                                                  \
        .fault = FAULT_SYSTEM, .text = "out of memory" \
    }

/* Sets the error to `FILE:LINE: message`, with control characters made harmless. */
void error_set(Error *error, Fault fault, Place place, const char *format, ...) PRINTF_LIKE(4, 5);

/* Whether nothing has set the error, so that it says that memory ran out. */
bool error_is_fresh(const Error *error);

/* Adds lines of detail to an error that is set. */
void error_append(Error *error, const char *detail);

/* These set the error and are false, for `return FAIL(...)`. */
#define FAIL_AS(error, fault, ...) (error_set((error), (fault), __VA_ARGS__), false)
#define FAIL(error, ...) FAIL_AS((error), FAULT_INPUT, __VA_ARGS__)

/* What was skipped, assumed or not modelled: each message once, in order. Zeroed, it is empty. */
typedef struct {
    Interner messages;
} Notes;

/* Adds `FILE:LINE: message` unless it is there already. False when memory runs out. */
bool notes_add(Notes *notes, Arena *arena, Place place, const char *format, ...) PRINTF_LIKE(4, 5);

/* What most loading steps need: where to allocate, and where to complain. */
typedef struct {
    Arena *arena;
    Notes *notes;
    Error *error;
    Interner *sources; /* gathers the names of what was read; or NULL */
} Loader;

#define NOTE(loader, ...) notes_add((loader)->notes, (loader)->arena, __VA_ARGS__)

#endif
