/* Sums up a comparison's trials, a seed at a time. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_TALLY_H
#define CHUNKSIM_SIM_STUDY_COMPARE_TALLY_H

#include "sim/study/compare/difference.h"
#include "sim/study/compare/trial.h"

typedef struct {
    Moments values, differences; /* from the first variant, on the seeds where both have a value */
} Cell;

typedef struct {
    const char *path;
    size_t figure; /* in the table of those that are compared */
    uint32_t part; /* the job size or the rule, if the figure is given for each */
    Cell *cells;   /* by variant */
} Row;

/* Zeroed, it has not begun. */
typedef struct {
    Arena arena;
    json_t *result;
    json_t *runs; /* the first seed's, as html_write() takes them */
    size_t variant_count;
    Interner paths;
    VECTOR(Row) rows; /* by number in `paths` */
    bool arrivals_differ, seeds_matter;
} Tally;

/* Begins with what design_json() gave. False when memory runs out. */
bool tally_begin(Tally *tally, const json_t *design);

/* Adds the next seed's trials, one for each variant. False when memory runs out. */
bool tally_add_seed(Tally *tally, const Trial *trials);

/* Completes `result`, which docs/commands.md describes. False when memory runs out. */
bool tally_finish(Tally *tally);

/* Frees what a tally holds. */
void tally_free(Tally *tally);

#endif
