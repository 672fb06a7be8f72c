/*
 * Bookings a word of nodes at a time, for jobs that take any nodes of one CPU, as those of an SWF
 * trace do. A count of the free nodes over time rules out most starts, and only for the others are
 * the nodes themselves looked at.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_CHART_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_CHART_H

#include "sim/queue/backfill/batches.h"
#include "sim/queue/backfill/floors.h"
#include "sim/queue/forecast.h"

/* A stretch of time, which lasts until the next begins. */
typedef struct {
    Time start;
    uint32_t room;     /* the nodes that are neither running a job nor booked */
    uint32_t released; /* so many of the first batches are of jobs that have ended by then */
} Spell;

/* Nodes that are booked, or taken by a job that has started since the chart was drawn. */
typedef struct {
    Time start, end;
    uint32_t first_batch, end_batch;
    bool had_choice; /* of nodes */
} Claim;

/* Zeroed, it is blank. */
typedef struct {
    VECTOR(Spell) spells;
    VECTOR(Claim) claims;
    Floors floors;
    Batches batches;   /* those of the running jobs by deadline, and then those of the claims */
    Word *running;     /* the nodes of those jobs... */
    uint32_t released; /* ...but for so many batches */
    Word *barred;      /* for a job that has just been found to have room; else scratch */
    uint32_t unbarred; /* counts the others */
} Chart;

/* Whether the queue's bookings could now be made on a chart, and would be quicker there. */
bool chart_suits(const Replay *replay, const Outlook *outlook);

/* Whether it is yet to be drawn. */
static inline bool chart_is_blank(const Chart *chart)
{
    return chart->spells.count == 0;
}

/* Makes it blank. */
static inline void chart_clear(Chart *chart)
{
    chart->spells.count = chart->claims.count = chart->floors.count = chart->batches.count = 0;
}

/*
 * Draws a blank one from the running jobs, which must all be filed. It holds until one of them ends
 * or a booking begins. False when memory runs out.
 */
bool chart_draw(Chart *chart, Replay *replay, const Outlook *outlook);

/*
 * Whether a job has room from some time before this one, and within the window. If so, `barred` has
 * the nodes that it may not have at the first such time. False on failure too.
 */
bool chart_has_room_before(Chart *chart, Replay *replay, const Entry *entry, Time before);

/*
 * Books the nodes that the allocator chooses for a blocked job, at the first time at which enough
 * are free. With no such time within the window, the claim starts NEVER. Mind whether the replay
 * has failed.
 */
Claim chart_book(Chart *chart, Replay *replay, const Entry *entry);

/* Takes the nodes of a job that has just started. False when memory runs out. */
bool chart_add_job(Chart *chart, Arena *arena, const Job *job);

#endif
