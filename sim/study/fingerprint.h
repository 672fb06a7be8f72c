/* Tells whether what a scenario gives its allocator has changed. */
#ifndef CHUNKSIM_SIM_STUDY_FINGERPRINT_H
#define CHUNKSIM_SIM_STUDY_FINGERPRINT_H

#include <jansson.h>

#include "sim/input/scenario/scenario.h"

/*
 * An object with a string for each part of the input, or NULL on failure. It leaves out the
 * allocator, what is only checked or only read by people, and where the files are.
 */
json_t *fingerprint_take(const Scenario *scenario, Error *error);

/* Folds a string into a running hash, the same way on every machine. */
uint64_t hash_span(uint64_t hash, Span text);

#endif
