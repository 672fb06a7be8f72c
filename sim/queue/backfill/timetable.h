/*
 * A time for each node, under a tree that has the earliest of every eight, so that a search can
 * begin with the earliest node and pass over all that come too late.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_TIMETABLE_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_TIMETABLE_H

#include "model/base/arena.h"
#include "model/base/numbers.h"

enum { TIMETABLE_GROUP = 8 };

/*
 * The top group of slots begins at 0. A slot with no node below it holds NEVER. Other times must be
 * from 0 to 2^60.
 */
typedef struct {
    Time *slots;
    uint32_t *nodes;   /* by slot, a node below it that has its time */
    size_t first_leaf; /* the slot of node 0 */
    size_t count;
} Timetable;

/* Makes one in which all times are NEVER. False when memory runs out. */
bool timetable_init(Timetable *table, Arena *arena, size_t nodes);

/* Gives each node its time from an array. */
void timetable_fill(const Timetable *table, const Time *times, size_t nodes);

/* Changes a node's time. */
void timetable_set(const Timetable *table, uint32_t node, Time time);

/* The same for a time that is no later than the one it has, and quicker. */
void timetable_advance(const Timetable *table, uint32_t node, Time time);

/* For a node with the earliest time: whether no other has that time. */
bool timetable_has_no_tie(const Timetable *table, uint32_t earliest);

static inline Time timetable_get(const Timetable *table, uint32_t node)
{
    return table->slots[table->first_leaf + node];
}

/* Where the group begins that a slot is the earliest of. */
static inline size_t timetable_below(size_t slot)
{
    return (slot + 1) * TIMETABLE_GROUP;
}

/* The earlier of the times at a place and at the next, with its place in its lowest bits. */
static inline uint64_t timetable_earlier(const Time *group, size_t place)
{
    return min_u64((uint64_t)group[place] * TIMETABLE_GROUP + place,
                   (uint64_t)group[place + 1] * TIMETABLE_GROUP + place + 1);
}

/* The place in a group of its earliest time. The comparisons do not wait for one another. */
static inline size_t timetable_group_earliest(const Time *group)
{
    return min_u64(min_u64(timetable_earlier(group, 0), timetable_earlier(group, 2)),
                   min_u64(timetable_earlier(group, 4), timetable_earlier(group, 6))) %
           TIMETABLE_GROUP;
}

/* A node with the earliest time. */
static inline uint32_t timetable_earliest(const Timetable *table)
{
    return table->nodes[timetable_group_earliest(table->slots)];
}

#endif
