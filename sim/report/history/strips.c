#include "sim/report/history/strips.h"

bool strips_init(Strips *strips, Arena *arena, size_t count)
{
    *strips = (Strips){arena_alloc(arena, count, sizeof *strips->sums), count, 1};
    return strips->sums != NULL;
}

void strips_reach(Strips *strips, Time time)
{
    Time merged = 1;
    while (strips->step * merged * STRIP_COLUMNS < time)
        merged *= 2;
    strips->step *= merged;
    for (size_t strip = 0; merged > 1 && strip < strips->count; strip++) {
        double *sums = strips->sums[strip];
        for (Time column = 1; column < STRIP_COLUMNS; column++) {
            sums[column / merged] += sums[column];
            sums[column] = 0;
        }
    }
}

void strips_add(Strips *strips, size_t strip, double amount, Time from, Time until)
{
    strips_reach(strips, until);
    for (Time column = from / strips->step; from < until; column++) {
        Time end = min_i64(until, (column + 1) * strips->step);
        strips->sums[strip][column] += amount * (double)(end - from);
        from = end;
    }
}
