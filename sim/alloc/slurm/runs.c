/* Node choice with no topology: by runs of neighbours, or by load. */
#include "sim/alloc/slurm/slurm.h"

static uint32_t end_of(const chunksim_stretch *stretch)
{
    return stretch->first + stretch->count;
}

/* Whether all the nodes from `first` up to, but not including, `end` were chosen beforehand. */
static bool are_chosen(const Choice *choice, uint32_t first, uint32_t end)
{
    for (; first < end; first++)
        if (!chunksim_plan_has(choice->plan, first))
            return false;
    return true;
}

/* Returns the end of the runs. */
static NodeRun *cut_runs(const Choice *choice)
{
    NodeRun *end = choice->runs;
    const chunksim_stretch *last = choice->stretches + choice->stretch_count;
    for (const chunksim_stretch *stretch = choice->stretches; stretch < last; stretch++) {
        if (end > choice->runs && end[-1].sum.rank == rank_of(stretch) &&
            are_chosen(choice, end_of(stretch - 1), stretch->first)) {
            Usable nodes;
            usable_set(&nodes, stretch, stretch->count);
            usable_add(&end[-1].sum, &nodes);
        } else {
            usable_set(&end->sum, stretch, stretch->count);
            end->first = stretch;
            end->anchor = CHUNKSIM_NONE;
            end++;
        }
        end[-1].last = stretch;
    }
    return end;
}

static void find_anchors(const Choice *choice, const NodeRun *end)
{
    for (uint32_t i = 0, given; (given = chunksim_plan_given(choice->plan, i)) != CHUNKSIM_NONE;
         i++)
        for (NodeRun *run = choice->runs; run < end; run++)
            if (given + 1 >= run->first->first && given <= end_of(run->last) && given < run->anchor)
                run->anchor = given;
}

/* Is least for the smallest that can finish the job, or else for the largest. */
static uint64_t misfit(const Choice *choice, const Usable *sum)
{
    return choice_can_finish(choice, sum) ? sum->cpus : UINT64_MAX - sum->cpus;
}

/* Of the runs that are left, or of those with an anchor: the lightest, then the best fit. */
static NodeRun *best_run(const Choice *choice, const NodeRun *end, bool is_anchored)
{
    NodeRun *best = NULL;
    uint64_t rank = UINT64_MAX;
    uint64_t least = UINT64_MAX;
    for (NodeRun *run = choice->runs; run < end; run++) {
        if (run->sum.rank > rank || run->sum.is_spent ||
            (is_anchored && run->anchor == CHUNKSIM_NONE))
            continue;
        uint64_t own = misfit(choice, &run->sum);
        if (own < least || run->sum.rank < rank || !best) {
            best = run;
            rank = run->sum.rank;
            least = own;
        }
    }
    return best;
}

/* The stretch with the smallest node that can finish the job alone, or NULL. */
static const chunksim_stretch *smallest_that_finishes(const Choice *choice, const NodeRun *run)
{
    const chunksim_stretch *best = NULL;
    for (const chunksim_stretch *stretch = run->first; stretch <= run->last; stretch++) {
        Usable node;
        usable_set(&node, stretch, 1);
        if ((!best || node.cpus < best->room.cpus) && choice_can_finish(choice, &node))
            best = stretch;
    }
    return best;
}

/* Returns whether the plan wants more. */
static bool take_node(Choice *choice, const chunksim_stretch *stretch, uint32_t node)
{
    Usable usable;
    usable_set(&usable, stretch, 1);
    usable.node = node;
    choice_take(choice, &usable);
    return chunksim_plan_wants_more(choice->plan);
}

/* Grows upward from a given node, then downward. Without one, nodes go in order. */
static void take_from_run(Choice *choice, const NodeRun *run)
{
    bool is_anchored = run->anchor != CHUNKSIM_NONE;
    const chunksim_stretch *last_one =
        !is_anchored && choice->lack.wanted_nodes <= 1 ? smallest_that_finishes(choice, run) : NULL;
    if (last_one && !take_node(choice, last_one, last_one->first))
        return;
    const chunksim_stretch *middle = run->first;
    while (is_anchored && middle <= run->last && middle->first < run->anchor)
        middle++;
    for (const chunksim_stretch *stretch = middle; stretch <= run->last; stretch++)
        for (uint32_t node = stretch->first + (stretch == last_one); node < end_of(stretch); node++)
            if (!take_node(choice, stretch, node))
                return;
    for (; middle > run->first; middle--)
        for (uint32_t node = end_of(middle - 1); node-- > middle[-1].first;)
            if (!take_node(choice, middle - 1, node))
                return;
}

static void take_runs(Choice *choice, const NodeRun *end, bool is_anchored)
{
    for (NodeRun *run;
         chunksim_plan_wants_more(choice->plan) && (run = best_run(choice, end, is_anchored));) {
        run->sum.is_spent = true;
        take_from_run(choice, run);
    }
}

void choose_by_runs(Choice *choice)
{
    const NodeRun *end = cut_runs(choice);
    if (chunksim_plan_given(choice->plan, 0) != CHUNKSIM_NONE) {
        find_anchors(choice, end);
        take_runs(choice, end, true);
    }
    take_runs(choice, end, false);
    chunksim_plan_fill(choice->plan,
                       CHUNKSIM_NODE_ORDER); /* lets richer nodes displace poor ones */
}

static double free_share(const chunksim_view *view, uint32_t node)
{
    return chunksim_node_free_cpus(view, node) / chunksim_node_cpus(view, node);
}

/* Slurm stops looking once a new best has as many free CPUs as the node that it took last. */
static Usable *least_loaded(const Choice *choice, double last_free)
{
    Usable *best = NULL;
    for (Usable *node = choice->pieces;
         node < choice->pieces + choice->count && (!best || node->rank == best->rank); node++) {
        if (node->is_spent ||
            (best && free_share(choice->view, node->node) <= free_share(choice->view, best->node)))
            continue;
        best = node;
        if (chunksim_node_free_cpus(choice->view, node->node) == last_free)
            break;
    }
    return best;
}

void choose_least_loaded(Choice *choice)
{
    double last_free = -1;
    for (Usable *node;
         chunksim_plan_wants_more(choice->plan) && (node = least_loaded(choice, last_free));) {
        last_free = chunksim_node_free_cpus(choice->view, node->node);
        node->is_spent = true;
        choice_add(choice, node->node);
    }
}
