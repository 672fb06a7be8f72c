/* Node choice with no topology: by runs of neighbours, or by load. */
#include "sim/alloc/slurm/slurm.h"

/* Whether all the nodes from `first` up to, but not including, `end` were chosen beforehand. */
static bool are_chosen(const Choice *choice, uint32_t first, uint32_t end)
{
    for (; first < end; first++)
        if (!chunksim_plan_has(choice->plan, first))
            return false;
    return true;
}

/* A run is a sum of neighbours of one rank. Its `node` is the index of the first in the usable
 * list. */
static uint32_t cut_runs(Choice *choice)
{
    uint32_t runs = 0;
    for (uint32_t i = 0; i < choice->count; i++) {
        const Usable *node = &choice->nodes[i];
        if (i == 0 || node[-1].rank != node->rank ||
            !are_chosen(choice, node[-1].node + 1, node->node))
            choice->groups[runs++] = (Usable){.node = i, .rank = node->rank};
        usable_add(&choice->groups[runs - 1], node);
    }
    return runs;
}

/* The first node that the job was given in or beside the run, or CHUNKSIM_NONE. */
static uint32_t find_anchor(const Choice *choice, const Usable *run)
{
    uint32_t first = choice->nodes[run->node].node;
    uint32_t last = choice->nodes[run->node + run->count - 1].node;
    uint32_t anchor = CHUNKSIM_NONE;
    for (uint32_t i = 0, given; (given = chunksim_plan_given(choice->plan, i)) != CHUNKSIM_NONE;
         i++)
        if (given + 1 >= first && given <= last + 1 && given < anchor)
            anchor = given;
    return anchor;
}

/* The lightest; among those the smallest that can finish the job, or else the largest. */
static bool is_better_run(const Choice *choice, const Usable *run, const Usable *best)
{
    bool is_anchored = find_anchor(choice, run) != CHUNKSIM_NONE;
    if (is_anchored != (find_anchor(choice, best) != CHUNKSIM_NONE))
        return is_anchored;
    if (run->rank != best->rank)
        return run->rank < best->rank;
    bool can_finish = choice_can_finish(choice, run);
    if (can_finish != choice_can_finish(choice, best))
        return can_finish;
    return can_finish ? run->cpus < best->cpus : run->cpus > best->cpus;
}

static Usable *smallest_that_finishes(const Choice *choice, const Usable *run)
{
    Usable *best = NULL;
    for (Usable *node = &choice->nodes[run->node]; node < &choice->nodes[run->node + run->count];
         node++)
        if ((!best || node->cpus < best->cpus) && choice_can_finish(choice, node))
            best = node;
    return best;
}

/* Grows upward from a given node, then downward. Without one, nodes go in order. */
static void take_from_run(Choice *choice, const Usable *run)
{
    Usable *nodes = &choice->nodes[run->node];
    uint32_t anchor = find_anchor(choice, run);
    Usable *last_one = anchor == CHUNKSIM_NONE && chunksim_plan_lack(choice->plan).wanted_nodes <= 1
                           ? smallest_that_finishes(choice, run)
                           : NULL;
    if (last_one)
        choice_take(choice, last_one);
    uint32_t middle = 0;
    while (anchor != CHUNKSIM_NONE && middle < run->count && nodes[middle].node < anchor)
        middle++;
    for (uint32_t i = middle; i < run->count && chunksim_plan_wants_more(choice->plan); i++)
        choice_take(choice, &nodes[i]);
    while (middle > 0)
        choice_take(choice, &nodes[--middle]);
}

void choose_by_runs(Choice *choice)
{
    uint32_t runs = cut_runs(choice);
    while (chunksim_plan_wants_more(choice->plan)) {
        Usable *best = NULL;
        for (Usable *run = choice->groups; run < choice->groups + runs; run++)
            if (!run->is_spent && (!best || is_better_run(choice, run, best)))
                best = run;
        if (!best)
            break;
        best->is_spent = true;
        take_from_run(choice, best);
    }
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
    for (Usable *node = choice->nodes;
         node < choice->nodes + choice->count && (!best || node->rank == best->rank); node++) {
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
        chunksim_plan_add(choice->plan, node->node);
    }
}
