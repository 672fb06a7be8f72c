/*
 * Chooses as Slurm's select/cons_tres does. Each way to choose nodes is given the usable ones in
 * order of rank, then of index, and adds some of them to the plan.
 */
#ifndef CHUNKSIM_SIM_ALLOC_SLURM_SLURM_H
#define CHUNKSIM_SIM_ALLOC_SLURM_SLURM_H

#include <chunksim/allocator.h>

/* A usable node, or several taken together. */
typedef struct {
    uint32_t node;
    uint32_t count;
    uint64_t rank; /* its weight, then how many of the wanted GPUs it lacks near a free core */
    uint64_t tasks, gpus, cpus;
    uint32_t region;
    bool is_spent; /* it has been added or passed over */
} Usable;

/* One choice of nodes. */
typedef struct {
    const chunksim_view *view;
    chunksim_plan *plan;
    Usable *nodes;
    uint32_t count;
    Usable *groups;      /* scratch: room for one a node and one a switch or block */
    uint64_t *distances; /* scratch: one a switch */
} Choice;

/* Adds a node's room to a sum. */
void usable_add(Usable *sum, const Usable *node);

/* Whether these nodes would give the plan all that it lacks. */
bool choice_can_finish(const Choice *choice, const Usable *sum);

/* Adds a node if the plan wants more and it would not use up the last place without finishing. */
void choice_take(Choice *choice, Usable *node);

/* The ways to choose nodes: the default topology, LLN, topology/tree and topology/block. */
void choose_by_runs(Choice *choice);
void choose_least_loaded(Choice *choice);
void choose_by_switches(Choice *choice);
void choose_by_blocks(Choice *choice);

/* Takes GPUs once the cores are fixed. */
void choose_slurm_gpus(void *self, const chunksim_view *view, chunksim_pick *pick);

#endif
