/*
 * The first entries of the queue, in its order, as an array that lasts from pass to pass. Going
 * through it costs a fraction of what merging the lanes does.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_FRONT_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_FRONT_H

#include "sim/core/pass.h"

/* An entry, with what a pass reads of most. */
typedef struct {
    Entry *entry;
    uint32_t lane; /* its number */
    bool claims_blocks;
    const Word *eligible;
    int64_t memory;
    Time limit;
    uint64_t jumped_in; /* the last plan in which it booked out of turn; see turns.h */
} Ticket;

/* Zeroed, it is empty. */
typedef struct {
    VECTOR(Ticket) tickets;
} Front;

/* Grows to at least `count` tickets, or the whole queue. Uses up the pass. False without memory. */
bool front_extend(Front *front, Arena *arena, Waiting *waiting, size_t count);

/* Follows a job's joining the queue. */
void front_add(Front *front, const Job *job);

/* Follows a job's leaving it, while it still has its entries. */
void front_remove(Front *front, const Job *job);

/* Where the run of one job's tickets begins that a position lies in, or `least` if before that. */
size_t front_run_start(const Front *front, size_t least, size_t position);

/* How many tickets come before a place in the queue. */
size_t front_count_before(const Front *front, SortKey key);

#endif
