/* The times before which jobs are known to have no room, while room only shrinks. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_FLOORS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_FLOORS_H

#include "model/base/arena.h"
#include "model/base/numbers.h"

/* No job that asks for at least so many nodes, and so much time, has room before `start`. */
typedef struct {
    uint32_t need;
    Time limit, start;
} Floor;

typedef VECTOR(Floor) Floors;

static inline bool floor_asks_no_more(const Floor *a, const Floor *b)
{
    return (a->need <= b->need) & (a->limit <= b->limit);
}

/* The latest start among those that hold for a job, or 0. */
static inline Time floors_under(const Floors *floors, const Floor *job)
{
    Time start = 0;
    for (size_t i = 0; i < floors->count; i++) {
        const Floor *known = &floors->items[i];
        start = max_i64(start, floor_asks_no_more(known, job) ? known->start : 0);
    }
    return start;
}

/* Adds one, in place of those that follow from it. False when memory runs out. */
static inline bool floors_add(Floors *floors, Arena *arena, const Floor *added)
{
    size_t kept = 0;
    for (size_t i = 0; i < floors->count; i++) {
        const Floor known = floors->items[kept] = floors->items[i];
        kept += !(floor_asks_no_more(added, &known) & (added->start >= known.start));
    }
    floors->count = kept;
    return VECTOR_PUSH(arena, floors, *added);
}

#endif
