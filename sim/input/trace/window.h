/* The part of a trace that is replayed, and how hard it is pressed together. */
#ifndef CHUNKSIM_SIM_INPUT_TRACE_WINDOW_H
#define CHUNKSIM_SIM_INPUT_TRACE_WINDOW_H

#include "sim/input/toml.h"

#include "model/base/numbers.h"

typedef struct {
    Time time;
    bool is_date; /* otherwise it is on the run's clock */
    Place place;
} Bound;

typedef struct {
    Bound from, to; /* a job may be submitted at `from`, but not at `to` */
    double load_scale;
} Window;

/* Reads `from`, `to` and `load_scale` from a workload's table, which may be NULL. */
bool window_read(Window *window, Loader *loader, const Value *table);

#endif
