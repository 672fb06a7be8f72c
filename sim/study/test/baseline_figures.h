/* The figures that a baseline holds, and how far a scenario's [baseline] table lets them move. */
#ifndef CHUNKSIM_SIM_STUDY_TEST_BASELINE_FIGURES_H
#define CHUNKSIM_SIM_STUDY_TEST_BASELINE_FIGURES_H

#include <jansson.h>

#include "sim/input/toml.h"

/* A figure may move by the larger of the two. */
typedef struct {
    double relative, absolute;
} Tolerance;

typedef struct {
    bool is_required; /* the scenario has the table */
    bool holds_decisions;
    bool allows_better;
    VECTOR(Tolerance) tolerances; /* by held figure; in the loader's arena */
} BaselineRules;

/* Reads a [baseline] table, or gives the defaults for NULL. */
bool baseline_rules_read(BaselineRules *rules, Loader *loader, const Value *table);

/* The held figures of a report, in an object by their paths. NULL when memory runs out. */
json_t *baseline_figures(const json_t *report);

/* Appends a line for each figure that has moved. Returns whether the rules allow all the moves. */
bool baseline_figures_compare(Text *out, const json_t *old, const json_t *now,
                              const BaselineRules *rules);

#endif
