/* What the agenda means, node by node, for one need of CPUs and GPUs, or for one of memory. */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_COLUMNS_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_COLUMNS_H

#include "sim/queue/backfill/agenda.h"
#include "sim/queue/backfill/timetable.h"

typedef struct {
    const Shape *shape; /* one of those that need the same room on a node, but for CPUs; or NULL */
    int64_t amount;     /* of thousandths of a CPU; with no shape, of memory */
    size_t reach; /* with a shape: its jobs would run into so many of the agenda's milestones */
} ColumnKey;

/*
 * A node's place in `order` is at first the time when it meets the need. Once a search has found it
 * booked after that, it is put off to the end of its bookings. A start before then is in a gap.
 */
typedef struct {
    ColumnKey key;
    Time *roomy_from; /* by node, when it meets the need */
    Timetable order;
    NodeList put_off;
    Time *gaps;       /* by node, no less than its longest before its place; or NOT_PUT_OFF */
    Time longest_gap; /* no less than any of those */
    uint64_t touches, edition; /* the agenda's, when the column last followed it */
} Column;

enum { NOT_PUT_OFF = -2 };

/* Zeroed, it is empty. */
typedef struct {
    VECTOR(Column) kept;
    size_t most; /* to keep; 0 until the first is made, unless a test wants fewer */
    size_t made; /* past the most, each new one takes the place of the oldest */
} Columns;

/* Apart, so that a reservation's drawing near makes no column push another out. */
typedef struct {
    Columns plain;
    Columns reaching; /* for the jobs that would run into a milestone */
} RoomColumns;

/*
 * The column, up to date, of the GPUs that a job needs, and of a round count of CPUs that is no
 * more than it needs on any node. Its lane keeps the place, which spares a search among many. NULL
 * when memory runs out.
 */
Column *column_of_room(RoomColumns *rooms, const Agenda *agenda, const Entry *entry);

/* The same for a round amount of memory that is no more than an attempt needs on any node. */
Column *column_of_amount(Columns *amounts, const Agenda *agenda, const Attempt *attempt);

/* For column_put_off(): moves a node's place to a later time. */
void column_move(Column *column, const Agenda *agenda, uint32_t node, Time place);

/* Puts a node off, if it is booked beyond its place. Returns whether it was. */
static inline bool column_put_off(Column *column, const Agenda *agenda, uint32_t node)
{
    Time end = page_booked_until(&agenda->pages[node]);
    if (end <= timetable_get(&column->order, node))
        return false;
    column_move(column, agenda, node, end);
    return true;
}

/* Works out the longest gap of a node that has been put off. Bookings may have split it since. */
static inline void column_measure_gap(Column *column, const Agenda *agenda, uint32_t node)
{
    column->gaps[node] = page_longest_gap(&agenda->pages[node],
                                          max_i64(column->roomy_from[node], agenda->replay->now));
}

#endif
