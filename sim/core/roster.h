/*
 * The waiting jobs of one lane, in the queue's order (a B-tree). A page lists the least memory and
 * time limit below each of its slots, so a search passes over the jobs that ask for too much, and
 * reads none of them. In a long queue they have left the processor's caches.
 */
#ifndef CHUNKSIM_SIM_CORE_ROSTER_H
#define CHUNKSIM_SIM_CORE_ROSTER_H

#include "model/base/arena.h"
#include "model/base/numbers.h"
#include "model/rule.h"
#include "sim/core/sort_key.h"

typedef struct chunksim_job Job;
typedef struct Lane Lane;
typedef struct RosterPage RosterPage;

/* Where an entry or a page is listed. The top page's `page` is NULL. */
typedef struct {
    RosterPage *page;
    uint32_t slot;
} Seat;

/* A job's place in the queue of one of its partitions. */
typedef struct {
    Seat seat; /* first, so that each is the other */
    SortKey key;
    int64_t memory; /* that the job asks for there... */
    Time limit;     /* ...and its limit there */
    Job *job;
    Lane *lane;
    Reason reason; /* why it did not start... */
    uint64_t pass; /* ...in this pass over the queue */
} Entry;

/* An entry with a copy of its key, so that it can be put in order before it has been fetched. */
typedef struct {
    Entry *entry;
    SortKey key;
} Cursor;

#define CURSOR_AT_END ((Cursor){NULL, LAST_KEY})

/* Behind another job, Slurm keeps an earlier reason that says more. */
static inline bool reason_lasts(Reason reason)
{
    return reason > REASON_PRIORITY;
}

/* The least that any of some entries asks for. */
typedef struct {
    int64_t memory;
    Time limit;
} Least;

/* Zeroed, it is empty. */
typedef struct {
    RosterPage *top;
    Entry *first, *last;
    size_t count;
    Least least;
} Roster;

/* The pages that rosters have emptied. Start with only `arena` set. */
typedef struct {
    Arena *arena;
    RosterPage *spare;
} RosterPages;

/* Passes entries with less memory than `below`, and past `short_limit` than `long_below` too. */
typedef struct {
    int64_t below;
    Time short_limit;
    int64_t long_below;
} Filter;

#define FILTER_NONE ((Filter){INT64_MAX, NEVER, INT64_MAX})

/* False if it passes none of some entries, by the least that they ask for. */
static inline bool filter_passes(const Filter *filter, Least least)
{
    return (least.memory < filter->below) &
           ((least.limit <= filter->short_limit) | (least.memory < filter->long_below));
}

/*
 * Adds an entry whose key, memory and limit are set. Keys must be distinct. False, with the entries
 * as they were, when memory runs out.
 */
bool roster_add(Roster *roster, RosterPages *pages, Entry *entry);

/* Takes an entry out. */
void roster_remove(Roster *roster, RosterPages *pages, Entry *entry);

/* The first entry after this one that passes the filter, or CURSOR_AT_END. */
Cursor roster_next(const Entry *entry, const Filter *filter);

/* The first entry after `key` that passes the filter, or CURSOR_AT_END. */
Cursor roster_seek(const Roster *roster, SortKey key, const Filter *filter);

/* The only way to change the reason of one entry that is in a roster. */
void roster_set_reason(Entry *entry, Reason reason);

/*
 * Gives a lasting reason to the entries before `end`, but for those that got their own in `pass`.
 * Those that have it already cost little. Returns how many had no lasting reason before.
 */
size_t roster_spread_reason(Roster *roster, Reason reason, SortKey end, uint64_t pass);

#endif
