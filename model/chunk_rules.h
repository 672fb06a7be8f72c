/* What a job may ask of a node whose GPUs come in chunks. */
#ifndef CHUNKSIM_MODEL_CHUNK_RULES_H
#define CHUNKSIM_MODEL_CHUNK_RULES_H

#include "model/demand.h"

/* RULE_NONE, or the first chunk rule by which this hardware turns the request down. */
Rule chunk_rules_judge(const Hardware *hardware, const Request *request, const Demand *demand);

#endif
