/* What the nodes that a request may use mean for its demand. */
#ifndef CHUNKSIM_MODEL_SURVEY_H
#define CHUNKSIM_MODEL_SURVEY_H

#include "model/demand.h"

/* The part of a demand's context that follows from the hardware of the eligible nodes. */
DemandContext survey_nodes(const Cluster *cluster, const Request *request, const Word *eligible);

/* The least part of a GPU that its shard or mps is on an eligible node, or any for NULL; or 0. */
uint32_t survey_sharing_milli(const Cluster *cluster, const Request *request, const Word *eligible);

#endif
