/* Reads what a comparison varies, from --allocators and --vary. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_AXES_H
#define CHUNKSIM_SIM_STUDY_COMPARE_AXES_H

#include "sim/study/setup.h"

/* One thing that is varied, with the setting for each of its values. */
typedef VECTOR(Override) Axis;
typedef VECTOR(Axis) Axes;

/* Appends an axis for the allocators, if any, and for each varied key. There must be one. */
bool axes_read(Axes *axes, Arena *arena, const CompareOptions *options, Error *error);

#endif
