/* Reservations during a replay: which exist, and whom they keep off which nodes. */
#ifndef CHUNKSIM_SIM_CORE_RESERVATIONS_H
#define CHUNKSIM_SIM_CORE_RESERVATIONS_H

#include "model/shape.h"
#include "sim/core/workload.h"

typedef struct Replay Replay;

typedef struct {
    bool *exists;     /* by reservation */
    Time next_change; /* the next start or end of one that exists, or NEVER */
    bool has_future;  /* some are yet to begin, so where a job may go depends on its limit */
    bool has_any;     /* some have not ended */
    Word *barred;
} Reservations;

/* Makes those of the cluster's files exist. False when memory runs out. */
bool reservations_init(Replay *replay);

/* Catches up with the clock. */
void reservations_update(Replay *replay);

/* Makes an event's reservation, or notes why Slurm would refuse it. */
void reservations_make(Replay *replay, const Event *event);

/* Whether a job that names this reservation can be submitted now. */
bool reservation_takes_jobs(const Replay *replay, uint32_t reservation);

/* Whether a job of this shape may start at a time, as far as its own reservation goes. */
bool reservations_allow_start(const Replay *replay, const Shape *shape, Time start);

/*
 * The nodes that others have reserved for some of the time that a job would run, with `more` added.
 * Valid until the next call. NULL if there are none.
 */
const Word *reservations_barring(Replay *replay, const Shape *shape, Time start, Time limit,
                                 const Word *more);

/* The shortest limit with which a job that starts now is barred from as much as with `limit`. */
Time reservations_shortest_alike(const Replay *replay, const Shape *shape, Time limit);

#endif
