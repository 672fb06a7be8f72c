/* The life of a node: it is drained, goes down, registers, and returns. */
#ifndef CHUNKSIM_SIM_CORE_NODE_LIFE_H
#define CHUNKSIM_SIM_CORE_NODE_LIFE_H

#include "sim/core/job.h"

typedef struct Replay Replay;

typedef struct {
    bool is_drained, is_down;
    bool is_silent;     /* it is down only for not responding */
    bool is_invalid;    /* its last registration drained it, so it cannot be resumed */
    bool is_kept_out;   /* by an administrator, who has not tried to resume it since */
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

/* Applies an event that is about nodes. A refusal gets a note, unless the event has no place. */
void nodes_apply(Replay *replay, const Event *event);

/* The first of a placed job's nodes that is down, or NONE. */
uint32_t nodes_first_down(const Replay *replay, const Job *job);

/* The node's state as sinfo would show it. */
NodeCondition node_condition(const Replay *replay, uint32_t node);

#endif
