/*
 * The jobs in the queue. They are kept by shape, in lanes, so that a pass over the queue can leave
 * out all the jobs like one that did not fit, however many they are.
 */
#ifndef CHUNKSIM_SIM_CORE_WAITING_H
#define CHUNKSIM_SIM_CORE_WAITING_H

#include "model/admission.h"
#include "model/roomiest.h"
#include "sim/core/job.h"

/* The jobs of one partition and one reservation, or none, which block one another. */
typedef struct {
    uint32_t number;
    const Partition *partition;
    uint32_t reservation;
    bool is_drawn_in;

    /* The place in the queue after which its jobs are behind another, and in which pass. */
    SortKey blocked_after;
    uint64_t blocked_pass;
} Line;

/* Kept by the queues; see sim/queue/bounds.h. */
typedef struct {
    bool is_known;
    Roomiest roomiest;
    uint64_t changes, vacated, upsets; /* the counts that it has caught up with */
} MemoryBound;

/* The requests of a lane that are known to be hopeless. See sim/queue/hopeless.h. */
typedef struct {
    uint64_t upsets;     /* this holds while the replay has that count, which is never 0 */
    int64_t memory;      /* those for this much or more... */
    int64_t long_memory; /* ...and for this much... */
    Time long_until;     /* ...if they might run until then */
} HopelessRequests;

enum { VACATED_NODES = 32 };

/* The nodes that jobs have left, from the first bound on. */
typedef struct {
    bool is_followed;
    uint64_t count;                /* of all so far */
    uint32_t nodes[VACATED_NODES]; /* the last so many, in a ring */
} Vacated;

struct Lane {
    uint32_t number; /* of its route */
    const Shape *shape;
    Line *line;
    Gauge gauge; /* of the replay's own state */
    Roster entries;
    /* No less than any entry's. */
    Time longest_limit;
    int64_t most_memory;
    MemoryBound bound;
    HopelessRequests hopeless;
    uint32_t last_column; /* where `backfill` looks first; see sim/queue/backfill/columns.h */

    /* For the pass under way. */
    Cursor next; /* to be looked at */
    Filter filter;
    Reason reason;        /* why the entries that were skipped could not start... */
    uint64_t reason_pass; /* ...in this pass */
    Lane *skipped_before; /* then: the next on the list that `Waiting.skipped` heads */
};

/* Start with only `pages.arena` set. */
typedef struct {
    RosterPages pages;
    VECTOR(Lane *) lanes; /* by route; NULL until needed */
    VECTOR(Line *) lines;
    VECTOR(Lane *) busy; /* the lanes with entries, in the order of their heads */
    VECTOR(Lane *) open; /* those that the pass has not ruled out; the next to be seen is last */
    uint64_t pass;
    uint64_t reason_pass;         /* the last in which a lane got a reason */
    Lane *skipped;                /* in that pass; see hopeless_last_skipped() */
    bool has_had_particular_jobs; /* that ask for more than so many CPUs anywhere */
    bool has_had_split_jobs;      /* that wait in several lines */
    bool has_unsteady_lane;       /* whose shape has no steady fit */
    bool has_fickle_lane;         /* whose shape may come to fit though less is free */
    uint64_t lasting_reasons;     /* entries whose reason outlasts the pass that gave it */

    /* Since the queue was last served. */
    uint64_t changes; /* entries that joined or left */
    Entry *newcomer;  /* the last that joined, unless one has left since */

    Vacated vacated;
} Waiting;

/* The lane of a route, or NULL if it has none yet. */
static inline Lane *waiting_lane(const Waiting *waiting, const Route *route)
{
    return route->number < waiting->lanes.count ? waiting->lanes.items[route->number] : NULL;
}

/* Makes it. NULL when memory runs out. */
Lane *waiting_add_lane(Waiting *waiting, Arena *arena, const Cluster *cluster, const Route *route);

/*
 * Puts a job's entries, as job_admit() left them, in the queue. Not during a pass. False when
 * memory runs out; the job then keeps only those that were put there.
 */
bool waiting_add(Waiting *waiting, Job *job);

/* Takes all a job's entries out of the queue. They stay readable until the job is queued again. */
void waiting_remove(Waiting *waiting, Job *job);

/* Follows a serving that began at so many `changes`. Its starts count if they may let a job fit. */
static inline void waiting_note_served(Waiting *waiting, uint64_t changes_before)
{
    waiting->changes = waiting->has_unsteady_lane ? waiting->changes - changes_before : 0;
}

/* Whether its jobs may have left the processor's caches by the time that their turn comes. */
static inline bool lane_is_long(const Lane *lane)
{
    enum { MANY_ENTRIES = 16 };
    return lane->entries.count >= MANY_ENTRIES;
}

/* The first entry of a lane that has any. */
static inline Entry *lane_head(const Lane *lane)
{
    return lane->entries.first;
}

#endif
