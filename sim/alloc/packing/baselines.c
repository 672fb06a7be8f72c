/* Two of the allocators that the FGD paper measures itself against. */
#include "sim/alloc/packing/scores.h"

#define TOP_SCORE 100.0

typedef struct {
    Random ranks;
    uint32_t most_cpus, most_gpus; /* on any node */
    chunksim_ask ask;              /* of the job at hand */
} BestFit;

static void start_best_fit(void *self, const chunksim_view *view)
{
    BestFit *fit = self;
    *fit = (BestFit){
        .ranks = random_stream(chunksim_seed(view), "ranks"), .most_cpus = 1, .most_gpus = 1};
    for (uint32_t node = 0; node < chunksim_node_count(view); node++) {
        fit->most_cpus = max_u32(fit->most_cpus, chunksim_node_cpus(view, node));
        fit->most_gpus = max_u32(fit->most_gpus, chunksim_node_gpus(view, node));
    }
}

static double leftover_cost(void *self, const chunksim_view *view, uint32_t node)
{
    const BestFit *fit = self;
    chunksim_vacancy vacancy = chunksim_node_vacancy(view, node);
    int64_t gpu_milli = (int64_t)vacancy.whole * MILLI + vacancy.shared_milli -
                        (int64_t)fit->ask.gpus * fit->ask.gpu_milli;
    double cpus_left =
        (double)(free_millicpus(view, node) - fit->ask.millicpus) / (fit->most_cpus * MILLI);
    double gpus_left = (double)gpu_milli / (fit->most_gpus * MILLI);
    return -(int)(TOP_SCORE * (1 - cpus_left / 2 - gpus_left / 2));
}

static double rank_of(void *self, const chunksim_view *view, uint32_t node)
{
    return lot_of(((const BestFit *)self)->ranks, node);
}

static void fullest_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    ((BestFit *)self)->ask = chunksim_job_ask(chunksim_current_job(view));
    chunksim_plan_fill_cheapest_alike(plan, view, leftover_cost, rank_of);
}

static void best_chunk(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_best_chunk(pick);
}

const chunksim_allocator RESOURCE_BEST_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE,
    .name = "resource-best-fit",
    .summary = "the node that is left with the least free, of CPUs and GPUs alike",
    .self_size = sizeof(BestFit),
    .start = start_best_fit,
    .choose_nodes = fullest_nodes,
    .choose_gpus = best_chunk,
};

static Random stream_of_job(const chunksim_view *view)
{
    Random stream = random_stream(chunksim_seed(view), "random");
    stream.state = hash_mix(stream.state, chunksim_job_id(chunksim_current_job(view)));
    return (Random){random_next(&stream)};
}

static double node_lot(void *self, const chunksim_view *view, uint32_t node)
{
    return lot_of(*(const Random *)self, node);
}

static double gpu_lot(void *self, const chunksim_view *view, uint32_t node, uint32_t gpu)
{
    return lot_of(stream_of_job(view), (uint64_t)MAX_NODES + gpu);
}

static void random_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    *(Random *)self = stream_of_job(view);
    chunksim_plan_fill_cheapest(plan, view, node_lot);
}

static void random_gpu(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    pick_cheapest(self, view, pick, gpu_lot);
}

const chunksim_allocator RANDOM_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_PICKS_SHARED,
    .name = "random",
    .summary = "any node with room, by lot",
    .self_size = sizeof(Random),
    .choose_nodes = random_nodes,
    .choose_gpus = random_gpu,
};
