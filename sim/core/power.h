/* Cloud nodes, which boot when a job is placed on them and power down when they have been idle. */
#ifndef CHUNKSIM_SIM_CORE_POWER_H
#define CHUNKSIM_SIM_CORE_POWER_H

#include "model/placement.h"

typedef struct Replay Replay;

typedef struct {
    Time on, ready; /* when it last began and finished booting */
    Time off;       /* when it powers down; NEVER while it has jobs */
} NodePower;

typedef struct {
    NodePower *nodes;    /* NULL if the cluster has no cloud nodes */
    double powered_time; /* of cloud nodes, up to each one's last boot */
    int64_t boots;
} Power;

/* Starts with every cloud node powered down. False when memory runs out. */
bool power_init(Replay *replay);

/* Boots those of a placement's nodes that are off. Returns when all will be ready. */
Time power_wake(Replay *replay, const Placement *placement);

/* Starts the idle time of those of a released placement's nodes that have no other job. */
void power_release(Replay *replay, const Placement *placement);

/* "on", "booting" or "off". */
const char *power_state(const Replay *replay, uint32_t node);

/* The time that all nodes together have been powered, since the first arrival. */
double power_node_time(const Replay *replay, bool only_cloud);

#endif
