#include "sim/alloc/slurm/slurm.h"

#include <stdlib.h>

void usable_add(Usable *sum, const Usable *node)
{
    sum->count += node->count;
    sum->tasks += node->tasks;
    sum->gpus += node->gpus;
    sum->cpus += node->cpus;
}

bool choice_can_finish(const Choice *choice, const Usable *sum)
{
    chunksim_lack lack = chunksim_plan_lack(choice->plan);
    return sum->count > 0 && sum->count >= lack.nodes && sum->tasks >= lack.tasks &&
           sum->gpus >= lack.gpus;
}

void choice_take(Choice *choice, Usable *node)
{
    chunksim_lack lack = chunksim_plan_lack(choice->plan);
    bool is_dead_end = lack.most_nodes == 1 && node->tasks < lack.tasks;
    if (!node->is_spent && !is_dead_end && chunksim_plan_wants_more(choice->plan))
        chunksim_plan_add(choice->plan, node->node);
    node->is_spent = true;
}

static int compare_ranks(const void *left, const void *right)
{
    const Usable *a = left;
    const Usable *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void list_usable(Choice *choice)
{
    chunksim_plan *plan = choice->plan;
    bool is_sorted = true;
    choice->count = 0;
    for (uint32_t node = chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER); node != CHUNKSIM_NONE;
         node = chunksim_plan_next(plan)) {
        chunksim_room room = chunksim_plan_room(plan, node);
        Usable *usable = &choice->nodes[choice->count++];
        *usable = (Usable){
            .node = node,
            .count = 1,
            .rank = (uint64_t)chunksim_node_weight(choice->view, node) << 32U | ~room.near_gpus,
            .tasks = room.tasks,
            .gpus = room.gpus,
            .cpus = room.cpus,
            .region = chunksim_plan_region(plan, node),
        };
        is_sorted &= choice->count == 1 || usable[-1].rank <= usable->rank;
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
    list_usable(choice);
    if (chunksim_topology_of(choice->view) == CHUNKSIM_BLOCKS)
        choose_by_blocks(choice);
    else if (chunksim_topology_of(choice->view) == CHUNKSIM_TREE)
        choose_by_switches(choice);
    else if (chunksim_plan_spreads(choice->plan))
        choose_least_loaded(choice);
    else
        choose_by_runs(choice);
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
