/*
 * The share of idle GPU time that could not have served k GPUs on one node.
 *
 * Which sizes to list is known only at the end. So each node, as it changes, books the time that it
 * spent as it was: by free chunks of each size in a chunk domain, and by free count elsewhere.
 */
#include <math.h>

#include "model/chunk_search.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    double idle;       /* GPUs times milliseconds */
    double *chunks;    /* by size: free chunks times milliseconds */
    double *unchunked; /* by free count: domains times milliseconds */
} Ledger;

typedef struct {
    Time *since; /* by node: booked up to here, or up to the first arrival if that is later */
    Ledger booked;
    /* Time after the last start or end. It is inside the makespan only if a job follows. */
    Ledger doubtful;
    bool has_doubtful;
    Time doubtful_until;
    uint32_t widest;  /* the most GPUs on a node */
    int64_t *started; /* by GPUs a node */
} Fragmentation;

static bool init_ledger(Ledger *ledger, Arena *arena, uint32_t widest)
{
    ledger->chunks = ARENA_NEW(arena, double, widest + 1);
    ledger->unchunked = ARENA_NEW(arena, double, widest + 1);
    return ledger->chunks && ledger->unchunked;
}

static bool start(void *self, Replay *replay)
{
    Fragmentation *metric = self;
    for (size_t i = 0; i < replay->cluster->pools.count; i++)
        metric->widest =
            max_u32(metric->widest, replay->cluster->pools.items[i].hardware->gpu_count);
    metric->since = ARENA_NEW(replay->arena, Time, replay->cluster->nodes.count);
    metric->started = ARENA_NEW(replay->arena, int64_t, metric->widest + 1);
    return metric->since && metric->started &&
           init_ledger(&metric->booked, replay->arena, metric->widest) &&
           init_ledger(&metric->doubtful, replay->arena, metric->widest);
}

static inline void book_domain(Ledger *ledger, const Domain *domain, const DomainState *state,
                               double length)
{
    if (state->free == 0)
        return;
    ledger->idle += state->free * length;
    for (uint32_t level = 0; level < domain->level_count; level++)
        ledger->chunks[domain->levels[level].size] += state->chunks[level] * length;
    if (!domain_is_chunked(domain))
        ledger->unchunked[state->free] += length;
}

/* The state keeps count of a node's own chunks only. */
static void book_by_layout(Ledger *ledger, const NodeState *node, const Hardware *layout,
                           double length)
{
    for (uint32_t i = 0; i < layout->domain_count; i++) {
        const Domain *domain = &layout->domains[i];
        DomainState state = {.free = (uint16_t)bits_count_range(node->free_gpus, domain->first,
                                                                domain->first + domain->count)};
        if (domain_is_chunked(domain)) {
            Word positions[CHUNK_WORDS];
            chunk_positions(domain, node->free_gpus, positions);
            chunk_census(domain, positions, state.chunks);
        }
        book_domain(ledger, domain, &state, length);
    }
}

static inline void book(Fragmentation *metric, Ledger *ledger, const Replay *replay, uint32_t index,
                        Time until)
{
    const NodeState *node = &replay->state.nodes[index];
    Time since = max_i64(metric->since[index], replay->first_arrival);
    if (until <= since)
        return;
    metric->since[index] = until;
    double length = (double)(until - since);
    if (!node->in_service)
        return;
    uint32_t spare_milli = node->domains[node->hardware->any_domain].spare_milli;
    if (spare_milli > 0) /* idle, and of no use to a job that wants whole GPUs */
        ledger->idle += spare_milli * length / MILLI;
    if (replay->setup.layout) {
        book_by_layout(ledger, node, metric_layout(replay, index), length);
        return;
    }
    for (uint32_t i = 0; i < node->hardware->domain_count; i++)
        book_domain(ledger, &node->hardware->domains[i], &node->domains[i], length);
}

static void confirm_doubtful(Fragmentation *metric)
{
    metric->booked.idle += metric->doubtful.idle;
    metric->doubtful.idle = 0;
    for (uint32_t size = 0; size <= metric->widest; size++) {
        metric->booked.chunks[size] += metric->doubtful.chunks[size];
        metric->booked.unchunked[size] += metric->doubtful.unchunked[size];
        metric->doubtful.chunks[size] = metric->doubtful.unchunked[size] = 0;
    }
    metric->has_doubtful = false;
}

static void book_job_nodes(void *self, Replay *replay, Job *job)
{
    Fragmentation *metric = self;
    if (metric->has_doubtful)
        confirm_doubtful(metric);
    for (uint32_t i = 0; metric->widest > 0 && i < job->placement.count; i++)
        book(metric, &metric->booked, replay, placement_share(&job->placement, i)->node,
             replay->now);
}

static void book_changing_node(void *self, Replay *replay, uint32_t node)
{
    Fragmentation *metric = self;
    book(metric, &metric->booked, replay, node, replay->last_activity);
    book(metric, &metric->doubtful, replay, node, replay->now);
    metric->has_doubtful = true;
    metric->doubtful_until = replay->now;
}

static void count_retired(void *self, Replay *replay, Job *job)
{
    Fragmentation *metric = self;
    if (metric->has_doubtful && job->end == replay->now)
        confirm_doubtful(
            metric); /* one that is cancelled while it waits draws the makespan out too */
    uint32_t most = 0;
    for (uint32_t i = 0; job_has_started(job) && i < job->placement.count; i++)
        most = max_u32(most, placement_share(&job->placement, i)->gpu_count);
    metric->started[most]++;
}

static void list_sizes(const Fragmentation *metric, const Replay *replay, Word *sizes)
{
    const Cluster *layout = replay->setup.layout ? replay->setup.layout : replay->cluster;
    for (size_t i = 0; i < layout->pools.count; i++) {
        const Hardware *hardware = layout->pools.items[i].hardware;
        for (const Domain *domain = hardware->domains;
             domain < hardware->domains + hardware->domain_count; domain++) {
            bits_add(sizes, domain->count);
            for (uint32_t level = 0; level < domain->level_count; level++)
                bits_add(sizes, domain->levels[level].size);
        }
    }
    for (size_t i = 0; i < replay->admission.routes.count; i++) {
        const Demand *demand = &replay->admission.routes.items[i].items[0]->shape.demand;
        for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
            bits_add(sizes, demand->gpus[kind].per_node <= MAX_NODE_GPUS
                                ? demand->gpus[kind].per_node
                                : 0);
    }
    for (uint32_t size = 1; size <= metric->widest; size++)
        if (metric->started[size] > 0)
            bits_add(sizes, size);
    bits_remove(sizes, 0);
}

static double unusable_share(const Fragmentation *metric, uint32_t size)
{
    double usable = size <= metric->widest ? metric->booked.chunks[size] * size : 0;
    for (uint32_t free = size; free <= metric->widest; free++)
        usable += metric->booked.unchunked[free] * (free - free % size);
    return share_of(fmax(metric->booked.idle - usable, 0), metric->booked.idle);
}

static bool report_fragmentation(void *self, Replay *replay, json_t *report)
{
    Fragmentation *metric = self;
    if (metric->doubtful_until <= replay->now)
        confirm_doubtful(metric);
    for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++)
        book(metric, &metric->booked, replay, node, replay->now);

    double weighted = 0;
    double jobs = 0;
    for (uint32_t size = 1; size <= metric->widest; size++) {
        weighted += metric->started[size] > 0
                        ? (double)metric->started[size] * unusable_share(metric, size)
                        : 0;
        jobs += (double)metric->started[size];
    }
    bool ok = figure_put(report, json_real(share_of(weighted, jobs)), "fragmentation.mean") &&
              figure_put(report, json_object(), "fragmentation.by_size");
    Word sizes[GPU_WORDS + 1] = {0};
    list_sizes(metric, replay, sizes);
    FOR_EACH_BIT (size, sizes, COUNT_OF(sizes))
        ok = ok && figure_put(report, json_real(unusable_share(metric, size)),
                              "fragmentation.by_size.%u", size);
    return ok;
}

const Metric FRAGMENTATION_METRIC = {
    .self_size = sizeof(Fragmentation),
    .start = start,
    .observer = {.at = {[JOB_STARTING] = book_job_nodes,
                        [JOB_STOPPING] = book_job_nodes,
                        [JOB_RETIRED] = count_retired},
                 .node_changing = book_changing_node},
    .report = report_fragmentation,
};
