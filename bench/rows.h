/* The rows of the benchmark's table: what each one sets against what, and its target. */
#ifndef CHUNKSIM_BENCH_ROWS_H
#define CHUNKSIM_BENCH_ROWS_H

#include "bench/work.h"

/* What the command line asked for. A string that was not given is NULL. */
typedef struct {
    const char *only, *json;
    const char *folder; /* for traces and the output of commands */
    int64_t repeats, limit;
    double scale;
    const char *allocator;
    const char *chunksim, *peer, *trace, *processors, *queue;
    Strings builds; /* paths of other builds of `chunksim` */
} Options;

/* How a row's figure comes from its subject and its base. */
typedef enum {
    FIGURE_COST,   /* the subject's time over the base's */
    FIGURE_GAIN,   /* the base's time over the subject's */
    FIGURE_GROWTH, /* the bytes that the subject has more, for each job that it has more */
    FIGURE_PEAK,   /* the subject's megabytes; there is no base */
    FIGURE_TIME,   /* the subject's nanoseconds; there is no base */
} Figure;

typedef struct {
    const char *name, *about;
    Figure figure;
    double target;   /* the least for a gain, and otherwise the most; 0 for none */
    bool must_run;   /* its target is only to end within the limit */
    bool must_agree; /* the two sides' answers */
    Work subject, base;
    Work traces[2]; /* that are written first, and removed afterwards; unused ones have no task */
    Work check;     /* that must then succeed, if it has a task; it is not timed */
} Row;

typedef VECTOR(Row) Rows;

/* Lists the rows that the options ask for. False when memory runs out. */
bool rows_list(Rows *rows, const Options *options, Arena *arena);

#endif
