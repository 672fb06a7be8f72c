/* Reads from a node's page when it will have the CPUs and GPUs for a shape. */
#include "model/chunk_search.h"
#include "sim/queue/backfill/agenda.h"

/* What will be free on a node. Where its page is not evident, this errs towards more. */
typedef struct {
    int64_t millicpus;
    uint32_t gpu_count;
    uint32_t most_milli; /* of any one GPU; worked out only for a job that shares one */
    Word gpus;
} Vacancy;

static inline Vacancy vacancy_now(const NodeState *node, const PoolUse *use)
{
    return (Vacancy){.millicpus = node->free_millicpus,
                     .gpu_count = node->domains[node->hardware->any_domain].free,
                     .most_milli = use->gpu_milli > 0 ? node_largest_free_part(node) : 0,
                     .gpus = node->free_gpus[0]};
}

/* The thousandths of a tenancy's shared GPU that later ones still hold when it ends. */
static uint32_t held_after(const Page *page, size_t ended)
{
    const Tenancy *tenancies = page->tenancies.items;
    uint32_t milli = 0;
    for (size_t i = ended + 1; page->is_evident && i < page->tenancies.count; i++)
        if (tenancies[i].share->gpus[0] == tenancies[ended].share->gpus[0])
            milli += tenancies[i].share->gpu_milli;
    return milli;
}

static inline void vacate(Vacancy *vacancy, const Page *page, size_t ended)
{
    const Share *share = page->tenancies.items[ended].share;
    uint32_t held = UNLIKELY(share->gpu_milli > 0) ? held_after(page, ended) : 0;
    vacancy->millicpus += page->tenancies.items[ended].millicpus;
    if (share->gpu_count > 0)
        vacancy->most_milli = max_u32(vacancy->most_milli, MILLI - held);
    if (held == 0) {
        vacancy->gpu_count += share->gpu_count;
        vacancy->gpus |= share->gpus[0];
    }
}

static inline uint32_t free_levels(const Domain *domain, Word gpus)
{
    Word positions = gpus;
    if (UNLIKELY(domain->device_at))
        chunk_positions(domain, &(Word){gpus}, &positions);
    return domain->patterns ? domain->patterns[positions].levels : chunk_levels(domain, &positions);
}

static bool has_gpus_for(const PoolUse *use, bool needs_chunk, const Vacancy *vacancy)
{
    if (use->gpu_milli > 0)
        return vacancy->most_milli >= use->gpu_milli;
    return vacancy->gpu_count >= use->least_gpu_sum &&
           (!needs_chunk || use->chunk_level < free_levels(use->hardware->domains, vacancy->gpus));
}

/* When the reservations end that keep even the shortest job off a node now; or 0. */
static inline Time reserved_until(const Agenda *agenda, const Shape *shape, uint32_t node)
{
    const Page *page = &agenda->pages[node];
    if (page->reservations.count == 0)
        return 0;
    Time now = agenda->replay->now;
    Time open =
        page_pass_reservations(page, now, 0, reservation_of(agenda->replay->cluster, shape));
    return open > now ? open : 0;
}

Time agenda_find_room(const Agenda *agenda, const Shape *shape, int64_t millicpus, uint32_t index)
{
    const NodeState *node = state_node(&agenda->replay->state, index);
    const Demand *demand = &shape->demand;
    if (!node->in_service || !bits_has(shape->eligible, index))
        return NEVER;
    const PoolUse *use = shape_use(shape, node->pool);
    const Page *page = &agenda->pages[index];
    Vacancy vacancy = vacancy_now(node, use);
    size_t count = page->tenancies.count;
    bool needs_chunk = agenda->replay->placer.is_aligned && !demand->is_whole_node &&
                       use->chunk_level != NONE && page->is_evident;
    size_t ended = 0;
    for (; vacancy.millicpus < millicpus || (demand->is_whole_node && ended < count) ||
           !has_gpus_for(use, needs_chunk, &vacancy);
         ended++) {
        if (ended == count)
            return NEVER;
        vacate(&vacancy, page, ended);
    }
    return max_i64(ended > 0 ? page->tenancies.items[ended - 1].until : 0,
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
                  first->gpu_milli == second->gpu_milli &&
                  first->chunk_level == second->chunk_level;
    }
    return is_same;
}
