/* Delimited text with a header row, as programs and spreadsheets write it. */
#ifndef CHUNKSIM_SIM_INPUT_TABLE_H
#define CHUNKSIM_SIM_INPUT_TABLE_H

#include <csv.h>
#include <limits.h>

#include "sim/input/file.h"

typedef enum {
    ROW_READ,
    ROW_SKIPPED, /* it is fine, but gives no job */
    ROW_BAD,     /* the error says why; later rows can still be read */
    ROW_END,
    ROW_FAILED,
} RowResult;

/* Where a file's header is, and how its fields are set apart. */
typedef struct {
    uint32_t line; /* 0 if the file has none */
    char delimiter;
    uint32_t known_columns;
} TableHeader;

/* Whether a header's field is this column, whatever its letter case, spaces, '-' and '_'. */
bool table_field_is(Span field, const char *column);

/* Finds the line near the top that names most of `columns`, of which the last is NULL. */
TableHeader table_find_header(Span text, const char *const *columns);

/* It must not move once it is open. */
typedef struct {
    Lines *lines;
    Loader *loader;
    char delimiter;
    uint32_t header_line;
    Span header;         /* once it has been read */
    Place place;         /* where the current row began */
    VECTOR(Span) fields; /* of the current row, trimmed; valid until the next is read */

    bool stops[UCHAR_MAX + 1]; /* all but the bytes that simply go on with a field */
    struct csv_parser parser;
    Text unquoted;
    bool is_row_complete, is_out_of_memory;
} Table;

/* Prepares to read rows from `lines`, the header first. Call table_close() in any case. */
bool table_open(Table *table, Lines *lines, Loader *loader, TableHeader header);

/* Reads the next row that is not blank, a comment, or the header again. */
RowResult table_next(Table *table);

/* Frees what the table holds. It may be zeroed. */
void table_close(Table *table);

/* Fails a row because of one of its fields. */
RowResult row_bad_field(Error *error, Place place, const char *column, Span field,
                        const char *wanted);

#endif
