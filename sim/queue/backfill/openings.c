#include "sim/queue/backfill/openings.h"

/* One search for an opening. */
typedef struct {
    Openings *openings;
    Column *column;
    const Column *amount; /* for a job that asks for no memory, `column` again */
    const Attempt *attempt;
    const Reservation *reservation; /* the job's own, or NULL */
    Time limit;
    size_t wanted;   /* nodes */
    Time from, last; /* the starts that are still of interest */
} Quest;

/* The first start on a node, unless that is of no interest. */
INLINED Time start_on(const Quest *quest, uint32_t node)
{
    const Agenda *agenda = quest->openings->agenda;
    Time start = max_i64(quest->from, quest->column->roomy_from[node]);
    if (quest->attempt->memory > 0)
        start = max_i64(start,
                        agenda_find_memory(agenda, memory_needed_on(quest->attempt, node), node));
    return start <= quest->last
               ? page_find_start(&agenda->pages[node], start, quest->limit, quest->reservation)
               : NEVER;
}

/* Puts a candidate in its place. Once the last one wanted has a tie, another is no news. */
static void add_candidate(Quest *quest, Candidate candidate)
{
    Candidate *candidates = quest->openings->candidates.items;
    size_t *count = &quest->openings->candidates.count;
    size_t wanted = quest->wanted;
    size_t place = *count > wanted ? wanted : (*count)++;
    for (; place > 0 && candidates[place - 1].start > candidate.start; place--)
        candidates[place] = candidates[place - 1];
    candidates[place] = candidate;
    if (*count >= wanted)
        quest->last = candidates[wanted - 1].start;
    if (*count > wanted && candidates[wanted].start == quest->last)
        quest->last--;
}

/* Looks for the starts that come before their nodes' places in the order. */
APART static void search_gaps(Quest *quest)
{
    Column *column = quest->column;
    column->longest_gap = NOT_PUT_OFF;
    for (size_t i = 0; i < column->put_off.count; i++) {
        uint32_t node = column->put_off.items[i];
        if (column->gaps[node] >= quest->limit && quest->amount->roomy_from[node] <= quest->last) {
            column_measure_gap(column, quest->openings->agenda, node);
            Time start = start_on(quest, node);
            if (start <= quest->last && start < timetable_get(&column->order, node))
                add_candidate(quest, (Candidate){start, node});
        }
        column->longest_gap = max_i64(column->longest_gap, column->gaps[node]);
    }
}

static void search_group(Quest *quest, size_t group);

/* Looks for the other starts, on the nodes below a slot of the order. */
INLINED void search_slot(Quest *quest, size_t slot)
{
    const Timetable *order = &quest->column->order;
    if (slot < order->first_leaf) {
        search_group(quest, timetable_below(slot));
        return;
    }
    uint32_t node = (uint32_t)(slot - order->first_leaf);
    Time start = start_on(quest, node);
    if (start <= quest->last && start >= order->slots[slot])
        add_candidate(quest, (Candidate){start, node});
    column_put_off(quest->column, quest->openings->agenda, node);
}

/* The most promising slot goes first, and mostly rules out the others. */
static void search_group(Quest *quest, size_t group)
{
    const Time *with_room = &quest->column->order.slots[group];
    const Time *with_memory = &quest->amount->order.slots[group];
    Time bounds[TIMETABLE_GROUP];
#pragma GCC unroll 8
    for (size_t i = 0; i < TIMETABLE_GROUP; i++)
        bounds[i] = max_i64(with_room[i], with_memory[i]);
    size_t best = timetable_group_earliest(bounds);
    if (max_i64(bounds[best], quest->from) > quest->last)
        return;
    search_slot(quest, group + best);
    bounds[best] = NEVER;
    unsigned hopeful = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < TIMETABLE_GROUP; i++)
        hopeful |= (unsigned)(bounds[i] <= quest->last) << i;
    for (; hopeful != 0 && quest->from <= quest->last; hopeful &= hopeful - 1)
        if (bounds[word_lowest(hopeful)] <= quest->last)
            search_slot(quest, group + word_lowest(hopeful));
}

/* The first node in the order that is not booked beyond its place. Those before it are put off. */
static uint32_t find_first_in_order(Column *column, const Agenda *agenda)
{
    uint32_t first = timetable_earliest(&column->order);
    while (column_put_off(column, agenda, first))
        first = timetable_earliest(&column->order);
    return first;
}

/* Lists the nodes that could start first, in order: as many as are wanted, and one that ties. */
static void list_candidates(Quest *quest)
{
    Column *column = quest->column;
    uint32_t first = find_first_in_order(column, quest->openings->agenda);
    Time place = timetable_get(&column->order, first);
    quest->openings->candidates.count = 0;
    if (quest->limit <= column->longest_gap)
        search_gaps(quest);
    if (place > quest->last)
        return;
    if (quest->wanted == 1 && start_on(quest, first) == place &&
        timetable_has_no_tie(&column->order, first))
        add_candidate(quest, (Candidate){place, first});
    else
        search_group(quest, 0);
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
    const Shape *shape = quest->attempt->shape;
    const Candidate *candidates = openings->candidates.items;
    if (!shape->has_plain_room || !shape->demand.is_uniform || shape->reservation != NONE ||
        replay->state.short_nodes > 0 || replay->state.claims > 0 ||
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
    const Shape *shape = entry->lane->shape;
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL);
    Column *column = column_of_room(&openings->rooms, openings->agenda, shape);
    Quest quest = {.openings = openings,
                   .column = column,
                   .amount = attempt.memory > 0
                                 ? column_of_amount(&openings->amounts, openings->agenda, &attempt)
                                 : column,
                   .attempt = &attempt,
                   .reservation = agenda_reservation_of(openings->agenda, shape),
                   .limit = min_i64(entry->node.limit, ENDLESS),
                   .wanted = fewest_nodes(shape),
                   .from = reservations_next_start(replay, shape, from),
                   .last = last};
    if (!quest.column || !quest.amount ||
        !VECTOR_RESERVE(replay->arena, &openings->candidates, quest.wanted + 1) ||
        !VECTOR_RESERVE(replay->arena, &openings->chosen, quest.wanted))
        return false;

    /* A node that could start sooner than the others may be booked by the time that they can. */
    const Candidate *candidates = openings->candidates.items;
    *opening = (Opening){.start = NEVER};
    do {
        quest.last = last;
        list_candidates(&quest);
        if (openings->candidates.count < quest.wanted)
            return true;
        quest.from = candidates[quest.wanted - 1].start;
    } while (candidates[0].start < quest.from);

    openings->chosen.count = is_only_choice(&quest) ? quest.wanted : 0;
    for (size_t i = 0; i < openings->chosen.count; i++)
        openings->chosen.items[i] = candidates[i].node;
    *opening = (Opening){quest.from, openings->chosen};
    return true;
}
