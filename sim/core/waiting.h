/*
 * The jobs in the queue. They are kept by shape, in lanes, so that a pass over the queue can leave
 * out all the jobs like one that did not fit, however many they are.
 */
#ifndef CHUNKSIM_SIM_CORE_WAITING_H
#define CHUNKSIM_SIM_CORE_WAITING_H

#include "model/admission.h"
#include "sim/core/job.h"

/* The jobs of one partition and one reservation, or none, which block one another. */
typedef struct {
    uint32_t number;
    const Partition *partition;
    uint32_t reservation;
    bool is_drawn_in;
} Line;

struct Lane {
    uint32_t number; /* of its route */
    const Shape *shape;
    Line *line;
    Tree entries;
    uint32_t busy_index; /* in Waiting's `busy`, while it has entries */

    /* For the pass under way. */
    Entry *next; /* to be looked at, or NULL */
    TreeFilter filter;
    Reason reason;        /* why the entries that were skipped could not start... */
    uint64_t reason_pass; /* ...in this pass */
};

/* Zeroed, it is empty. */
typedef struct {
    VECTOR(Lane *) lanes; /* by route; NULL until needed */
    VECTOR(Line *) lines;
    VECTOR(Lane *) busy; /* the lanes with entries */
    VECTOR(Lane *) open; /* those that the pass under way has not ruled out */
    uint64_t pass;
} Waiting;

/* The lane of a route. NULL when memory runs out. */
Lane *waiting_lane(Waiting *waiting, Arena *arena, const Cluster *cluster, const Route *route);

/* Puts a job's entries, whose lanes, memory and limits are set, in the queue. Not during a pass. */
void waiting_add(Waiting *waiting, Job *job);

/* Takes all a job's entries out of the queue. They stay readable until the job is queued again. */
void waiting_remove(Waiting *waiting, Job *job);

/* Starts a pass over the queue, in its order. */
void pass_begin(Waiting *waiting);

/* Goes back to the first entry, within the same pass. */
void pass_rewind(Waiting *waiting);

/* Goes on from the first entry after a place in the queue. */
void pass_resume_after(Waiting *waiting, TreeKey key);

/* The first entry that the pass has not dealt with, or NULL. It stays so until it starts or is
 * skipped. */
Entry *pass_peek(const Waiting *waiting);

/* Moves past an entry, to the next in its lane that passes the lane's filter. */
void pass_skip(Entry *entry);

/* Rules out the rest of a lane. */
void pass_close_lane(Waiting *waiting, Lane *lane);

/* Rules out the lanes of a line; if `state` is given, only those for which it plainly has no room.
 */
void pass_close_line(Waiting *waiting, const Line *line, const State *state, bool is_aligned);

/* Undoes what the open lanes' filters said about long jobs, for the entries after `key`. */
void pass_readmit_long_jobs(Waiting *waiting, TreeKey key);

/* The first entry of a lane that has any. */
static inline Entry *lane_head(const Lane *lane)
{
    return (Entry *)lane->entries.end[BEFORE];
}

#endif
