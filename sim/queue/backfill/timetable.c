#include "sim/queue/backfill/timetable.h"

static size_t above(size_t slot)
{
    return slot / TIMETABLE_GROUP - 1;
}

static inline void summarise(Timetable table, size_t slot)
{
    size_t earliest = timetable_below(slot);
    earliest += timetable_group_earliest(&table.slots[earliest]);
    table.slots[slot] = table.slots[earliest];
    table.nodes[slot] = table.nodes[earliest];
}

bool timetable_init(Timetable *table, Arena *arena, size_t nodes)
{
    table->first_leaf = 0;
    for (size_t leaves = TIMETABLE_GROUP; leaves < nodes; leaves *= TIMETABLE_GROUP)
        table->first_leaf += leaves;
    table->count =
        table->first_leaf + (size_t)divide_up((int64_t)nodes, TIMETABLE_GROUP) * TIMETABLE_GROUP;
    table->slots = ARENA_NEW(arena, Time, table->count);
    table->nodes = ARENA_NEW(arena, uint32_t, table->count);
    if (!table->slots || !table->nodes)
        return false;
    for (size_t slot = 0; slot < table->count; slot++)
        table->slots[slot] = NEVER;
    for (size_t node = 0; node < nodes; node++)
        table->nodes[table->first_leaf + node] = (uint32_t)node;
    return true;
}

void timetable_fill(const Timetable *table, const Time *times, size_t nodes)
{
    for (size_t node = 0; node < nodes; node++)
        table->slots[table->first_leaf + node] = times[node];
    for (size_t slot = above(table->count); slot-- > 0;)
        summarise(*table, slot);
}

void timetable_set(const Timetable *table, uint32_t node, Time time)
{
    size_t slot = table->first_leaf + node;
    table->slots[slot] = time;
    while (slot >= TIMETABLE_GROUP) {
        slot = above(slot);
        summarise(*table, slot);
    }
}

void timetable_advance(const Timetable *table, uint32_t node, Time time)
{
    for (size_t slot = table->first_leaf + node; time < table->slots[slot]; slot = above(slot)) {
        table->slots[slot] = time;
        table->nodes[slot] = node;
        if (slot < TIMETABLE_GROUP)
            break;
    }
}

bool timetable_has_no_tie(const Timetable *table, uint32_t earliest)
{
    Time time = timetable_get(table, earliest);
    for (size_t slot = table->first_leaf + earliest;; slot = above(slot)) {
        const Time *group = &table->slots[slot - slot % TIMETABLE_GROUP];
        unsigned equal = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < TIMETABLE_GROUP; i++)
            equal += group[i] == time;
        if (equal > 1 || slot < TIMETABLE_GROUP)
            return equal == 1;
    }
}
