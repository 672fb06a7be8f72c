#include "sim/core/waiting.h"

#include <string.h>

#include "model/base/hints.h"
#include "sim/core/pass.h"

static Line *find_line(Waiting *waiting, Arena *arena, const Partition *partition,
                       const Shape *shape)
{
    for (size_t i = 0; i < waiting->lines.count; i++) {
        Line *known = waiting->lines.items[i];
        if (known->partition == partition && known->reservation == shape->reservation &&
            known->is_drawn_in == shape->is_drawn_in)
            return known;
    }
    Line *line = ARENA_NEW(arena, Line, 1);
    if (!line)
        return NULL;
    *line = (Line){.number = (uint32_t)waiting->lines.count,
                   .partition = partition,
                   .reservation = shape->reservation,
                   .is_drawn_in = shape->is_drawn_in};
    return VECTOR_PUSH(arena, &waiting->lines, line) ? line : NULL;
}

Lane *waiting_add_lane(Waiting *waiting, Arena *arena, const Cluster *cluster, const Route *route)
{
    while (waiting->lanes.count <= route->number)
        if (!VECTOR_PUSH(arena, &waiting->lanes, NULL))
            return NULL;
    Lane *lane = ARENA_NEW(arena, Lane, 1);
    Line *line = find_line(waiting, arena, &cluster->partitions.items[route->shape.partition],
                           &route->shape);
    if (!lane || !line || !VECTOR_RESERVE(arena, &waiting->busy, waiting->lanes.count) ||
        !VECTOR_RESERVE(arena, &waiting->open, waiting->lanes.count))
        return NULL;
    *lane = (Lane){.number = route->number, .shape = &route->shape, .line = line};
    waiting->lanes.items[route->number] = lane;
    waiting->has_unsteady_lane |= !route->shape.has_steady_fit;
    waiting->has_fickle_lane |= route->shape.may_come_to_fit;
    return lane;
}

/* Reservations first, then by tier, priority, arrival, and the order of the job's partitions. */
static SortKey queue_key(const Entry *entry, size_t choice)
{
    const Line *line = entry->lane->line;
    int64_t tier = line->partition->tier + (line->reservation != NONE ? UINT16_MAX + 1 : 0);
    return (SortKey){-(tier * 4 * MAX_PRIORITY + entry->job->spec.amounts.priority),
                     entry->job->id << 8U | choice};
}

static inline bool head_precedes(const Lane *a, const Lane *b)
{
    return key_precedes(lane_head(a)->key, lane_head(b)->key);
}

static inline size_t find_busy(const Waiting *waiting, const Lane *lane)
{
    size_t place = 0;
    while (waiting->busy.items[place] != lane)
        place++;
    return place;
}

/* Puts a lane that has a new, earlier head in its place. */
static inline void move_forward(Waiting *waiting, Lane *lane, bool was_empty)
{
    Lane **busy = waiting->busy.items;
    size_t place = was_empty ? waiting->busy.count++ : find_busy(waiting, lane);
    for (; place > 0 && head_precedes(lane, busy[place - 1]); place--)
        busy[place] = busy[place - 1];
    busy[place] = lane;
}

/* Finds a lane's later place by halving, and moves the lanes up to there forward. Returns it. */
APART static size_t move_far_back(Waiting *waiting, const Lane *lane, size_t place)
{
    Lane **busy = waiting->busy.items;
    size_t least = place;
    for (size_t end = waiting->busy.count; end - least > 1;) {
        size_t middle = least + (end - least) / 2;
        if (lane->entries.count == 0 || head_precedes(busy[middle], lane))
            least = middle;
        else
            end = middle;
    }
    memmove((void *)&busy[place], (void *)&busy[place + 1], (least - place) * sizeof *busy);
    return least;
}

/* As move_forward(), for a lane that has lost its head. An empty one drops off the end. */
static inline void move_back(Waiting *waiting, Lane *lane)
{
    enum { FEW_LANES = 32 };
    Lane **busy = waiting->busy.items;
    bool is_empty = lane->entries.count == 0;
    size_t place = find_busy(waiting, lane);
    if (UNLIKELY(waiting->busy.count - place > FEW_LANES))
        place = move_far_back(waiting, lane, place);
    for (; place + 1 < waiting->busy.count && (is_empty || head_precedes(busy[place + 1], lane));
         place++)
        busy[place] = busy[place + 1];
    busy[place] = lane;
    waiting->busy.count -= is_empty;
}

bool waiting_add(Waiting *waiting, Job *job)
{
    waiting->has_had_split_jobs |= job->entries.count > 1;
    for (size_t i = 0; i < job->entries.count; i++) {
        Entry *entry = &job->entries.items[i];
        Lane *lane = entry->lane;
        bool was_empty = lane->entries.count == 0;
        entry->reason = REASON_NONE;
        entry->key = queue_key(entry, i);
        if (!roster_add(&lane->entries, &waiting->pages, entry)) {
            job->entries.count = i;
            return false;
        }
        lane->longest_limit = max_i64(was_empty ? 0 : lane->longest_limit, entry->limit);
        lane->most_memory = max_i64(was_empty ? 0 : lane->most_memory, entry->memory);
        waiting->changes++;
        waiting->newcomer = entry;
        if (lane_head(lane) == entry)
            move_forward(waiting, lane, was_empty);
    }
    return true;
}

APART static void prefetch_next_in(const Lane *lane)
{
    job_prefetch_by_entry(roster_next(lane_head(lane), &FILTER_NONE).entry);
}

void waiting_remove(Waiting *waiting, Job *job)
{
    for (size_t i = 0; i < job->entries.count; i++) {
        Entry *entry = &job->entries.items[i];
        Lane *lane = entry->lane;
        bool was_head = lane_head(lane) == entry;
        waiting->lasting_reasons -= reason_lasts(entry->reason);
        if (lane->next.entry == entry)
            pass_skip(waiting, entry);
        roster_remove(&lane->entries, &waiting->pages, entry);
        if (was_head)
            move_back(waiting, lane);
        if (lane_is_long(lane))
            prefetch_next_in(lane);
    }
    job->entries.count = 0;
    waiting->changes++;
    waiting->newcomer = NULL;
}
