/* What each group of nodes has against a rejected request. */
#ifndef CHUNKSIM_SIM_STUDY_EXPLAIN_REFUSALS_H
#define CHUNKSIM_SIM_STUDY_EXPLAIN_REFUSALS_H

#include <jansson.h>

#include "model/mend.h"

/*
 * [{"nodes", "gpus", "rule", "meaning"}] for each kind of node in its partition; empty if the
 * request is at fault whatever the nodes. NULL when memory runs out.
 */
json_t *refusals_json(const Rejection *rejection);

/* "CPUs", "memory" or "CPUs or memory", if each node with GPUs enough lacks that; else NULL. */
const char *refusals_obstacle(const Rejection *rejection);

#endif
