/* The terms in which rows are written: a list to add them to, and work made from other work. */
#ifndef CHUNKSIM_BENCH_LISTER_H
#define CHUNKSIM_BENCH_LISTER_H

#include "bench/rows.h"

#define WORKLOAD(name) "bench/workloads/" name ".toml"

#define MILLION INT64_C(1000000)

/* Once memory has run out the rest does no harm, so that only the end needs a check. */
typedef struct {
    Rows *rows;
    const Options *options;
    Arena *arena;
    bool failed;
} Lister;

/* Formats a string that lasts as long as the rows. It is empty on failure. */
PRINTF_LIKE(2, 3) const char *lister_phrase(Lister *lister, const char *format, ...);

/* Adds a row, unless the options leave it out. */
void lister_add(Lister *lister, Row row);

/* A count of jobs at the options' scale; at least 1. */
int64_t lister_scale(const Lister *lister, int64_t jobs);

/* The replay that most rows start from, with so many jobs before scaling. */
Work work_steady(const Lister *lister, int64_t jobs);

/* The same work with a further setting, for which it must have room. */
Work work_with(Work work, const char *name, const char *value);

/* The same input for another task. */
Work work_as(Task *task, Work work);

/* The same work on so many nodes. */
Work work_on_nodes(Lister *lister, Work work, int nodes);

/* The same work with a trace of this name, in the options' folder. */
Work work_from_trace(Lister *lister, Work work, const char *name);

#endif
