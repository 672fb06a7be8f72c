#include "sim/core/timers.h"

enum {
    FEW_TIMERS = 8,         /* a shelf with no more goes straight into `soon` */
    PREFETCHED_TIMERS = 32, /* one with no more has its subjects prefetched */
    MOST_SORTED = 64,       /* beyond this, moving the others up costs more than a heap does */
};

/* The ticket decides a tie by a carry, since a branch here would go either way at random. */
static inline bool precedes(const Timer *a, const Timer *b)
{
    return a->at < b->at + (a->ticket < b->ticket);
}

INLINED void sift_up(Timer *heap, size_t hole, Timer timer)
{
    for (; hole > 0 && precedes(&timer, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = timer;
}

/* The last timer nearly always belongs at the bottom, so the hole goes all the way down first. */
static void remove_top(Timer *heap, size_t count_left)
{
    size_t hole = 0;
    for (size_t child = 1; child < count_left; child = 2 * hole + 1) {
        child += precedes(&heap[child + 1], &heap[child]) & (child + 1 < count_left);
        heap[hole] = heap[child];
        hole = child;
    }
    sift_up(heap, hole, heap[count_left]);
}

INLINED void insert_sorted(Timer *sorted, size_t hole, Timer timer)
{
    for (; hole > 0 && precedes(&sorted[hole - 1], &timer); hole--)
        sorted[hole] = sorted[hole - 1];
    sorted[hole] = timer;
}

/* With the first in front, the sorted timers are a heap already. */
APART static void become_heap(Timers *timers)
{
    Timer *front = timers->soon.items;
    for (Timer *back = front + timers->soon.count - 1; front < back; front++, back--) {
        Timer earlier = *back;
        *back = *front;
        *front = earlier;
    }
    timers->is_heap = true;
}

INLINED bool put_away(Timers *timers, Arena *arena, Timer timer)
{
    if (timer.at > timers->soon_until) {
        uint32_t shelf = word_highest((Word)timer.at ^ (Word)timers->soon_until);
        timers->stocked |= (Word)1 << shelf;
        return VECTOR_PUSH(arena, &timers->shelves[shelf], timer);
    }
    if (!VECTOR_RESERVE(arena, &timers->soon, timers->soon.count + 1))
        return false;
    if (UNLIKELY(timers->soon.count == MOST_SORTED && !timers->is_heap))
        become_heap(timers);
    if (UNLIKELY(timers->is_heap))
        sift_up(timers->soon.items, timers->soon.count++, timer);
    else
        insert_sorted(timers->soon.items, timers->soon.count++, timer);
    return true;
}

/* Fetching many subjects together takes little longer than fetching one. */
APART static void prefetch_shelf(Timers *timers, const Timer *shelved, size_t count, Time until)
{
    if (count > PREFETCHED_TIMERS || until <= timers->prefetched_until)
        return;
    timers->prefetched_until = until;
    for (size_t i = 0; i < count; i++)
        prefetch(shelved[i].subject, TIMER_SUBJECT_BYTES);
}

/*
 * For an empty `soon`: moves `soon_until` into the lowest shelf's stretch of time, and puts its
 * timers away anew.
 */
APART static bool restock(Timers *timers, Arena *arena)
{
    timers->is_heap = false;
    while (timers->soon.count == 0 && timers->stocked != 0) {
        uint32_t shelf = word_lowest(timers->stocked);
        const Timer *timer = timers->shelves[shelf].items;
        size_t count = timers->shelves[shelf].count;
        Word within = ((Word)1 << shelf) - 1;
        if (UNLIKELY(timers->prefetches))
            prefetch_shelf(timers, timer, count, (Time)((Word)timer->at | within));
        timers->soon_until =
            (Time)(count <= FEW_TIMERS ? (Word)timer->at | within : (Word)timer->at & ~within);
        timers->stocked &= timers->stocked - 1;
        timers->shelves[shelf].count = 0;
        for (; count > 0; count--)
            if (!put_away(timers, arena, *timer++))
                return false;
    }
    return true;
}

uint64_t timers_set(Timers *timers, Arena *arena, Time at, TimerKind kind, void *subject)
{
    Timer timer = {at, (uint64_t)kind << TIMER_KIND_SHIFT | ++timers->issued, subject};
    bool ok = put_away(timers, arena, timer) && (timers->soon.count > 0 || restock(timers, arena));
    timers->first_at = ok ? min_i64(timers->first_at, at) : NEVER;
    return ok ? timer.ticket : 0;
}

bool timers_drop_first(Timers *timers, Arena *arena)
{
    bool ok = true;
    if (--timers->soon.count == 0)
        ok = restock(timers, arena);
    else if (UNLIKELY(timers->is_heap))
        remove_top(timers->soon.items, timers->soon.count);
    timers->first_at = timers_are_empty(timers) ? NEVER : timers_first(timers)->at;
    return ok;
}
