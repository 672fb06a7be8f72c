#include "sim/core/node_life.h"

#include "sim/core/job_life.h"

const char *const NODE_STATE_NAMES[] = {"idle", "mixed",  "allocated", "drain",
                                        "down", "future", NULL};

static bool is_future(const Replay *replay, uint32_t node)
{
    return replay->cluster->nodes.items[node].start == NODE_STARTS_FUTURE;
}

/* Brings the state in line with the node's health, with the observers told before and after. */
static void update_service(Replay *replay, uint32_t node)
{
    const NodeHealth *health = &replay->health[node];
    bool in_service = !health->is_drained && !health->is_down && !is_future(replay, node);
    if (in_service == replay->state.nodes[node].in_service)
        return;
    const BoundObserver *observers = replay->observers.items;
    for (size_t i = 0; i < replay->observers.count; i++)
        if (observers[i].observer->node_changing)
            observers[i].observer->node_changing(observers[i].self, replay, node);
    state_set_service(&replay->state, node, in_service);
    replay->version++;
    for (size_t i = 0; i < replay->observers.count; i++)
        if (observers[i].observer->node_changed)
            observers[i].observer->node_changed(observers[i].self, replay, node);
}

bool nodes_init(Replay *replay)
{
    replay->health = ARENA_NEW(replay->arena, NodeHealth, replay->cluster->nodes.count);
    for (uint32_t i = 0; replay->health && i < cluster_node_count(replay->cluster); i++) {
        const Node *node = &replay->cluster->nodes.items[i];
        replay->health[i] = (NodeHealth){.is_drained = node->start == NODE_STARTS_DRAINED,
                                         .is_down = node->start == NODE_STARTS_DOWN,
                                         .reason = node->reason};
        update_service(replay, i);
    }
    return replay->health != NULL;
}

static bool runs_on_down_node(const Replay *replay, const Job *job)
{
    for (uint32_t i = 0; i < job->placement.count; i++)
        if (replay->health[placement_share(&job->placement, i)->node].is_down)
            return true;
    return false;
}

static void end_jobs_on_down_nodes(Replay *replay)
{
    for (Job *job = NULL;
         !replay->has_failed && (job = jobs_next(&replay->jobs, job, JOB_RUNNING));)
        if (runs_on_down_node(replay, job))
            job_lose_node(replay, job);
}

static void resume(Replay *replay, const Event *event, uint32_t node)
{
    NodeHealth *health = &replay->health[node];
    if (!health->is_drained && !health->is_down)
        replay_require(replay,
                       NOTE(replay, event->place, "resume is refused, since %s is in service",
                            replay->cluster->nodes.items[node].name));
    *health = (NodeHealth){0};
}

void nodes_apply(Replay *replay, const Event *event)
{
    for (size_t i = 0; i < event->nodes.count; i++) {
        uint32_t node = event->nodes.items[i];
        NodeHealth *health = &replay->health[node];
        if (event->kind == EVENT_RESUME) {
            resume(replay, event, node);
        } else {
            *(event->kind == EVENT_DRAIN ? &health->is_drained : &health->is_down) = true;
            health->reason = event->reason;
        }
        update_service(replay, node);
    }
    if (event->kind == EVENT_DOWN)
        end_jobs_on_down_nodes(replay);
}

NodeCondition node_condition(const Replay *replay, uint32_t node)
{
    const NodeState *state = &replay->state.nodes[node];
    if (is_future(replay, node))
        return NODE_FUTURE;
    if (!state->in_service)
        return replay->health[node].is_down ? NODE_DOWN : NODE_DRAIN;
    if (state->jobs == 0)
        return NODE_IDLE;
    return state->free_millicpus > 0 ? NODE_MIXED : NODE_ALLOCATED;
}
