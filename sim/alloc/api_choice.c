/* The public allocator interface: plans and picks. */
#include <stdlib.h>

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
    Room room;
    return plan_measure(plan->plan, node, &room);
}

void chunksim_plan_add(chunksim_plan *plan, uint32_t node)
{
    plan_add(plan->plan, node);
}

void chunksim_plan_fill(chunksim_plan *plan, chunksim_order order)
{
    plan_fill(plan->plan, walk_order(order));
}

static int compare_costed(const void *left, const void *right)
{
    const CostedNode *a = left;
    const CostedNode *b = right;
    if (a->weight != b->weight)
        return compare_i64(a->weight, b->weight);
    int by_cost = (a->cost > b->cost) - (a->cost < b->cost);
    return by_cost != 0 ? by_cost : compare_i64(a->node, b->node);
}

void chunksim_plan_fill_cheapest(chunksim_plan *plan, const chunksim_view *view,
                                 chunksim_cost *cost)
{
    Placer *placer = &view->replay->placer;
    if (!replay_require(view->replay, VECTOR_RESERVE(view->replay->arena, &placer->costed,
                                                     chunksim_node_count(view))))
        return;
    CostedNode *nodes = placer->costed.items;
    uint32_t count = 0;
    uint32_t cheapest = 0;
    plan_walk(plan->plan, WALK_IN_NODE_ORDER);
    for (uint32_t node; (node = plan_next(plan->plan)) != NONE; count++) {
        nodes[count] =
            (CostedNode){cost(placer->self, view, node), chunksim_node_weight(view, node), node};
        if (compare_costed(&nodes[count], &nodes[cheapest]) < 0)
            cheapest = count;
    }
    if (count == 0 || !plan_wants_more(plan->plan))
        return;

    /* Most jobs want one node, and are spared the sort. */
    plan_add(plan->plan, nodes[cheapest].node);
    if (plan_wants_more(plan->plan))
        qsort(nodes, count, sizeof *nodes, compare_costed);
    for (uint32_t i = 0; i < count && plan_wants_more(plan->plan); i++)
        if (chunksim_plan_accepts(plan, nodes[i].node))
            plan_add(plan->plan, nodes[i].node);
}

uint32_t chunksim_pick_node(const chunksim_pick *pick)
{
    return pick->pick->share->node;
}

uint32_t chunksim_pick_count(const chunksim_pick *pick)
{
    return pick->pick->count;
}

uint32_t chunksim_pick_positions(const chunksim_pick *pick)
{
    return pick->pick->domain->count;
}

uint32_t chunksim_pick_gpu_at(const chunksim_pick *pick, uint32_t position)
{
    const Domain *domain = pick->pick->domain;
    return position < domain->count ? domain_gpu_at(domain, position) : CHUNKSIM_NONE;
}

uint32_t chunksim_pick_chunk_size(const chunksim_pick *pick, uint32_t level)
{
    const Domain *domain = pick->pick->domain;
    return level < domain->layout.sizes.count ? domain->levels[level].size : 0;
}

uint32_t chunksim_pick_free_in(const chunksim_pick *pick, uint32_t first, uint32_t count)
{
    const Domain *domain = pick->pick->domain;
    if (first >= domain->count)
        return 0;
    uint32_t end = first + min_u32(count, domain->count - first);
    if (domain_is_chunked(domain))
        return bits_count_range(pick->pick->positions, first, end);
    return bits_count_range(pick->pick->allowed, domain->first + first, domain->first + end);
}

void chunksim_pick_take(chunksim_pick *pick, uint32_t gpu)
{
    pick_gpu(pick->pick, gpu);
}

void chunksim_pick_lowest(chunksim_pick *pick)
{
    pick_lowest(pick->pick);
}

void chunksim_pick_first_chunk(chunksim_pick *pick)
{
    pick_aligned(pick->pick, CHUNK_FIRST_FIT);
}

void chunksim_pick_best_chunk(chunksim_pick *pick)
{
    pick_aligned(pick->pick, CHUNK_BEST_FIT);
}
