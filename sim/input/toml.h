/* TOML as a tree of plain C values that know where they were written. */
#ifndef CHUNKSIM_SIM_INPUT_TOML_H
#define CHUNKSIM_SIM_INPUT_TOML_H

#ifdef __cplusplus
extern "C" {
#endif

#include "model/base/error.h"

typedef enum {
    TOML_TABLE,
    TOML_ARRAY,
    TOML_STRING,
    TOML_INTEGER,
    TOML_REAL,
    TOML_BOOLEAN,
    TOML_DATE
} ValueKind;

typedef struct Value {
    ValueKind kind;
    Place place;
    const char *key;                 /* in its table; an array's items have the array's */
    const char *string;              /* a date or a time of day too, as RFC 3339 has it */
    int64_t integer;                 /* a boolean too */
    double real;                     /* an integer too */
    VECTOR(struct Value *) children; /* in the order written */
} Value;

/*
 * Parses a document into a table. `origin` names the file with line 1, or a flag with line 0, which
 * all the values then share. NULL on failure.
 */
Value *toml_parse(Loader *loader, Place origin, Span text);

/* The same without the limits that guard the parser's stack and memory. */
Value *toml_parse_unguarded(Loader *loader, Place origin, Span text);

#ifdef __cplusplus
}
#endif

#endif
