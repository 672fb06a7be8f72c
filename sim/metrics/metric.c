#include "sim/metrics/metric.h"

/* In the order of the report. */
#define ALL_METRICS(ROW)      \
    ROW(JOBS_METRIC)          \
    ROW(USAGE_METRIC)         \
    ROW(WAITS_METRIC)         \
    ROW(CAUSES_METRIC)        \
    ROW(FRAGMENTATION_METRIC) \
    ROW(LOSSES_METRIC)        \
    ROW(PLACEMENT_METRIC)     \
    ROW(QUALITY_METRIC)       \
    ROW(ROUNDING_METRIC)      \
    ROW(RECORDED_METRIC)      \
    ROW(FILL_METRIC)

#define DECLARATION(name) extern const Metric name;
#define ADDRESS(name) &(name),
ALL_METRICS(DECLARATION)
static const Metric *const METRICS[] = {ALL_METRICS(ADDRESS)};

const Hardware *metric_layout(const Replay *replay, uint32_t node)
{
    const Hardware *own = state_peek(&replay->state, node)->hardware;
    const Cluster *layout = replay->setup.layout;
    const Hardware *other =
        layout && node < layout->nodes.count ? layout->nodes.items[node].hardware : own;
    return other->gpu_count == own->gpu_count ? other : own;
}

const FigureSpec *metrics_figure(size_t index, bool (*is_wanted)(const FigureSpec *figure))
{
    for (size_t i = 0; i < COUNT_OF(METRICS); i++)
        for (const FigureSpec *figure = METRICS[i]->figures; figure && figure->path; figure++)
            if (is_wanted(figure) && index-- == 0)
                return figure;
    return NULL;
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
