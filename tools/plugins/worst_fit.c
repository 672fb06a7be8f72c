/*
 * Worst fit: the node with most free GPUs, and Slurm's best-fit chunk on it.
 *
 *   cc -shared -fPIC -o worst_fit.so worst_fit.c $(pkg-config --cflags --libs chunksim)
 *   chunksim run SCENARIO --allocator ./worst_fit.so
 *   chunksim run SCENARIO --allocator ./worst_fit.so:by=cpus
 */
#include <chunksim/allocator.h>
#include <string.h>

typedef struct {
    bool by_cpus;
} Settings;

static void start(void *self, const chunksim_view *view)
{
    const char *by = chunksim_parameter(view, "by");
    ((Settings *)self)->by_cpus = by && strcmp(by, "cpus") == 0;
    if (by && strcmp(by, "cpus") != 0 && strcmp(by, "gpus") != 0)
        chunksim_fail(view, "'by' must be gpus or cpus");
}

static double cost(void *self, const chunksim_view *view, uint32_t node)
{
    const Settings *settings = self;
    return -(settings->by_cpus ? chunksim_node_free_cpus(view, node)
                               : chunksim_node_free_gpus(view, node));
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    chunksim_plan_fill_cheapest(plan, view, cost);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_best_chunk(pick);
}

const chunksim_allocator chunksim_plugin = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE,
    .name = "worst-fit",
    .self_size = sizeof(Settings),
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_gpus,
    .start = start,
};
