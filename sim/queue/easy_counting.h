/*
 * EASY backfilling by arithmetic. Where any CPUs will do for every job, as in an SWF trace, their
 * count alone says whether a job fits and whether it delays the promise. The allocator is then
 * asked only for the jobs that start.
 */
#ifndef CHUNKSIM_SIM_QUEUE_EASY_COUNTING_H
#define CHUNKSIM_SIM_QUEUE_EASY_COUNTING_H

#include "sim/queue/forecast.h"

/* Zeroed, it is ready. */
typedef struct {
    bool has_given_up; /* on an allocator that refused a job, having declared that it never would */
    bool has_turned_down; /* the one job that has joined the queue since it was served */
    Forecast *forecast;   /* of CPUs; NULL until it is needed */
} Counting;

/* Makes one pass over the waiting jobs. False if that is left to the caller. */
bool counting_serve(Counting *counting, Outlook *outlook, Replay *replay);

/* As `Queue.lets_pass`. */
bool counting_lets_pass(Counting *counting, Outlook *outlook, Replay *replay,
                        const Entry *newcomer);

#endif
