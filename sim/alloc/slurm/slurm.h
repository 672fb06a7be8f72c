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
    uint32_t followers; /* of a piece: the like leaves after `unit` that it also holds, whole */
    bool is_spent;      /* it has been added or passed over */
} Usable;

/* Usable neighbours of one rank. */
typedef struct {
    Usable sum;
    const chunksim_stretch *first, *last;
    uint32_t anchor; /* the first node that the job was given in or beside it, or CHUNKSIM_NONE */
} NodeRun;

/* The usable nodes of one connected tree or aligned block. */
typedef struct {
    Usable sum;          /* its rank is the lightest of theirs */
    Usable *first, *end; /* its pieces are among these */
} Region;

/* What is still to be had under a leaf switch, or in a block. */
typedef struct {
    Usable sum;
    uint64_t distance;  /* from the leaves that the job has used */
    uint32_t followers; /* the next leaves, which are like it and not listed */
} Leaf;

/* Neighbours that are in one unit of the topology, or a single node that is in none. */
typedef struct {
    uint32_t unit;
    uint32_t parent;     /* of a leaf switch, or CHUNKSIM_NONE */
    uint32_t first, end; /* its first node, and the one after its last */
    uint32_t followers;  /* the next berths that are whole leaves like this one, under its parent */
} Berth;

/* One choice of nodes. */
typedef struct {
    const chunksim_view *view;
    chunksim_plan *plan;
    chunksim_lack lack;          /* the plan's, kept up to date by the functions below */
    chunksim_stretch *stretches; /* the usable nodes */
    uint32_t stretch_count;
    /* The same cut into units or rows of like leaves, by rank and then index; not for runs. */
    Usable *pieces;
    uint32_t count;
    Berth *berths;      /* in node order */
    uint32_t *berth_of; /* by node */
    NodeRun *runs;      /* scratch: one a node */
    Region *regions;    /* scratch: those that have pieces, so at most one a node */
    uint32_t region_count;
    uint32_t *region_slots; /* scratch: by region, where it is among those, if it is */
    Leaf *leaves;           /* by unit; zeroed between choices */
    bool *is_entered;       /* by unit; likewise */
    Leaf **open_leaves;     /* scratch: one a unit, and one more */
    Usable *switches;       /* scratch: by unit, the sum of the leaves below */
} Choice;

/* The rank of each of a stretch's nodes. */
static inline uint64_t rank_of(const chunksim_stretch *stretch)
{
    return (uint64_t)stretch->weight << 32U | ~stretch->room.near_gpus;
}

/*
 * Makes `usable` the first `count` nodes of a stretch, taken together. It is filled in place, since
 * copying a struct whose fields were just written stalls the processor.
 */
static inline void usable_set(Usable *usable, const chunksim_stretch *stretch, uint32_t count)
{
    usable->node = stretch->first;
    usable->count = count;
    usable->rank = rank_of(stretch);
    usable->tasks = (uint64_t)stretch->room.tasks * count;
    usable->gpus = (uint64_t)stretch->room.gpus * count;
    usable->cpus = (uint64_t)stretch->room.cpus * count;
    usable->is_spent = false;
}

/* Adds a node's room to a sum. */
static inline void usable_add(Usable *sum, const Usable *node)
{
    sum->count += node->count;
    sum->tasks += node->tasks;
    sum->gpus += node->gpus;
    sum->cpus += node->cpus;
}

/* Whether these nodes would give the plan all that it lacks. */
static inline bool choice_can_finish(const Choice *choice, const Usable *sum)
{
    return sum->count > 0 && sum->count >= choice->lack.nodes && sum->tasks >= choice->lack.tasks &&
           sum->gpus >= choice->lack.gpus;
}

/* Fills in `berths` and `berth_of`. */
void find_berths(Choice *choice, const chunksim_view *view);

/* Cuts the stretches into pieces. */
void list_pieces(Choice *choice);

/* What a piece has in its unit number `index`, from 0 to its `followers`. */
Usable piece_part(const Usable *piece, uint32_t index);

/* Adds a node to the plan. */
void choice_add(Choice *choice, uint32_t node);

/*
 * Adds each of some equal neighbours, if the plan wants more and it would not use up the last place
 * without finishing.
 */
void choice_take(Choice *choice, Usable *nodes);

/* Removes the nodes that were added. */
void choice_take_back(Choice *choice);

/* The ways to choose nodes: the default topology; LLN; and topology/tree or topology/block. */
void choose_by_runs(Choice *choice);
void choose_least_loaded(Choice *choice);
void choose_in_a_region(Choice *choice);

/* Adds nodes of one region, for as long as the plan wants more and the region has some. */
void fill_region(Choice *choice, const Region *region);

/* Takes GPUs once the cores are fixed. */
void choose_slurm_gpus(void *self, const chunksim_view *view, chunksim_pick *pick);

#endif
