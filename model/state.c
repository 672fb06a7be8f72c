#include "model/state.h"

#include "model/base/hints.h"
#include "model/chunk_search.h"

static uint16_t find_most_spare(const NodeState *node, const Domain *domain)
{
    uint32_t most = 0;
    for (uint32_t gpu = domain->first; gpu < domain->first + domain->count; gpu++)
        most = max_u32(most, node->shared_milli[gpu] > 0 ? node_free_milli(node, gpu) : 0);
    return (uint16_t)most;
}

static void count_domain(NodeState *node, uint32_t number)
{
    const Domain *domain = &node->hardware->domains[number];
    DomainState *state = &node->domains[number];
    state->free =
        (uint16_t)bits_count_range(node->free_gpus, domain->first, domain->first + domain->count);
    if (domain_is_chunked(domain)) {
        if (state->positions != node->free_gpus)
            chunk_positions(domain, node->free_gpus, state->positions);
        state->levels = (uint16_t)(domain->patterns ? domain->patterns[state->positions[0]].levels
                                                    : chunk_levels(domain, state->positions));
    }
    state->largest = (uint16_t)domain_largest(domain, state->levels, state->free);
    state->most_spare_milli = state->spare_milli > 0 ? find_most_spare(node, domain) : 0;
}

INLINED void move_to_bucket(FreeIndex *index, DomainState *domain, uint32_t node, uint32_t bucket)
{
    if (LIKELY(domain->bucket != NONE))
        free_index_remove(index, domain->bucket, batch_of(node));
    domain->bucket = bucket;
    if (LIKELY(bucket != NONE))
        free_index_insert(index, bucket, batch_of(node));
}

/* Brings the node's domains, their buckets and the pool's GPU totals in line with its GPUs. */
static void refresh_node(State *state, uint32_t index, bool gpus_changed)
{
    NodeState *node = &state->records[index];
    PoolState *pool = &state->pools[node->pool];
    bool is_indexed = node->in_service && node->free_millicpus > 0;
    for (uint32_t i = 0; i <= node->hardware->any_domain; i++) {
        DomainState *domain = &node->domains[i];
        if (gpus_changed) {
            int64_t before = domain->free;
            count_domain(node, i);
            pool->totals[node->in_service].gpu_milli[i] += (domain->free - before) * MILLI;
        }
        uint32_t bucket = domain_bucket(&node->hardware->domains[i], domain->levels, domain->free);
        move_to_bucket(&pool->indexes[i], domain, index, is_indexed ? bucket : NONE);
    }
}

static NodeKind kind_of(const State *state, const NodeState *node)
{
    const Domain *domain = &node->hardware->domains[0];
    if (!node->in_service || !shortfall_is_none(&node->shortfall) || node->free_units ||
        node->hardware->any_domain > 0 || !domain->patterns || domain->device_at ||
        state->cluster->takes_no_shortcuts)
        return NODE_INTRICATE;
    return domain->count > 0 ? NODE_SIMPLE_GPUS : NODE_SIMPLE_CPUS;
}

/* Follows a change that is no job's doing. */
static void reassess_node(State *state, uint32_t index)
{
    state->records[index].kind = (uint8_t)kind_of(state, &state->records[index]);
    refresh_node(state, index, true);
    state_update_extras(state, index);
}

static void change_units(NodeState *node, const Shape *shape, const Word *cores, int64_t sign)
{
    for (uint32_t socket = 0; socket < hardware_tracked_sockets(node->hardware); socket++)
        node->free_units[socket] += sign * (int64_t)cores[socket];
    const PoolUse *use = shape_use(shape, node->pool);
    for (uint32_t kind = 0; kind < shape->request->counted_kinds; kind++)
        *node_free_counted(node, use->counted[kind]) += sign * shape->request->counted[kind].count;
}

static void change_free(State *state, NodeState *node, int64_t millicpus, int64_t memory)
{
    FreeTotals *totals = &state->pools[node->pool].totals[node->in_service];
    node->free_millicpus += millicpus;
    node->free_memory += memory;
    totals->millicpus += millicpus;
    totals->memory += memory;
}

static void change_claims(State *state, const Placement *placement, bool claims)
{
    const Cluster *cluster = state->cluster;
    state->claims = claims ? state->claims + 1 : state->claims - 1;
    for (uint32_t i = 0; i < placement->count; i++) {
        uint32_t unit = cluster->nodes.items[placement_share(placement, i)->node].unit;
        const NodeList *members =
            unit == NONE ? NULL : &cluster->topology.units.items[unit].members;
        for (size_t j = 0; members && j < members->count; j++)
            (claims ? bits_add : bits_remove)(state->claimed, members->items[j]);
    }
}

/* Moves the GPUs that no job holds between the free and the missing, as the shortfall has it. */
static void sort_out_missing(NodeState *node)
{
    uint32_t words = node->hardware->gpu_words;
    uint32_t present = node->hardware->gpu_count - node->shortfall.gpus;
    for (uint32_t i = 0; i < words; i++) {
        Word unheld = node->free_gpus[i] ^ node->free_gpus[words + i];
        node->free_gpus[i] = unheld & (i * WORD_BITS < present ? word_of_range(i, 0, present) : 0);
        node->free_gpus[words + i] = unheld ^ node->free_gpus[i];
    }
}

/* Frees so many thousandths of a GPU, or takes them. It is free only while no job has any of it. */
static void change_shared(State *state, NodeState *node, uint32_t gpu, int64_t freed)
{
    int64_t before = node->shared_milli[gpu];
    int64_t after = before - freed;
    node->shared_milli[gpu] = (uint16_t)after;
    if (before == 0 || after == 0)
        node->free_gpus[gpu / WORD_BITS] ^= (Word)1 << gpu % WORD_BITS;
    int64_t gain = (MILLI - after) % MILLI - (MILLI - before) % MILLI;
    for (uint32_t i = 0; i <= node->hardware->any_domain; i++) {
        if (!domain_has(&node->hardware->domains[i], gpu))
            continue;
        node->domains[i].spare_milli = (uint32_t)(node->domains[i].spare_milli + gain);
        state->pools[node->pool].totals[node->in_service].gpu_milli[i] += gain;
    }
}

/* A sign of -1 takes what a share holds, and 1 gives it back. */
APART static void apply_share(State *state, const Placement *placement, const Share *share,
                              int64_t sign)
{
    NodeState *node = &state->records[share->node];
    change_free(state, node, sign * share->millicpus, sign * share->memory);
    if (node->free_units)
        change_units(node, placement->shape, share->gpus + placement->gpu_words, sign);
    if (share->gpu_milli > 0)
        change_shared(state, node, bits_next(share->gpus, placement->gpu_words, 0),
                      sign * share->gpu_milli);
    else
        for (uint32_t word = 0; word < node->hardware->gpu_words; word++)
            node->free_gpus[word] ^= share->gpus[word];
    if (node->shortfall.gpus > 0)
        sort_out_missing(node);
    refresh_node(state, share->node, share->gpu_count > 0);
}

/* The same for whole GPUs on a simple node, where a table has the rest. */
INLINED void apply_simply(PoolState *pool, NodeState *node, const Share *share, int64_t sign)
{
    DomainState *domain = &node->near_domain;
    FreeTotals *totals = &pool->totals[true];
    node->free_millicpus += sign * share->millicpus;
    totals->millicpus += sign * share->millicpus;
    node->free_memory += sign * share->memory;
    totals->memory += sign * share->memory;
    const Pattern *pattern = &pool->patterns[node->near_gpus[0] ^= share->gpus[0]];
    totals->gpu_milli[0] += sign * share->gpu_count * MILLI;
    domain->free = pattern->free;
    domain->largest = pattern->largest;
    domain->levels = pattern->levels;
    move_to_bucket(pool->indexes, domain, share->node,
                   node->free_millicpus > 0 ? pattern->bucket : NONE);
}

INLINED void apply_to_node(State *state, const Placement *placement, const Share *share,
                           int64_t sign)
{
    NodeState *node = &state->records[share->node];
    node->jobs = (uint32_t)(node->jobs - sign);
    if (LIKELY(node->kind == NODE_SIMPLE_GPUS && share->gpu_milli == 0))
        apply_simply(&state->pools[node->pool], node, share, sign);
    else
        apply_share(state, placement, share, sign);
}

INLINED const Share *share_after(const Share *share, ShareRange shares)
{
    return (const Share *)((const char *)share + shares.step);
}

/*
 * Nodes without GPUs have one bucket, which they leave when full. So the shares of one word of a
 * pool, from `share` on, change the index once. Returns the share after them.
 */
INLINED const Share *apply_to_cpu_nodes(State *state, const Share *share, ShareRange shares,
                                        int64_t sign)
{
    NodeState *nodes = state->records;
    uint32_t pool = nodes[share->node].pool;
    NodeBatch moved = {.word = share->node / WORD_BITS};
    FreeTotals *totals = &state->pools[pool].totals[true];
    int64_t millicpus = 0;
    int64_t memory = 0;
    do {
        NodeState *node = &nodes[share->node];
        if (node->pool != pool || node->kind != NODE_SIMPLE_CPUS)
            break;
        node->jobs = (uint32_t)(node->jobs - sign);
        node->free_memory += sign * share->memory;
        node->free_millicpus += sign * share->millicpus;
        memory += share->memory;
        millicpus += share->millicpus;
        if (node->free_millicpus == (sign < 0 ? 0 : share->millicpus)) {
            node->near_domain.bucket = sign < 0 ? NONE : 0;
            moved.bits |= (Word)1 << share->node % WORD_BITS;
        }
        share = share_after(share, shares);
    } while (share != shares.end && share->node / WORD_BITS == moved.word);
    totals->millicpus += sign * millicpus;
    totals->memory += sign * memory;
    moved.count = word_count(moved.bits);
    if (moved.count > 0)
        (sign < 0 ? free_index_remove : free_index_insert)(state->pools[pool].indexes, 0, moved);
    return share;
}

APART static void update_extras(const State *state, const Placement *placement)
{
    FOR_EACH_SHARE (share, placement)
        state_update_extras(state, share->node);
}

/* CPUs that were missing when a job took its whole node must not serve others on their return. */
APART static void apply_missing_cpus(State *state, const Placement *placement, const Share *share,
                                     int64_t sign)
{
    int64_t missing = state_held_millicpus(state, placement, share) - share->millicpus;
    if (missing <= 0)
        return;
    change_free(state, &state->records[share->node], sign * missing, 0);
    refresh_node(state, share->node, false);
}

/* A node that goes in bulk has `millicpus` in all. */
INLINED void record_in_bulk(NodeState *node, int64_t millicpus, int64_t sign)
{
    node->jobs = (uint32_t)(node->jobs - sign);
    node->free_millicpus = sign < 0 ? 0 : millicpus;
    node->near_domain.bucket = sign < 0 ? NONE : 0;
}

void state_catch_up(const State *state)
{
    state->extras->keeps_records = true;
    for (uint32_t index = 0; index < cluster_node_count(state->cluster); index++) {
        NodeState *node = &state->records[index];
        if (node->hardware->gpu_count == 0 && node->near_domain.bucket == 0 &&
            !bucket_has(state->pools[node->pool].indexes->buckets, index))
            record_in_bulk(node, node->free_millicpus, -1);
    }
}

/* Each node of a placement that was made in bulk goes from idle to full, or back. Else false. */
INLINED bool apply_if_bulk(State *state, const Placement *placement, int64_t sign)
{
    if (placement->batch_count == 0 || !state_is_whole(state))
        return false;
    PoolState *pool = &state->pools[placement->shape->uses.items->pool];
    const NodeBatch *batch = placement_batches(placement);
    pool->totals[true].millicpus += sign * placement->millicpus;
    for (const NodeBatch *end = batch + placement->batch_count; batch != end; batch++)
        (sign < 0 ? free_index_remove : free_index_insert)(pool->indexes, 0, *batch);
    if (!state->extras->keeps_records)
        return true;
    const int64_t millicpus = placement_share(placement, 0)->millicpus;
    NodeState *nodes = state->records;
    FOR_EACH_SHARE (share, placement)
        record_in_bulk(&nodes[share->node], millicpus, sign);
    if (UNLIKELY(state->extras->kept != 0))
        update_extras(state, placement);
    return true;
}

INLINED void apply_share_by_share(State *state, const Placement *placement, int64_t sign)
{
    state_keep_records(state);
    if (UNLIKELY(placement->shape->claims_blocks))
        change_claims(state, placement, sign < 0);
    ShareRange shares = placement_range(placement);
    for (const Share *share = shares.first; share != shares.end;) {
        if (state->records[share->node].kind == NODE_SIMPLE_CPUS) {
            share = apply_to_cpu_nodes(state, share, shares, sign);
            continue;
        }
        apply_to_node(state, placement, share, sign);
        share = share_after(share, shares);
    }
    if (UNLIKELY(placement->shape->demand.is_whole_node))
        FOR_EACH_SHARE (share, placement)
            apply_missing_cpus(state, placement, share, sign);
    if (UNLIKELY(state->extras->kept != 0))
        update_extras(state, placement);
}

APART static void take_any(State *state, const Placement *placement)
{
    apply_share_by_share(state, placement, -1);
}

APART static void release_any(State *state, const Placement *placement)
{
    apply_share_by_share(state, placement, 1);
}

/* One share on a simple node needs none of the loops. False for any other placement. */
INLINED bool apply_if_solo(State *state, const Placement *placement, int64_t sign)
{
    if (!placement->shape->is_solo)
        return false;
    const Share *share = placement_share(placement, 0);
    NodeState *node = &state->records[share->node];
    if (UNLIKELY(node->kind != NODE_SIMPLE_GPUS || state->extras->kept != 0))
        return false;
    node->jobs = (uint32_t)(node->jobs - sign);
    apply_simply(&state->pools[node->pool], node, share, sign);
    return true;
}

void state_take(State *state, const Placement *placement)
{
    if (!apply_if_solo(state, placement, -1) && !apply_if_bulk(state, placement, -1))
        take_any(state, placement);
}

void state_release(State *state, const Placement *placement)
{
    if (!apply_if_solo(state, placement, 1) && !apply_if_bulk(state, placement, 1))
        release_any(state, placement);
}

void state_take_share(State *state, const Placement *placement, const Share *share)
{
    state_keep_records(state);
    apply_to_node(state, placement, share, -1);
    apply_missing_cpus(state, placement, share, -1);
    state_update_extras(state, share->node);
}

void state_release_share(State *state, const Placement *placement, const Share *share)
{
    state_keep_records(state);
    apply_to_node(state, placement, share, 1);
    apply_missing_cpus(state, placement, share, 1);
    state_update_extras(state, share->node);
}

void free_totals_add(FreeTotals *totals, const NodeState *node, int64_t sign)
{
    totals->millicpus += sign * node->free_millicpus;
    totals->memory += sign * node->free_memory;
    for (uint32_t i = 0; i <= node->hardware->any_domain; i++)
        totals->gpu_milli[i] +=
            sign * (node->domains[i].free * MILLI + node->domains[i].spare_milli);
}

void state_set_service(State *state, uint32_t node, bool in_service)
{
    state_keep_records(state);
    NodeState *changed = &state->records[node];
    if (changed->in_service == in_service)
        return;
    FreeTotals *totals = state->pools[changed->pool].totals;
    free_totals_add(&totals[!in_service], changed, -1);
    free_totals_add(&totals[in_service], changed, 1);
    changed->in_service = in_service;
    (in_service ? bits_remove : bits_add)(state->out_of_service, node);
    state->out_of_service_count =
        in_service ? state->out_of_service_count - 1 : state->out_of_service_count + 1;
    reassess_node(state, node);
}

static int64_t missing_millicpus(const NodeState *node)
{
    int64_t threads = node->hardware->threads_per_core;
    return divide_up(node->shortfall.cpus, threads) * threads * MILLI;
}

void state_set_shortfall(State *state, uint32_t node, const Shortfall *shortfall)
{
    state_keep_records(state);
    NodeState *changed = &state->records[node];
    if (shortfall_is_none(shortfall) && shortfall_is_none(&changed->shortfall))
        return;
    state->short_nodes = state->short_nodes + !shortfall_is_none(shortfall) -
                         !shortfall_is_none(&changed->shortfall);
    state->missing_gpus += (int64_t)shortfall->gpus - changed->shortfall.gpus;
    change_free(state, changed, missing_millicpus(changed), changed->shortfall.memory);
    changed->shortfall = *shortfall;
    change_free(state, changed, -missing_millicpus(changed), -shortfall->memory);
    sort_out_missing(changed);
    reassess_node(state, node);
}
