#include "sim/queue/backfill/openings.h"

#include <string.h>

/* In a column, a time that has not been worked out. It is earlier than any other. */
enum { UNKNOWN = -1 };

static void forget_touched(Openings *openings)
{
    Agenda *agenda = openings->agenda;
    uint32_t words = agenda->replay->cluster->node_words;
    if (!agenda->has_touched)
        return;
    FOR_EACH_BIT (node, agenda->touched, words)
        for (size_t i = 0; i < openings->columns_made && i < MOST_COLUMNS; i++)
            openings->columns[i].roomy_from[node] = UNKNOWN;
    bits_clear(agenda->touched, words);
    agenda->has_touched = false;
}

static Column *add_column(Openings *openings, const Lane *lane)
{
    size_t nodes = openings->agenda->replay->cluster->nodes.count;
    Column *column = &openings->columns[openings->columns_made % MOST_COLUMNS];
    Time *times = column->lane ? column->roomy_from
                               : ARENA_NEW(openings->agenda->replay->arena, Time, 2 * nodes);
    if (!times)
        return NULL;
    for (size_t node = 0; node < nodes; node++)
        times[node] = UNKNOWN;
    *column = (Column){lane, times, times + nodes, 0};
    openings->columns_made++;
    return column;
}

/* NULL when memory runs out. */
static Column *column_of(Openings *openings, const Lane *lane)
{
    Column *column = openings->columns;
    while (column < openings->columns + MOST_COLUMNS && column->lane && column->lane != lane)
        column++;
    if (column == openings->columns + MOST_COLUMNS || !column->lane)
        column = add_column(openings, lane);
    if (column && column->edition != openings->agenda->edition) {
        memcpy(column->soonest, column->roomy_from,
               openings->agenda->replay->cluster->nodes.count * sizeof(Time));
        column->edition = openings->agenda->edition;
    }
    return column;
}

/* One search for an opening. */
typedef struct {
    Openings *openings;
    Column *column;
    Attempt attempt;
    Time limit;
    Time least_limit; /* in the lane */
    size_t wanted;    /* nodes */
} Quest;

/* The first start on a node from `from` on, unless that is after `last`. */
INLINED Time start_on(const Quest *quest, uint32_t node, Time from, Time last)
{
    const Page *page = &quest->openings->agenda->pages[node];
    Column *column = quest->column;
    if (column->roomy_from[node] == UNKNOWN)
        column->roomy_from[node] = agenda_find_room(quest->openings->agenda, &quest->attempt, node);
    Time start = max_i64(column->soonest[node], column->roomy_from[node]);
    start = page_find_gap(page, max_i64(start, quest->openings->agenda->replay->now),
                          quest->least_limit);
    column->soonest[node] = start;
    if (start <= last && quest->attempt.memory > 0)
        start = max_i64(start, page_find_memory(page, &quest->attempt, node));
    return start <= last ? page_find_gap(page, max_i64(start, from), quest->limit) : NEVER;
}

/* Lists the nodes that could start first, in order: as many as are wanted, and one that ties. */
static void list_candidates(const Quest *quest, Time from, Time last)
{
    Candidate *candidates = quest->openings->candidates.items;
    const Time *soonest = quest->column->soonest;
    size_t count = 0;
    for (uint32_t node = 0, end = cluster_node_count(quest->attempt.state->cluster); node < end;
         node++) {
        if (soonest[node] > last)
            continue;
        Time start = start_on(quest, node, from, last);
        if (start > last)
            continue;
        size_t place = count > quest->wanted ? quest->wanted : count++;
        for (; place > 0 && candidates[place - 1].start > start; place--)
            candidates[place] = candidates[place - 1];
        candidates[place] = (Candidate){start, node};
        if (count >= quest->wanted)
            last = candidates[quest->wanted - 1].start;
    }
    quest->openings->candidates.count = count;
}

static size_t fewest_nodes(const Shape *shape)
{
    int64_t widest = 1;
    for (size_t i = 0; !shape->demand.is_uniform && i < shape->uses.count; i++)
        widest = max_i64(widest, shape->uses.items[i].hardware->cpus);
    return (size_t)max_i64(shape->demand.min_nodes, divide_up(shape->demand.tasks, widest));
}

static bool is_only_choice(const Quest *quest)
{
    const Openings *openings = quest->openings;
    const Replay *replay = openings->agenda->replay;
    const Shape *shape = quest->attempt.shape;
    const Candidate *candidates = openings->candidates.items;
    if (!shape->has_plain_room || !shape->demand.is_uniform || shape->reservation != NONE ||
        replay->reservations.has_any || replay->state.short_nodes > 0 || replay->state.claims > 0 ||
        (openings->candidates.count > quest->wanted &&
         candidates[quest->wanted].start == candidates[0].start))
        return false;
    for (size_t i = 0; i < quest->wanted; i++)
        if (!agenda_is_evident(openings->agenda, candidates[i].node))
            return false;
    return true;
}

bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening)
{
    Replay *replay = openings->agenda->replay;
    forget_touched(openings);
    Quest quest = {openings,
                   column_of(openings, entry->lane),
                   placer_attempt(&replay->placer, entry, &replay->state, NULL),
                   entry->node.limit,
                   entry->lane->entries.root->least_limit,
                   fewest_nodes(entry->lane->shape)};
    if (!quest.column || !VECTOR_RESERVE(replay->arena, &openings->candidates, quest.wanted + 1) ||
        !VECTOR_RESERVE(replay->arena, &openings->chosen, quest.wanted))
        return false;

    /* A node that could start sooner than the others may be booked by the time that they can. */
    const Candidate *candidates = openings->candidates.items;
    *opening = (Opening){.start = NEVER};
    do {
        list_candidates(&quest, from, last);
        if (openings->candidates.count < quest.wanted)
            return true;
        from = candidates[quest.wanted - 1].start;
    } while (candidates[0].start < from);

    openings->chosen.count = is_only_choice(&quest) ? quest.wanted : 0;
    for (size_t i = 0; i < openings->chosen.count; i++)
        openings->chosen.items[i] = candidates[i].node;
    *opening = (Opening){from, openings->chosen};
    return true;
}
