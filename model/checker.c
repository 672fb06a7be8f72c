#include "model/checker.h"

#include "model/base/hints.h"

/* What the shares add up to. */
typedef struct {
    int64_t tasks;
    int64_t gpus[MAX_KINDS];
    uint32_t required;
} Sums;

static const Breach LEGAL = {0};

static uint32_t count_in(const Word *gpus, const Domain *domain)
{
    return bits_count_range(gpus, domain->first, domain->first + domain->count);
}

static bool is_one_chunk(const Share *share, const Hardware *hardware, const Domain *domain)
{
    uint32_t count = count_in(share->gpus, domain);
    if (count == 0 || count == domain->count || (count == 1 && domain->layout.sizes.items[0] == 1))
        return true;
    bool is_a_size = false;
    for (size_t i = 0; i < domain->layout.sizes.count; i++)
        is_a_size |= domain->layout.sizes.items[i] == count;
    uint32_t position =
        domain_position(domain, bits_next(share->gpus, hardware->gpu_words, domain->first));
    uint32_t start = position - position % count;
    if (!is_a_size || !domain->device_at)
        return is_a_size && bits_count_range(share->gpus, domain->first + start,
                                             domain->first + start + count) == count;
    for (uint32_t i = start; i < start + count; i++)
        if (!bits_has(share->gpus, domain->first + (uint32_t)domain->layout.order.items[i]))
            return false;
    return true;
}

static bool is_in_chunks(const Share *share, const Hardware *hardware)
{
    for (uint32_t i = 0; i < hardware->domain_count; i++)
        if (domain_is_chunked(&hardware->domains[i]) &&
            !is_one_chunk(share, hardware, &hardware->domains[i]))
            return false;
    return true;
}

bool share_is_aligned(const Share *share, const Shape *shape, const Hardware *hardware)
{
    return shape->demand.is_whole_node || is_in_chunks(share, hardware);
}

static bool is_pairwise_linked(const Share *share, const Hardware *hardware)
{
    FOR_EACH_BIT (a, share->gpus, hardware->gpu_words) {
        FOR_EACH_BIT (b, share->gpus, hardware->gpu_words) {
            if (a != b && hardware_links(hardware, a, b) == 0 &&
                !domain_is_chunked(hardware_domain_of(hardware, a)) &&
                !domain_is_chunked(hardware_domain_of(hardware, b)))
                return false;
        }
    }
    return true;
}

static bool has_right_gpu_counts(const Demand *demand, const PoolUse *use, const Share *share,
                                 Sums *sums)
{
    uint32_t of_asked_types = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const GpuNeed *need = &demand->gpus[kind];
        uint32_t count = count_in(share->gpus, &use->hardware->domains[use->domains[kind]]);
        uint32_t wanted = need->per_node + need->per_task * share->tasks;
        bool is_open = need->total > 0 || demand->is_whole_node;
        if (is_open ? count < max_u32(wanted, 1) : count != wanted)
            return false;
        sums->gpus[kind] += count;
        of_asked_types += count;
    }
    uint32_t picked = bits_count(share->gpus, use->hardware->gpu_words);
    return picked == share->gpu_count && (demand->is_whole_node || picked == of_asked_types);
}

static bool are_free(const PoolUse *use, const NodeState *node, const Share *share)
{
    if (use->gpu_milli == 0)
        return bits_is_subset(share->gpus, node->free_gpus, node->hardware->gpu_words);
    FOR_EACH_BIT (gpu, share->gpus, node->hardware->gpu_words)
        if (node_free_milli(node, gpu) < use->gpu_milli)
            return false;
    return true;
}

static Breach check_gpus(const Attempt *attempt, const NodeState *node, const Share *share,
                         Sums *sums)
{
    const Hardware *hardware = node->hardware;
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    if (!are_free(use, node, share))
        return (Breach){"double-booked", "a GPU that it was given is not free", share->node};
    if (!has_right_gpu_counts(&attempt->shape->demand, use, share, sums))
        return (Breach){"wrong-count", "its GPUs are not of the count and type asked", share->node};
    if (attempt->is_aligned && hardware->has_chunks &&
        !share_is_aligned(share, attempt->shape, hardware))
        return (Breach){"misaligned", "its GPUs are not one aligned chunk", share->node};
    if (use->needs_links && !is_pairwise_linked(share, hardware))
        return (Breach){"not-linked", "its GPUs are not pairwise linked", share->node};
    return LEGAL;
}

static bool has_units(const Shape *shape, const NodeState *node, const Share *share,
                      const Word *cores)
{
    const Hardware *hardware = node->hardware;
    for (uint32_t kind = 0; kind < shape->request->counted_kinds; kind++) {
        const Counted *wanted = &shape->request->counted[kind];
        if (*node_free_counted(node, hardware_find_counted(hardware, wanted->name)) < wanted->count)
            return false;
    }
    int64_t millicpus = 0;
    for (uint32_t socket = 0; socket < hardware_tracked_sockets(hardware); socket++) {
        if (cores[socket] > 0 && (int64_t)cores[socket] > node->free_units[socket])
            return false;
        millicpus += (int64_t)cores[socket] * hardware->threads_per_core * MILLI;
    }
    return !hardware->gpu_socket || millicpus >= share->millicpus;
}

static bool is_bound(const Share *share, const Hardware *hardware, const Word *cores)
{
    FOR_EACH_BIT (gpu, share->gpus, hardware->gpu_words)
        if (hardware->gpu_socket[gpu] != NO_SOCKET && cores[hardware->gpu_socket[gpu]] == 0)
            return false;
    return true;
}

static Breach check_share(const Attempt *attempt, const Share *share, const Word *cores, Sums *sums)
{
    const Shape *shape = attempt->shape;
    const Demand *demand = &shape->demand;
    const NodeState *node = state_node(attempt->state, share->node);
    if (!node->in_service)
        return (Breach){"out-of-service", "the node is down or drained", share->node};
    if (!bits_has(shape->eligible, share->node) || bits_has(attempt->state->claimed, share->node) ||
        (attempt->barred && bits_has(attempt->barred, share->node)))
        return (Breach){"not-eligible", "the job may not use the node", share->node};
    if (share->millicpus > node->free_millicpus || share->memory > max_i64(node->free_memory, 0) ||
        (demand->is_whole_node && node->jobs > 0) ||
        (node->free_units && !has_units(shape, node, share, cores)))
        return (Breach){"no-room", "the node has too little free for the job", share->node};
    if (share->tasks < demand->least_tasks || share->tasks > demand->most_tasks ||
        share->millicpus < share->tasks * demand_task_millicpus(demand))
        return (Breach){"wrong-count", "its tasks and CPUs are not those asked", share->node};
    sums->tasks += share->tasks;
    sums->required += shape->required && bits_has(shape->required, share->node);
    Breach breach = check_gpus(attempt, node, share, sums);
    if (!breach.rule && shape_use(shape, node->pool)->needs_binding &&
        !is_bound(share, node->hardware, cores))
        return (Breach){"not-bound", "it has no core on the socket of one of its GPUs",
                        share->node};
    return breach;
}

static uint32_t count_nodes_in(const Placement *placement, const Word *nodes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < placement->count; i++)
        count += bits_has(nodes, placement_share(placement, i)->node);
    return count;
}

static bool meets_constraint(const Shape *shape, const Placement *placement)
{
    const NodeQuotas *quotas = &shape->group_quotas;
    for (size_t i = 0; i < quotas->count; i++)
        if (count_nodes_in(placement, quotas->items[i].nodes) < quotas->items[i].count)
            return false;
    for (size_t i = shape->scopes.count; i-- > 0;)
        if (shape->scopes.items[i] == shape->eligible ||
            count_nodes_in(placement, shape->scopes.items[i]) == placement->count)
            return true;
    return false;
}

/* Each region must hold all the job's nodes or none; or for a job in segments, whole segments. */
static bool keeps_to_regions(const Cluster *cluster, const Placement *placement)
{
    const RegionRule *rule = &placement->shape->regions;
    uint32_t piece = rule->segment > 0 ? rule->segment : placement->count;
    for (uint32_t i = 0; i < placement->count && (i == 0 || rule->segment > 0); i++) {
        uint32_t region = region_of(rule, cluster, placement_share(placement, i)->node);
        uint32_t together = 0;
        for (uint32_t j = 0; j < placement->count; j++)
            together += region_of(rule, cluster, placement_share(placement, j)->node) == region;
        if (together % piece != 0)
            return false;
    }
    return true;
}

static Breach check_sums(const Shape *shape, const Placement *placement, const Sums *sums)
{
    const Demand *demand = &shape->demand;
    if (placement->count < demand->min_nodes || placement->count > demand->max_nodes ||
        (demand->tasks > 0 && sums->tasks != demand->tasks))
        return (Breach){"wrong-count", "its nodes or tasks are not those asked", NONE};
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        int64_t total = demand->gpus[kind].total;
        if (sums->gpus[kind] < total ||
            (total > 0 && sums->gpus[kind] > total && !demand->is_whole_node))
            return (Breach){"wrong-count", "its GPUs do not add up to the count asked", NONE};
    }
    if (sums->required != shape->required_count || !meets_constraint(shape, placement))
        return (Breach){"not-eligible", "its nodes do not meet its node list or constraint", NONE};
    return LEGAL;
}

APART static Breach find_breach(const Attempt *attempt, const Placement *placement)
{
    Sums sums = {0};
    for (uint32_t i = 0; i < placement->count; i++) {
        Share *share = placement_share(placement, i);
        if (i > 0 && share->node <= placement_share(placement, i - 1)->node)
            return (Breach){"node-twice", "the node was already chosen", share->node};
        Breach breach = check_share(attempt, share, placement_cores(placement, i), &sums);
        if (breach.rule)
            return breach;
    }
    if (attempt->shape->regions.is_bound && !keeps_to_regions(attempt->state->cluster, placement))
        return (Breach){"split-topology", "its nodes are not in one block or one connected tree",
                        NONE};
    return check_sums(attempt->shape, placement, &sums);
}

/* Whether a word of GPUs is the run of `count` that begins at a multiple of it in the domain. */
static inline bool is_aligned_run(Word gpus, const Domain *domain, uint32_t count)
{
    uint32_t lowest = word_lowest(gpus);
    return gpus >> lowest == ~(Word)0 >> (WORD_BITS - count) &&
           (lowest - domain->first) % count == 0;
}

static inline bool has_plain_gpus(const Attempt *attempt, const NodeState *node, const Share *share)
{
    const PoolUse *use = shape_use(attempt->shape, node->pool);
    const Domain *domain = &use->hardware->domains[use->domains[0]];
    uint32_t count = attempt->shape->demand.gpus[0].per_node;
    Word gpus = share->gpus[0];
    if (gpus == 0 || (gpus & ~node->free_gpus[0]) != 0 || share->gpu_count != count ||
        word_lowest(gpus) < domain->first || word_highest(gpus) >= domain->first + domain->count)
        return false;
    if (attempt->is_aligned && use->hardware->has_chunks &&
        (use->chunk_level == NONE || domain->device_at))
        return word_count(gpus) == count && is_in_chunks(share, use->hardware);
    return is_aligned_run(gpus, domain, count) ||
           (!(attempt->is_aligned && use->hardware->has_chunks) && word_count(gpus) == count);
}

/* The same rules, as far as they bear on a plain shape. It leaves any doubt to find_breach(). */
INLINED bool is_plainly_legal(const Attempt *attempt, const Placement *placement, bool has_gpus)
{
    const Demand *demand = &attempt->shape->demand;
    const NodeState *nodes = state_nodes(attempt->state);
    const Word *scope = attempt->shape->scopes.items[0];
    int64_t task_millicpus = demand_task_millicpus(demand);
    int64_t tasks = 0;
    int64_t previous = -1;
    FOR_EACH_SHARE (share, placement) {
        const NodeState *node = &nodes[share->node];
        if (share->node <= previous || !node->in_service || !bits_has(scope, share->node) ||
            share->millicpus > node->free_millicpus || share->memory > node->free_memory ||
            share->tasks < demand->least_tasks || share->tasks > demand->most_tasks ||
            share->millicpus < share->tasks * task_millicpus ||
            (has_gpus ? !has_plain_gpus(attempt, node, share) : share->gpus[0] != 0))
            return false;
        previous = share->node;
        tasks += share->tasks;
    }
    if (attempt->barred && count_nodes_in(placement, attempt->barred) > 0)
        return false;
    return placement->count >= demand->min_nodes && placement->count <= demand->max_nodes &&
           (demand->tasks == 0 || tasks == demand->tasks) && attempt->state->claims == 0;
}

/* The rules as they bear on batches of nodes that all get the first share. */
static inline bool is_legal_in_bulk(const Attempt *attempt, const Placement *placement)
{
    const Demand *demand = &attempt->shape->demand;
    const PoolUse *use = attempt->shape->uses.items;
    const Bucket *idle = state_idle_bucket(attempt->state, use);
    const Share *each = placement_share(placement, 0);
    if (!idle || attempt->state->claims > 0 || each->millicpus > use->hardware->cpus * MILLI ||
        each->tasks < demand->least_tasks || each->tasks > demand->most_tasks ||
        each->millicpus < each->tasks * demand_task_millicpus(demand))
        return false;
    const Word *scope = attempt->shape->scopes.items[0];
    const NodeBatch *batch = placement_batches(placement);
    int64_t count = 0;
    uint32_t next_word = idle->first_word;
    for (const NodeBatch *end = batch + placement->batch_count; batch != end; batch++) {
        if (batch->word < next_word || batch->word >= idle->first_word + idle->words)
            return false;
        Word usable = idle->nodes[batch->word - idle->first_word] & scope[batch->word] &
                      ~(attempt->barred ? attempt->barred[batch->word] : 0);
        if ((batch->bits & ~usable) != 0)
            return false;
        count += batch->count;
        next_word = batch->word + 1;
    }
    return count == placement->count && count >= demand->min_nodes && count <= demand->max_nodes &&
           (demand->tasks == 0 || count * each->tasks == demand->tasks);
}

/* Whether a share has just the GPUs asked for, in a row from where a chunk of them starts. */
static inline bool is_one_run(const Share *share, const Shape *shape)
{
    uint32_t count = shape->demand.gpus[0].per_node;
    Word first = share->gpus[0] & -share->gpus[0] & shape->uses.items->chunk_starts;
    return share->gpus[0] == (2 * first << (count - 1)) - first && share->gpu_count == count;
}

/* The rules as they bear on the one share of a solo shape. */
static inline bool is_legal_solo(const Attempt *attempt, const Placement *placement)
{
    const Shape *shape = attempt->shape;
    const Share *share = placement_share(placement, 0);
    const NodeState *node = state_peek(attempt->state, share->node);
    bool may_use_node = node->in_service && bits_has(shape->scopes.items[0], share->node) &&
                        !(attempt->barred && bits_has(attempt->barred, share->node)) &&
                        attempt->state->claims == 0;
    return placement->count == 1 && may_use_node && share->tasks == shape->demand.most_tasks &&
           share->millicpus >= shape->uses.items->least_millicpus &&
           share->millicpus <= node->free_millicpus && share->memory <= node->free_memory &&
           is_one_run(share, shape) && (share->gpus[0] & ~node->free_gpus[0]) == 0;
}

APART static Breach check_share_by_share(const Attempt *attempt, const Placement *placement)
{
    bool is_legal = attempt->shape->is_plain && (attempt->shape->demand.gpu_kinds > 0
                                                     ? is_plainly_legal(attempt, placement, true)
                                                     : is_plainly_legal(attempt, placement, false));
    return LIKELY(is_legal) ? LEGAL : find_breach(attempt, placement);
}

Breach check_placement(const Attempt *attempt, const Placement *placement)
{
    bool is_legal = attempt->shape->is_solo
                        ? is_legal_solo(attempt, placement)
                        : placement->batch_count > 0 && is_legal_in_bulk(attempt, placement);
    return is_legal ? LEGAL : check_share_by_share(attempt, placement);
}
