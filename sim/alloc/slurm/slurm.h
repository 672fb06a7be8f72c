/* Chooses as Slurm's select/cons_tres does. Each way to choose nodes adds some to the plan. */
#ifndef CHUNKSIM_SIM_ALLOC_SLURM_SLURM_H
#define CHUNKSIM_SIM_ALLOC_SLURM_SLURM_H

#include <chunksim/allocator.h>

/* A usable node, or several taken together. */
typedef struct {
    uint32_t node;
    uint32_t count;
    uint64_t rank; /* its weight, then how many of the wanted GPUs it lacks near a free core */
    uint64_t tasks, gpus, cpus;
    uint32_t unit, region;
    bool is_spent; /* it has been added or passed over */
} Usable;

/* Usable neighbours of one rank. */
typedef struct {
    Usable sum;
    const chunksim_stretch *first, *last;
    uint32_t anchor; /* the first node that the job was given in or beside it, or CHUNKSIM_NONE */
} Run;

/* One choice of nodes. */
typedef struct {
    const chunksim_view *view;
    chunksim_plan *plan;
    chunksim_lack lack;          /* the plan's, kept up to date by the functions below */
    chunksim_stretch *stretches; /* the usable nodes */
    uint32_t stretch_count;
    /* The same in pieces that lie in one unit, in order of rank and then of index; not for runs. */
    Usable *pieces;
    uint32_t count;
    uint32_t *unit_ends; /* by node, the first after it that is in another unit, or in none */
    Run *runs;           /* scratch: one a node */
    Usable *groups;      /* scratch: room for one a node and one a switch or block */
    uint64_t *distances; /* scratch: one a switch */
} Choice;

/* The first `count` nodes of a stretch, taken together. */
static inline Usable usable_of(const chunksim_stretch *stretch, uint32_t count)
{
    return (Usable){
        .node = stretch->first,
        .count = count,
        .rank = (uint64_t)stretch->weight << 32U | ~stretch->room.near_gpus,
        .tasks = (uint64_t)stretch->room.tasks * count,
        .gpus = (uint64_t)stretch->room.gpus * count,
        .cpus = (uint64_t)stretch->room.cpus * count,
    };
}

/* Adds a node's room to a sum. */
static inline void usable_add(Usable *sum, const Usable *node)
{
    sum->count += node->count;
    sum->tasks += node->tasks;
    sum->gpus += node->gpus;
    sum->cpus += node->cpus;
}

/* Undoes usable_add(). */
static inline void usable_subtract(Usable *sum, const Usable *node)
{
    sum->count -= node->count;
    sum->tasks -= node->tasks;
    sum->gpus -= node->gpus;
    sum->cpus -= node->cpus;
}

/* Whether these nodes would give the plan all that it lacks. */
static inline bool choice_can_finish(const Choice *choice, const Usable *sum)
{
    return sum->count > 0 && sum->count >= choice->lack.nodes && sum->tasks >= choice->lack.tasks &&
           sum->gpus >= choice->lack.gpus;
}

/* Adds a node to the plan. */
void choice_add(Choice *choice, uint32_t node);

/*
 * Adds each of some equal neighbours, if the plan wants more and it would not use up the last place
 * without finishing.
 */
void choice_take(Choice *choice, Usable *nodes);

/* Removes the nodes that were added. */
void choice_take_back(Choice *choice);

/* The ways to choose nodes: the default topology, LLN, topology/tree and topology/block. */
void choose_by_runs(Choice *choice);
void choose_least_loaded(Choice *choice);
void choose_by_switches(Choice *choice);
void choose_by_blocks(Choice *choice);

/* Takes GPUs once the cores are fixed. */
void choose_slurm_gpus(void *self, const chunksim_view *view, chunksim_pick *pick);

#endif
