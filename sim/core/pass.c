#include "sim/core/pass.h"

#include <string.h>

static inline bool is_seen_before(const Lane *a, const Lane *b)
{
    return key_precedes(a->next.key, b->next.key);
}

/* As sink(), for a long way. */
APART static void sink_far(Lane **open, size_t place)
{
    Lane *lane = open[place];
    size_t least = 0;
    for (size_t most = place; least < most;) {
        size_t middle = least + (most - least) / 2;
        if (is_seen_before(open[middle], lane))
            most = middle;
        else
            least = middle + 1;
    }
    memmove((void *)&open[least + 1], (void *)&open[least], (place - least) * sizeof *open);
    open[least] = lane;
}

/* Moves a lane down past those that are seen before it. */
static inline void sink(Lane **open, size_t place)
{
    enum { FEW_LANES = 16 };
    Lane *lane = open[place];
    if (UNLIKELY(place > FEW_LANES) && is_seen_before(open[place - FEW_LANES], lane)) {
        sink_far(open, place);
        return;
    }
    for (; place > 0 && is_seen_before(open[place - 1], lane); place--)
        open[place] = open[place - 1];
    open[place] = lane;
}

static void sort_open(Waiting *waiting)
{
    for (size_t place = 1; place < waiting->open.count; place++)
        sink(waiting->open.items, place);
}

static inline void set_next(Lane *lane, Cursor next)
{
    lane->next = next;
    if (lane_is_long(lane) && next.entry)
        job_prefetch_by_entry(next.entry);
}

void pass_skip(Waiting *waiting, Entry *entry)
{
    Lane *lane = entry->lane;
    set_next(lane, lane->entries.last == entry ? CURSOR_AT_END : roster_next(entry, &lane->filter));
    for (size_t place = waiting->open.count; place-- > 1;) {
        if (waiting->open.items[place] == lane) {
            sink(waiting->open.items, place);
            break;
        }
    }
}

void pass_resume_after(Waiting *waiting, SortKey key)
{
    for (size_t i = 0; i < waiting->open.count; i++) {
        Lane *lane = waiting->open.items[i];
        set_next(lane, roster_seek(&lane->entries, key, &lane->filter));
    }
    sort_open(waiting);
}

bool pass_has_more_of(const Waiting *waiting, const Line *line)
{
    for (size_t i = 0; i < waiting->open.count; i++)
        if (waiting->open.items[i]->line == line && waiting->open.items[i]->next.entry)
            return true;
    return false;
}

void pass_reopen_lane(Waiting *waiting, Lane *lane, SortKey key)
{
    size_t place = 0;
    while (place < waiting->open.count && waiting->open.items[place] != lane)
        place++;
    if (place == waiting->open.count)
        waiting->open.items[waiting->open.count++] = lane;
    lane->filter = FILTER_NONE;
    set_next(lane, roster_seek(&lane->entries, key, &lane->filter));
    sort_open(waiting);
}

void pass_readmit_long_jobs(Waiting *waiting, SortKey key)
{
    bool has_changed = false;
    for (size_t i = 0; i < waiting->open.count; i++) {
        Lane *lane = waiting->open.items[i];
        if (lane->filter.short_limit == NEVER)
            continue;
        lane->filter.short_limit = NEVER;
        lane->filter.long_below = INT64_MAX;
        set_next(lane, roster_seek(&lane->entries, key, &lane->filter));
        has_changed = true;
    }
    if (has_changed)
        sort_open(waiting);
}
