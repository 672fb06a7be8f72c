#include "model/supply.h"

#include <math.h>

#include "model/base/hints.h"

typedef struct {
    double millicpus, memory;
    double gpus[MAX_KINDS]; /* in thousandths */
} Stock;

/* Adds what is free on some nodes, less what is on the `closed` among them. */
static void add_totals(Stock *stock, const FreeTotals *totals, const FreeTotals *closed,
                       const PoolUse *use, const Demand *demand)
{
    stock->millicpus += (double)(totals->millicpus - closed->millicpus);
    stock->memory += (double)(totals->memory - closed->memory);
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        uint32_t domain = use->domains[kind];
        stock->gpus[kind] += (double)(totals->gpu_milli[domain] - closed->gpu_milli[domain]);
    }
}

static const FreeTotals *sum_closed(Stocktakes *stocktakes, const Attempt *attempt,
                                    const PoolUse *use, const Word *barred)
{
    static const FreeTotals NOTHING[2] = {0};
    return use->is_all_eligible && !barred
               ? NOTHING
               : stocktakes_sum_closed(stocktakes, attempt->state, use->pool,
                                       attempt->shape->eligible, barred);
}

/* False when memory runs out. */
static bool add_pool(Stocktakes *stocktakes, const Attempt *attempt, const PoolUse *use,
                     Stock *available, Stock *all)
{
    const Demand *demand = &attempt->shape->demand;
    const FreeTotals *totals = attempt->state->pools[use->pool].totals;
    const FreeTotals *closed = sum_closed(stocktakes, attempt, use, NULL);
    if (!closed)
        return false;
    add_totals(all, &totals[true], &closed[true], use, demand);
    add_totals(all, &totals[false], &closed[false], use, demand);
    if (attempt->barred)
        closed = sum_closed(stocktakes, attempt, use, attempt->barred);
    if (closed)
        add_totals(available, &totals[true], &closed[true], use, demand);
    return closed != NULL;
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

APART static Supply weigh_closely(const Attempt *attempt, Stocktakes *stocktakes)
{
    const Shape *shape = attempt->shape;
    Stock available = {0};
    Stock all = {0};
    for (size_t i = 0; i < shape->uses.count; i++)
        if (!add_pool(stocktakes, attempt, &shape->uses.items[i], &available, &all))
            return SUPPLY_UNKNOWN;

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

Supply supply_weigh(const Attempt *attempt, Stocktakes *stocktakes)
{
    if (is_plainly_short(attempt))
        return SUPPLY_SHORT;
    return is_plainly_enough(attempt) ? SUPPLY_ENOUGH : weigh_closely(attempt, stocktakes);
}
