/* What the allocators of Weng et al. (USENIX ATC 2023) have in common. */
#ifndef CHUNKSIM_SIM_ALLOC_PACKING_SCORES_H
#define CHUNKSIM_SIM_ALLOC_PACKING_SCORES_H

#include <chunksim/allocator.h>

#include "model/base/random.h"

/* A number from 0 to 1 that depends only on the stream and the subject, so trials use none up. */
static inline double lot_of(Random stream, uint64_t subject)
{
    stream.state = hash_mix(stream.state, subject);
    return random_unit(&stream);
}

/* The node's free CPUs, in thousandths. */
static inline int64_t free_millicpus(const chunksim_view *view, uint32_t node)
{
    return (int64_t)(chunksim_node_free_cpus(view, node) * MILLI + 0.5);
}

/* Takes the cheapest GPU with room, the lowest of equals; or a chunk, if the job does not share. */
typedef double GpuCost(void *self, const chunksim_view *view, uint32_t node, uint32_t gpu);
static inline void pick_cheapest(void *self, const chunksim_view *view, chunksim_pick *pick,
                                 GpuCost *cost)
{
    if (chunksim_job_ask(chunksim_current_job(view)).gpu_milli == MILLI ||
        chunksim_pick_chunk_size(pick, 0) > 0) {
        chunksim_pick_best_chunk(pick);
        return;
    }
    uint32_t cheapest = CHUNKSIM_NONE;
    double least = 0;
    for (uint32_t position = 0; position < chunksim_pick_positions(pick); position++) {
        if (chunksim_pick_free_in(pick, position, 1) == 0)
            continue;
        uint32_t gpu = chunksim_pick_gpu_at(pick, position);
        double price = cost(self, view, chunksim_pick_node(pick), gpu);
        if (cheapest == CHUNKSIM_NONE || price < least) {
            cheapest = gpu;
            least = price;
        }
    }
    chunksim_pick_take(pick, cheapest);
}

#endif
