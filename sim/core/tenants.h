/* The running jobs on each node. Few replays ask, so they are kept only from the first time on. */
#ifndef CHUNKSIM_SIM_CORE_TENANTS_H
#define CHUNKSIM_SIM_CORE_TENANTS_H

#include "sim/core/job.h"

typedef struct Replay Replay;

typedef VECTOR(Job *) JobList;

/* Zeroed, it keeps nothing yet. */
typedef struct {
    JobList *by_node;
    JobList found;
} Tenants;

/*
 * The jobs on some nodes, in the order of jobs_next(), and each once for every node. The list lasts
 * until the next call. Not for an observer's hook. NULL when memory runs out.
 */
const JobList *tenants_of(Replay *replay, const NodeList *nodes);

#endif
