#include "sim/alloc/slurm/slurm.h"

void choice_add(Choice *choice, uint32_t node)
{
    chunksim_plan_add(choice->plan, node);
    choice->lack = chunksim_plan_lack(choice->plan);
}

/* The lack is stored only at the end: copying it after each node stalls the processor. */
void choice_take(Choice *choice, Usable *nodes)
{
    for (uint32_t i = 0;
         i < nodes->count && !nodes->is_spent && chunksim_plan_wants_more(choice->plan); i++) {
        chunksim_lack lack = chunksim_plan_lack(choice->plan);
        bool is_dead_end =
            lack.most_nodes == 1 && nodes->tasks < (uint64_t)lack.tasks * nodes->count;
        if (!is_dead_end)
            chunksim_plan_add(choice->plan, nodes->node + i);
    }
    choice->lack = chunksim_plan_lack(choice->plan);
    nodes->is_spent = true;
}

void choice_take_back(Choice *choice)
{
    chunksim_plan_take_back(choice->plan);
    choice->lack = chunksim_plan_lack(choice->plan);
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
    list_pieces(choice);
    if (topology == CHUNKSIM_FLAT)
        choose_least_loaded(choice);
    else
        choose_in_a_region(choice);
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
    size_t units = chunksim_unit_count(view);
    choice->stretches = chunksim_alloc(view, nodes, sizeof(chunksim_stretch));
    choice->runs = chunksim_alloc(view, nodes, sizeof(NodeRun));
    choice->pieces = chunksim_alloc(view, nodes, sizeof(Usable));
    find_berths(choice, view);
    choice->regions = chunksim_alloc(view, nodes, sizeof(Region));
    choice->region_slots = chunksim_alloc(view, nodes + units, sizeof(uint32_t));
    choice->leaves = chunksim_alloc(view, units, sizeof(Leaf));
    choice->is_entered = chunksim_alloc(view, units, sizeof(bool));
    choice->open_leaves = chunksim_alloc(view, units + 1, sizeof(Leaf *));
    choice->switches = chunksim_alloc(view, units, sizeof(Usable));
}

const chunksim_allocator SLURM = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE | CHUNKSIM_IMPARTIAL | CHUNKSIM_KNOWS_TOPOLOGY,
    .name = "slurm",
    .summary = "as Slurm's select/cons_tres",
    .self_size = sizeof(Choice),
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_slurm_gpus,
    .start = start,
};
