/* Levels over time. Each event costs only the nodes that it changes. */
#include <math.h>
#include <string.h>

#include "model/chunk_search.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"
#include "sim/report/history/history_parts.h"

/* No job is known yet, so the sizes are the hardware's and powers of two, largest first. */
static void choose_sizes(Levels *levels, const Cluster *cluster)
{
    Word sizes[GPU_WORDS + 1] = {0};
    for (size_t i = 0; i < cluster->pools.count; i++) {
        const Hardware *hardware = cluster->pools.items[i].hardware;
        for (uint32_t kind = 0; kind < hardware->domain_count; kind++) {
            const Domain *domain = &hardware->domains[kind];
            bits_add(sizes, domain->count);
            for (uint32_t size = 2; size < domain->count; size *= 2)
                bits_add(sizes, size);
            for (uint32_t level = 0; level < domain->level_count; level++)
                bits_add(sizes, domain->levels[level].size);
        }
    }
    for (uint32_t size = MAX_NODE_GPUS; size > 1 && levels->size_count < MOST_LEVEL_SIZES; size--)
        if (bits_has(sizes, size))
            levels->sizes[levels->size_count++] = size;
}

static uint32_t unusable_gpus(const Domain *domain, const DomainState *state, uint32_t size)
{
    if (!domain_is_chunked(domain))
        return state->free % size;
    uint32_t level = domain_level(domain, size);
    return state->free - (level == NONE ? 0 : chunk_count(domain, state->positions, level) * size);
}

/* What is left of a shared GPU is idle, and of no use at any size. */
static void count_idle(Levels *levels, const NodeState *node, int64_t sign)
{
    for (uint32_t kind = 0; node->in_service && kind < node->hardware->domain_count; kind++) {
        const DomainState *state = &node->domains[kind];
        levels->current[LEVEL_IDLE_MILLI] += sign * (state->free * MILLI + state->spare_milli);
        for (uint32_t i = 0; i < levels->size_count; i++)
            levels->current[LEVEL_UNUSABLE_MILLI + i] +=
                sign *
                (unusable_gpus(&node->hardware->domains[kind], state, levels->sizes[i]) * MILLI +
                 state->spare_milli);
    }
}

bool levels_init(Levels *levels, Replay *replay)
{
    uint32_t nodes = cluster_node_count(replay->cluster);
    choose_sizes(levels, replay->cluster);
    for (uint32_t node = 0; node < nodes; node++)
        count_idle(levels, state_node(&replay->state, node), 1);
    memcpy(levels->settled, levels->current, sizeof levels->settled);
    levels->is_changing = cluster_node_set(replay->cluster, replay->arena, NULL);
    return levels->is_changing && VECTOR_RESERVE(replay->arena, &levels->changing, nodes) &&
           strips_init(&levels->strips, replay->arena, LEVEL_UNUSABLE_MILLI + levels->size_count);
}

void levels_touch_node(Levels *levels, const Replay *replay, uint32_t node)
{
    if (bits_has(levels->is_changing, node))
        return;
    bits_add(levels->is_changing, node);
    levels->changing.items[levels->changing.count++] = node;
    count_idle(levels, state_node(&replay->state, node), -1);
}

void levels_move_job(Levels *levels, const Replay *replay, const Job *job, int64_t sign)
{
    levels->current[LEVEL_GPU_MILLI] += sign * job->placement.gpu_milli;
    for (uint32_t i = 0; i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        levels->current[LEVEL_MILLICPUS] += sign * share->millicpus;
        levels_touch_node(levels, replay, share->node);
    }
}

bool levels_set_queued(Levels *levels, Arena *arena, const Job *job, bool is_queued)
{
    while (levels->is_queued.count <= job->slot)
        if (!VECTOR_PUSH(arena, &levels->is_queued, false))
            return false;
    levels->current[LEVEL_QUEUE] += is_queued - levels->is_queued.items[job->slot];
    levels->is_queued.items[job->slot] = is_queued;
    return true;
}

static void book_until_now(Levels *levels, const Replay *replay)
{
    if (replay->now <= replay->first_arrival)
        return;
    Time until = max_i64(levels->since, replay->now - replay->first_arrival);
    for (size_t level = 0; level < levels->strips.count; level++)
        strips_add(&levels->strips, level, (double)levels->settled[level], levels->since, until);
    levels->since = until;
}

void levels_settle(Levels *levels, const Replay *replay)
{
    while (levels->changing.count > 0) {
        uint32_t node = levels->changing.items[--levels->changing.count];
        bits_remove(levels->is_changing, node);
        count_idle(levels, state_node(&replay->state, node), 1);
    }
    if (memcmp(levels->settled, levels->current, sizeof levels->settled) == 0)
        return;
    book_until_now(levels, replay);
    memcpy(levels->settled, levels->current, sizeof levels->settled);
}

/* To three places. Nodes may have changed after the makespan; those columns are left out. */
static json_t *means_json(const Levels *levels, const Replay *replay, size_t level)
{
    double scale = level == LEVEL_QUEUE ? MILLI : 1;
    json_t *means = json_array();
    for (size_t i = 0; i < strips_columns(&levels->strips, replay_makespan(replay)); i++) {
        double mean = strips_mean(&levels->strips, level, i, levels->since);
        means = json_append(means, json_amount(round(mean * scale) / MILLI));
    }
    return means;
}

json_t *levels_json(Levels *levels, const Replay *replay)
{
    book_until_now(levels, replay);
    json_t *root = json_pack("{sososososos{}}", "step", json_time(levels->strips.step), "gpus",
                             means_json(levels, replay, LEVEL_GPU_MILLI), "cpus",
                             means_json(levels, replay, LEVEL_MILLICPUS), "queue",
                             means_json(levels, replay, LEVEL_QUEUE), "idle",
                             means_json(levels, replay, LEVEL_IDLE_MILLI), "unusable");
    for (uint32_t i = 0; root && i < levels->size_count; i++)
        root = json_if(root, figure_put(root, means_json(levels, replay, LEVEL_UNUSABLE_MILLI + i),
                                        "unusable.%u", levels->sizes[i]));
    return root;
}
