/* Finds the least that a rejected request must give up to be admitted. */
#ifndef CHUNKSIM_MODEL_MEND_H
#define CHUNKSIM_MODEL_MEND_H

#include "model/admission.h"

/* A request that was rejected. */
typedef struct {
    Admission *admission;
    RequestTable *requests; /* for those that are tried */
    const Shape *shape;
    Amounts amounts;
    Rule rule;
} Rejection;

/*
 * Appends the changes to its options, as a phrase, that get it admitted; nothing if none were
 * found. False when memory runs out.
 */
bool mend_describe(const Rejection *rejection, Text *out);

#endif
