/* The public allocator interface: choosing nodes. */
#include "sim/core/replay.h"

static WalkOrder walk_order(chunksim_order order)
{
    return order == CHUNKSIM_TIGHTEST_FIRST ? WALK_TIGHTEST_FIRST : WALK_IN_NODE_ORDER;
}

bool chunksim_plan_wants_more(const chunksim_plan *plan)
{
    return plan_wants_more(plan->plan);
}

uint32_t chunksim_plan_first(chunksim_plan *plan, chunksim_order order)
{
    plan_walk(plan->plan, walk_order(order));
    plan->is_walking = true;
    return plan_next(plan->plan);
}

uint32_t chunksim_plan_next(chunksim_plan *plan)
{
    return plan->is_walking ? plan_next(plan->plan)
                            : chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER);
}

bool chunksim_plan_accepts(const chunksim_plan *plan, uint32_t node)
{
    return plan_accepts(plan->plan, node);
}

void chunksim_plan_add(chunksim_plan *plan, uint32_t node)
{
    plan_add(plan->plan, node);
}

void chunksim_plan_fill(chunksim_plan *plan, chunksim_order order)
{
    plan_fill(plan->plan, walk_order(order));
}

bool chunksim_plan_is_done(const chunksim_plan *plan)
{
    return plan_is_done(plan->plan);
}

void chunksim_plan_take_back(chunksim_plan *plan)
{
    plan_take_back(plan->plan);
}

bool chunksim_plan_has(const chunksim_plan *plan, uint32_t node)
{
    plan_list_nodes(plan->plan);
    for (uint32_t i = 0; i < plan->plan->count; i++)
        if (plan->plan->rooms[i].node == node)
            return true;
    return false;
}

uint32_t chunksim_plan_given(const chunksim_plan *plan, uint32_t index)
{
    bool is_of_this_piece = plan->plan->attempt->shape->regions.segment == 0;
    return is_of_this_piece && index < plan->plan->settled ? plan->plan->rooms[index].node
                                                           : CHUNKSIM_NONE;
}

void chunksim_plan_set_cores(chunksim_plan *plan, chunksim_cores cores)
{
    static const CoreRule RULES[] = {
        [CHUNKSIM_CORES_FOLLOW_GPUS] = CORES_FOLLOW_GPUS,
        [CHUNKSIM_CORES_FIRST] = CORES_ANYWHERE,
        [CHUNKSIM_CORES_FIRST_NEAR_GPUS] = CORES_NEAR_GPUS,
    };
    plan->plan->core_rule =
        RULES[(size_t)cores < COUNT_OF(RULES) ? cores : CHUNKSIM_CORES_FOLLOW_GPUS];
    plan->plan->offered.node = NONE;
}

chunksim_lack chunksim_plan_lack(const chunksim_plan *plan)
{
    const Plan *inner = plan->plan;
    const Demand *demand = &inner->attempt->shape->demand;
    if (inner->goal > 0)
        return (chunksim_lack){.nodes = inner->goal - inner->count,
                               .most_nodes = inner->goal - inner->count,
                               .wanted_nodes = inner->goal - inner->count};
    chunksim_lack lack = {
        .nodes = (uint32_t)max_i64((int64_t)demand->min_nodes - inner->count, 0),
        .most_nodes = demand->max_nodes - inner->count,
        .tasks = (uint32_t)max_i64(demand->tasks - inner->tasks, 0),
    };
    lack.wanted_nodes = demand->wants_most_nodes ? lack.most_nodes : lack.nodes;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        lack.gpus += (uint32_t)max_i64(demand->gpus[kind].total - inner->gpus[kind], 0);
    return lack;
}

uint32_t chunksim_plan_least_gpus(const chunksim_plan *plan)
{
    const Attempt *attempt = plan->plan->attempt;
    const Demand *demand = &attempt->shape->demand;
    if (demand->gpu_milli > 0 || attempt->state->cluster->takes_no_shortcuts)
        return 0;
    uint32_t least = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        least = max_u32(least, demand_least_gpus(demand, kind));
    return least;
}

uint32_t chunksim_plan_least_millicpus(const chunksim_plan *plan)
{
    const Attempt *attempt = plan->plan->attempt;
    return attempt->state->cluster->takes_no_shortcuts
               ? 0
               : (uint32_t)attempt->shape->least_node_millicpus;
}

int64_t chunksim_plan_least_memory(const chunksim_plan *plan)
{
    const Attempt *attempt = plan->plan->attempt;
    return attempt->state->cluster->takes_no_shortcuts ? 0 : attempt_least_memory_anywhere(attempt);
}

bool chunksim_plan_is_one_node(const chunksim_plan *plan)
{
    return plan->plan->attempt->shape->demand.is_one_node;
}

bool chunksim_plan_spreads(const chunksim_plan *plan)
{
    const Attempt *attempt = plan->plan->attempt;
    return attempt->state->cluster->partitions.items[attempt->shape->partition].spreads_jobs;
}

uint32_t chunksim_plan_region(const chunksim_plan *plan, uint32_t node)
{
    const Attempt *attempt = plan->plan->attempt;
    const Cluster *cluster = attempt->state->cluster;
    bool has_regions =
        cluster->topology.kind != TOPOLOGY_FLAT && node < cluster_node_count(cluster);
    return has_regions ? region_of(&attempt->shape->regions, cluster, node) : 0;
}
