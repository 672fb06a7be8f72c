/*
 * The share of idle GPU time that could not have served k GPUs on one node.
 *
 * Which sizes to list is known only at the end. So each node, as it changes, books the time that it
 * spent as it was: by free chunks of each size in a chunk domain, and by free count elsewhere. A
 * node with few GPUs only notes which were free, and the chunks are counted at the end.
 */
#include <math.h>

#include "model/base/hints.h"
#include "model/chunk_search.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    double idle;       /* GPUs times milliseconds */
    double *chunks;    /* by size: free chunks times milliseconds */
    double *unchunked; /* by free count: domains times milliseconds */
} Ledger;

typedef struct {
    Time since;         /* it is booked up to here, or up to the first arrival if that is later */
    double *by_pattern; /* of its layout; NULL if it has too many GPUs */
} NodeBook;

/* The milliseconds that small nodes of one layout spent with each set of GPUs free. */
typedef struct {
    const Hardware *layout;
    double *by_pattern;
} PatternBook;

typedef struct {
    NodeBook *nodes;
    Interner layouts; /* by address */
    VECTOR(PatternBook) patterns;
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

static bool open_node_book(Fragmentation *metric, const Replay *replay, uint32_t node)
{
    const Hardware *layout = metric_layout(replay, node);
    if (layout->gpu_count > MAX_TABLED_DEVICES || replay->cluster->takes_no_shortcuts)
        return true;
    uintptr_t address = (uintptr_t)layout;
    uint32_t number = interner_add(&metric->layouts, replay->arena, &address, sizeof address);
    if (number == metric->patterns.count) {
        PatternBook book = {layout, ARENA_NEW(replay->arena, double, 1U << layout->gpu_count)};
        if (!book.by_pattern || !VECTOR_PUSH(replay->arena, &metric->patterns, book))
            return false;
    }
    metric->nodes[node].by_pattern =
        number != NONE ? metric->patterns.items[number].by_pattern : NULL;
    return number != NONE;
}

static void book_domain(Ledger *ledger, const Domain *domain, const Word *free_gpus, double length)
{
    uint32_t free = bits_count_range(free_gpus, domain->first, domain->first + domain->count);
    if (free == 0)
        return;
    ledger->idle += free * length;
    if (!domain_is_chunked(domain)) {
        ledger->unchunked[free] += length;
        return;
    }
    Word positions[CHUNK_WORDS];
    uint16_t counts[MAX_CHUNK_LEVELS];
    chunk_positions(domain, free_gpus, positions);
    for (uint32_t level = chunk_census(domain, positions, counts); level-- > 0;)
        ledger->chunks[domain->levels[level].size] += counts[level] * length;
}

static void book_gpus(Ledger *ledger, const Hardware *layout, const Word *free_gpus, double length)
{
    for (uint32_t i = 0; i < layout->domain_count; i++)
        book_domain(ledger, &layout->domains[i], free_gpus, length);
}

/* The time since a node was last booked, which it now is up to `until`. */
static inline double take_time(NodeBook *book, const Replay *replay, Time until)
{
    Time since = max_i64(book->since, replay->first_arrival);
    if (until <= since)
        return 0;
    book->since = until;
    return (double)(until - since);
}

APART static void book(Fragmentation *metric, Ledger *ledger, const Replay *replay, uint32_t index,
                       Time until)
{
    const NodeState *node = state_node(&replay->state, index);
    double length = take_time(&metric->nodes[index], replay, until);
    if (length <= 0 || !node->in_service)
        return;
    /* What is left of a shared GPU is idle, and of no use to a job that wants whole ones. */
    ledger->idle += node_spare_milli(node) * length / MILLI;
    book_gpus(ledger, metric_layout(replay, index), node->free_gpus, length);
}

static void book_patterns(Fragmentation *metric)
{
    for (size_t i = 0; i < metric->patterns.count; i++) {
        const PatternBook *book = &metric->patterns.items[i];
        for (Word free = 0; free >> book->layout->gpu_count == 0; free++)
            if (book->by_pattern[free] > 0)
                book_gpus(&metric->booked, book->layout, &free, book->by_pattern[free]);
    }
}

APART static void confirm_doubtful(Fragmentation *metric)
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

/* False if the node's pattern does not say it all. */
INLINED bool book_by_pattern(Fragmentation *metric, const Replay *replay, uint32_t index)
{
    const NodeState *node = state_peek(&replay->state, index);
    NodeBook *own = &metric->nodes[index];
    if (UNLIKELY(!own->by_pattern || !node->in_service || node_spare_milli(node) > 0))
        return false;
    own->by_pattern[node->near_gpus[0]] += take_time(own, replay, replay->now);
    return true;
}

APART static void book_shares(Fragmentation *metric, const Replay *replay,
                              const Placement *placement)
{
    if (metric->has_doubtful)
        confirm_doubtful(metric);
    FOR_EACH_SHARE (share, placement)
        if (!book_by_pattern(metric, replay, share->node))
            book(metric, &metric->booked, replay, share->node, replay->now);
}

static void book_job_nodes(void *self, Replay *replay, Job *job)
{
    Fragmentation *metric = self;
    const Placement *placement = &job->placement;
    if (placement->count > 1 || UNLIKELY(metric->has_doubtful) ||
        !book_by_pattern(metric, replay, placement_share(placement, 0)->node))
        book_shares(metric, replay, placement);
}

static void prefetch_node_book(void *self, Replay *replay, Job *job)
{
    const Fragmentation *metric = self;
    prefetch(&metric->nodes[placement_share(&job->placement, 0)->node], 1);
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
    /* A job that is cancelled while it waits draws the makespan out too. */
    if (UNLIKELY(metric->has_doubtful) && job->end == replay->now)
        confirm_doubtful(metric);
    metric->started[job_has_started(job) ? job->placement.most_gpus : 0]++;
}

static bool start(void *self, Replay *replay)
{
    Fragmentation *metric = self;
    const Cluster *cluster = replay->cluster;
    for (size_t i = 0; i < cluster->pools.count; i++)
        metric->widest = max_u32(metric->widest, cluster->pools.items[i].hardware->gpu_count);
    metric->nodes = ARENA_NEW(replay->arena, NodeBook, cluster->nodes.count);
    metric->started = ARENA_NEW(replay->arena, int64_t, metric->widest + 1);
    bool ok = metric->nodes && metric->started &&
              init_ledger(&metric->booked, replay->arena, metric->widest) &&
              init_ledger(&metric->doubtful, replay->arena, metric->widest);
    if (metric->widest == 0)
        return ok;
    for (uint32_t node = 0; ok && node < cluster_node_count(cluster); node++)
        ok = open_node_book(metric, replay, node);
    return ok && replay_add_hook(replay, JOB_STARTING, book_job_nodes, self) &&
           replay_add_hook(replay, JOB_ENDING_NEXT, prefetch_node_book, self) &&
           replay_add_hook(replay, JOB_STOPPING, book_job_nodes, self) &&
           replay_add_hook(replay, JOB_RETIRED, count_retired, self);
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
    book_patterns(metric);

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
    .observer.node_changing = book_changing_node,
    .report = report_fragmentation,
};
