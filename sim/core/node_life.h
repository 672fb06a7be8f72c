/* The life of a node. */
#ifndef CHUNKSIM_SIM_CORE_NODE_LIFE_H
#define CHUNKSIM_SIM_CORE_NODE_LIFE_H

#include "sim/core/replay.h"

typedef enum { NODE_IDLE, NODE_MIXED, NODE_ALLOCATED, NODE_DRAIN, NODE_DOWN } NodeCondition;

/* By NodeCondition; the last is NULL. */
extern const char *const NODE_STATE_NAMES[];

/* The node's state as sinfo would show it. */
NodeCondition node_condition(const Replay *replay, uint32_t node);

#endif
