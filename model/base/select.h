/* Finds one place in a sorted order without sorting (quickselect). */
#ifndef CHUNKSIM_MODEL_BASE_SELECT_H
#define CHUNKSIM_MODEL_BASE_SELECT_H

#include <stddef.h>

#include "model/base/numbers.h"

/*
 * The value that sorting would put at `rank`, which is below `count`. It moves the values, so that
 * none before that place is greater and none after it less. None may be NEVER.
 */
Time select_rank(Time *values, size_t count, size_t rank);

#endif
