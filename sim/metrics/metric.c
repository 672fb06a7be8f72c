#include "sim/metrics/metric.h"

extern const Metric JOBS_METRIC, USAGE_METRIC, WAITS_METRIC, CAUSES_METRIC, FRAGMENTATION_METRIC,
    LOSSES_METRIC, PLACEMENT_METRIC;
extern const Metric RECORDED_METRIC;

/* In the order of the report. */
static const Metric *const METRICS[] = {
    &JOBS_METRIC,          &USAGE_METRIC,  &WAITS_METRIC,     &CAUSES_METRIC,
    &FRAGMENTATION_METRIC, &LOSSES_METRIC, &PLACEMENT_METRIC, &RECORDED_METRIC,
};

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
