/* The future node by node: when each running job gives back what it holds, and what is booked. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_AGENDA_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_AGENDA_H

#include "model/base/hints.h"
#include "sim/queue/forecast.h"

/* What a running job holds on one node. */
typedef struct {
    Time until;
    int64_t millicpus, memory;
    const Share *share;
    const Placement *placement;
} Tenancy;

typedef struct {
    Time start, end;
} Period;

/* What lies ahead on one node. The first two lists are in time order. */
typedef struct {
    VECTOR(Tenancy) tenancies;
    VECTOR(Period) bookings;
    VECTOR(const Reservation *) reservations;
    bool is_evident; /* one word says which GPUs are free, and they are all of one domain */
} Page;

typedef struct {
    Replay *replay;
    Page *pages;      /* by node */
    size_t job_count; /* that have tenancies */
    NodeList booked;
    uint64_t edition;  /* counts the times that the bookings were dropped, from 1 */
    uint64_t touches;  /* counts the times that a node's room may have changed */
    uint32_t *touched; /* a ring of those nodes; a reader that it has lapped looks at all nodes */
    size_t ring_size;  /* a power of two */
    uint64_t reservation_updates; /* that it has followed */
    /* Some of those ahead, in order. From each to the next, many more nodes become reserved. */
    VECTOR(const Reservation *) milestones;
} Agenda;

/* An agenda of the jobs that the outlook has filed, with no bookings. NULL without memory. */
Agenda *agenda_new(Replay *replay, const Outlook *outlook);

/* Follows the filing of a job. False when memory runs out. */
bool agenda_add_job(Agenda *agenda, const Job *job);

/* Follows the end of such a job. */
void agenda_remove_job(Agenda *agenda, const Job *job);

/* Follows the reservations, if any was made, began or ended. False when memory runs out. */
bool agenda_follow_reservations(Agenda *agenda);

/* Follows any other change to a node. */
void agenda_touch_node(Agenda *agenda, uint32_t node);

/* Where the node of one of the last touches is kept. */
static inline uint32_t *agenda_touched(const Agenda *agenda, uint64_t touch)
{
    return &agenda->touched[touch & (agenda->ring_size - 1)];
}

/* Books a node for a time in which it is not yet booked. False when memory runs out. */
bool agenda_book(Agenda *agenda, uint32_t node, Time start, Time end);

/* Drops all the bookings. */
void agenda_clear_bookings(Agenda *agenda);

/* Whether agenda_find_room() is exact on a node with no shortfall, for a shape with plain room. */
static inline bool agenda_is_evident(const Agenda *agenda, uint32_t index)
{
    return agenda->pages[index].is_evident;
}

/*
 * The soonest that a node could have a shape's GPUs and an amount of CPUs, and be rid of the
 * reservations that have begun: 0 if it is so now, or NEVER.
 */
Time agenda_find_room(const Agenda *agenda, const Shape *shape, int64_t millicpus, uint32_t index);

/* Whether that is sure to be the same for two shapes, on every node and with any one amount. */
bool agenda_finds_same_room(const Shape *a, const Shape *b);

/* The soonest that a node could have an amount of CPUs: 0 if it has, or NEVER. */
static inline Time agenda_find_cpus(const Agenda *agenda, int64_t millicpus, uint32_t index)
{
    const Page *page = &agenda->pages[index];
    int64_t lack = millicpus - state_node(&agenda->replay->state, index)->free_millicpus;
    Time from = 0;
    for (size_t i = 0; lack > 0 && i < page->tenancies.count; i++) {
        lack -= page->tenancies.items[i].millicpus;
        from = page->tenancies.items[i].until;
    }
    return lack > 0 ? NEVER : from;
}

/* The same for memory. */
INLINED Time agenda_find_memory(const Agenda *agenda, int64_t memory, uint32_t index)
{
    const Page *page = &agenda->pages[index];
    const NodeState *node = state_node(&agenda->replay->state, index);
    int64_t lack = memory - node->free_memory - node->shortfall.memory;
    Time from = 0;
    for (size_t i = 0; lack > 0 && i < page->tenancies.count; i++) {
        lack -= page->tenancies.items[i].memory;
        from = page->tenancies.items[i].until;
    }
    return lack > 0 ? NEVER : from;
}

/* The least thousandths of a CPU that an attempt needs on a node; any, if it is not eligible. */
static inline int64_t millicpus_needed_on(const Attempt *attempt, uint32_t index)
{
    return shape_use(attempt->shape, state_node(attempt->state, index)->pool)->least_millicpus;
}

/* The same for memory. */
static inline int64_t memory_needed_on(const Attempt *attempt, uint32_t index)
{
    return attempt_least_memory(attempt,
                                shape_use(attempt->shape, state_node(attempt->state, index)->pool));
}

/* The first time from `start` on at which a node is not booked for a job with this limit. */
INLINED Time page_find_gap(const Page *page, Time start, Time limit)
{
    limit = min_i64(limit, ENDLESS);
    for (size_t i = 0; i < page->bookings.count; i++) {
        const Period *booking = &page->bookings.items[i];
        if (booking->start - start >= limit)
            break;
        start = max_i64(start, booking->end);
    }
    return start;
}

/* Puts a start after each reservation that it meets and that bars `own`. It may meet another. */
static inline Time page_pass_reservations(const Page *page, Time start, Time limit,
                                          const Reservation *own)
{
    for (size_t i = 0; i < page->reservations.count; i++) {
        const Reservation *reservation = page->reservations.items[i];
        if (reservation_bars(reservation, own) && reservation_meets(reservation, start, limit))
            start = reservation->end;
    }
    return start;
}

/* When the last ends of a node's reservations that begin by a time and bar `own`; or 0. */
static inline Time page_reserved_until(const Page *page, Time begun_by, const Reservation *own)
{
    Time end = 0;
    for (size_t i = 0; i < page->reservations.count; i++) {
        const Reservation *reservation = page->reservations.items[i];
        if (reservation_bars(reservation, own) && reservation->start <= begun_by)
            end = max_i64(end, reservation->end);
    }
    return end;
}

/* The first time from `start` on at which a node is neither booked nor reserved for others. */
INLINED Time page_find_start(const Page *page, Time start, Time limit, const Reservation *own)
{
    start = page_find_gap(page, start, limit);
    for (Time open; UNLIKELY(page->reservations.count > 0) &&
                    (open = page_pass_reservations(page, start, limit, own)) != start;)
        start = page_find_gap(page, open, limit);
    return start;
}

/* The longest limit with which a job could run, from `start` on, ahead of some booking; or -1. */
INLINED Time page_longest_gap(const Page *page, Time start)
{
    Time longest = -1;
    for (size_t i = 0; i < page->bookings.count; i++) {
        longest = max_i64(longest, page->bookings.items[i].start - start);
        start = max_i64(start, page->bookings.items[i].end);
    }
    return longest;
}

/* The time between the bookings that begin before `end` and the others: from 0 to NEVER at most. */
static inline Period page_gap_until(const Page *page, Time end)
{
    Time start = 0;
    for (size_t i = 0; i < page->bookings.count; i++) {
        if (page->bookings.items[i].start >= end)
            return (Period){start, page->bookings.items[i].start};
        start = page->bookings.items[i].end;
    }
    return (Period){start, NEVER};
}

/* When a node's last booking ends, or 0. */
static inline Time page_booked_until(const Page *page)
{
    return page->bookings.count > 0 ? page->bookings.items[page->bookings.count - 1].end : 0;
}

#endif
