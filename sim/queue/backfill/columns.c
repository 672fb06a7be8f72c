#include "sim/queue/backfill/columns.h"

/* Jobs whose amounts agree in so many leading bits share a column. Each one costs upkeep. */
enum { CPU_BITS = 2, MEMORY_BITS = 3 };

/* A column has a cell for each node, so a small cluster can afford more. */
enum { CELLS = 1U << 21U, FEWEST_COLUMNS = 48, MOST_COLUMNS = 512 };

static inline int64_t keep_leading_bits(int64_t amount, uint32_t bits)
{
    uint32_t dropped = max_u32(word_highest((Word)amount | 1U) + 1, bits) - bits;
    return (int64_t)((Word)amount >> dropped << dropped);
}

INLINED Time find_room(ColumnKey key, const Agenda *agenda, uint32_t node)
{
    if (!key.shape)
        return agenda_find_memory(agenda, key.amount, node);
    Time from = agenda_find_room(agenda, key.shape, key.amount, node);
    if (LIKELY(key.reach == 0))
        return from;
    const Reservation *own = reservation_of(agenda->replay->cluster, key.shape);
    Time begun_by = agenda->milestones.items[key.reach - 1]->start;
    return max_i64(from, page_reserved_until(&agenda->pages[node], begun_by, own));
}

static void take_back_put_off(Column *column, const Agenda *agenda)
{
    while (column->put_off.count > 0) {
        uint32_t node = column->put_off.items[--column->put_off.count];
        timetable_advance(&column->order, node, column->roomy_from[node]);
        column->gaps[node] = NOT_PUT_OFF;
    }
    column->longest_gap = NOT_PUT_OFF;
    column->edition = agenda->edition;
}

static void work_out(Column *column, const Agenda *agenda)
{
    uint32_t nodes = cluster_node_count(agenda->replay->cluster);
    take_back_put_off(column, agenda);
    const Word *eligible = column->key.shape ? column->key.shape->eligible : NULL;
    for (uint32_t node = 0; node < nodes; node++)
        column->roomy_from[node] =
            !eligible || bits_has(eligible, node) ? find_room(column->key, agenda, node) : NEVER;
    timetable_fill(&column->order, column->roomy_from, nodes);
    column->touches = agenda->touches;
}

APART static void catch_up(Column *column, const Agenda *agenda)
{
    if (agenda->touches - column->touches > agenda->ring_size)
        work_out(column, agenda);
    if (column->edition != agenda->edition)
        take_back_put_off(column, agenda);
    const Word *eligible = column->key.shape ? column->key.shape->eligible : NULL;
    for (uint64_t touch = column->touches; touch < agenda->touches; touch++) {
        uint32_t node = *agenda_touched(agenda, touch);
        if (eligible && !bits_has(eligible, node))
            continue;
        Time from = find_room(column->key, agenda, node);
        if (from != column->roomy_from[node])
            timetable_set(&column->order, node, from);
        column->roomy_from[node] = from;
    }
    column->touches = agenda->touches;
}

static bool init_column(Column *column, Arena *arena, size_t nodes)
{
    column->roomy_from = ARENA_NEW(arena, Time, nodes);
    column->gaps = ARENA_NEW(arena, Time, nodes);
    for (size_t node = 0; column->gaps && node < nodes; node++)
        column->gaps[node] = NOT_PUT_OFF;
    return column->roomy_from && column->gaps && timetable_init(&column->order, arena, nodes) &&
           VECTOR_RESERVE(arena, &column->put_off, nodes);
}

APART static Column *add_column(Columns *columns, const Agenda *agenda, ColumnKey key)
{
    const Replay *replay = agenda->replay;
    uint32_t nodes = cluster_node_count(replay->cluster);
    if (columns->most == 0)
        columns->most = min_u32(max_u32(CELLS / nodes, FEWEST_COLUMNS), MOST_COLUMNS);
    Column fresh = {0};
    if (columns->made < columns->most && !(init_column(&fresh, replay->arena, nodes) &&
                                           VECTOR_PUSH(replay->arena, &columns->kept, fresh)))
        return NULL;
    Column *column = &columns->kept.items[columns->made % columns->most];
    columns->made++;
    column->key = key;
    work_out(column, agenda);
    return column;
}

static inline bool has_key(const Column *column, ColumnKey key)
{
    return column->key.amount == key.amount &&
           (!key.shape || (column->key.reach == key.reach &&
                           agenda_finds_same_room(column->key.shape, key.shape)));
}

/* Tries the column at `*place` first, and sets that to where it found one. */
INLINED Column *column_of(Columns *columns, const Agenda *agenda, ColumnKey key, uint32_t *place)
{
    Column *kept = columns->kept.items;
    if (*place >= columns->kept.count || !has_key(&kept[*place], key)) {
        uint32_t i = 0;
        while (i < columns->kept.count && !has_key(&kept[i], key))
            i++;
        if (i == columns->kept.count)
            return add_column(columns, agenda, key);
        *place = i;
    }
    Column *column = &kept[*place];
    if (column->touches < agenda->touches || column->edition != agenda->edition)
        catch_up(column, agenda);
    return column;
}

/* Once columns have had to be replaced, only the first milestone counts, so fewer are needed. */
static size_t milestones_reached(const Columns *reaching, const Agenda *agenda, Time limit)
{
    size_t reached = 0;
    while (reached < agenda->milestones.count &&
           reservation_is_reached(agenda->milestones.items[reached], agenda->replay->now, limit))
        reached++;
    return reaching->made > reaching->most ? min_u64(reached, 1) : reached;
}

Column *column_of_room(RoomColumns *rooms, const Agenda *agenda, const Entry *entry)
{
    const Shape *shape = entry->lane->shape;
    int64_t cpus = keep_leading_bits(shape->least_node_millicpus / MILLI, CPU_BITS);
    ColumnKey key = {.shape = shape,
                     .amount = cpus * MILLI,
                     .reach = milestones_reached(&rooms->reaching, agenda, entry->limit)};
    return column_of(key.reach > 0 ? &rooms->reaching : &rooms->plain, agenda, key,
                     &entry->lane->last_column);
}

Column *column_of_amount(Columns *amounts, const Agenda *agenda, const Attempt *attempt)
{
    ColumnKey key = {.amount =
                         keep_leading_bits(attempt_least_memory_anywhere(attempt), MEMORY_BITS)};
    return column_of(amounts, agenda, key, &(uint32_t){0});
}

void column_move(Column *column, const Agenda *agenda, uint32_t node, Time place)
{
    if (column->gaps[node] == NOT_PUT_OFF)
        column->put_off.items[column->put_off.count++] = node;
    column_measure_gap(column, agenda, node);
    column->longest_gap = max_i64(column->longest_gap, column->gaps[node]);
    timetable_set(&column->order, node, place);
}
