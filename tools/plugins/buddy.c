/*
 * The buddy rule: split the smallest free block that will do. Slurm's best fit looks only one level
 * up, so among chunks whose parents are wholly free it cannot tell which breaks a larger block.
 */
#include <chunksim/allocator.h>

/* The size of the largest wholly free chunk around a position. */
static uint32_t free_block_around(const chunksim_pick *pick, uint32_t position)
{
    uint32_t block = 0;
    for (uint32_t level = 0, size; (size = chunksim_pick_chunk_size(pick, level)) > 0; level++)
        if (chunksim_pick_free_in(pick, position - position % size, size) == size)
            block = size;
    return block;
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    uint32_t count = chunksim_pick_count(pick);
    uint32_t best = CHUNKSIM_NONE;
    for (uint32_t start = 0; start < chunksim_pick_positions(pick); start += count)
        if (free_block_around(pick, start) >= count &&
            (best == CHUNKSIM_NONE ||
             free_block_around(pick, start) < free_block_around(pick, best)))
            best = start;

    if (best == CHUNKSIM_NONE) /* there are no chunks here, or it takes them all */
        chunksim_pick_best_chunk(pick);
    for (uint32_t i = 0; best != CHUNKSIM_NONE && i < count; i++)
        chunksim_pick_take(pick, chunksim_pick_gpu_at(pick, best + i));
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill(plan, CHUNKSIM_TIGHTEST_FIRST);
}

const chunksim_allocator chunksim_plugin = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE,
    .name = "buddy",
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_gpus,
};
