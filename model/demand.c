#include "model/demand.h"

/* Counts this large fit nothing, so they may be cut short to keep them from overflowing. */
static uint32_t capped(uint64_t count, uint32_t most)
{
    return count > most ? most + 1 : (uint32_t)count;
}

/* Sets a count that may have been given already. Returns whether the two agree. */
static bool agree(uint32_t *count, uint64_t derived)
{
    if (*count == 0)
        *count = capped(derived, MAX_COUNT);
    return *count == capped(derived, MAX_COUNT);
}

static bool fix_nodes(Request *request, uint32_t nodes)
{
    if (nodes < request->min_nodes || (request->max_nodes > 0 && nodes > request->max_nodes))
        return false;
    request->min_nodes = request->max_nodes = nodes;
    return true;
}

/* Rewrites totals as -N with --gres and -c would ask. */
static void spread_totals(Request *request, const DemandContext *context)
{
    GpuAsk *gpus = &request->gpus[0];
    int64_t nodes = request->min_nodes > 0 ? request->min_nodes : context->listed_nodes;
    if (nodes == 0 && gpus->per_job > 0)
        nodes = context->even_nodes;
    if (nodes == 0 && gpus->per_job == 0 && context->widest_cpus > 0)
        nodes = divide_up(request->total_cpus, context->widest_cpus);
    nodes = max_i64(nodes, 1);
    request->min_nodes = request->max_nodes = (uint32_t)nodes;
    request->cpus_per_task = (uint32_t)divide_up(request->total_cpus, nodes);
    if (request->unused_millicpus > 0) {
        int64_t asked = (int64_t)request->total_cpus * MILLI - request->unused_millicpus;
        request->unused_millicpus =
            (uint32_t)((int64_t)request->cpus_per_task * MILLI - divide_up(asked, nodes));
    }
    gpus->per_node = (uint32_t)divide_up(gpus->per_job, nodes);
    gpus->per_job = 0;
}

/* Derives the node and task counts that one type's GPU options imply. */
static bool reconcile_gpus(Request *request, GpuAsk *ask)
{
    if (ask->per_socket > 0 &&
        (request->sockets_per_node == 0 ||
         !agree(&ask->per_node, (uint64_t)ask->per_socket * request->sockets_per_node)))
        return false;
    if (ask->per_job > 0 && ask->per_node > 0 &&
        (ask->per_job % ask->per_node != 0 || !fix_nodes(request, ask->per_job / ask->per_node)))
        return false;
    if (ask->per_job > 0 && ask->per_task > 0 &&
        (ask->per_job % ask->per_task != 0 ||
         !agree(&request->tasks, ask->per_job / ask->per_task)))
        return false;
    if (ask->per_node > 0 && ask->per_task > 0 &&
        (ask->per_node % ask->per_task != 0 ||
         !agree(&request->tasks_per_node, ask->per_node / ask->per_task)))
        return false;
    if (ask->per_socket > 0 && request->tasks == 0 && request->tasks_per_node == 0 &&
        request->max_nodes > 1)
        request->tasks =
            capped((uint64_t)request->min_nodes * request->sockets_per_node, MAX_COUNT);
    if (ask->per_task > 0 && request->tasks == 0 && request->tasks_per_node == 0)
        return false;
    return (ask->per_job == 0 || ask->per_job >= request->min_nodes) &&
           (ask->type || request->gpu_kinds == 1);
}

/* Tasks that follow the GPUs come down to a count of CPUs for each GPU. */
static bool reconcile_tasks_per_gpu(Request *request)
{
    GpuAsk *ask = &request->gpus[0];
    if (request->gpu_kinds == 0 && request->tasks > 0) {
        request->gpu_kinds = 1;
        ask->per_job = (uint32_t)divide_up(request->tasks, request->tasks_per_gpu);
    }
    if (request->gpu_kinds != 1 || ask->per_task > 0 || ask->per_socket > 0 ||
        request->tasks_per_node > 0)
        return false;
    if (ask->per_node == 0 && request->max_nodes > 1 && request->min_nodes == request->max_nodes &&
        ask->per_job % request->max_nodes == 0)
        ask->per_node = ask->per_job / request->max_nodes;
    if (ask->per_node > 0)
        return agree(&request->tasks_per_node, (uint64_t)ask->per_node * request->tasks_per_gpu);
    if (!agree(&request->tasks, (uint64_t)ask->per_job * request->tasks_per_gpu))
        return false;
    uint64_t cpus = (uint64_t)request->tasks_per_gpu * max_u32(request->cpus_per_task, 1);
    request->cpus_per_gpu = max_u32(request->cpus_per_gpu, capped(cpus, MAX_NODE_CPUS));
    return true;
}

static bool reconcile(Request *request)
{
    if (request->tasks_per_gpu > 0 && !reconcile_tasks_per_gpu(request))
        return false;
    for (uint32_t kind = 0; kind < request->gpu_kinds; kind++)
        if (!reconcile_gpus(request, &request->gpus[kind]))
            return false;
    return request->gpu_kinds > 0 ||
           (request->cpus_per_gpu == 0 && request->memory_basis != MEMORY_PER_GPU);
}

/* The most nodes that the job could give something to do. */
static uint32_t useful_nodes(const Request *request)
{
    uint32_t most = request->tasks > 0 ? request->tasks : NONE;
    for (uint32_t kind = 0; kind < request->gpu_kinds; kind++)
        if (request->gpus[kind].per_job > 0)
            most = min_u32(most, request->gpus[kind].per_job);
    return most;
}

static Rule settle_nodes(Demand *demand, const Request *request, const Partition *partition,
                         const DemandContext *context)
{
    uint32_t least = request->min_nodes > 0 ? request->min_nodes : max_u32(partition->min_nodes, 1);
    uint32_t most = request->max_nodes > 0 ? request->max_nodes : NONE;
    if (context->counted_nodes > most)
        return RULE_INVALID_FEATURE;
    least = max_u32(least, max_u32(context->counted_nodes, min_u32(context->listed_nodes, most)));
    if (request->tasks > 0 && request->tasks < least)
        least = most = request->tasks; /* as sbatch does, with a warning */
    if (request->tasks > 0 && request->tasks_per_node > 0) {
        least = max_u32(least, (uint32_t)divide_up(request->tasks, request->tasks_per_node));
        most = most == NONE ? least : most;
    }

    uint32_t useful = useful_nodes(request);
    if (most == NONE)
        most = useful == NONE ? least : useful;
    if (least > most || least > useful)
        return RULE_NODE_COUNT;
    bool one_node_holds_all =
        request->tasks > 0 && request->tasks_per_node >= request->tasks && least == 1;
    demand->may_span = most > 1 && partition->max_nodes > 1 && !one_node_holds_all;
    demand->is_one_node =
        least == 1 && (request->max_nodes == 1 || request->tasks == 1 || partition->max_nodes == 1);
    demand->min_nodes = least;
    demand->max_nodes =
        max_u32(least, min_u32(min_u32(most, useful), demand->may_span ? partition->max_nodes : 1));
    demand->wants_most_nodes = request->max_nodes > 0 && !(request->flags & ASK_FEWEST_NODES);
    return RULE_NONE;
}

static void settle_tasks(Demand *demand, const Request *request)
{
    uint32_t per_node = request->tasks_per_node;
    uint32_t tasks = request->tasks_per_gpu > 0 && per_node == 0 ? 0 : request->tasks;
    if (tasks > 0)
        per_node = min_u32(per_node, tasks);
    demand->has_task_count = request->tasks > 0 || per_node > 0;
    demand->cpus_per_task = capped(max_u32(request->cpus_per_task, 1), MAX_NODE_CPUS);
    demand->unused_millicpus = request->unused_millicpus;
    demand->least_cpus = capped((uint64_t)per_node * demand->cpus_per_task, MAX_NODE_CPUS);
    demand->least_cpus = max_u32(demand->least_cpus, capped(request->min_cpus, MAX_NODE_CPUS));

    bool is_even =
        demand->min_nodes == demand->max_nodes &&
        (demand->max_nodes == 1 || tasks == (uint64_t)demand->max_nodes * max_u32(per_node, 1));
    if (tasks == 0 || is_even) {
        demand->least_tasks = tasks > 0 ? tasks / demand->max_nodes : max_u32(per_node, 1);
        demand->most_tasks = demand->least_tasks;
        return;
    }
    demand->tasks = tasks;
    demand->least_tasks = 1;
    demand->most_tasks = per_node > 0 ? per_node : tasks - (demand->min_nodes - 1);
}

static GpuNeed settle_need(const Demand *demand, const GpuAsk *ask)
{
    GpuNeed need = {.type = ask->type};
    if (ask->per_node > 0)
        need.per_node = capped(ask->per_node, MAX_NODE_GPUS);
    else if (ask->per_task > 0 && demand->tasks > 0)
        need.per_task = capped(ask->per_task, MAX_NODE_GPUS);
    else if (ask->per_task > 0)
        need.per_node = capped((uint64_t)ask->per_task * demand->least_tasks, MAX_NODE_GPUS);
    else if (demand->max_nodes == 1)
        need.per_node = capped(ask->per_job, MAX_NODE_GPUS);
    else
        need.total = ask->per_job;
    return need;
}

static void settle_gpus(Demand *demand, const Request *request, const JobDefaults *defaults)
{
    demand->is_uniform = demand->tasks == 0;
    demand->gpu_kinds = request->gpu_kinds;
    demand->gpu_milli = demand->is_whole_node ? 0 : request->gpu_milli;
    uint64_t per_node = 0;
    for (uint32_t kind = 0; kind < request->gpu_kinds; kind++) {
        demand->gpus[kind] = settle_need(demand, &request->gpus[kind]);
        per_node += demand->gpus[kind].per_node;
        if (demand->gpus[kind].total > 0)
            demand->is_uniform = demand->wants_most_nodes = false;
    }
    demand->cpus_per_gpu = capped(request->cpus_per_gpu, MAX_NODE_CPUS);
    if (demand->cpus_per_gpu > 0 && per_node > 0 && demand->tasks > 0)
        demand->most_tasks = min_u32(demand->most_tasks, (uint32_t)per_node * demand->cpus_per_gpu);
    if (request->cpus_per_gpu == 0 && request->cpus_per_task == 0)
        demand->cpus_per_gpu = defaults->cpus_per_gpu;
}

static void settle_memory(Demand *demand, const Request *request, const JobDefaults *defaults)
{
    demand->memory_basis = request->memory_basis;
    if (request->memory_basis != MEMORY_UNSET)
        return;
    bool by_gpu = defaults->memory_per_gpu > 0 && request->gpu_kinds > 0;
    demand->memory_basis = by_gpu ? MEMORY_PER_GPU : defaults->memory_basis;
    demand->default_memory = by_gpu ? defaults->memory_per_gpu : defaults->memory;
}

/* Shard or mps is part of one GPU on each node, to which the defaults for each GPU do not apply. */
static Rule settle_sharing(Demand *demand, const Request *request, const DemandContext *context)
{
    uint32_t kinds = request->gpu_kinds;
    for (uint32_t kind = 0; kind < request->counted_kinds; kind++)
        kinds += counted_shares_gpus(&request->counted[kind]);
    if (kinds > 1)
        return RULE_INVALID_GRES;
    demand->gpu_kinds = 1;
    demand->gpus[0] = (GpuNeed){.type = request->sharing_type, .per_node = 1};
    demand->gpu_milli = demand->is_whole_node ? 0 : max_u32(context->sharing_milli, 1);
    demand->cpus_per_gpu = 0;
    return RULE_NONE;
}

Rule demand_settle(Demand *demand, const Request *request, const Partition *partition,
                   const DemandContext *context)
{
    *demand =
        (Demand){.is_whole_node = (request->flags & ASK_EXCLUSIVE) || partition->is_exclusive};
    Request settled = *request;
    if (request->flags & ASK_AS_TOTALS)
        spread_totals(&settled, context);
    if (!reconcile(&settled))
        return RULE_INVALID_GRES;
    Rule rule = settle_nodes(demand, &settled, partition, context);
    if (rule != RULE_NONE)
        return rule;
    settle_tasks(demand, &settled);
    settle_gpus(demand, &settled, &partition->defaults);
    settle_memory(demand, &settled, &partition->defaults);
    return request_sharing(request) ? settle_sharing(demand, request, context) : RULE_NONE;
}

uint32_t demand_least_gpus(const Demand *demand, uint32_t kind)
{
    const GpuNeed *need = &demand->gpus[kind];
    return need->total > 0 ? 1 : need->per_node + need->per_task;
}

int64_t demand_total_gpus(const Demand *demand)
{
    int64_t total = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const GpuNeed *need = &demand->gpus[kind];
        total += (int64_t)need->per_node * demand->min_nodes +
                 (int64_t)need->per_task * demand->tasks + need->total;
    }
    return total;
}

int64_t demand_total_cpus(const Demand *demand)
{
    int64_t tasks =
        demand->tasks > 0 ? demand->tasks : (int64_t)demand->least_tasks * demand->min_nodes;
    return max_i64(
        max_i64(tasks * demand->cpus_per_task, (int64_t)demand->least_cpus * demand->min_nodes),
        demand_total_gpus(demand) * demand->cpus_per_gpu);
}
