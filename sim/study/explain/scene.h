/* The cluster and the queue, as one waiting job finds them. */
#ifndef CHUNKSIM_SIM_STUDY_EXPLAIN_SCENE_H
#define CHUNKSIM_SIM_STUDY_EXPLAIN_SCENE_H

#include <jansson.h>

#include "sim/core/replay.h"

/*
 * {"at", "reason", "jobs_ahead", "first_in_line", "free_gpus", "nodes_with_free_gpus", "pictures"},
 * over the nodes that a queued job may use. NULL when memory runs out.
 */
json_t *scene_json(Replay *replay, const Job *job);

#endif
