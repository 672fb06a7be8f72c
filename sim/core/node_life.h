/* The life of a node: it is drained, goes down, and returns. */
#ifndef CHUNKSIM_SIM_CORE_NODE_LIFE_H
#define CHUNKSIM_SIM_CORE_NODE_LIFE_H

#include "sim/core/workload.h"

typedef struct Replay Replay;

typedef struct {
    bool is_drained, is_down;
    const char *reason; /* or NULL */
} NodeHealth;

typedef enum {
    NODE_IDLE,
    NODE_MIXED,
    NODE_ALLOCATED,
    NODE_DRAIN,
    NODE_DOWN,
    NODE_FUTURE
} NodeCondition;

/* By NodeCondition; the last is NULL. */
extern const char *const NODE_STATE_NAMES[];

/* Puts each node in the state that the cluster's files give it. False when memory runs out. */
bool nodes_init(Replay *replay);

/* Applies an event that is about nodes. */
void nodes_apply(Replay *replay, const Event *event);

/* The node's state as sinfo would show it. */
NodeCondition node_condition(const Replay *replay, uint32_t node);

#endif
