#include "sim/queue/backfill/quest.h"

#include "model/base/select.h"

/* The first start on a node, unless that is of no interest. */
INLINED Time start_on(const Quest *quest, uint32_t node)
{
    const Agenda *agenda = quest->agenda;
    Time start = max_i64(quest->from, quest->column->roomy_from[node]);
    if (quest->needs_more_cpus)
        start = max_i64(start,
                        agenda_find_cpus(agenda, millicpus_needed_on(quest->attempt, node), node));
    if (quest->attempt->memory > 0)
        start = max_i64(start,
                        agenda_find_memory(agenda, memory_needed_on(quest->attempt, node), node));
    return start <= quest->last
               ? page_find_start(&agenda->pages[node], start, quest->limit, quest->reservation)
               : NEVER;
}

static inline void push(Candidate *heap, size_t count, Candidate candidate)
{
    size_t place = count;
    for (; place > 0 && heap[(place - 1) / 2].start < candidate.start; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = candidate;
}

/* Puts a candidate in place of the latest, and returns that. */
static inline Candidate oust(Candidate *heap, size_t count, Candidate candidate)
{
    Candidate latest = heap[0];
    size_t place = 0;
    for (size_t below; (below = 2 * place + 1) < count; place = below) {
        below += below + 1 < count && heap[below + 1].start > heap[below].start;
        if (heap[below].start <= candidate.start)
            break;
        heap[place] = heap[below];
    }
    heap[place] = candidate;
    return latest;
}

/* Once the last one wanted has a tie, another is no news. */
static void add_candidate(Quest *quest, Candidate candidate)
{
    Candidate *heap = quest->candidates;
    size_t wanted = quest->wanted;
    if (quest->count < wanted) {
        push(heap, quest->count++, candidate);
        quest->last = quest->count == wanted ? heap[0].start : quest->last;
        return;
    }
    heap[wanted] = candidate.start < heap[0].start ? oust(heap, wanted, candidate) : candidate;
    quest->count = wanted + 1;
    quest->last = heap[0].start - (heap[wanted].start == heap[0].start);
}

/* Looks for the starts that come before their nodes' places in the order. */
APART static void search_gaps(Quest *quest)
{
    Column *column = quest->column;
    column->longest_gap = NOT_PUT_OFF;
    for (size_t i = 0; i < column->put_off.count; i++) {
        uint32_t node = column->put_off.items[i];
        if (column->gaps[node] >= quest->limit && quest->amount->roomy_from[node] <= quest->last) {
            column_measure_gap(column, quest->agenda, node);
            Time start = start_on(quest, node);
            if (start <= quest->last && start < timetable_get(&column->order, node))
                add_candidate(quest, (Candidate){start, node});
        }
        column->longest_gap = max_i64(column->longest_gap, column->gaps[node]);
    }
}

/* Apart from those in gaps, no start on the nodes below a slot of the order comes before this. */
INLINED Time bound_at(const Quest *quest, size_t slot)
{
    return max_i64(quest->column->order.slots[slot], quest->amount->order.slots[slot]);
}

/* A bit for each slot of a group whose bound is of interest. */
INLINED Word hopeful_slots(const Quest *quest, size_t group)
{
    Word hopeful = 0;
#pragma GCC unroll 8
    for (size_t i = TIMETABLE_GROUP; i-- > 0;)
        hopeful = 2 * hopeful + (bound_at(quest, group + i) <= quest->last);
    return hopeful;
}

/* Looks for a start that is in no gap, on the node that a slot of the order stands for. */
INLINED void search_leaf(Quest *quest, size_t slot)
{
    const Timetable *order = &quest->column->order;
    uint32_t node = (uint32_t)(slot - order->first_leaf);
    Time start = start_on(quest, node);
    if (start <= quest->last && start >= order->slots[slot])
        add_candidate(quest, (Candidate){start, node});
    column_put_off(quest->column, quest->agenda, node);
}

/*
 * Searches below some slots of a group, from left to right. A bound is weak if one node has the
 * room and another the memory, so most groups below prove hopeless, and are not worth ranking.
 */
static void sweep_slots(Quest *quest, size_t group, Word slots)
{
    bool are_leaves = group >= quest->column->order.first_leaf;
    for (; slots != 0 && quest->from <= quest->last; slots &= slots - 1) {
        size_t slot = group + word_lowest(slots);
        if (bound_at(quest, slot) > quest->last)
            continue;
        if (are_leaves) {
            search_leaf(quest, slot);
            continue;
        }
        Word below = hopeful_slots(quest, timetable_below(slot));
        if (below != 0)
            sweep_slots(quest, timetable_below(slot), below);
    }
}

/* The most promising slot goes first, and mostly rules out the others. */
static void search_group(Quest *quest, size_t group)
{
    Time bounds[TIMETABLE_GROUP];
#pragma GCC unroll 8
    for (size_t i = 0; i < TIMETABLE_GROUP; i++)
        bounds[i] = bound_at(quest, group + i);
    size_t best = timetable_group_earliest(bounds);
    if (max_i64(bounds[best], quest->from) > quest->last)
        return;
    if (group >= quest->column->order.first_leaf)
        search_leaf(quest, group + best);
    else
        search_group(quest, timetable_below(group + best));
    Word others = hopeful_slots(quest, group) & ~((Word)1 << best);
    if (others != 0)
        sweep_slots(quest, group, others);
}

/* The first node in the order that is not booked beyond its place. Those before it are put off. */
static uint32_t find_first_in_order(Column *column, const Agenda *agenda)
{
    uint32_t first = timetable_earliest(&column->order);
    while (column_put_off(column, agenda, first))
        first = timetable_earliest(&column->order);
    return first;
}

/* Keeps the candidates that start by `last`, of so many, and returns how many they are. */
static size_t keep_timely(Quest *quest, size_t count)
{
    Candidate *candidates = quest->candidates;
    const Time last = quest->last;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Candidate candidate = candidates[kept] = candidates[i];
        kept += candidate.start <= last;
    }
    return kept;
}

/* Swaps a candidate that starts at `last` into a place. The first is taken only for itself. */
static void bring_latest(Quest *quest, size_t place)
{
    Candidate *candidates = quest->candidates;
    size_t latest = place == 0 ? 0 : 1;
    while (candidates[latest].start != quest->last)
        latest++;
    Candidate moved = candidates[place];
    candidates[place] = candidates[latest];
    candidates[latest] = moved;
}

/* For much of the cluster, the order and a heap would only be in the way. */
APART static void list_by_scanning(Quest *quest, uint32_t nodes)
{
    size_t count = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        Time start = quest->starts[count] = start_on(quest, node);
        quest->candidates[count] = (Candidate){start, node};
        count += start <= quest->last;
    }
    quest->count = count;
    if (count < quest->wanted)
        return;
    quest->last = select_rank(quest->starts, count, quest->wanted - 1);
    quest->count = min_u64(keep_timely(quest, count), quest->wanted + 1);
    bring_latest(quest, 0);
    if (quest->count > quest->wanted)
        bring_latest(quest, quest->wanted);
}

void quest_list(Quest *quest)
{
    uint32_t nodes = cluster_node_count(quest->agenda->replay->cluster);
    if (quest->wanted >= FEWEST_FOR_SCAN && quest->wanted * NODES_PER_WANTED >= nodes) {
        list_by_scanning(quest, nodes);
        return;
    }
    Column *column = quest->column;
    uint32_t first = find_first_in_order(column, quest->agenda);
    Time place = timetable_get(&column->order, first);
    quest->count = 0;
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

void quest_list_among(Quest *quest, NodeBatches nodes, size_t least)
{
    size_t hopeful = 0;
    for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++)
        hopeful += word_count(batch->bits);
    quest->count = 0;
    for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++) {
        for (Word left = batch->bits; left != 0 && hopeful >= least; left &= left - 1) {
            uint32_t node = batch->word * WORD_BITS + word_lowest(left);
            Time start = start_on(quest, node);
            if (start <= quest->last)
                add_candidate(quest, (Candidate){start, node});
            else
                hopeful--;
        }
    }
}

bool quest_start_together(const Quest *quest)
{
    for (size_t i = quest->wanted - 1; i > 0; i--) {
        const Page *page = &quest->agenda->pages[quest->candidates[i].node];
        if (page_find_start(page, quest->from, quest->limit, quest->reservation) != quest->from)
            return false;
    }
    return true;
}
