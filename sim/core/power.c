#include "sim/core/power.h"

#include "sim/core/replay.h"

static bool is_cloud(const Replay *replay, uint32_t node)
{
    return replay->cluster->nodes.items[node].is_cloud;
}

bool power_init(Replay *replay)
{
    for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++) {
        if (is_cloud(replay, node)) {
            replay->power.nodes = ARENA_NEW(replay->arena, NodePower, replay->cluster->nodes.count);
            return replay->power.nodes != NULL;
        }
    }
    return true;
}

Time power_wake(Replay *replay, const Placement *placement)
{
    Power *power = &replay->power;
    Time ready = replay->now;
    for (uint32_t i = 0; i < placement->count; i++) {
        uint32_t index = placement_share(placement, i)->node;
        NodePower *node = &power->nodes[index];
        if (!is_cloud(replay, index))
            continue;
        if (node->off <= replay->now) {
            power->powered_time += (double)(node->off - node->on);
            power->boots++;
            node->on = replay->now;
            node->ready = replay->now + replay->setup.policy.boot_time;
        }
        node->off = NEVER;
        ready = max_i64(ready, node->ready);
    }
    return ready;
}

void power_release(Replay *replay, const Placement *placement)
{
    for (uint32_t i = 0; i < placement->count; i++) {
        uint32_t index = placement_share(placement, i)->node;
        NodePower *node = &replay->power.nodes[index];
        if (is_cloud(replay, index) && state_node(&replay->state, index)->jobs == 0)
            node->off =
                time_after(max_i64(replay->now, node->ready), replay->setup.policy.suspend_time);
    }
}

const char *power_state(const Replay *replay, uint32_t node)
{
    if (!is_cloud(replay, node))
        return "on";
    if (replay->power.nodes[node].off <= replay->now)
        return "off";
    return replay->power.nodes[node].ready > replay->now ? "booting" : "on";
}

double power_node_time(const Replay *replay, bool only_cloud)
{
    double time = replay->power.powered_time;
    for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++) {
        if (is_cloud(replay, node))
            time += (double)(min_i64(replay->power.nodes[node].off, replay->now) -
                             replay->power.nodes[node].on);
        else if (!only_cloud && !bits_has(replay->cluster->future_nodes, node))
            time += (double)(replay->now - replay->first_arrival);
    }
    return time;
}
