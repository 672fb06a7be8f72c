#include "model/room.h"

#include "model/sockets.h"
#include "model/wiring.h"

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
    int64_t excused = demand->memory_basis == MEMORY_WHOLE_NODE ? node->shortfall.memory : 0;
    if (!node->in_service || node->free_millicpus < use->least_millicpus ||
        (demand->is_whole_node && node->jobs > 0) ||
        node->free_memory + excused < attempt_least_memory(attempt, use))
        return false;
    bool needs_chunk = attempt->is_aligned && !demand->is_whole_node;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const DomainState *domain = &node->domains[use->domains[kind]];
        if ((needs_chunk ? domain->largest : domain->free) < use->least_gpus[kind] &&
            !(use->gpu_milli > 0 && domain->most_spare_milli >= use->gpu_milli))
            return false;
    }
    return has_counted(node, use, attempt->shape->request);
}

int64_t room_size(const Attempt *attempt, const Room *room, int64_t offered)
{
    const Demand *demand = &attempt->shape->demand;
    const NodeState *node = state_node(attempt->state, room->node);
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    int64_t free_tasks = room_millicpus(attempt, node) / use->millicpus_per_task;
    int64_t tasks = min_i64(free_tasks, offered / use->millicpus_per_task);
    if (attempt->shape->request->tasks_per_node > 0 ||
        (demand->has_task_count && demand->gpu_kinds > 0))
        tasks = min_i64(tasks, room->tasks);
    if (use->millicpus_per_gpu > 0 && demand->gpu_kinds > 0)
        tasks = min_i64(tasks, max_i64(room->tasks, room_gpus(room) * use->millicpus_per_gpu /
                                                        use->millicpus_per_task));
    if (demand->gpu_kinds == 0)
        return tasks * use->millicpus_per_task;
    return min_i64(
        pool_use_millicpus(use, (uint32_t)tasks, room_gpus(room)),
        max_i64(free_tasks * use->millicpus_per_task, room_gpus(room) * use->millicpus_per_gpu));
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

static void set_tasks(const Demand *demand, Room *room, uint32_t tasks)
{
    room->tasks = tasks;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        if (demand->gpus[kind].per_task > 0)
            room->gpus[kind] = tasks * demand->gpus[kind].per_task;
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
            room->gpus[kind] = (uint32_t)min_i64(
                min_u32(free, need->total - (demand->min_nodes - 1)), 1 + spare_gpus);
            spare_gpus -= room->gpus[kind] - 1;
        }
    }
    set_tasks(demand, room, room->tasks);
}

/* Gives up one GPU of a total, or else one task. False if the room is the least already. */
static bool shrink(const Demand *demand, Room *room, bool keeps_tasks)
{
    uint32_t largest = NONE;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        if (demand->gpus[kind].total > 0 &&
            room->gpus[kind] > (largest == NONE ? 1 : room->gpus[largest]))
            largest = kind;
    if (largest != NONE)
        room->gpus[largest]--;
    else if (room->tasks > demand->least_tasks && !(keeps_tasks && gpus_per_task(demand) == 0))
        set_tasks(demand, room, room->tasks - 1);
    else
        return false;
    return true;
}

bool room_keep_near(const Attempt *attempt, Room *room)
{
    const NodeState *node = state_node(attempt->state, room->node);
    const Demand *demand = &attempt->shape->demand;
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    if (!node->hardware->gpu_socket || demand->gpu_kinds == 0 || demand->is_whole_node ||
        (attempt->shape->request->flags & ASK_DISABLE_BINDING))
        return true;
    if (!sockets_may_suffice(attempt, room))
        return false;
    CoreOffer offer;
    while (!sockets_offer(attempt, room, true, &offer))
        if (!shrink(demand, room, true))
            return false;
    if (!demand->is_uniform && demand->tasks > 0)
        set_tasks(demand, room,
                  (uint32_t)min_i64(room->tasks, offer.total * use->millicpus_per_core /
                                                     use->millicpus_per_task));
    return true;
}

bool room_measure(const Attempt *attempt, uint32_t node, Room *room)
{
    const NodeState *state = state_node(attempt->state, node);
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
    if (demand->is_whole_node || !(use->needs_links || use->narrows_gpus))
        return true;
    if (use->needs_binding && !sockets_may_suffice(attempt, room))
        return false;
    if (use->needs_binding && !demand->is_uniform && !room_keep_near(attempt, room))
        return false;
    while (!wiring_suits(attempt, room))
        if (!shrink(demand, room, true))
            return false;
    return true;
}
