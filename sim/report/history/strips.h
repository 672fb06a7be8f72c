/*
 * Amounts integrated over time, in a fixed number of columns. When time runs past the last column,
 * neighbours merge and each becomes twice as long, so any run takes the same memory.
 */
#ifndef CHUNKSIM_SIM_REPORT_HISTORY_STRIPS_H
#define CHUNKSIM_SIM_REPORT_HISTORY_STRIPS_H

#include "model/base/arena.h"
#include "model/base/numbers.h"

enum { STRIP_COLUMNS = 512 };

/* Times count from 0. */
typedef struct {
    double (*sums)[STRIP_COLUMNS]; /* by strip: amounts times milliseconds */
    size_t count;
    Time step; /* the length of a column */
} Strips;

/* Makes `count` empty strips. False when memory runs out. */
bool strips_init(Strips *strips, Arena *arena, size_t count);

/* Lengthens the columns until they reach `time`. */
void strips_reach(Strips *strips, Time time);

/* Books an amount that was held from one time to another. */
void strips_add(Strips *strips, size_t strip, double amount, Time from, Time until);

/* How many columns begin before `time`. */
static inline size_t strips_columns(const Strips *strips, Time time)
{
    return (size_t)divide_up(time, strips->step);
}

/* A column's mean amount, in a strip that is booked up to `until`, which is inside or after it. */
static inline double strips_mean(const Strips *strips, size_t strip, size_t column, Time until)
{
    Time length = min_i64(strips->step, until - (Time)column * strips->step);
    return strips->sums[strip][column] / (double)length;
}

#endif
