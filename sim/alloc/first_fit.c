/* The baseline that chunks improve on: it pays them no heed. */
#include <chunksim/allocator.h>

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill(plan, CHUNKSIM_NODE_ORDER);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_lowest(pick);
}

const chunksim_allocator FIRST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_IMPARTIAL | CHUNKSIM_UNALIGNED,
    .name = "first-fit",
    .summary = "the first node with room, and its lowest free GPUs",
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_gpus,
};
