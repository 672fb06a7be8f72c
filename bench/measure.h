/* Takes a row's readings, and judges them. */
#ifndef CHUNKSIM_BENCH_MEASURE_H
#define CHUNKSIM_BENCH_MEASURE_H

#include "bench/rows.h"

enum { MOST_REPEATS = 99 };

typedef struct {
    double median, least, most;
} Spread;

typedef struct {
    size_t repeats; /* that were completed */
    Spread figure;
    double subject, base; /* medians: seconds for an item, or peak bytes; 0 if there is none */
    bool is_over_limit;   /* and so there are no figures */
    const char *verdict;  /* "held", "missed" or "unjudged"; NULL without a target */
} Result;

/* Whether the row's sides are amounts of memory, rather than times. */
bool row_weighs(const Row *row);

/* Measures a row. Fails if a side does, or if the sides should agree and do not. */
bool row_measure(const Row *row, const Options *options, Result *result, Error *error);

#endif
