#include "model/room.h"

#include "model/links.h"

static bool has_counted(const NodeState *node, const PoolUse *use, const Request *request)
{
    for (uint32_t kind = 0; kind < request->counted_kinds; kind++)
        if (*node_free_counted(node, use->counted[kind]) < request->counted[kind].count)
            return false;
    return true;
}

static bool has_least(const Attempt *attempt, const NodeState *node, const PoolUse *use)
{
    const Demand *demand = &attempt->shape->demand;
    if (!node->in_service || node->free_millicpus < use->least_millicpus ||
        (demand->is_whole_node && node->jobs > 0) ||
        node->free_memory <
            attempt_memory(attempt, node->hardware, use->least_millicpus, use->least_gpu_sum))
        return false;
    bool needs_chunk = attempt->is_aligned && !demand->is_whole_node;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const DomainState *domain = &node->domains[use->domains[kind]];
        if ((needs_chunk ? domain->largest : domain->free) < use->least_gpus[kind])
            return false;
    }
    return has_counted(node, use, attempt->shape->request);
}

/* Whether the node has pairwise linked GPUs in these counts. */
static bool has_linked(const NodeState *node, const PoolUse *use, const Demand *demand,
                       const uint32_t *counts)
{
    GpuQuota quotas[MAX_KINDS];
    Word found[GPU_WORDS];
    uint32_t quota_count = pool_use_link_quotas(use, demand, counts, quotas);
    return links_find_set(node->hardware, node->free_gpus, quotas, quota_count, found);
}

int64_t room_millicpus(const Attempt *attempt, const NodeState *node)
{
    if (attempt->shape->demand.memory_basis != MEMORY_PER_CPU || attempt->memory == 0)
        return node->free_millicpus;
    int64_t core = node->hardware->threads_per_core;
    return min_i64(node->free_millicpus, node->free_memory / attempt->memory / core * core * MILLI);
}

/* The most GPUs of all kinds together for which the node has the CPUs and the memory. */
static int64_t affordable_gpus(const Attempt *attempt, const NodeState *node, const PoolUse *use,
                               int64_t millicpus)
{
    int64_t most = MAX_NODE_GPUS;
    if (use->millicpus_per_gpu > 0)
        most = min_i64(most, millicpus / use->millicpus_per_gpu);
    if (attempt->shape->demand.memory_basis == MEMORY_PER_GPU && attempt->memory > 0)
        most = min_i64(most, node->free_memory / attempt->memory);
    return most;
}

static uint32_t gpus_per_task(const Demand *demand)
{
    uint32_t gpus = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        gpus += demand->gpus[kind].per_task;
    return gpus;
}

/* Grows a room from the least that the job needs to the most that the node can give. */
static void widen(const Attempt *attempt, const NodeState *node, const PoolUse *use, Room *room)
{
    const Demand *demand = &attempt->shape->demand;
    int64_t millicpus = room_millicpus(attempt, node);
    int64_t tasks = millicpus == use->millicpus_per_task ? 1 : millicpus / use->millicpus_per_task;
    room->tasks = (uint32_t)min_i64(demand->most_tasks, tasks);
    if (demand->gpu_kinds == 0)
        return;

    int64_t spare_gpus = affordable_gpus(attempt, node, use, millicpus) - use->least_gpu_sum;
    if (gpus_per_task(demand) > 0) {
        room->tasks = min_u32(room->tasks, (uint32_t)(1 + spare_gpus / gpus_per_task(demand)));
        spare_gpus -= (int64_t)(room->tasks - 1) * gpus_per_task(demand);
    }
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const GpuNeed *need = &demand->gpus[kind];
        uint32_t free = node->domains[use->domains[kind]].free;
        if (need->per_task > 0)
            room->tasks = min_u32(room->tasks, free / need->per_task);
        if (need->total > 0) {
            room->gpus[kind] = (uint32_t)min_i64(min_u32(free, need->total), 1 + spare_gpus);
            spare_gpus -= room->gpus[kind] - 1;
        }
    }
}

/* Gives up tasks, or GPUs of a total, one at a time until a linked set is left. */
static bool narrow_to_linked(const NodeState *node, const PoolUse *use, const Demand *demand,
                             Room *room)
{
    for (;;) {
        uint32_t largest_total = NONE;
        for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
            if (demand->gpus[kind].per_task > 0)
                room->gpus[kind] = room->tasks * demand->gpus[kind].per_task;
            if (demand->gpus[kind].total > 0 &&
                room->gpus[kind] > (largest_total == NONE ? 1 : room->gpus[largest_total]))
                largest_total = kind;
        }
        if (has_linked(node, use, demand, room->gpus))
            return true;
        if (largest_total != NONE)
            room->gpus[largest_total]--;
        else if (gpus_per_task(demand) > 0 && room->tasks > 1)
            room->tasks--;
        else
            return false;
    }
}

bool room_measure(const Attempt *attempt, uint32_t node, Room *room)
{
    const NodeState *state = &attempt->state->nodes[node];
    const Demand *demand = &attempt->shape->demand;
    const PoolUse *use = shape_use(attempt->shape, state->pool);
    if (!has_least(attempt, state, use))
        return false;
    room->node = node;
    room->tasks = demand->least_tasks;
    for (uint32_t kind = 0; kind < MAX_KINDS; kind++)
        room->gpus[kind] = use->least_gpus[kind];
    if (!demand->is_uniform)
        widen(attempt, state, use, room);
    return !use->needs_links || demand->is_whole_node || narrow_to_linked(state, use, demand, room);
}
