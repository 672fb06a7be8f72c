#include "sim/core/waiting.h"

#include "model/base/hints.h"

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

APART static Lane *add_lane(Waiting *waiting, Arena *arena, const Cluster *cluster,
                            const Route *route)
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
    return lane;
}

Lane *waiting_lane(Waiting *waiting, Arena *arena, const Cluster *cluster, const Route *route)
{
    Lane *known = route->number < waiting->lanes.count ? waiting->lanes.items[route->number] : NULL;
    return known ? known : add_lane(waiting, arena, cluster, route);
}

/* Reservations first, then by tier, priority, arrival, and the order of the job's partitions. */
static TreeKey queue_key(const Entry *entry, size_t choice)
{
    const Line *line = entry->lane->line;
    int64_t tier = line->partition->tier + (line->reservation != NONE ? UINT16_MAX + 1 : 0);
    return (TreeKey){-(tier * 4 * MAX_PRIORITY + entry->job->spec.amounts.priority),
                     entry->job->id << 8U | choice};
}

void waiting_add(Waiting *waiting, Job *job)
{
    for (size_t i = 0; i < job->entries.count; i++) {
        Entry *entry = &job->entries.items[i];
        Lane *lane = entry->lane;
        entry->job = job;
        entry->reason = REASON_NONE;
        entry->node.key = queue_key(entry, i);
        if (!lane->entries.root) {
            lane->busy_index = (uint32_t)waiting->busy.count;
            waiting->busy.items[waiting->busy.count++] = lane;
        }
        tree_insert(&lane->entries, &entry->node);
    }
}

/* In a long queue, jobs have left the processor's caches by the time that their turn comes. */
APART static void prefetch_next_in(const Lane *lane)
{
    const TreeNode *head = &lane_head(lane)->node;
    const Entry *second = (const Entry *)tree_step(head, AFTER);
    if (!second)
        return;
    prefetch(second->job, sizeof(Job));
    const TreeNode *third =
        second->node.child[AFTER] ? second->node.child[AFTER] : second->node.parent;
    if (third)
        prefetch(third, sizeof(Entry));
}

void waiting_remove(Waiting *waiting, Job *job)
{
    for (size_t i = 0; i < job->entries.count; i++) {
        Entry *entry = &job->entries.items[i];
        Lane *lane = entry->lane;
        if (lane->next == entry && lane->entries.end[AFTER] == &entry->node)
            lane->next = NULL;
        else if (lane->next == entry)
            pass_skip(entry);
        tree_remove(&lane->entries, &entry->node);
        if (lane->entries.root) {
            prefetch_next_in(lane);
        } else {
            Lane *moved = waiting->busy.items[--waiting->busy.count];
            moved->busy_index = lane->busy_index;
            waiting->busy.items[moved->busy_index] = moved;
        }
    }
    job->entries.count = 0;
}

void pass_begin(Waiting *waiting)
{
    waiting->pass++;
    pass_rewind(waiting);
}

void pass_rewind(Waiting *waiting)
{
    waiting->open.count = waiting->busy.count;
    for (size_t i = 0; i < waiting->busy.count; i++) {
        Lane *lane = waiting->busy.items[i];
        lane->next = lane_head(lane);
        lane->filter = TREE_FILTER_NONE;
        waiting->open.items[i] = lane;
    }
}

void pass_resume_after(Waiting *waiting, TreeKey key)
{
    for (size_t i = 0; i < waiting->open.count; i++) {
        Lane *lane = waiting->open.items[i];
        lane->next = (Entry *)tree_seek(&lane->entries, key, &lane->filter);
    }
}

Entry *pass_peek(const Waiting *waiting)
{
    Entry *first = NULL;
    for (size_t i = 0; i < waiting->open.count; i++) {
        Entry *entry = waiting->open.items[i]->next;
        if (entry && (!first || tree_key_precedes(entry->node.key, first->node.key)))
            first = entry;
    }
    return first;
}

void pass_skip(Entry *entry)
{
    entry->lane->next = (Entry *)tree_next_passing(&entry->node, &entry->lane->filter);
}

void pass_close_lane(Waiting *waiting, Lane *lane)
{
    size_t i = 0;
    while (waiting->open.items[i] != lane)
        i++;
    waiting->open.items[i] = waiting->open.items[--waiting->open.count];
}

void pass_close_line(Waiting *waiting, const Line *line, const State *state, bool is_aligned)
{
    size_t kept = 0;
    for (size_t i = 0; i < waiting->open.count; i++) {
        Lane *lane = waiting->open.items[i];
        if (lane->line != line ||
            (state && walk_could_succeed(&(Attempt){
                          .state = state, .shape = lane->shape, .is_aligned = is_aligned})))
            waiting->open.items[kept++] = lane;
    }
    waiting->open.count = kept;
}

void pass_readmit_long_jobs(Waiting *waiting, TreeKey key)
{
    for (size_t i = 0; i < waiting->open.count; i++) {
        Lane *lane = waiting->open.items[i];
        if (lane->filter.short_limit == NEVER)
            continue;
        lane->filter.short_limit = NEVER;
        lane->filter.long_below = INT64_MAX;
        lane->next = (Entry *)tree_seek(&lane->entries, key, &lane->filter);
    }
}
