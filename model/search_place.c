/* The second half of a search: what the job gets on each of the nodes chosen. */
#include <stdlib.h>

#include "model/base/hints.h"
#include "model/bulk.h"
#include "model/chunk_search.h"
#include "model/search.h"
#include "model/sockets.h"
#include "model/wiring.h"

static int compare_rooms(const void *a, const void *b)
{
    return compare_i64(((const Room *)a)->node, ((const Room *)b)->node);
}

static void sort_rooms(Plan *plan)
{
    enum { FEW_ROOMS = 16 }; /* so many are quicker to sort by insertion */
    Room *rooms = plan->rooms;
    for (uint32_t i = 1; i < plan->count; i++) {
        if (rooms[i].node > rooms[i - 1].node)
            continue;
        if (plan->count > FEW_ROOMS) {
            qsort(rooms, plan->count, sizeof *rooms, compare_rooms);
            return;
        }
        Room room = rooms[i];
        uint32_t place = i;
        for (; place > 0 && rooms[place - 1].node > room.node; place--)
            rooms[place] = rooms[place - 1];
        rooms[place] = room;
    }
}

/* Each node takes as much as it can, with one kept back for every node still to come. */
static uint32_t take_part(uint32_t *left, uint32_t room, uint32_t nodes_to_come)
{
    uint32_t part = min_u32(room, *left - nodes_to_come);
    *left -= part;
    return part;
}

/* Where there is a whole number of tasks for each GPU of a total, they go with it if they fit. */
static bool divide_tasks_by_gpus(const Plan *plan, Room *parts)
{
    const Demand *demand = &plan->attempt->shape->demand;
    uint32_t gpus = demand->gpu_kinds == 1 ? demand->gpus[0].total : 0;
    if (gpus == 0 || demand->tasks % gpus != 0)
        return false;
    for (uint32_t i = 0; i < plan->count; i++) {
        parts[i].tasks = parts[i].gpus[0] * (demand->tasks / gpus);
        if (parts[i].tasks > plan->rooms[i].tasks)
            return false;
    }
    return true;
}

/* Works out, from what each node could hold, what it gets. */
static void divide(const Plan *plan, Room *parts)
{
    const Demand *demand = &plan->attempt->shape->demand;
    for (uint32_t i = 0; i < plan->count; i++)
        parts[i] = plan->rooms[i];
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        uint32_t gpus = demand->gpus[kind].total;
        for (uint32_t i = 0; demand->gpus[kind].total > 0 && i < plan->count; i++)
            parts[i].gpus[kind] = take_part(&gpus, parts[i].gpus[kind], plan->count - 1 - i);
    }
    if (demand->tasks == 0 || divide_tasks_by_gpus(plan, parts))
        return;
    uint32_t tasks = demand->tasks;
    for (uint32_t i = 0; i < plan->count; i++) {
        parts[i].tasks = take_part(&tasks, plan->rooms[i].tasks, plan->count - 1 - i);
        for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
            if (demand->gpus[kind].per_task > 0)
                parts[i].gpus[kind] = parts[i].tasks * demand->gpus[kind].per_task;
    }
}

/* One node's share while it is being filled in. */
typedef struct {
    Plan *plan;
    const Chooser *chooser;
    const Attempt *attempt;
    const NodeState *node;
    const PoolUse *use;
    const Room *room, *part; /* what the node could hold, and what it gets */
    Share *share;
    Word *cores;
} Filling;

static void choose_gpus(const Filling *filling, const Word *allowed)
{
    const Demand *demand = &filling->attempt->shape->demand;
    const NodeState *node = filling->node;
    const PoolUse *use = filling->use;

    /* Types are picked one by one, so a set that is linked across them is settled beforehand. */
    Word linked[GPU_WORDS];
    GpuQuota quotas[MAX_KINDS];
    uint32_t quota_count =
        use->needs_links ? pool_use_link_quotas(use, demand, filling->part->gpus, quotas) : 0;
    bool is_settled =
        quota_count > 1 && links_find_set(node->hardware, allowed, quotas, quota_count, linked);

    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const Domain *domain = &node->hardware->domains[use->domains[kind]];
        bool needs_links = use->needs_links && !domain_is_chunked(domain);
        Word positions[CHUNK_WORDS];
        Pick pick = {
            .attempt = filling->attempt,
            .node = node,
            .share = filling->share,
            .cores = filling->cores,
            .domain = domain,
            .kind = kind,
            .count = filling->part->gpus[kind],
            .level = domain_level(domain, filling->part->gpus[kind]),
            .allowed = needs_links && is_settled ? linked : allowed,
            .positions = node->domains[use->domains[kind]].positions,
            .needs_links = needs_links,
            .breach = &filling->plan->breach,
        };
        if (allowed != node->free_gpus && domain_is_chunked(domain)) {
            chunk_positions(domain, allowed, positions);
            pick.positions = positions;
        }
        if (demand->gpu_milli > 0 && !filling->chooser->picks_shared)
            pick_fullest(&pick);
        else
            filling->chooser->choose_gpus(filling->chooser->context, &pick);
    }
}

/* A bound job has a core on each socket of its GPUs; with no task count, all on offer. */
static void deal_cores(const Filling *filling, CoreOffer *offer)
{
    int64_t core = filling->use->millicpus_per_core;
    int64_t count = divide_up(filling->share->millicpus, core);
    if (filling->use->needs_binding)
        count = max_i64(count, filling->attempt->shape->demand.has_task_count
                                   ? min_i64(word_count(offer->near), offer->total)
                                   : offer->total);
    filling->share->millicpus = (uint32_t)(count * core);
    sockets_deal(filling->attempt, filling->room, offer, count, filling->cores);
}

/* Slurm's way. If the cores near the GPUs are too few for a node's part, it looks further. */
static bool choose_cores_first(const Filling *filling)
{
    CoreOffer offer;
    bool is_near = filling->plan->core_rule == CORES_NEAR_GPUS &&
                   sockets_offer(filling->attempt, filling->room, true, &offer);
    if (!is_near || offer.total * filling->use->millicpus_per_core < filling->share->millicpus)
        sockets_offer(filling->attempt, filling->room, filling->use->needs_binding, &offer);
    if (offer.total * filling->use->millicpus_per_core < filling->share->millicpus)
        return false;
    deal_cores(filling, &offer);
    return true;
}

static void choose_cores_around(const Filling *filling, const Word *gpus)
{
    CoreOffer offer;
    sockets_offer_around(filling->attempt, filling->room, gpus, &offer);
    sockets_narrow_offer(filling->attempt, filling->room, &offer,
                         divide_up(filling->share->millicpus, filling->use->millicpus_per_core));
    deal_cores(filling, &offer);
}

static void choose_shared_gpu(const Filling *filling)
{
    const Hardware *hardware = filling->node->hardware;
    Word roomy[GPU_WORDS] = {0};
    for (uint32_t gpu = 0; gpu < hardware->gpu_count; gpu++)
        if (node_free_milli(filling->node, gpu) >= filling->use->gpu_milli)
            bits_add(roomy, gpu);
    choose_gpus(filling, roomy);
    if (hardware->gpu_socket)
        choose_cores_around(filling, filling->share->gpus);
}

static void choose_by_sockets(const Filling *filling)
{
    const Hardware *hardware = filling->node->hardware;
    Word narrowed[GPU_WORDS];
    Wiring wiring = filling->use->narrows_gpus
                        ? wiring_allow_gpus(filling->attempt, filling->room, narrowed)
                        : WIRING_NONE;
    bool is_chunk = filling->attempt->is_aligned && filling->use->index_gpus > 0 &&
                    domain_is_chunked(&hardware->domains[filling->use->index_domain]);
    bool has_cores =
        !is_chunk && wiring != WIRING_SETTLED &&
        (filling->plan->core_rule != CORES_FOLLOW_GPUS || filling->use->needs_binding) &&
        choose_cores_first(filling);
    choose_gpus(filling, wiring != WIRING_NONE ? narrowed : filling->node->free_gpus);
    if (!has_cores)
        choose_cores_around(filling, wiring == WIRING_SETTLED ? narrowed : filling->share->gpus);
}

static void take_whole_node(const Filling *filling)
{
    const NodeState *node = filling->node;
    filling->share->millicpus = (uint32_t)node->free_millicpus;
    bits_copy(filling->share->gpus, node->free_gpus, node->hardware->gpu_words);
    for (uint32_t socket = 0; socket < hardware_tracked_sockets(node->hardware); socket++)
        filling->cores[socket] = (Word)node->free_units[socket];
}

/* Gives a share its node, tasks and CPUs, and nothing else yet. */
INLINED void begin_share(Share *share, const Placement *placement, uint32_t node, uint32_t tasks,
                         int64_t millicpus)
{
    share->node = node;
    share->tasks = tasks;
    share->millicpus = (uint32_t)millicpus;
    share->gpu_count = share->gpu_milli = 0;
    share->memory = 0;
    placement_clear_share(placement, share);
}

INLINED void give_memory(Share *share, const Attempt *attempt, const NodeState *node, uint32_t gpus)
{
    if (node->hardware->memory != MEMORY_NOT_COUNTED && !attempt->state->cluster->shares_memory)
        share->memory = min_i64(node->free_memory,
                                attempt_memory(attempt, node->hardware, share->millicpus, gpus));
}

static void fill_share(const Filling *filling, const Placement *placement)
{
    const Demand *demand = &filling->attempt->shape->demand;
    const Hardware *hardware = filling->node->hardware;
    const PoolUse *use = filling->use;
    Share *share = filling->share;
    uint32_t gpus = demand->is_uniform ? use->least_gpu_sum : room_gpus(filling->part);
    bool is_least = filling->part->tasks == demand->least_tasks && gpus == use->least_gpu_sum;
    begin_share(share, placement, filling->part->node, filling->part->tasks,
                is_least ? use->least_millicpus
                         : pool_use_millicpus(use, filling->part->tasks, gpus));
    if (demand->is_whole_node)
        take_whole_node(filling);
    else if (demand->gpu_milli > 0)
        choose_shared_gpu(filling);
    else if (hardware->gpu_socket)
        choose_by_sockets(filling);
    else
        choose_gpus(filling, filling->node->free_gpus);
    share->gpu_milli = (uint16_t)use->gpu_milli;
    share->gpu_count = (uint16_t)bits_count(share->gpus, hardware->gpu_words);
    give_memory(share, filling->attempt, filling->node, gpus);
}

/* False when memory runs out. */
APART static bool fill_shares(Search *search, const Chooser *chooser, Placement *placement)
{
    Plan *plan = &search->plan;
    const Attempt *attempt = plan->attempt;
    const Room *parts = plan->rooms;
    if (!attempt->shape->demand.is_uniform) {
        if (!VECTOR_RESERVE(search->arena, &search->parts, plan->count))
            return false;
        divide(plan, search->parts.items);
        parts = search->parts.items;
    }
    for (uint32_t i = 0; i < plan->count; i++) {
        const NodeState *node = state_node(attempt->state, parts[i].node);
        Share *share = placement_share(placement, i);
        fill_share(&(Filling){plan, chooser, attempt, node, shape_use(attempt->shape, node->pool),
                              &plan->rooms[i], &parts[i], share, placement_cores(placement, i)},
                   placement);
        placement_count_share(placement, share);
    }
    return true;
}

/* A plain shape with GPUs gets the least that it needs on each node. */
INLINED void fill_plain_gpu_share(Plan *plan, const Chooser *chooser, const Room *room,
                                  const PoolUse *use, Share *share, Placement *placement)
{
    const Attempt *attempt = plan->attempt;
    const NodeState *node = state_peek(attempt->state, room->node);
    begin_share(share, placement, room->node, room->tasks, use->least_millicpus);
    if (attempt->memory > 0)
        give_memory(share, attempt, node, use->least_gpu_sum);
    Pick pick = {.attempt = attempt,
                 .node = node,
                 .share = share,
                 .domain = &use->hardware->domains[use->index_domain],
                 .count = use->index_gpus,
                 .level = use->chunk_level,
                 .allowed = node->free_gpus,
                 .positions = node->domains[use->index_domain].positions,
                 .breach = &plan->breach};
    chooser->choose_gpus(chooser->context, &pick);
    share->gpu_count = (uint16_t)use->index_gpus; /* the checker counts what was really picked */
}

static void fill_plain_gpu_shares(Plan *plan, const Chooser *chooser, Placement *placement)
{
    const Attempt *attempt = plan->attempt;
    const Room *room = plan->rooms;
    FOR_EACH_SHARE (share, placement) {
        const PoolUse *use =
            shape_use(attempt->shape, state_node(attempt->state, room->node)->pool);
        fill_plain_gpu_share(plan, chooser, room++, use, share, placement);
        placement_count_share(placement, share);
    }
}

/* One without may divide its tasks. Most nodes then get the same as the one before. */
static void fill_plain_cpu_shares(const Plan *plan, Placement *placement)
{
    const Attempt attempt = *plan->attempt;
    const NodeState *nodes = state_nodes(attempt.state);
    const Room *room = plan->rooms;
    uint32_t tasks_left = attempt.shape->demand.is_uniform ? NONE : attempt.shape->demand.tasks;
    uint32_t nodes_to_come = plan->count;
    uint32_t last_pool = NONE;
    uint32_t last_tasks = 0;
    int64_t millicpus = 0;
    int64_t total = 0;
    FOR_EACH_SHARE (share, placement) {
        const NodeState *node = &nodes[room->node];
        uint32_t tasks = take_part(&tasks_left, room->tasks, --nodes_to_come);
        if (UNLIKELY(tasks != last_tasks || node->pool != last_pool)) {
            last_tasks = tasks;
            last_pool = node->pool;
            millicpus = pool_use_millicpus(shape_use(attempt.shape, last_pool), tasks, 0);
        }
        begin_share(share, placement, room++->node, tasks, millicpus);
        if (attempt.memory > 0)
            give_memory(share, &attempt, node, 0);
        total += millicpus;
    }
    placement->millicpus = total;
}

APART static Fit place_node_by_node(Search *search, const Chooser *chooser, ShareStores *stores,
                                    Placement *placement)
{
    Plan *plan = &search->plan;
    const Attempt *attempt = plan->attempt;
    if (!placement_reset(placement, attempt->state->cluster, stores, plan->count, 0))
        return FIT_NO_MEMORY;
    placement->shape = attempt->shape;
    sort_rooms(plan);
    if (attempt->shape->is_plain && attempt->shape->demand.gpu_kinds > 0)
        fill_plain_gpu_shares(plan, chooser, placement);
    else if (attempt->shape->is_plain)
        fill_plain_cpu_shares(plan, placement);
    else if (!fill_shares(search, chooser, placement))
        return FIT_NO_MEMORY;
    return plan->breach.rule ? FIT_BREACH : FIT_FOUND;
}

APART static Fit place_solo(Plan *plan, const Chooser *chooser, Placement *placement)
{
    const Shape *shape = plan->attempt->shape;
    Share *share = placement_reset_to_one(placement);
    placement->shape = shape;
    fill_plain_gpu_share(plan, chooser, plan->rooms, shape->uses.items, share, placement);
    placement->millicpus = share->millicpus;
    placement->gpus = placement->most_gpus = share->gpu_count;
    placement->gpu_milli = (int64_t)share->gpu_count * MILLI;
    return plan->breach.rule ? FIT_BREACH : FIT_FOUND;
}

Fit search_place(Search *search, const Chooser *chooser, ShareStores *stores, Placement *placement)
{
    if (search->plan.attempt->shape->is_solo)
        return place_solo(&search->plan, chooser, placement);
    if (search->plan.batch_count == 0)
        return place_node_by_node(search, chooser, stores, placement);
    return bulk_place(&search->plan, stores, placement) ? FIT_FOUND : FIT_NO_MEMORY;
}
