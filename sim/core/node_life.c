#include "sim/core/node_life.h"

const char *const NODE_STATE_NAMES[] = {"idle", "mixed", "allocated", "drain", "down", NULL};

NodeCondition node_condition(const Replay *replay, uint32_t node)
{
    const NodeState *state = &replay->state.nodes[node];
    if (state->jobs == 0)
        return NODE_IDLE;
    return state->free_millicpus > 0 ? NODE_MIXED : NODE_ALLOCATED;
}
