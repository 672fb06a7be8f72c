/* Looks for a placement: asks a chooser for nodes, divides the job among them, then picks GPUs. */
#ifndef CHUNKSIM_MODEL_SEARCH_H
#define CHUNKSIM_MODEL_SEARCH_H

#include "model/pick.h"
#include "model/region_tour.h"
#include "model/roomiest.h"

/* The two halves of an allocator, as the model sees them. */
typedef struct {
    void *context;
    void (*choose_nodes)(void *context, Plan *plan);
    void (*choose_gpus)(void *context, Pick *pick);
    bool knows_topology; /* it keeps a job inside a region by itself */
    bool keeps_rules;    /* so nothing is lost by not asking it when no placement is legal */
    bool picks_shared;   /* otherwise a job that shares a GPU gets the fullest that has room */
} Chooser;

/* Takes the first nodes with room and the first chunk on each. It misses no placement. */
extern const Chooser FIRST_CHOOSER;

typedef enum { FIT_FOUND, FIT_NONE, FIT_BREACH, FIT_NO_MEMORY } Fit;

/* Working memory for one search at a time. After FIT_BREACH, `plan.breach` says what was wrong. */
typedef struct {
    Plan plan;
    Arena *arena;
    RegionTour tour;
    Roomiest roomiest;
    Word *open, *part, *roomy; /* node sets */
    Extent open_extent;        /* no other word of `open` has nodes */
    VECTOR(Room) parts;
} Search;

/* False when memory runs out. */
bool search_init(Search *search, const Cluster *cluster, Arena *arena);

/* Chooses the job's nodes and leaves them in the plan. That settles whether it fits. */
Fit search_nodes(Search *search, const Attempt *attempt, const Chooser *chooser);

/* Calls roomiest_survey() for all the nodes that are open to an attempt. */
bool search_roomiest(Search *search, const Attempt *attempt, Roomiest *roomiest);

/* The amount of memory from which on too few nodes have room, but at most the attempt's own. */
int64_t search_memory_bound(Search *search, const Attempt *attempt);

/* Calls roomiest_least_alike() for all the nodes that are open to an attempt. */
int64_t search_least_alike(Search *search, const Attempt *attempt);

/* Turns the nodes that search_nodes() found into a placement, which is not yet checked. */
Fit search_place(Search *search, const Chooser *chooser, ShareStores *stores, Placement *placement);

#endif
