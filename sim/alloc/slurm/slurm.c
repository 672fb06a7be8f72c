#include "sim/alloc/slurm/slurm.h"

#include <stdlib.h>

void choice_add(Choice *choice, uint32_t node)
{
    chunksim_plan_add(choice->plan, node);
    choice->lack = chunksim_plan_lack(choice->plan);
}

void choice_take(Choice *choice, Usable *node)
{
    bool is_dead_end = choice->lack.most_nodes == 1 && node->tasks < choice->lack.tasks;
    if (!node->is_spent && !is_dead_end && chunksim_plan_wants_more(choice->plan))
        choice_add(choice, node->node);
    node->is_spent = true;
}

void choice_take_back(Choice *choice)
{
    chunksim_plan_take_back(choice->plan);
    choice->lack = chunksim_plan_lack(choice->plan);
}

static int compare_ranks(const void *left, const void *right)
{
    const Usable *a = left;
    const Usable *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void list_one_by_one(Choice *choice)
{
    bool is_sorted = true;
    choice->count = 0;
    for (uint32_t i = 0; i < choice->stretch_count; i++) {
        const chunksim_stretch *stretch = &choice->stretches[i];
        Usable usable = usable_of(stretch, 1);
        is_sorted &= i == 0 || choice->nodes[choice->count - 1].rank <= usable.rank;
        for (; usable.node < stretch->first + stretch->count; usable.node++) {
            usable.region = chunksim_plan_region(choice->plan, usable.node);
            choice->nodes[choice->count++] = usable;
        }
    }
    if (!is_sorted)
        qsort(choice->nodes, choice->count, sizeof(Usable), compare_ranks);
}

static void choose(Choice *choice)
{
    if (chunksim_plan_is_one_node(choice->plan)) {
        chunksim_plan_fill(choice->plan, CHUNKSIM_NODE_ORDER);
        return;
    }
    choice->lack = chunksim_plan_lack(choice->plan);
    choice->stretch_count = chunksim_plan_list(choice->plan, choice->view, choice->stretches);
    chunksim_topology topology = chunksim_topology_of(choice->view);
    if (topology == CHUNKSIM_FLAT && !chunksim_plan_spreads(choice->plan)) {
        choose_by_runs(choice);
        return;
    }
    list_one_by_one(choice);
    if (topology == CHUNKSIM_BLOCKS)
        choose_by_blocks(choice);
    else if (topology == CHUNKSIM_TREE)
        choose_by_switches(choice);
    else
        choose_least_loaded(choice);
}

/* Cores beside the GPUs are tried first, and then any cores. */
static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    Choice *choice = self;
    choice->view = view;
    choice->plan = plan;
    chunksim_plan_set_cores(plan, CHUNKSIM_CORES_FIRST_NEAR_GPUS);
    choose(choice);
    if (chunksim_plan_is_done(plan))
        return;
    chunksim_plan_take_back(plan);
    chunksim_plan_set_cores(plan, CHUNKSIM_CORES_FIRST);
    choose(choice);
}

static void start(void *self, const chunksim_view *view)
{
    Choice *choice = self;
    size_t nodes = chunksim_node_count(view);
    choice->stretches = chunksim_alloc(view, nodes, sizeof(chunksim_stretch));
    choice->runs = chunksim_alloc(view, nodes, sizeof(Run));
    choice->nodes = chunksim_alloc(view, nodes, sizeof(Usable));
    choice->groups = chunksim_alloc(view, nodes + chunksim_unit_count(view), sizeof(Usable));
    choice->distances = chunksim_alloc(view, chunksim_unit_count(view), sizeof(uint64_t));
}

const chunksim_allocator SLURM = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_KNOWS_TOPOLOGY,
    .name = "slurm",
    .summary = "as Slurm's select/cons_tres",
    .self_size = sizeof(Choice),
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_slurm_gpus,
    .start = start,
};
