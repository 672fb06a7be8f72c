/* Which nodes are open to a job, their prospects, and when those go stale. */
#ifndef CHUNKSIM_SIM_ALLOC_LIFETIME_OUTLOOKS_H
#define CHUNKSIM_SIM_ALLOC_LIFETIME_OUTLOOKS_H

#include "sim/alloc/lifetime/bins.h"

enum { GROUP_SLOTS = 32 };

/* Every node has a slot. The open nodes, which are busy but may have room, have the first ones. */
typedef struct {
    uint32_t open_count;
    uint32_t *slots;            /* by node */
    uint32_t *nodes;            /* by slot */
    chunksim_time *stale_at;    /* by slot, when its prospect is to be worked out again */
    chunksim_time *first_stale; /* by group of slots, no later than that for any open one */
    Bins bins;
} Outlooks;

/* Gives so many nodes a slot, with none open. If memory runs out, the replay ends. */
void outlooks_init(Outlooks *outlooks, uint32_t count, const chunksim_view *view);

/* Stores a node's prospect. Unless the node is open, it is kept with NO_HEADROOM. */
void outlooks_set(Outlooks *outlooks, uint32_t node, const Prospect *prospect,
                  chunksim_time stale_at);

/* Makes a node's prospect stale. */
void outlooks_void(Outlooks *outlooks, uint32_t node);

/* The same, and opens or closes it. That may give another node a new slot. */
void outlooks_note_change(Outlooks *outlooks, uint32_t node, bool is_open);

/* Lists the stale among the open nodes and one other, and counts them. Each must then be set. */
uint32_t outlooks_list_stale(Outlooks *outlooks, uint32_t other, chunksim_time now, uint32_t *list);

#endif
