/* What a comparison runs: every allocator with every setting, on every seed. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_DESIGN_H
#define CHUNKSIM_SIM_STUDY_COMPARE_DESIGN_H

#include "sim/study/setup.h"

typedef struct {
    const char *label;
    VECTOR(Override) settings;
    Scenario scenario;
} Variant;

/* Zeroed, it is empty. It must not move once it is loaded. */
typedef struct {
    Arena arena;
    Notes notes;
    Variant *variants;
    size_t variant_count;
    uint32_t seed_count;
    const Variant *layout; /* whose chunks all are measured by, or NULL if none has any */
    Variant given_layout;
} Design;

/* Loads each variant's scenario. Call design_free() whether or not it succeeds. */
bool design_load(Design *design, const chunksim_setup *setup, Error *error);

/* {"seeds": N, "layout": LABEL or null, "variants": [{"label", "settings"}], "notes"}, or NULL. */
json_t *design_json(const Design *design);

/* Adds to an error which variant it arose in, and then `detail`. Returns false. */
bool variant_blame(const Variant *variant, const char *detail, Error *error);

/* Frees the scenarios. */
void design_free(Design *design);

/* Trials are numbered seed by seed, so that one seed's can be summed up and dropped early. */
static inline size_t design_trial_count(const Design *design)
{
    return design->variant_count * design->seed_count;
}

#endif
