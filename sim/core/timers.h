/*
 * The event queue: things due, in a total order of time, kind and age.
 *
 * Only the few that are due soon are kept in order. The others lie unsorted on shelves, each of
 * which covers twice the time of the one before (a radix heap).
 */
#ifndef CHUNKSIM_SIM_CORE_TIMERS_H
#define CHUNKSIM_SIM_CORE_TIMERS_H

#include "model/base/arena.h"
#include "model/base/bits.h"
#include "model/base/hints.h"

/* At one instant, timers fire in this order. */
typedef enum {
    /* These count only while their job holds their ticket. */
    TIMER_STEP_END,
    TIMER_JOB_END,
    TIMER_STEP_GONE, /* its GPUs go to the steps that wait */
    TIMER_BOOTED,
    TIMER_STEP_SUBMIT,
    TIMER_RELEASE,
    /* These always do. */
    TIMER_CANCEL,
    TIMER_REPAIR,
    TIMER_FAILURE,
} TimerKind;

typedef struct {
    Time at;
    uint64_t ticket; /* the kind, above a count of the timers set before; never 0 */
    void *subject;
} Timer;

/* Start it as TIMERS_EMPTY. */
typedef struct {
    Time first_at;      /* when the first is due, or NEVER */
    VECTOR(Timer) soon; /* sorted, with the first at the end; empty only if the shelves are too */
    bool is_heap;    /* `soon` is a heap instead, from when it must stay long until it is empty */
    Time soon_until; /* timers up to this time are in `soon`, and later ones on shelves */
    Word stocked;    /* the shelves that are not empty */
    VECTOR(Timer) shelves[WORD_BITS]; /* by the highest bit that differs from `soon_until` */
    uint64_t issued;
    bool prefetches;       /* its owner sets this if subjects leave the processor's caches */
    Time prefetched_until; /* timers up to this time have had their subjects prefetched */
} Timers;

#define TIMERS_EMPTY ((Timers){.first_at = NEVER})

enum { TIMER_KIND_SHIFT = 56 };

/* So much of a subject is prefetched, a few timers ahead of its own. */
enum { TIMER_SUBJECT_BYTES = 256 };

/* Sets a timer and returns its ticket, or 0 when memory runs out. */
uint64_t timers_set(Timers *timers, Arena *arena, Time at, TimerKind kind, void *subject);

/* Removes the first timer, of which there must be one. False when memory runs out. */
bool timers_drop_first(Timers *timers, Arena *arena);

static inline bool timers_are_empty(const Timers *timers)
{
    return timers->soon.count == 0;
}

/* The first timer, of which there must be one. */
static inline const Timer *timers_first(const Timers *timers)
{
    return &timers->soon.items[UNLIKELY(timers->is_heap) ? 0 : timers->soon.count - 1];
}

static inline TimerKind timer_kind(const Timer *timer)
{
    return (TimerKind)(timer->ticket >> TIMER_KIND_SHIFT);
}

#endif
