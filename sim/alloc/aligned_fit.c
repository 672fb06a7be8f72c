/* The two plain allocators that keep to chunks. */
#include <chunksim/allocator.h>

static void first_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
}

static void first_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_first_chunk(pick);
}

const chunksim_allocator ALIGNED_FIRST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_IMPARTIAL,
    .name = "aligned-first-fit",
    .summary = "the first node with a free chunk, and its lowest one",
    .choose_nodes = first_nodes,
    .choose_gpus = first_chunk,
};

static void tightest_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill(plan, CHUNKSIM_TIGHTEST_FIRST);
}

static void best_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_best_chunk(pick);
}

const chunksim_allocator ALIGNED_BEST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_IMPARTIAL,
    .name = "aligned-best-fit",
    .summary = "the node whose largest free chunk is smallest, and the best fit on it",
    .choose_nodes = tightest_nodes,
    .choose_gpus = best_chunk,
};
