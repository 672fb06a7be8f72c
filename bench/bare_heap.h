/* The event queue that most simulators have: a binary heap, by time and then by a number. */
#ifndef CHUNKSIM_BENCH_BARE_HEAP_H
#define CHUNKSIM_BENCH_BARE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

#include "model/base/numbers.h"

typedef struct {
    Time at;
    uint64_t order;
} BareEvent;

/* `events` must have room for all that it will hold. */
typedef struct {
    BareEvent *events;
    size_t count;
} BareHeap;

static inline bool bare_event_precedes(BareEvent a, BareEvent b)
{
    return a.at != b.at ? a.at < b.at : a.order < b.order;
}

static inline void bare_heap_push(BareHeap *heap, BareEvent event)
{
    size_t hole = heap->count++;
    for (; hole > 0 && bare_event_precedes(event, heap->events[(hole - 1) / 2]);
         hole = (hole - 1) / 2)
        heap->events[hole] = heap->events[(hole - 1) / 2];
    heap->events[hole] = event;
}

/* Removes and returns the first event, of which there must be one. */
static inline BareEvent bare_heap_pop(BareHeap *heap)
{
    BareEvent *events = heap->events;
    BareEvent first = events[0];
    BareEvent last = events[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        child += child + 1 < heap->count && bare_event_precedes(events[child + 1], events[child]);
        if (!bare_event_precedes(events[child], last))
            break;
        events[hole] = events[child];
        hole = child;
    }
    events[hole] = last;
    return first;
}

#endif
