/*
 * Bounds on how many nodes have room for one job, which follow a state as placements come and go.
 *
 * The index sorts nodes by their GPUs, so it takes a visit to many of them to learn that memory or
 * CPUs keep a job out. After that, only the nodes that change can alter the answer.
 */
#ifndef CHUNKSIM_MODEL_HEADCOUNT_H
#define CHUNKSIM_MODEL_HEADCOUNT_H

#include "model/placement.h"
#include "model/room.h"

/* Zeroed, it is not kept. Drop it when its state changes other than by headcount_apply(). */
typedef struct {
    Attempt attempt;
    PlainNeed need; /* in the first pool that the job may use */
    int64_t least, most;
} Headcount;

typedef enum { HEADCOUNT_UNSURE, HEADCOUNT_ENOUGH, HEADCOUNT_TOO_FEW } HeadcountAnswer;

static inline bool headcount_is_kept(const Headcount *headcount)
{
    return headcount->attempt.shape != NULL;
}

static inline void headcount_drop(Headcount *headcount)
{
    headcount->attempt.shape = NULL;
}

/*
 * Takes in whether a complete search fitted the attempt last asked about. A headcount that is not
 * kept begins here, if the search failed and counting can tell.
 */
void headcount_learn(Headcount *headcount, const Attempt *attempt, bool fits);

/*
 * For one that is kept: whether the attempt would succeed, with a further placement in the way
 * unless that is NULL. If it was kept for a job that needs something else, it is dropped.
 */
HeadcountAnswer headcount_ask(Headcount *headcount, const Attempt *attempt,
                              const Placement *in_the_way);

/* For one that is kept: takes a placement from its state, or gives one back. */
void headcount_apply(Headcount *headcount, State *state, const Placement *placement, bool takes);

#endif
