#include "sim/core/node_life.h"

#include <string.h>

#include "sim/core/job_life.h"

const char *const NODE_STATE_NAMES[] = {"idle", "mixed",  "allocated", "drain",
                                        "down", "future", NULL};

static bool is_future(const Replay *replay, uint32_t node)
{
    return replay->cluster->nodes.items[node].start == NODE_STARTS_FUTURE;
}

/* Brings the state in line with the node's health, with the observers told before and after. */
static void update(Replay *replay, uint32_t node, const Shortfall *new_shortfall)
{
    NodeHealth *health = &replay->health[node];
    bool in_service = !health->is_drained && !health->is_down && !is_future(replay, node);
    health->is_kept_out &= !in_service;
    if (in_service == state_is_in_service(&replay->state, node) && !new_shortfall)
        return;
    const BoundObserver *observers = replay->observers.items;
    for (size_t i = 0; i < replay->observers.count; i++)
        if (observers[i].observer->node_changing)
            observers[i].observer->node_changing(observers[i].self, replay, node);
    state_set_service(&replay->state, node, in_service);
    if (new_shortfall)
        state_set_shortfall(&replay->state, node, new_shortfall);
    replay_note_upset(replay);
    for (size_t i = 0; i < replay->observers.count; i++)
        if (observers[i].observer->node_changed)
            observers[i].observer->node_changed(observers[i].self, replay, node);
}

bool nodes_init(Replay *replay)
{
    replay->health = ARENA_NEW(replay->arena, NodeHealth, replay->cluster->nodes.count);
    for (uint32_t i = 0; replay->health && i < cluster_node_count(replay->cluster); i++) {
        const Node *node = &replay->cluster->nodes.items[i];
        replay->health[i] =
            (NodeHealth){.is_drained = node->start == NODE_STARTS_DRAINED,
                         .is_down = node->start == NODE_STARTS_DOWN,
                         .is_silent = node->start == NODE_STARTS_DOWN && node->reason &&
                                      strcmp(node->reason, NOT_RESPONDING) == 0,
                         .reason = node->reason};
        update(replay, i, NULL);
    }
    return replay->health != NULL;
}

uint32_t nodes_first_down(const Replay *replay, const Job *job)
{
    FOR_EACH_SHARE (share, &job->placement)
        if (replay->health[share->node].is_down)
            return share->node;
    return NONE;
}

static void stop_jobs_on_down_nodes(Replay *replay, const NodeList *nodes)
{
    const JobList *jobs = tenants_of(replay, nodes);
    for (size_t i = 0; replay_require(replay, jobs != NULL) && i < jobs->count; i++)
        if (jobs->items[i]->state == JOB_RUNNING &&
            nodes_first_down(replay, jobs->items[i]) != NONE)
            job_lose_node(replay, jobs->items[i]);
}

static void take_out(NodeHealth *health, const Event *event)
{
    bool is_failure = event->kind == EVENT_FAIL;
    if (is_failure && health->is_down)
        return;
    health->is_kept_out |= !is_failure;
    if (event->kind == EVENT_DRAIN) {
        health->is_drained = true;
    } else {
        health->is_down = true;
        health->is_silent = is_failure;
    }
    if (event->reason || !health->reason)
        health->reason = event->reason || !is_failure ? event->reason : NOT_RESPONDING;
}

static void resume(Replay *replay, const Event *event, uint32_t node)
{
    NodeHealth *health = &replay->health[node];
    const char *refusal = health->is_invalid ? "has not registered whole" : NULL;
    health->is_kept_out = false;
    if (!health->is_drained && !health->is_down)
        refusal = is_future(replay, node) ? "is a future node" : "is in service";
    if (!refusal)
        *health = (NodeHealth){0};
    else if (event->place.file)
        replay_require(replay, NOTE(replay, event->place, "resume is refused, since %s %s",
                                    replay->cluster->nodes.items[node].name, refusal));
}

static int64_t lack(int64_t configured, int64_t reported)
{
    return reported < 0 ? 0 : max_i64(configured - reported, 0);
}

static void register_node(Replay *replay, const Event *event, uint32_t node)
{
    const Policy *policy = &replay->setup.policy;
    const Hardware *hardware = replay->cluster->nodes.items[node].hardware;
    NodeHealth *health = &replay->health[node];
    Shortfall shortfall = {(uint32_t)lack(hardware->cpus, event->cpus),
                           (uint32_t)lack(hardware->gpu_count, event->gpus),
                           lack(hardware->memory, event->memory)};
    Text reason = {0};
    registration_judge(hardware, &shortfall, policy->trust, &reason);
    health->is_invalid = reason.length > 0;
    if (health->is_invalid) {
        health->is_drained = true;
        health->reason = arena_strdup(replay->arena, text_string(&reason));
    } else if (policy->comeback == RETURN_ALWAYS ||
               (policy->comeback == RETURN_IF_SILENT && health->is_silent)) {
        health->is_down = health->is_silent = false;
        health->reason = health->is_drained ? health->reason : NULL;
    }
    replay_require(replay, text_free(&reason) && (health->reason || !health->is_invalid));

    /* A drained node will be whole before it serves, so admission goes by the configuration. */
    if (policy->trust != TRUST_REPORT || health->is_invalid)
        shortfall = (Shortfall){0};
    bool changes = !shortfall_is_none(&shortfall) ||
                   !shortfall_is_none(&state_node(&replay->state, node)->shortfall);
    if (changes)
        admission_set_shortfall(&replay->admission, node, &shortfall);
    update(replay, node, changes ? &shortfall : NULL);
}

void nodes_apply(Replay *replay, const Event *event)
{
    bool stops_jobs = false;
    for (size_t i = 0; i < event->nodes.count; i++) {
        uint32_t node = event->nodes.items[i];
        if (event->kind == EVENT_REGISTER)
            register_node(replay, event, node);
        else if (event->kind == EVENT_RESUME)
            resume(replay, event, node);
        else
            take_out(&replay->health[node], event);
        update(replay, node, NULL);
        stops_jobs |= replay->health[node].is_down && state_node(&replay->state, node)->jobs > 0;
    }
    if (stops_jobs)
        stop_jobs_on_down_nodes(replay, &event->nodes);
}

NodeCondition node_condition(const Replay *replay, uint32_t node)
{
    const NodeState *state = state_node(&replay->state, node);
    if (is_future(replay, node))
        return NODE_FUTURE;
    if (!state->in_service)
        return replay->health[node].is_down ? NODE_DOWN : NODE_DRAIN;
    if (state->jobs == 0)
        return NODE_IDLE;
    return state->free_millicpus > 0 ? NODE_MIXED : NODE_ALLOCATED;
}
