#include "tests/twins/twins.h"

#include "sim/core/replay.h"

static uint32_t gpu_at(const Domain *domain, uint32_t position)
{
    const Numbers *order = &domain->layout.order;
    return domain->first + (order->count > 0 ? (uint32_t)order->items[position] : position);
}

static uint32_t count_free(const Domain *domain, const Word *free_gpus, uint32_t first,
                           uint32_t count)
{
    uint32_t free = 0;
    for (uint32_t position = first; position < first + count; position++)
        free += bits_has(free_gpus, gpu_at(domain, position));
    return free;
}

static bool is_all_free(const Domain *domain, const Word *free_gpus, uint32_t first, uint32_t count)
{
    for (uint32_t position = first; position < first + count; position++)
        if (!bits_has(free_gpus, gpu_at(domain, position)))
            return false;
    return true;
}

uint32_t scan_for_chunk(const Domain *domain, const Word *free_gpus, uint32_t size, bool wants_best)
{
    uint32_t parent = 0;
    for (size_t i = domain->layout.sizes.count; i-- > 0;)
        parent =
            domain->layout.sizes.items[i] > size ? (uint32_t)domain->layout.sizes.items[i] : parent;
    uint32_t best = NONE;
    uint32_t fewest = NONE;
    for (uint32_t start = 0; start < domain->count; start += size) {
        if (!is_all_free(domain, free_gpus, start, size))
            continue;
        if (!wants_best || parent == 0)
            return start;
        uint32_t around = count_free(domain, free_gpus, start - start % parent, parent);
        if (around < fewest) {
            fewest = around;
            best = start;
        }
    }
    return best;
}

static uint32_t largest_chunk(const Domain *domain, const Word *free_gpus, uint32_t free)
{
    if (domain->layout.sizes.count == 0 || free == domain->count)
        return free;
    for (size_t i = domain->layout.sizes.count; i-- > 0;) {
        uint32_t size = (uint32_t)domain->layout.sizes.items[i];
        if (size <= free && scan_for_chunk(domain, free_gpus, size, false) != NONE)
            return size;
    }
    return 0;
}

/* Lower is better; INT64_MAX for a node without room. */
static int64_t rank_node(Plan *plan, uint32_t index, bool wants_best)
{
    const Attempt *attempt = plan->attempt;
    const NodeState *node = state_node(attempt->state, index);
    if (!bits_has(plan->scope, index) || plan_has_added(plan, index) || !node->in_service)
        return INT64_MAX;
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    const Domain *domain = &node->hardware->domains[use->index_domain];
    uint32_t free = bits_count_range(node->free_gpus, domain->first, domain->first + domain->count);
    if (free < use->least_gpus[0] || node->free_millicpus < use->least_millicpus ||
        node->free_memory <
            attempt_memory(attempt, node->hardware, use->least_millicpus, use->least_gpu_sum))
        return INT64_MAX;
    uint32_t largest = attempt->is_aligned ? largest_chunk(domain, node->free_gpus, free) : free;
    bool is_simple = !attempt->shape->demand.is_whole_node &&
                     attempt->shape->demand.gpu_kinds <= 1 && !use->needs_links &&
                     !use->narrows_gpus;
    Room room;
    if (is_simple ? largest < use->least_gpus[0] : !plan_measure(plan, index, &room))
        return INT64_MAX;
    int64_t tightness = wants_best ? (int64_t)largest << 13U | free : 0;
    return (int64_t)use->weight << 26U | tightness;
}

static void scan_nodes(const chunksim_view *view, chunksim_plan *plan, bool wants_best)
{
    while (chunksim_plan_wants_more(plan)) {
        uint32_t best = NONE;
        int64_t lowest = INT64_MAX;
        for (uint32_t node = 0; node < chunksim_node_count(view); node++) {
            int64_t rank = rank_node(plan->plan, node, wants_best);
            if (rank < lowest) {
                lowest = rank;
                best = node;
            }
        }
        if (best == NONE)
            return;
        chunksim_plan_add(plan, best);
    }
}

static void scan_first_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    scan_nodes(view, plan, false);
}

static void scan_best_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    scan_nodes(view, plan, true);
}

static void scan_lowest_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    if (pick->pick->needs_links) {
        chunksim_pick_lowest(pick);
        return;
    }
    for (uint32_t gpu = pick->pick->domain->first, taken = 0; taken < chunksim_pick_count(pick);
         gpu++) {
        if (bits_has(pick->pick->allowed, gpu)) {
            chunksim_pick_take(pick, gpu);
            taken++;
        }
    }
}

static void scan_chunks(const chunksim_view *view, chunksim_pick *pick, bool wants_best)
{
    const Domain *domain = pick->pick->domain;
    if (domain->layout.sizes.count == 0) {
        chunksim_pick_first_chunk(pick); /* links have tests of their own */
        return;
    }
    uint32_t start =
        scan_for_chunk(domain, pick->pick->allowed, chunksim_pick_count(pick), wants_best);
    for (uint32_t i = 0; start != NONE && i < chunksim_pick_count(pick); i++)
        chunksim_pick_take(pick, gpu_at(domain, start + i));
}

static void scan_first_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    scan_chunks(view, pick, false);
}

static void scan_best_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    scan_chunks(view, pick, true);
}

const chunksim_allocator SCANNING_FIRST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_UNALIGNED,
    .name = "first-fit",
    .choose_nodes = scan_first_nodes,
    .choose_gpus = scan_lowest_gpus,
};

const chunksim_allocator SCANNING_ALIGNED_FIRST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .name = "aligned-first-fit",
    .choose_nodes = scan_first_nodes,
    .choose_gpus = scan_first_chunk,
};

const chunksim_allocator SCANNING_ALIGNED_BEST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .name = "aligned-best-fit",
    .choose_nodes = scan_best_nodes,
    .choose_gpus = scan_best_chunk,
};
