#include "sim/queue/backfill/agenda.h"

#include "model/chunk_search.h"

void agenda_touch_node(Agenda *agenda, uint32_t node)
{
    bits_add(agenda->touched, node);
    agenda->has_touched = true;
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
    Outline *outlines = ARENA_NEW(replay->arena, Outline, replay->cluster->nodes.count);
    Word *touched = cluster_node_set(replay->cluster, replay->arena, NULL);
    if (!agenda || !pages || !outlines || !touched)
        return NULL;
    *agenda = (Agenda){
        .replay = replay, .pages = pages, .outlines = outlines, .touched = touched, .edition = 1};
    for (size_t node = 0; node < replay->cluster->nodes.count; node++)
        outlines[node].start = NEVER;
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
    Period *place = &page->bookings.items[page->bookings.count++];
    for (; place > page->bookings.items && place[-1].end > start; place--)
        *place = place[-1];
    *place = (Period){start, end};
    const Period *all = page->bookings.items;
    Outline outline = {all[0].start, all[page->bookings.count - 1].end, -1};
    for (size_t i = 1; i < page->bookings.count; i++)
        outline.widest_gap = max_i64(outline.widest_gap, all[i].start - all[i - 1].end);
    agenda->outlines[node] = outline;
    return true;
}

void agenda_clear_bookings(Agenda *agenda)
{
    while (agenda->booked.count > 0) {
        uint32_t node = agenda->booked.items[--agenda->booked.count];
        agenda->pages[node].bookings.count = 0;
        agenda->outlines[node] = (Outline){.start = NEVER};
    }
    agenda->edition++;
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

Time agenda_find_room(const Agenda *agenda, const Attempt *attempt, uint32_t index)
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

bool agenda_is_evident(const Agenda *agenda, uint32_t index)
{
    const Page *page = &agenda->pages[index];
    for (size_t i = 0; i < page->tenancies.count; i++)
        if (page->tenancies.items[i].share->gpu_milli > 0)
            return false;
    return has_evident_chunks(agenda->replay->state.nodes[index].hardware);
}
