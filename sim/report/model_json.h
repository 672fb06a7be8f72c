/* Parts of the model, as several reports show them. NULL when memory runs out. */
#ifndef CHUNKSIM_SIM_REPORT_MODEL_JSON_H
#define CHUNKSIM_SIM_REPORT_MODEL_JSON_H

#include <jansson.h>

#include "model/placement.h"

/* The cluster's nodes, cpus, gpus and partitions, counted. */
json_t *cluster_totals_json(const Cluster *cluster);

/* A placement as [{"node", "gpus", "cpus"}]. */
json_t *placement_json(const Placement *placement, const Cluster *cluster);

#endif
