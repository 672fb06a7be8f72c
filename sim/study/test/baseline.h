/* Holds one run against its scenario's baseline, or makes a new baseline of it. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_BASELINE_H
#define CHUNKSIM_SIM_STUDY_TEST_BASELINE_H

#include "sim/input/scenario/scenario.h"
#include "sim/study/test/baseline_figures.h"
#include "sim/study/test/decisions.h"

typedef struct {
    Arena arena;
    BaselineRules rules;
    json_t *old; /* NULL if there is none, or it is to be replaced */
    json_t *input;
    Decisions decisions;
    bool needs_decisions; /* the run must have DECISIONS_OBSERVER, bound to `decisions` */
} Baseline;

/* Prepares for a run. Call baseline_close() whether or not it succeeds. */
bool baseline_open(Baseline *baseline, const Scenario *scenario, const char *path, bool updates,
                   Error *error);

/* After the run: whether it keeps to the old baseline, if any. Appends lines on what changed. */
bool baseline_holds(Baseline *baseline, const json_t *report, Text *out);

/* After a run that updates: appends the content of the new file. */
void baseline_record(const Baseline *baseline, const json_t *report, Text *out);

/* Frees what it holds. */
void baseline_close(Baseline *baseline);

#endif
