/* Shows results, as lines of text and as JSON. */
#ifndef CHUNKSIM_BENCH_TABLE_H
#define CHUNKSIM_BENCH_TABLE_H

#include <jansson.h>

#include "bench/measure.h"

/* Appends the lines above the first row. */
void table_add_heading(Text *text, const Options *options);

/* Appends a row's line. */
void table_add_row(Text *text, const Row *row, const Result *result, const Options *options);

/* The same as an object. NULL when memory runs out. */
json_t *table_row_json(const Row *row, const Result *result);

#endif
