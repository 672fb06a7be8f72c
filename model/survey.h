/* What the nodes that a request may use mean for its demand. */
#ifndef CHUNKSIM_MODEL_SURVEY_H
#define CHUNKSIM_MODEL_SURVEY_H

#include "model/demand.h"

/* The part of a demand's context that follows from the hardware of the eligible nodes. */
DemandContext survey_nodes(const Cluster *cluster, const Request *request, const Word *eligible);

#endif
