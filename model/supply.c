#include "model/supply.h"

#include <math.h>

#include "model/base/hints.h"

typedef struct {
    double millicpus, memory;
    double gpus[MAX_KINDS]; /* in thousandths */
} Stock;

static void add_totals(Stock *stock, const FreeTotals *totals, const PoolUse *use,
                       const Demand *demand)
{
    stock->millicpus += (double)totals->millicpus;
    stock->memory += (double)totals->memory;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        stock->gpus[kind] += (double)totals->gpu_milli[use->domains[kind]];
}

/* Corrects a pool's totals for its nodes that are not eligible, or are barred. */
static void sort_out_nodes(const Attempt *attempt, const Pool *pool, FreeTotals *totals)
{
    for (uint32_t i = 0; i < pool->words; i++) {
        uint32_t word = pool->first_word + i;
        Word eligible = attempt->shape->eligible[word];
        Word odd = pool->nodes[i] & (~eligible | (attempt->barred ? attempt->barred[word] : 0));
        for (; odd != 0; odd &= odd - 1) {
            const NodeState *node = &attempt->state->nodes[word * WORD_BITS + word_lowest(odd)];
            free_totals_add(&totals[node->in_service], node, -1);
            if (bits_has(&eligible, word_lowest(odd)))
                free_totals_add(&totals[false], node, 1);
        }
    }
}

static void add_pool(const Attempt *attempt, const PoolUse *use, Stock *available, Stock *all)
{
    const FreeTotals *totals = attempt->state->pools[use->pool].totals;
    FreeTotals corrected[2];
    if (!use->is_all_eligible || attempt->barred) {
        corrected[false] = totals[false];
        corrected[true] = totals[true];
        sort_out_nodes(attempt, &attempt->state->cluster->pools.items[use->pool], corrected);
        totals = corrected;
    }
    add_totals(available, &totals[true], use, &attempt->shape->demand);
    add_totals(all, &totals[true], use, &attempt->shape->demand);
    add_totals(all, &totals[false], use, &attempt->shape->demand);
}

/* What the job would take if all its nodes were of this pool. */
static Stock need_in_pool(const Attempt *attempt, const PoolUse *use)
{
    const Demand *demand = &attempt->shape->demand;
    double nodes = demand->min_nodes;
    double node_millicpus =
        demand->is_whole_node ? use->hardware->cpus * MILLI : (double)use->least_millicpus;
    Stock need = {.millicpus =
                      fmax(nodes * node_millicpus, (double)attempt->shape->least_millicpus)};
    double gpus = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const GpuNeed *asked = &demand->gpus[kind];
        need.gpus[kind] =
            nodes * asked->per_node + (double)demand->tasks * asked->per_task + asked->total;
        gpus += need.gpus[kind];
        if (demand->is_whole_node)
            need.gpus[kind] =
                fmax(need.gpus[kind], nodes * use->hardware->domains[use->domains[kind]].count);
        need.gpus[kind] *= demand_gpu_milli(demand);
    }
    if (demand->memory_basis == MEMORY_PER_CPU)
        need.memory = (double)attempt->memory * (double)attempt->shape->least_millicpus / MILLI;
    else if (demand->memory_basis == MEMORY_PER_GPU)
        need.memory = (double)attempt->memory * gpus;
    else
        need.memory = nodes * (double)attempt_memory(attempt, use->hardware, 0, 0);
    return need;
}

static bool covers(const Stock *stock, const Stock *need)
{
    for (uint32_t kind = 0; kind < MAX_KINDS; kind++)
        if (stock->gpus[kind] < need->gpus[kind])
            return false;
    return stock->millicpus >= need->millicpus && stock->memory >= need->memory;
}

/* Most jobs wait because all the pools together have too little, which is quick to see. */
static bool is_plainly_short(const Attempt *attempt)
{
    const Shape *shape = attempt->shape;
    if (!shape->is_plain || !state_is_whole(attempt->state))
        return false;
    int64_t millicpus = 0;
    int64_t gpu_milli = 0;
    for (size_t i = 0; i < shape->uses.count; i++) {
        const PoolUse *use = &shape->uses.items[i];
        const FreeTotals *totals = &attempt->state->pools[use->pool].totals[true];
        millicpus += totals->millicpus;
        gpu_milli += totals->gpu_milli[use->index_domain];
    }
    return millicpus < shape->least_millicpus || gpu_milli < shape->least_gpus * MILLI;
}

/* For a job that is not plainly short: whether its one pool has the rest of what it needs, too. */
static bool is_plainly_enough(const Attempt *attempt)
{
    const Shape *shape = attempt->shape;
    const PoolUse *use = shape->uses.items;
    if (!shape->is_solo || !use->is_all_eligible || attempt->barred ||
        !state_is_whole(attempt->state) || shape->demand.memory_basis == MEMORY_PER_CPU)
        return false;
    const FreeTotals *totals = &attempt->state->pools[use->pool].totals[true];
    return totals->millicpus >= use->least_millicpus &&
           totals->memory >= attempt_least_memory(attempt, use);
}

APART static Supply weigh_closely(const Attempt *attempt)
{
    const Shape *shape = attempt->shape;
    Stock available = {0};
    Stock all = {0};
    for (size_t i = 0; i < shape->uses.count; i++)
        add_pool(attempt, &shape->uses.items[i], &available, &all);

    Supply supply = SUPPLY_SHORT;
    for (size_t i = 0; i < shape->uses.count; i++) {
        Stock need = need_in_pool(attempt, &shape->uses.items[i]);
        if (covers(&available, &need))
            return SUPPLY_ENOUGH;
        if (covers(&all, &need))
            supply = SUPPLY_UNAVAILABLE;
    }
    return supply;
}

Supply supply_weigh(const Attempt *attempt)
{
    if (is_plainly_short(attempt))
        return SUPPLY_SHORT;
    return is_plainly_enough(attempt) ? SUPPLY_ENOUGH : weigh_closely(attempt);
}
