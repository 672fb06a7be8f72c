/* Whether one variant's figure differs from another's, judged seed by seed. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_DIFFERENCE_H
#define CHUNKSIM_SIM_STUDY_COMPARE_DIFFERENCE_H

#include <stdint.h>

/* Zeroed, it is empty. */
typedef struct {
    uint32_t count;
    double mean;
    double squares; /* of the distances from the mean */
} Moments;

/* Adds one value. */
void moments_add(Moments *moments, double value);

/* Half the width of the 95% interval of the mean, by Student's t; 0 for under two values. */
double moments_margin(const Moments *moments);

/*
 * "same", "no clear difference", or which way paired differences go: "better" or "worse" where
 * `better` is 1 for higher or -1 for lower, and "higher" or "lower" where it is 0.
 */
const char *difference_verdict(const Moments *differences, int better);

#endif
