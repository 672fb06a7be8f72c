/* A pass over the waiting jobs in their order, which merges the lanes. */
#ifndef CHUNKSIM_SIM_CORE_PASS_H
#define CHUNKSIM_SIM_CORE_PASS_H

#include "sim/core/waiting.h"

/* Goes back to the first entry, within the same pass. */
static inline void pass_rewind(Waiting *waiting)
{
    Lane **busy = waiting->busy.items;
    Lane **open = waiting->open.items;
    waiting->open.count = waiting->busy.count;
    for (size_t left = waiting->busy.count; left > 0; left--) {
        Lane *lane = open[left - 1] = *busy++;
        lane->next = (Cursor){lane_head(lane), lane_head(lane)->key};
        lane->filter = FILTER_NONE;
    }
}

/* Starts a pass. */
static inline void pass_begin(Waiting *waiting)
{
    waiting->pass++;
    pass_rewind(waiting);
}

/* Starts a pass whose queue finds the entries by itself. It may use `open.items` as scratch. */
static inline void pass_begin_unaided(Waiting *waiting)
{
    waiting->pass++;
    waiting->open.count = 0;
}

/* The lane of the pass's next entry, which it must have. This spares reading the entry. */
static inline Lane *pass_lane(const Waiting *waiting)
{
    return waiting->open.items[waiting->open.count - 1];
}

/* The first entry not yet dealt with, or NULL. It stays so until it starts or is skipped. */
static inline Entry *pass_peek(const Waiting *waiting)
{
    return waiting->open.count > 0 ? pass_lane(waiting)->next.entry : NULL;
}

/* Rules out the rest of that entry's lane. */
static inline void pass_close_lane(Waiting *waiting)
{
    waiting->open.count--;
}

/* Moves a lane past its next entry, to the one after that passes its filter. */
void pass_skip(Waiting *waiting, Entry *entry);

/* Goes on from the first entry after a place in the queue. */
void pass_resume_after(Waiting *waiting, SortKey key);

/* Whether the pass has any entry of the line still to come to. */
bool pass_has_more_of(const Waiting *waiting, const Line *line);

/* Notes that the rest of an entry's line is behind it. */
static inline void pass_note_blocker(const Waiting *waiting, const Entry *blocker)
{
    blocker->lane->line->blocked_after = blocker->key;
    blocker->lane->line->blocked_pass = waiting->pass;
}

/* Whether this pass has noted that for the line. */
static inline bool pass_has_blocked(const Waiting *waiting, const Line *line)
{
    return line->blocked_pass == waiting->pass;
}

/* Rules out all the lanes. */
static inline void pass_close_all(Waiting *waiting)
{
    waiting->open.count = 0;
}

/* Whether the last pass found the entry's line blocked before it would have come to it. */
static inline bool pass_blocked_before(const Waiting *waiting, const Entry *entry)
{
    const Line *line = entry->lane->line;
    return pass_has_blocked(waiting, line) && key_precedes(line->blocked_after, entry->key);
}

/* Comes to all of a lane's entries after a place in the queue, whatever had ruled them out. */
void pass_reopen_lane(Waiting *waiting, Lane *lane, SortKey key);

/* Undoes what the open lanes' filters said about long jobs, for the entries after `key`. */
void pass_readmit_long_jobs(Waiting *waiting, SortKey key);

#endif
