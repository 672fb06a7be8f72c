/* The event queue: a heap of things due, in a total order of time, kind and age. */
#ifndef CHUNKSIM_SIM_CORE_TIMERS_H
#define CHUNKSIM_SIM_CORE_TIMERS_H

#include "model/base/arena.h"
#include "model/base/numbers.h"

/* At one instant, timers fire in this order. */
typedef enum {
    /* These count only while their job holds their ticket. */
    TIMER_STEP_END,
    TIMER_JOB_END,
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

/* Zeroed, it is empty. */
typedef struct {
    VECTOR(Timer) heap;
    uint64_t issued;
} Timers;

enum { TIMER_KIND_SHIFT = 56 };

/* Sets a timer and returns its ticket, or 0 when memory runs out. */
uint64_t timers_set(Timers *timers, Arena *arena, Time at, TimerKind kind, void *subject);

/* Removes and returns the first timer, of which there must be one. */
Timer timers_pop(Timers *timers);

/* The first timer, or NULL. */
static inline const Timer *timers_first(const Timers *timers)
{
    return timers->heap.count > 0 ? timers->heap.items : NULL;
}

static inline TimerKind timer_kind(const Timer *timer)
{
    return (TimerKind)(timer->ticket >> TIMER_KIND_SHIFT);
}

#endif
