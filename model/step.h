/* Places a step inside its job's placement. */
#ifndef CHUNKSIM_MODEL_STEP_H
#define CHUNKSIM_MODEL_STEP_H

#include "model/search.h"

typedef struct {
    const Cluster *cluster;
    const Request *request;
    const Placement *job;
    const Placement *spare; /* the job's, less the GPUs that the step may not share */
} StepAsk;

/* Takes a step's GPUs out of a copy of its job's placement. */
void step_set_aside(Placement *spare, const Placement *step);

/* Undoes that. */
void step_give_back(Placement *spare, const Placement *step);

/*
 * Gives the step the first of the job's nodes that have its GPUs spare, and the lowest on each. A
 * step that names no nodes spans as many as it has tasks for, and one that names no GPUs wants them
 * all.
 */
Fit step_place(const StepAsk *ask, ShareStores *stores, Placement *step);

#endif
