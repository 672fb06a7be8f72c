#include "sim/core/timers.h"

static inline bool precedes(const Timer *a, const Timer *b)
{
    return __builtin_expect(a->at != b->at, true) ? a->at < b->at : a->ticket < b->ticket;
}

static inline void sift_up(Timer *heap, size_t hole, Timer timer)
{
    for (; hole > 0 && precedes(&timer, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = timer;
}

uint64_t timers_set(Timers *timers, Arena *arena, Time at, TimerKind kind, void *subject)
{
    if (!VECTOR_RESERVE(arena, &timers->heap, timers->heap.count + 1))
        return 0;
    Timer timer = {at, (uint64_t)kind << TIMER_KIND_SHIFT | ++timers->issued, subject};
    sift_up(timers->heap.items, timers->heap.count++, timer);
    return timer.ticket;
}

/* The last timer nearly always belongs at the bottom, so the hole goes all the way down first. */
Timer timers_pop(Timers *timers)
{
    Timer *heap = timers->heap.items;
    Timer first = heap[0];
    size_t count = --timers->heap.count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        heap[hole] = heap[child];
        hole = child;
    }
    sift_up(heap, hole, heap[count]);
    return first;
}
