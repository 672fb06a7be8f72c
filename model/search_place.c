/* The second half of a search: what the job gets on each of the nodes chosen. */
#include <stdlib.h>

#include "model/links.h"
#include "model/search.h"

static int compare_rooms(const void *a, const void *b)
{
    return compare_i64(((const Room *)a)->node, ((const Room *)b)->node);
}

static void sort_rooms(Plan *plan)
{
    for (uint32_t i = 1; i < plan->count; i++) {
        if (plan->rooms[i].node < plan->rooms[i - 1].node) {
            qsort(plan->rooms, plan->count, sizeof *plan->rooms, compare_rooms);
            return;
        }
    }
}

/* Each node takes as much as it can, with one kept back for every node still to come. */
static uint32_t take_part(uint32_t *left, uint32_t room, uint32_t nodes_to_come)
{
    uint32_t part = min_u32(room, *left - nodes_to_come);
    *left -= part;
    return part;
}

/* Shrinks each room from what its node could hold to what it gets. */
static void divide(Plan *plan)
{
    const Demand *demand = &plan->attempt->shape->demand;
    uint32_t tasks = demand->tasks;
    for (uint32_t i = 0; demand->tasks > 0 && i < plan->count; i++)
        plan->rooms[i].tasks = take_part(&tasks, plan->rooms[i].tasks, plan->count - 1 - i);
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const GpuNeed *need = &demand->gpus[kind];
        uint32_t gpus = need->total;
        for (uint32_t i = 0; i < plan->count; i++) {
            Room *room = &plan->rooms[i];
            if (need->total > 0)
                room->gpus[kind] = take_part(&gpus, room->gpus[kind], plan->count - 1 - i);
            else if (need->per_task > 0)
                room->gpus[kind] = room->tasks * need->per_task;
        }
    }
}

static void measure_share(const Attempt *attempt, const Room *room, Share *share)
{
    const Demand *demand = &attempt->shape->demand;
    const NodeState *node = &attempt->state->nodes[room->node];
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    uint32_t gpus = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        gpus += room->gpus[kind];
    int64_t millicpus = use->least_millicpus;
    if (demand->is_whole_node)
        millicpus = node->free_millicpus;
    else if (room->tasks != demand->least_tasks || gpus != use->least_gpu_sum)
        millicpus = pool_use_millicpus(use, room->tasks, gpus);

    share->node = room->node;
    share->tasks = room->tasks;
    share->millicpus = (uint32_t)millicpus;
    if (node->hardware->memory != MEMORY_NOT_COUNTED && !attempt->state->cluster->shares_memory)
        share->memory =
            min_i64(node->free_memory, attempt_memory(attempt, node->hardware, millicpus, gpus));
}

static void choose_gpus(Plan *plan, const Chooser *chooser, const Room *room, Share *share)
{
    const Attempt *attempt = plan->attempt;
    const Demand *demand = &attempt->shape->demand;
    const NodeState *node = &attempt->state->nodes[room->node];
    const PoolUse *use = shape_use(attempt->shape, node->pool);

    /* Types are picked one by one, so a set that is linked across them is settled beforehand. */
    Word linked[GPU_WORDS];
    GpuQuota quotas[MAX_KINDS];
    uint32_t quota_count =
        use->needs_links ? pool_use_link_quotas(use, demand, room->gpus, quotas) : 0;
    bool is_settled = quota_count > 1 &&
                      links_find_set(node->hardware, node->free_gpus, quotas, quota_count, linked);

    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const Domain *domain = &node->hardware->domains[use->domains[kind]];
        bool needs_links = use->needs_links && !domain_is_chunked(domain);
        Pick pick = {
            .attempt = attempt,
            .node = node,
            .share = share,
            .domain = domain,
            .count = room->gpus[kind],
            .allowed = needs_links && is_settled ? linked : node->free_gpus,
            .positions = node->domains[use->domains[kind]].positions,
            .needs_links = needs_links,
            .breach = &plan->breach,
        };
        chooser->choose_gpus(chooser->context, &pick);
    }
}

Fit search_place(Search *search, const Chooser *chooser, Placement *placement)
{
    Plan *plan = &search->plan;
    const Attempt *attempt = plan->attempt;
    if (!placement_reset(placement, attempt->state->cluster, search->arena, plan->count))
        return FIT_NO_MEMORY;
    placement->shape = attempt->shape;
    sort_rooms(plan);
    if (!attempt->shape->demand.is_uniform)
        divide(plan);

    for (uint32_t i = 0; i < plan->count; i++) {
        Share *share = placement_share(placement, i);
        const NodeState *node = &attempt->state->nodes[plan->rooms[i].node];
        measure_share(attempt, &plan->rooms[i], share);
        if (attempt->shape->demand.is_whole_node)
            bits_copy(share->gpus, node->free_gpus, node->hardware->gpu_words);
        else
            choose_gpus(plan, chooser, &plan->rooms[i], share);
        share->gpu_count = bits_count(share->gpus, node->hardware->gpu_words);
    }
    return plan->breach.rule ? FIT_BREACH : FIT_FOUND;
}
