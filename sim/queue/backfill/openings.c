#include "sim/queue/backfill/openings.h"

#include <string.h>

/* In a column, a time that has not been worked out. It is earlier than any other. */
enum { UNKNOWN = -1 };

/* Jobs whose amounts of memory agree in so many leading bits share a column. */
enum { AMOUNT_BITS = 3 };

/* So many nodes in a row share a floor, so that a search can pass over them together. */
enum { STRETCH = 32 };

static void forget_node(Columns *columns, uint32_t node)
{
    for (size_t i = 0; i < columns->made && i < MOST_COLUMNS; i++)
        columns->items[i].roomy_from[node] = UNKNOWN;
}

static void forget_touched(Openings *openings)
{
    Agenda *agenda = openings->agenda;
    uint32_t words = agenda->replay->cluster->node_words;
    if (!agenda->has_touched)
        return;
    FOR_EACH_BIT (node, agenda->touched, words) {
        forget_node(&openings->lanes, node);
        forget_node(&openings->amounts, node);
    }
    bits_clear(agenda->touched, words);
    agenda->has_touched = false;
}

/* NULL when memory runs out. */
static Column *column_of(Columns *columns, const Replay *replay, int64_t key)
{
    for (size_t i = 0; i < columns->made && i < MOST_COLUMNS; i++)
        if (columns->items[i].key == key)
            return &columns->items[i];
    size_t nodes = replay->cluster->nodes.count;
    Column *column = &columns->items[columns->made % MOST_COLUMNS];
    Time *times = column->roomy_from
                      ? column->roomy_from
                      : ARENA_NEW(replay->arena, Time, 2 * nodes + nodes / STRETCH + 1);
    if (!times)
        return NULL;
    for (size_t node = 0; node < nodes; node++)
        times[node] = UNKNOWN;
    *column = (Column){
        .key = key, .roomy_from = times, .soonest = times + nodes, .floors = times + 2 * nodes};
    columns->made++;
    return column;
}

static Column *column_of_lane(Openings *openings, const Lane *lane)
{
    const Agenda *agenda = openings->agenda;
    Column *column = column_of(&openings->lanes, agenda->replay, lane->number);
    if (!column)
        return NULL;
    Time least_limit = lane->entries.root->least_limit;
    size_t nodes = agenda->replay->cluster->nodes.count;
    if (column->edition != agenda->edition || least_limit < column->least_limit) {
        memcpy(column->soonest, column->roomy_from, nodes * sizeof(Time));
        memset(column->floors, 0, (nodes / STRETCH + 1) * sizeof(Time));
    }
    column->least_limit = least_limit;
    column->edition = agenda->edition;
    return column;
}

/* The column of a round amount that is no more than an attempt needs on any node. */
static Column *column_of_amount(Openings *openings, const Attempt *attempt)
{
    int64_t least = attempt->memory > 0 ? INT64_MAX : 0;
    for (size_t i = 0; least > 0 && i < attempt->shape->uses.count; i++)
        least = min_i64(least, attempt_least_memory(attempt, &attempt->shape->uses.items[i]));
    uint32_t dropped = max_u32(word_highest((Word)least | 1U) + 1, AMOUNT_BITS) - AMOUNT_BITS;
    return column_of(&openings->amounts, openings->agenda->replay,
                     (int64_t)((Word)least >> dropped << dropped));
}

/* One search for an opening. */
typedef struct {
    Openings *openings;
    Column *column, *amount;
    Attempt attempt;
    Time limit;
    size_t wanted; /* nodes */
} Quest;

/* The first start on a node from `from` on, unless that is after `last`. */
INLINED Time start_on(const Quest *quest, uint32_t node, Time from, Time last)
{
    const Agenda *agenda = quest->openings->agenda;
    const Page *page = &agenda->pages[node];
    Column *column = quest->column;
    if (column->roomy_from[node] == UNKNOWN)
        column->roomy_from[node] = agenda_find_room(agenda, &quest->attempt, node);
    if (quest->amount->roomy_from[node] == UNKNOWN)
        quest->amount->roomy_from[node] = agenda_find_memory(agenda, quest->amount->key, node);
    Time start = max_i64(column->soonest[node], column->roomy_from[node]);
    start = page_find_gap(page, max_i64(start, agenda->replay->now), column->least_limit);
    column->soonest[node] = start;
    if (start <= last && quest->attempt.memory > 0)
        start = max_i64(start,
                        agenda_find_memory(agenda, memory_needed_on(&quest->attempt, node), node));
    return start <= last ? page_find_gap(page, max_i64(start, from), quest->limit) : NEVER;
}

/* False if a node plainly has no start by `last`. That spares reading its page. */
INLINED bool may_start_on(const Quest *quest, uint32_t node, Time from, Time last)
{
    Time soonest = quest->column->soonest[node];
    Time start = max_i64(soonest, quest->amount->roomy_from[node]);
    const Outline *outline = &quest->openings->agenda->outlines[node];
    /* With no gap before the bookings, the page will put off `soonest` for the whole lane. */
    return start <= last && (soonest >= outline->start ||
                             outline_find_gap(outline, max_i64(start, from), quest->limit) <= last);
}

/* Puts a candidate in its place. Returns the latest start that is still of interest. */
static Time add_candidate(const Quest *quest, Candidate candidate, Time last)
{
    Candidate *candidates = quest->openings->candidates.items;
    size_t *count = &quest->openings->candidates.count;
    size_t place = *count > quest->wanted ? quest->wanted : (*count)++;
    for (; place > 0 && candidates[place - 1].start > candidate.start; place--)
        candidates[place] = candidates[place - 1];
    candidates[place] = candidate;
    return *count >= quest->wanted ? candidates[quest->wanted - 1].start : last;
}

/* Lists the nodes that could start first, in order: as many as are wanted, and one that ties. */
static void list_candidates(const Quest *quest, Time from, Time last)
{
    const Column *column = quest->column;
    uint32_t nodes = cluster_node_count(quest->attempt.state->cluster);
    quest->openings->candidates.count = 0;
    for (uint32_t first = 0; first < nodes; first += STRETCH) {
        if (column->floors[first / STRETCH] > last)
            continue;
        Time least = NEVER;
        for (uint32_t node = first, end = min_u32(nodes, first + STRETCH); node < end; node++) {
            Time start =
                may_start_on(quest, node, from, last) ? start_on(quest, node, from, last) : NEVER;
            if (start <= last)
                last = add_candidate(quest, (Candidate){start, node}, last);
            least = min_i64(least, column->soonest[node]);
        }
        column->floors[first / STRETCH] = least;
    }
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
    Quest quest = {.openings = openings,
                   .column = column_of_lane(openings, entry->lane),
                   .attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL),
                   .limit = min_i64(entry->node.limit, ENDLESS),
                   .wanted = fewest_nodes(entry->lane->shape)};
    quest.amount = column_of_amount(openings, &quest.attempt);
    if (!quest.column || !quest.amount ||
        !VECTOR_RESERVE(replay->arena, &openings->candidates, quest.wanted + 1) ||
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
