#include "sim/metrics/metric.h"

extern const Metric JOBS_METRIC, USAGE_METRIC, WAITS_METRIC, CAUSES_METRIC, FRAGMENTATION_METRIC,
    LOSSES_METRIC, PLACEMENT_METRIC, QUALITY_METRIC, ROUNDING_METRIC, RECORDED_METRIC, FILL_METRIC;

/* In the order of the report. */
static const Metric *const METRICS[] = {
    &JOBS_METRIC,          &USAGE_METRIC,    &WAITS_METRIC,     &CAUSES_METRIC,
    &FRAGMENTATION_METRIC, &LOSSES_METRIC,   &PLACEMENT_METRIC, &QUALITY_METRIC,
    &ROUNDING_METRIC,      &RECORDED_METRIC, &FILL_METRIC,
};

const Hardware *metric_layout(const Replay *replay, uint32_t node)
{
    const Hardware *own = replay->cluster->nodes.items[node].hardware;
    const Cluster *layout = replay->setup.layout;
    const Hardware *other =
        layout && node < layout->nodes.count ? layout->nodes.items[node].hardware : own;
    return other->gpu_count == own->gpu_count ? other : own;
}

bool metrics_attach(Metrics *metrics, Replay *replay)
{
    metrics->selves = ARENA_NEW(replay->arena, void *, COUNT_OF(METRICS));
    for (size_t i = 0; metrics->selves && i < COUNT_OF(METRICS); i++) {
        metrics->selves[i] = arena_alloc(replay->arena, 1, METRICS[i]->self_size);
        if (!metrics->selves[i] ||
            (METRICS[i]->start && !METRICS[i]->start(metrics->selves[i], replay)) ||
            !replay_observe(replay, &METRICS[i]->observer, metrics->selves[i]))
            return false;
    }
    return metrics->selves != NULL;
}

bool metrics_report(const Metrics *metrics, Replay *replay, json_t *report)
{
    for (size_t i = 0; i < COUNT_OF(METRICS); i++)
        if (!METRICS[i]->report(metrics->selves[i], replay, report))
            return false;
    return !replay->has_failed;
}
