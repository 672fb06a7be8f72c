#include "sim/queue/backfill/agenda.h"

#include "model/chunk_search.h"

/* Following one change costs about as much as looking at so many nodes afresh. */
enum { NODES_PER_TOUCH = 2 };

void agenda_touch_node(Agenda *agenda, uint32_t node)
{
    *agenda_touched(agenda, agenda->touches++) = node;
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
        page->doubts += share->gpu_milli > 0;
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
        page->doubts -= share->gpu_milli > 0;
        agenda_touch_node(agenda, share->node);
    }
}

static bool add_reservation(Agenda *agenda, const Reservation *reservation)
{
    const Replay *replay = agenda->replay;
    FOR_EACH_BIT (node, reservation->nodes, replay->cluster->node_words)
        if (!VECTOR_PUSH(replay->arena, &agenda->pages[node].reservations, reservation))
            return false;
    return true;
}

bool agenda_follow_reservations(Agenda *agenda)
{
    const Replay *replay = agenda->replay;
    if (agenda->reservation_updates == replay->reservations.updates)
        return true;
    agenda->reservation_updates = replay->reservations.updates;
    agenda->touches += agenda->ring_size + 1; /* which laps every reader */
    for (size_t node = 0; node < replay->cluster->nodes.count; node++)
        agenda->pages[node].reservations.count = 0;
    for (uint32_t i = 0; i < replay->cluster->reservations.count; i++)
        if (reservation_takes_jobs(replay, i) &&
            !add_reservation(agenda, &replay->cluster->reservations.items[i]))
            return false;
    return true;
}

/* Whether one word says which GPUs are free, and by itself which chunks are. */
static bool has_evident_chunks(const Hardware *hardware)
{
    return hardware->any_domain == 0 && hardware->gpu_words == 1 && !hardware->domains->device_at;
}

Agenda *agenda_new(Replay *replay, const Outlook *outlook)
{
    Agenda *agenda = ARENA_NEW(replay->arena, Agenda, 1);
    Page *pages = ARENA_NEW(replay->arena, Page, replay->cluster->nodes.count);
    size_t ring_size =
        (size_t)1 << word_highest(replay->cluster->nodes.count / NODES_PER_TOUCH + 1);
    uint32_t *touched = ARENA_NEW(replay->arena, uint32_t, ring_size);
    if (!agenda || !pages || !touched)
        return NULL;
    *agenda = (Agenda){
        .replay = replay, .pages = pages, .edition = 1, .touched = touched, .ring_size = ring_size};
    for (size_t node = 0; node < replay->cluster->nodes.count; node++)
        pages[node].doubts = !has_evident_chunks(replay->state.nodes[node].hardware);
    for (TreeNode *node = outlook->running.end[BEFORE]; node; node = tree_step(node, AFTER))
        if (!agenda_add_job(agenda, outlook_job(node)))
            return NULL;
    return agenda_follow_reservations(agenda) ? agenda : NULL;
}

bool agenda_book(Agenda *agenda, uint32_t node, Time start, Time end)
{
    Arena *arena = agenda->replay->arena;
    Page *page = &agenda->pages[node];
    if ((page->bookings.count == 0 && !VECTOR_PUSH(arena, &agenda->booked, node)) ||
        !VECTOR_RESERVE(arena, &page->bookings, page->bookings.count + 1))
        return false;
    Period *place = &page->bookings.items[page->bookings.count++];
    for (; place > page->bookings.items && place[-1].end > start; place--)
        *place = place[-1];
    *place = (Period){start, end};
    return true;
}

void agenda_clear_bookings(Agenda *agenda)
{
    while (agenda->booked.count > 0)
        agenda->pages[agenda->booked.items[--agenda->booked.count]].bookings.count = 0;
    agenda->edition++;
}

/* What will be free on a node. In doubt it errs towards more. */
typedef struct {
    int64_t millicpus;
    uint32_t gpu_count;
    Word gpus;
} Vacancy;

static bool has_gpus_for(const PoolUse *use, bool needs_chunk, const Vacancy *vacancy)
{
    const Domain *domain = use->hardware->domains;
    if (use->gpu_milli > 0 || vacancy->gpu_count < use->least_gpu_sum)
        return use->gpu_milli > 0;
    if (!needs_chunk || use->chunk_level == NONE || !has_evident_chunks(use->hardware))
        return true;
    return use->chunk_level < (domain->patterns ? domain->patterns[vacancy->gpus].levels
                                                : chunk_levels(domain, &vacancy->gpus));
}

/* When the reservations end that keep even the shortest job off a node now; or 0. */
static inline Time reserved_until(const Agenda *agenda, const Shape *shape, uint32_t node)
{
    const Page *page = &agenda->pages[node];
    if (page->reservations.count == 0)
        return 0;
    Time now = agenda->replay->now;
    Time open = page_pass_reservations(page, now, 0, agenda_reservation_of(agenda, shape));
    return open > now ? open : 0;
}

Time agenda_find_room(const Agenda *agenda, const Shape *shape, uint32_t index)
{
    const NodeState *node = &agenda->replay->state.nodes[index];
    const Demand *demand = &shape->demand;
    if (!node->in_service || !bits_has(shape->eligible, index))
        return NEVER;
    const PoolUse *use = shape_use(shape, node->pool);
    Vacancy vacancy = {node->free_millicpus, node->domains[node->hardware->any_domain].free,
                       node->free_gpus[0]};
    const Tenancy *tenancies = agenda->pages[index].tenancies.items;
    size_t count = agenda->pages[index].tenancies.count;
    bool needs_chunk = agenda->replay->placer.is_aligned && !demand->is_whole_node;
    size_t ended = 0;
    for (; vacancy.millicpus < use->least_millicpus || (demand->is_whole_node && ended < count) ||
           !has_gpus_for(use, needs_chunk, &vacancy);
         ended++) {
        if (ended == count)
            return NEVER;
        const Share *share = tenancies[ended].share;
        vacancy.millicpus += share->millicpus;
        vacancy.gpu_count += share->gpu_count;
        vacancy.gpus |= share->gpus[0];
    }
    return max_i64(ended > 0 ? tenancies[ended - 1].until : 0,
                   reserved_until(agenda, shape, index));
}

bool agenda_finds_same_room(const Shape *a, const Shape *b)
{
    if (a == b)
        return true;
    bool is_same = a->eligible == b->eligible && a->reservation == b->reservation &&
                   a->demand.is_whole_node == b->demand.is_whole_node &&
                   a->uses.count == b->uses.count;
    for (size_t i = 0; is_same && i < a->uses.count; i++) {
        const PoolUse *first = &a->uses.items[i];
        const PoolUse *second = &b->uses.items[i];
        is_same = first->pool == second->pool && first->least_gpu_sum == second->least_gpu_sum &&
                  first->least_millicpus == second->least_millicpus &&
                  first->gpu_milli == second->gpu_milli &&
                  first->chunk_level == second->chunk_level;
    }
    return is_same;
}
