#include "model/step.h"

#include <string.h>

#include "model/hostlist.h"

typedef void BitsChange(Word *bits, const Word *by, uint32_t words);

/* A step's nodes are some of its job's, in the same order. */
static void change_gpus(Placement *spare, const Placement *step, BitsChange *change)
{
    for (uint32_t i = 0, j = 0; i < spare->count && j < step->count; i++)
        if (placement_share(spare, i)->node == placement_share(step, j)->node)
            change(placement_share(spare, i)->gpus, placement_share(step, j++)->gpus,
                   spare->gpu_words);
}

void step_set_aside(Placement *spare, const Placement *step)
{
    change_gpus(spare, step, bits_subtract);
}

void step_give_back(Placement *spare, const Placement *step)
{
    change_gpus(spare, step, bits_unite);
}

static bool differs(void *context, const char *name)
{
    return strcmp(*(const char **)context, name) != 0;
}

static bool is_in(const StepAsk *ask, const char *hostlist, uint32_t node)
{
    const char *name = ask->cluster->nodes.items[node].name;
    return hostlist && !hostlist_each(hostlist, differs, &name);
}

static bool is_listed(const StepAsk *ask, uint32_t node)
{
    return !ask->request->nodelist || is_in(ask, ask->request->nodelist, node);
}

static bool may_use(const StepAsk *ask, uint32_t node)
{
    return is_listed(ask, node) && !is_in(ask, ask->request->exclude, node);
}

static uint32_t nodes_wanted(const StepAsk *ask)
{
    const Request *request = ask->request;
    uint32_t nodes = request->min_nodes;
    for (uint32_t i = 0; request->min_nodes == 0 && i < ask->job->count; i++)
        nodes += may_use(ask, placement_share(ask->job, i)->node);
    if (request->min_nodes == 0 && request->gpus[0].per_job > 0)
        nodes = min_u32(nodes, request->gpus[0].per_job);
    if (request->min_nodes == 0 && request->tasks > 0 && request->tasks_per_node > 0)
        nodes = (uint32_t)divide_up(request->tasks, request->tasks_per_node);
    return request->tasks > 0 ? min_u32(nodes, request->tasks) : nodes;
}

/* Part number `index` of a total that is spread as evenly as it can be. */
static uint32_t even_part(uint32_t total, uint32_t parts, uint32_t index)
{
    return total / parts + (index < total % parts);
}

static bool take_lowest(Share *share, const Share *spare, const Hardware *hardware,
                        const char *type, uint64_t count)
{
    uint32_t domain = hardware_find_domain(hardware, type);
    FOR_EACH_BIT (gpu, spare->gpus, hardware->gpu_words) {
        if (count > 0 && domain != NONE && domain_has(&hardware->domains[domain], gpu) &&
            !bits_has(share->gpus, gpu)) {
            bits_add(share->gpus, gpu);
            count--;
        }
    }
    return count == 0;
}

/* Fills in part number `part` of the step on the job's node number `index`, if that has room. */
static bool fill_share(const StepAsk *ask, uint32_t index, uint32_t part, const Placement *step)
{
    const Request *request = ask->request;
    const Share *whole = placement_share(ask->job, index);
    const Share *spare = placement_share(ask->spare, index);
    const Hardware *hardware = ask->cluster->nodes.items[whole->node].hardware;
    Share *share = placement_share(step, part);
    *share = (Share){.node = whole->node};
    share->tasks = request->tasks > 0 ? even_part(request->tasks, step->count, part)
                                      : max_u32(request->tasks_per_node, 1);
    int64_t cpus =
        min_i64((int64_t)share->tasks * max_u32(request->cpus_per_task, 1), MAX_NODE_CPUS);
    share->millicpus = (uint32_t)min_i64(cpus * MILLI, whole->millicpus);
    placement_clear_share(step, share);

    int64_t implied = request->tasks_per_gpu > 0 && request->tasks > 0
                          ? divide_up(share->tasks, request->tasks_per_gpu)
                          : whole->gpu_count;
    bool fits = request->gpu_kinds > 0 || (request->flags & ASK_NO_GPUS) ||
                take_lowest(share, spare, hardware, NULL, (uint64_t)implied);
    for (uint32_t kind = 0; fits && kind < request->gpu_kinds; kind++) {
        const GpuAsk *gpus = &request->gpus[kind];
        uint64_t count =
            gpus->per_node > 0 ? gpus->per_node : (uint64_t)gpus->per_task * share->tasks;
        count =
            count > 0 ? count : (uint64_t)gpus->per_socket * max_u32(request->sockets_per_node, 1);
        count = count > 0 ? count : even_part(gpus->per_job, step->count, part);
        fits = take_lowest(share, spare, hardware, gpus->type, count);
    }
    share->gpu_count = (uint16_t)bits_count(share->gpus, hardware->gpu_words);
    share->gpu_milli = share->gpu_count > 0 ? whole->gpu_milli : 0;
    return fits;
}

Fit step_place(const StepAsk *ask, ShareStores *stores, Placement *step)
{
    uint32_t nodes = nodes_wanted(ask);
    if (nodes == 0 || nodes > ask->job->count)
        return FIT_NONE;
    if (!placement_reset(step, ask->cluster, stores, nodes, 0))
        return FIT_NO_MEMORY;
    const char *list = ask->request->nodelist;
    int64_t unlisted = list ? nodes - hostlist_size(list) : 0; /* that it may still take */
    uint32_t filled = 0;
    for (uint32_t i = 0; i < ask->job->count && filled < nodes; i++) {
        uint32_t node = placement_share(ask->job, i)->node;
        bool is_further = !is_listed(ask, node);
        if ((is_further && unlisted <= 0) || is_in(ask, ask->request->exclude, node) ||
            !fill_share(ask, i, filled, step))
            continue;
        filled++;
        unlisted -= is_further;
    }
    for (uint32_t i = 0; i < filled; i++)
        placement_count_share(step, placement_share(step, i));
    return filled == nodes ? FIT_FOUND : FIT_NONE;
}
