#include "sim/core/timers.h"

#include <string.h>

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
static void become_heap(Timers *timers)
{
    Timer *front = timers->soon.items;
    for (Timer *back = front + timers->soon.count - 1; front < back; front++, back--) {
        Timer earlier = *back;
        *back = *front;
        *front = earlier;
    }
    timers->is_heap = true;
}

/* For a timer that comes after `soon_until`. */
INLINED bool shelve(Timers *timers, Arena *arena, Timer timer)
{
    uint32_t shelf = word_highest((Word)timer.at ^ (Word)timers->soon_until);
    timers->stocked |= (Word)1 << shelf;
    return VECTOR_PUSH(arena, &timers->shelves[shelf], timer);
}

static size_t count_on_shelves(const Timers *timers, Word shelves)
{
    size_t count = 0;
    for (; shelves != 0; shelves &= shelves - 1)
        count += timers->shelves[word_lowest(shelves)].count;
    return count;
}

/* Their timers must all belong on other shelves by now. */
static bool clear_shelves(Timers *timers, Arena *arena, Word shelves)
{
    timers->stocked &= ~shelves;
    for (; shelves != 0; shelves &= shelves - 1) {
        uint32_t shelf = word_lowest(shelves);
        for (size_t *left = &timers->shelves[shelf].count; *left > 0;)
            if (!shelve(timers, arena, timers->shelves[shelf].items[--*left]))
                return false;
    }
    return true;
}

/* The stocked shelves whose timers would move if `soon_until` came forward to this. */
static Word shelves_upset_by(const Timers *timers, Time until)
{
    return timers->stocked &
           (((Word)1 << word_highest((Word)until ^ (Word)timers->soon_until)) - 1);
}

/*
 * Deals with too many sorted timers. While timers are few, `soon` reaches far ahead, and in a
 * cluster that then fills up it would come to hold most. So its later half is shelved, unless those
 * tie or many others would have to move too.
 */
RARE static bool relieve_soon(Timers *timers, Arena *arena)
{
    Timer *soon = timers->soon.items;
    Time until = soon[MOST_SORTED / 2].at;
    if (soon[0].at == until ||
        count_on_shelves(timers, shelves_upset_by(timers, until)) > MOST_SORTED) {
        become_heap(timers);
        return true;
    }
    Word upset = shelves_upset_by(timers, until);
    timers->soon_until = until;
    bool ok = clear_shelves(timers, arena, upset);
    size_t later = 0;
    for (; ok && soon[later].at > until; later++)
        ok = shelve(timers, arena, soon[later]);
    timers->soon.count -= later;
    memmove(soon, soon + later, timers->soon.count * sizeof *soon);
    return ok;
}

INLINED bool put_away(Timers *timers, Arena *arena, Timer timer)
{
    if (timer.at > timers->soon_until)
        return shelve(timers, arena, timer);
    if (!VECTOR_RESERVE(arena, &timers->soon, timers->soon.count + 1))
        return false;
    if (UNLIKELY(timers->is_heap)) {
        sift_up(timers->soon.items, timers->soon.count++, timer);
        return true;
    }
    insert_sorted(timers->soon.items, timers->soon.count++, timer);
    return LIKELY(timers->soon.count <= MOST_SORTED) || relieve_soon(timers, arena);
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
