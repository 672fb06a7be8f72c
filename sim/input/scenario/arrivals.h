/* Merges a scenario's listed jobs with those of its trace or generator, in order of arrival. */
#ifndef CHUNKSIM_SIM_INPUT_SCENARIO_ARRIVALS_H
#define CHUNKSIM_SIM_INPUT_SCENARIO_ARRIVALS_H

#include "sim/input/scenario/fill.h"

/* It must not move once it is open. */
typedef struct {
    const Scenario *scenario;
    Loader loader;
    size_t next_listed;
    JobSpec *streamed; /* the next from the trace or generator, once `is_fetched` */
    bool is_fetched;
    bool *is_seen; /* by watch number */

    Generator generator;
    TraceReader trace;
    Time origin, latest;  /* of the trace's rows so far */
    Time first_kept;      /* in the window; NEVER until there is one */
    bool is_out_of_order; /* why a streamed trace failed; open it again sorted */
    bool has_window;      /* or a scaled load */
    bool is_sorted;
    TraceRows sorted;
    size_t next_sorted;
} Arrivals;

/* Starts from the first job. Streams a trace unless `sorts`. Call arrivals_close() in any case. */
bool arrivals_open(Arrivals *arrivals, const Scenario *scenario, const Loader *loader, bool sorts);

/* The arrivals as a replay takes them. */
JobSource arrivals_source(Arrivals *arrivals);

/* Reads the rest of the trace, and checks that each job that the scenario names was there. */
bool arrivals_finish(Arrivals *arrivals);

/* Closes the trace, whose counts stay. The arrivals may be zeroed. */
void arrivals_close(Arrivals *arrivals);

#endif
