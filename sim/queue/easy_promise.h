/* The start time that the `easy` queue promises to the first blocked job of a line. */
#ifndef CHUNKSIM_SIM_QUEUE_EASY_PROMISE_H
#define CHUNKSIM_SIM_QUEUE_EASY_PROMISE_H

#include "sim/queue/forecast.h"

typedef struct {
    Entry *entry;       /* of the line's first blocked job... */
    uint64_t pass;      /* ...in this pass */
    Forecast *forecast; /* whose horizon is the promised time; NULL until it is needed */

    /* The time is worked out only when a later job fits, and holds until one of these changes. */
    bool is_worked_out;
    uint64_t job_id, version;
    bool is_possible;
} Promise;

/* Zeroed, there are none. */
typedef struct {
    Outlook outlook; /* first, for its hooks */
    VECTOR(Promise) by_line;
} Promises;

static inline Promise *promise_of(const Promises *promises, const Line *line)
{
    return &promises->by_line.items[line->number];
}

/* Whether it was given in the pass under way; between passes, in the last one. */
static inline bool promise_is_given(const Promise *promise, const Replay *replay)
{
    return promise->pass == replay->waiting.pass;
}

/* Whether a placement is sure not to delay it, so that the promised time need not be worked out. */
bool promise_is_remote(const Promise *promise, const Outlook *outlook, const Replay *replay,
                       const Placement *placement);

/* Whether a later job must heed it. If so, the promised time has been worked out. */
bool promise_binds(Promise *promise, Outlook *outlook, Replay *replay, const Entry *later);

/* For one that binds: how far off that time is. */
static inline Time promise_time_left(const Promise *promise, Time now)
{
    return promise->forecast->horizon - now;
}

/* For one that binds: whether the later job, if it started now, might still run at that time. */
static inline bool promise_is_outlasted(const Promise *promise, Time now, const Entry *later)
{
    return deadline_of(now, later->limit) > promise->forecast->horizon;
}

/* For one that binds: the attempt to place its job at that time. */
Attempt promise_attempt(const Promise *promise, Replay *replay);

/* For one that binds: whether its job would fit then, with this placement still in the way. */
bool promise_survives(const Promise *promise, Replay *replay, const Placement *placement);

#endif
