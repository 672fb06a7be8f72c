#include "sim/queue/backfill/agenda.h"

#include <string.h>

#include "model/base/hints.h"
#include "model/chunk_search.h"

/* What a running job holds on one node. */
typedef struct {
    Time until;
    int64_t memory;
    const Share *share;
} Tenancy;

typedef struct {
    Time start, end;
} Stretch;

/* Both in time order. */
typedef struct {
    VECTOR(Tenancy) tenancies;
    VECTOR(Stretch) bookings;
} Page;

/* What is known about one lane, by node. */
typedef struct {
    const Lane *lane;
    Time *roomy_from; /* when it has the CPUs and GPUs, whatever is booked; or UNKNOWN */
    Time *soonest;    /* no job of the lane starts there before this... */
    uint64_t plan;    /* ...under these bookings */
} Column;

typedef struct {
    Time start;
    uint32_t node;
} Candidate;

enum { UNKNOWN = -1, MOST_COLUMNS = 32 };

struct Agenda {
    Replay *replay;
    Page *pages; /* by node */
    NodeList booked;
    uint64_t plan; /* counts the times that the bookings were dropped, from 1 */
    Column columns[MOST_COLUMNS];
    size_t columns_made; /* past the most, each new one takes the place of the oldest */
    VECTOR(Candidate) candidates;
    NodeList chosen;
};

void agenda_touch_node(Agenda *agenda, uint32_t node)
{
    for (size_t i = 0; i < agenda->columns_made && i < MOST_COLUMNS; i++)
        agenda->columns[i].roomy_from[node] = UNKNOWN;
}

bool agenda_add_job(Agenda *agenda, const Job *job)
{
    FOR_EACH_SHARE (share, &job->placement) {
        Page *page = &agenda->pages[share->node];
        Tenancy tenancy = {job->by_deadline.key.major, share->memory, share};
        if (!VECTOR_PUSH(agenda->replay->arena, &page->tenancies, tenancy))
            return false;
        Tenancy *place = &page->tenancies.items[page->tenancies.count - 1];
        for (; place > page->tenancies.items && place[-1].until > tenancy.until; place--)
            *place = place[-1];
        *place = tenancy;
        agenda_touch_node(agenda, share->node);
    }
    return true;
}

void agenda_remove_job(Agenda *agenda, const Job *job)
{
    FOR_EACH_SHARE (share, &job->placement) {
        Page *page = &agenda->pages[share->node];
        size_t kept = 0;
        for (size_t i = 0; i < page->tenancies.count; i++)
            if (page->tenancies.items[i].share != share)
                page->tenancies.items[kept++] = page->tenancies.items[i];
        page->tenancies.count = kept;
        agenda_touch_node(agenda, share->node);
    }
}

Agenda *agenda_new(Replay *replay, const Outlook *outlook)
{
    Agenda *agenda = ARENA_NEW(replay->arena, Agenda, 1);
    Page *pages = ARENA_NEW(replay->arena, Page, replay->cluster->nodes.count);
    if (!agenda || !pages)
        return NULL;
    *agenda = (Agenda){.replay = replay, .pages = pages, .plan = 1};
    for (TreeNode *node = outlook->running.end[BEFORE]; node; node = tree_step(node, AFTER))
        if (!agenda_add_job(agenda, outlook_job(node)))
            return NULL;
    return agenda;
}

bool agenda_book(Agenda *agenda, uint32_t node, Time start, Time end)
{
    Arena *arena = agenda->replay->arena;
    Page *page = &agenda->pages[node];
    if ((page->bookings.count == 0 && !VECTOR_PUSH(arena, &agenda->booked, node)) ||
        !VECTOR_RESERVE(arena, &page->bookings, page->bookings.count + 1))
        return false;
    Stretch *place = &page->bookings.items[page->bookings.count++];
    for (; place > page->bookings.items && place[-1].end > start; place--)
        *place = place[-1];
    *place = (Stretch){start, end};
    return true;
}

void agenda_clear_bookings(Agenda *agenda)
{
    while (agenda->booked.count > 0)
        agenda->pages[agenda->booked.items[--agenda->booked.count]].bookings.count = 0;
    agenda->plan++;
}

/* Whether one word says which GPUs are free, and by itself which chunks are. */
static bool has_evident_chunks(const Hardware *hardware)
{
    return hardware->any_domain == 0 && hardware->gpu_words == 1 && !hardware->domains->device_at;
}

/* What will be free on a node. In doubt it errs towards more. */
typedef struct {
    int64_t millicpus;
    uint32_t gpu_count;
    Word gpus;
} Vacancy;

static bool has_gpus_for(const Attempt *attempt, const PoolUse *use, const Vacancy *vacancy)
{
    const Domain *domain = use->hardware->domains;
    if (use->gpu_milli > 0 || vacancy->gpu_count < use->least_gpu_sum)
        return use->gpu_milli > 0;
    if (!attempt->is_aligned || use->chunk_level == NONE || attempt->shape->demand.is_whole_node ||
        !has_evident_chunks(use->hardware))
        return true;
    return use->chunk_level < (domain->patterns ? domain->patterns[vacancy->gpus].levels
                                                : chunk_levels(domain, &vacancy->gpus));
}

/* When a node will have the CPUs and GPUs for an attempt: 0 if it has, or NEVER. */
APART static Time find_room(const Agenda *agenda, const Attempt *attempt, uint32_t index)
{
    const NodeState *node = &attempt->state->nodes[index];
    const Demand *demand = &attempt->shape->demand;
    if (!node->in_service || !bits_has(attempt->shape->eligible, index))
        return NEVER;
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    Vacancy vacancy = {node->free_millicpus, node->domains[node->hardware->any_domain].free,
                       node->free_gpus[0]};
    const Tenancy *tenancies = agenda->pages[index].tenancies.items;
    size_t count = agenda->pages[index].tenancies.count;
    size_t ended = 0;
    for (; vacancy.millicpus < use->least_millicpus || (demand->is_whole_node && ended < count) ||
           !has_gpus_for(attempt, use, &vacancy);
         ended++) {
        if (ended == count)
            return NEVER;
        const Share *share = tenancies[ended].share;
        vacancy.millicpus += share->millicpus;

        vacancy.gpu_count += share->gpu_count;
        vacancy.gpus |= share->gpus[0];
    }
    return ended > 0 ? tenancies[ended - 1].until : 0;
}

/* The same for the memory, on an eligible node. */
INLINED Time find_memory(const Page *page, const Attempt *attempt, uint32_t index)
{
    const NodeState *node = &attempt->state->nodes[index];
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    int64_t lack =
        attempt_memory(attempt, use->hardware, use->least_millicpus, use->least_gpu_sum) -
        node->free_memory - node->shortfall.memory;
    Time from = 0;
    for (size_t i = 0; lack > 0 && i < page->tenancies.count; i++) {
        lack -= page->tenancies.items[i].memory;
        from = page->tenancies.items[i].until;
    }
    return lack > 0 ? NEVER : from;
}

/* Whether find_room() has no doubt about a node, for a shape with plain room. */
static bool is_evident(const Agenda *agenda, uint32_t index)
{
    const Page *page = &agenda->pages[index];
    for (size_t i = 0; i < page->tenancies.count; i++)
        if (page->tenancies.items[i].share->gpu_milli > 0)
            return false;
    return has_evident_chunks(agenda->replay->state.nodes[index].hardware);
}

/* The first time from `start` on at which a node is not booked for a job with this limit. */
INLINED Time find_gap(const Page *page, Time start, Time limit)
{
    limit = min_i64(limit, ENDLESS);
    for (size_t i = 0; i < page->bookings.count; i++) {
        const Stretch *booking = &page->bookings.items[i];
        if (booking->start - start >= limit)
            break;
        start = max_i64(start, booking->end);
    }
    return start;
}

static Column *add_column(Agenda *agenda, const Lane *lane)
{
    size_t nodes = agenda->replay->cluster->nodes.count;
    Column *column = &agenda->columns[agenda->columns_made % MOST_COLUMNS];
    Time *times =
        column->lane ? column->roomy_from : ARENA_NEW(agenda->replay->arena, Time, 2 * nodes);
    if (!times)
        return NULL;
    for (size_t node = 0; node < nodes; node++)
        times[node] = UNKNOWN;
    *column = (Column){lane, times, times + nodes, 0};
    agenda->columns_made++;
    return column;
}

/* NULL when memory runs out. */
static Column *column_of(Agenda *agenda, const Lane *lane)
{
    Column *column = agenda->columns;
    while (column < agenda->columns + MOST_COLUMNS && column->lane && column->lane != lane)
        column++;
    if (column == agenda->columns + MOST_COLUMNS || !column->lane)
        column = add_column(agenda, lane);
    if (column && column->plan != agenda->plan) {
        memcpy(column->soonest, column->roomy_from,
               agenda->replay->cluster->nodes.count * sizeof(Time));
        column->plan = agenda->plan;
    }
    return column;
}

/* One search for an opening. */
typedef struct {
    Agenda *agenda;
    Column *column;
    Attempt attempt;
    Time limit;
    Time least_limit; /* in the lane */
    size_t wanted;    /* nodes */
} Quest;

/* The first start on a node from `from` on, unless that is after `last`. */
INLINED Time start_on(const Quest *quest, uint32_t node, Time from, Time last)
{
    const Page *page = &quest->agenda->pages[node];
    Column *column = quest->column;
    if (column->roomy_from[node] == UNKNOWN)
        column->roomy_from[node] = find_room(quest->agenda, &quest->attempt, node);
    Time start = max_i64(column->soonest[node], column->roomy_from[node]);
    start = find_gap(page, max_i64(start, quest->agenda->replay->now), quest->least_limit);
    column->soonest[node] = start;
    if (start <= last && quest->attempt.memory > 0)
        start = max_i64(start, find_memory(page, &quest->attempt, node));
    return start <= last ? find_gap(page, max_i64(start, from), quest->limit) : NEVER;
}

/* Lists the nodes that could start first, in that order: as many as are wanted, and one that ties.
 */
static void list_candidates(const Quest *quest, Time from, Time last)
{
    Candidate *candidates = quest->agenda->candidates.items;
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
    quest->agenda->candidates.count = count;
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
    const Agenda *agenda = quest->agenda;
    const Replay *replay = agenda->replay;
    const Shape *shape = quest->attempt.shape;
    const Candidate *candidates = agenda->candidates.items;
    if (!shape->has_plain_room || !shape->demand.is_uniform || shape->reservation != NONE ||
        replay->reservations.has_any || replay->state.short_nodes > 0 || replay->state.claims > 0 ||
        (agenda->candidates.count > quest->wanted &&
         candidates[quest->wanted].start == candidates[0].start))
        return false;
    for (size_t i = 0; i < quest->wanted; i++)
        if (!is_evident(agenda, candidates[i].node))
            return false;
    return true;
}

bool agenda_find_opening(Agenda *agenda, const Entry *entry, Time from, Time last, Opening *opening)
{
    Replay *replay = agenda->replay;
    Quest quest = {agenda,
                   column_of(agenda, entry->lane),
                   placer_attempt(&replay->placer, entry, &replay->state, NULL),
                   entry->node.limit,
                   entry->lane->entries.root->least_limit,
                   fewest_nodes(entry->lane->shape)};
    if (!quest.column || !VECTOR_RESERVE(replay->arena, &agenda->candidates, quest.wanted + 1) ||
        !VECTOR_RESERVE(replay->arena, &agenda->chosen, quest.wanted))
        return false;

    /* A node that could start sooner than the others may be booked by the time that they can. */
    const Candidate *candidates = agenda->candidates.items;
    *opening = (Opening){.start = NEVER};
    do {
        list_candidates(&quest, from, last);
        if (agenda->candidates.count < quest.wanted)
            return true;
        from = candidates[quest.wanted - 1].start;
    } while (candidates[0].start < from);

    agenda->chosen.count = is_only_choice(&quest) ? quest.wanted : 0;
    for (size_t i = 0; i < agenda->chosen.count; i++)
        agenda->chosen.items[i] = candidates[i].node;
    *opening = (Opening){from, agenda->chosen};
    return true;
}
