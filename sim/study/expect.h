/* Compares a scenario's expectations with a replay. */
#ifndef CHUNKSIM_SIM_STUDY_EXPECT_H
#define CHUNKSIM_SIM_STUDY_EXPECT_H

#include <jansson.h>

#include "sim/core/replay.h"
#include "sim/input/scenario/expectation.h"

/*
 * Checks one expectation against the replay as it is now, or a metric against `report`. If it does
 * not hold, adds "FILE:LINE: ... wanted X, got Y" to `failures`. False if it could not be checked.
 */
bool expectation_check(const Expectation *expectation, Replay *replay, const json_t *report,
                       Notes *failures);

#endif
