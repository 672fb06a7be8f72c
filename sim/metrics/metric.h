/* A metric observes a replay, and then adds its figures to the report. */
#ifndef CHUNKSIM_SIM_METRICS_METRIC_H
#define CHUNKSIM_SIM_METRICS_METRIC_H

#include "sim/core/replay.h"
#include "sim/metrics/figures.h"

typedef struct {
    size_t self_size; /* of the zeroed state that each function is given */
    /* May be NULL. It may add hooks that only some replays need. False when memory runs out. */
    bool (*start)(void *self, Replay *replay);
    Observer observer;
    /* Called after replay_finish(). False when memory runs out. */
    bool (*report)(void *self, Replay *replay, json_t *report);
    /* To compare and to hold in baselines, after the usual ones; the last has no path. Or NULL. */
    const FigureSpec *figures;
} Metric;

/* The states of all the metrics during one replay. */
typedef struct {
    void **selves;
} Metrics;

/* Has every metric observe the replay. False when memory runs out. */
bool metrics_attach(Metrics *metrics, Replay *replay);

/* Adds every metric's figures to `report`. False when memory runs out. */
bool metrics_report(const Metrics *metrics, Replay *replay, json_t *report);

/* Number `index` of the wanted ones among all the metrics' `figures`, or NULL past the last. */
const FigureSpec *metrics_figure(size_t index, bool (*is_wanted)(const FigureSpec *figure));

/* The hardware whose chunks a node is measured by. */
const Hardware *metric_layout(const Replay *replay, uint32_t node);

/* From the first arrival to the end of a finished replay. */
static inline Time replay_makespan(const Replay *replay)
{
    return replay->now - replay->first_arrival;
}

/* `part` over `whole`, or 0 of nothing. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#endif
