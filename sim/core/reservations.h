/* Reservations during a replay: which exist, and whom they keep off which nodes. */
#ifndef CHUNKSIM_SIM_CORE_RESERVATIONS_H
#define CHUNKSIM_SIM_CORE_RESERVATIONS_H

#include "model/shape.h"
#include "sim/core/job.h"

typedef struct Replay Replay;

typedef struct {
    bool *exists; /* by reservation */
    /* Those that exist and have not ended, by start. */
    VECTOR(const Reservation *) live;
    Time next_change; /* the next start or end of one of those, or NEVER */
    Time next_start;  /* the same of their starts alone */
    bool has_future;  /* some are yet to begin, so where a job may go depends on its limit */
    uint64_t updates; /* counts the times that one was made, began or ended */
    Word *barred;
    /* The nodes of the first so many that are live, from one up. They are worked out on demand. */
    VECTOR(Word *) unions;
    size_t known_unions;
} Reservations;

/* Whether a job would last until one has begun. With a limit of 0, it runs at its start. */
static inline bool reservation_is_reached(const Reservation *reservation, Time start, Time limit)
{
    return reservation->start - start < max_i64(limit, 1);
}

/* Whether a job would run into a reservation. */
static inline bool reservation_meets(const Reservation *reservation, Time start, Time limit)
{
    return start < reservation->end && reservation_is_reached(reservation, start, limit);
}

/* Whether a reservation's nodes are kept from the jobs of `own`, which is NULL for those of none.
 */
static inline bool reservation_bars(const Reservation *reservation, const Reservation *own)
{
    if (!own)
        return true;
    bool is_overlapped = (own->flags & RESERVE_OVERLAP) && !(reservation->flags & RESERVE_MAINT);
    return reservation != own && !(own->flags & RESERVE_MAINT) && !is_overlapped;
}

/* The reservation that a shape runs in, or NULL. */
static inline const Reservation *reservation_of(const Cluster *cluster, const Shape *shape)
{
    return shape->reservation == NONE ? NULL : &cluster->reservations.items[shape->reservation];
}

/* Makes those of the cluster's files exist. False when memory runs out. */
bool reservations_init(Replay *replay);

/* Catches up with the clock. */
void reservations_update(Replay *replay);

/* Makes an event's reservation, or notes why Slurm would refuse it. */
void reservations_make(Replay *replay, const Event *event);

/* Whether a job that names this reservation can be submitted now. */
bool reservation_takes_jobs(const Replay *replay, uint32_t reservation);

/* The first time from `from` on at which a job of this shape may start, by its own reservation. */
Time reservations_next_start(const Replay *replay, const Shape *shape, Time from);

/* Whether it may start at a time. */
static inline bool reservations_allow_start(const Replay *replay, const Shape *shape, Time start)
{
    return shape->reservation == NONE || reservations_next_start(replay, shape, start) == start;
}

/*
 * The nodes that others have reserved for some of the time that a job would run, with `more` added.
 * Valid until the next call. NULL if there are none.
 */
const Word *reservations_barring(Replay *replay, const Shape *shape, Time start, Time limit,
                                 const Word *more);

/* Notes it if a job that has just booted may now run into a reservation. */
void reservations_note_late_boot(Replay *replay, const Job *job);

/* The shortest limit with which a job that starts now is barred from as much as with `limit`. */
Time reservations_shortest_alike(const Replay *replay, const Shape *shape, Time limit);

/* The first start with which a limit would reach a reservation that it now does not; or NEVER. */
Time reservations_next_reached(const Replay *replay, Time limit);

/* Whether a waiting job that started by a time might run into one that is yet to begin. */
bool reservations_are_in_reach(const Replay *replay, Time start);

#endif
