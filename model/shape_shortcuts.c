/* Tells which short cuts a shape may take. */
#include "model/base/hints.h"
#include "model/shape.h"

static bool has_plain_demand(const Shape *shape)
{
    const Demand *demand = &shape->demand;
    bool is_memory_fixed = demand->memory_basis != MEMORY_PER_CPU;
    return demand->gpu_kinds <= 1 && demand->gpu_milli == 0 && !demand->is_whole_node &&
           shape->request->counted_kinds == 0 && demand->memory_basis != MEMORY_WHOLE_NODE &&
           (demand->is_uniform || (demand->gpu_kinds == 0 && is_memory_fixed));
}

static bool takes_any_nodes(const Shape *shape)
{
    return !shape->required && shape->quotas.count == 0 && shape->scopes.count == 1 &&
           !shape->regions.is_bound && shape->regions.segment == 0 && !shape->claims_blocks &&
           !(shape->request->flags & ASK_CONTIGUOUS);
}

static bool takes_any_cpus(const Shape *shape, const Cluster *cluster)
{
    const Demand *demand = &shape->demand;
    int64_t cpus = shape->least_millicpus / MILLI;
    bool does = shape->is_plain && demand->gpu_kinds == 0 && demand->min_nodes == 1 &&
                demand->max_nodes >= cpus && demand->most_tasks >= cpus &&
                shape->uses.count == cluster->pools.count &&
                shape->scopes.items[0] == shape->eligible;
    for (size_t i = 0; i < shape->uses.count; i++) {
        const PoolUse *use = &shape->uses.items[i];
        does &= use->is_all_eligible && use->least_millicpus == MILLI &&
                use->millicpus_per_task == MILLI && use->millicpus_per_core == MILLI;
    }
    return does;
}

static bool has_few_buckets(const Shape *shape)
{
    bool has = !shape->demand.is_whole_node && shape->demand.gpu_milli == 0;
    for (size_t i = 0; i < shape->uses.count; i++) {
        const PoolUse *use = &shape->uses.items[i];
        const Domain *domain = &use->hardware->domains[use->index_domain];
        has &= domain_bucket(domain, domain->level_count, domain->count) < WORD_BITS;
    }
    return has;
}

/* A share then has one word of GPUs, and no cores. */
static bool has_least_shares(const Cluster *cluster)
{
    return cluster->most_gpu_words + cluster->most_tracked_sockets <= 1;
}

static bool is_solo(const Shape *shape, const Cluster *cluster)
{
    const Demand *demand = &shape->demand;
    uint32_t nodes = demand->wants_most_nodes ? demand->max_nodes : demand->min_nodes;
    return shape->is_plain && shape->has_short_walk && demand->gpu_kinds == 1 &&
           demand->gpus[0].per_node > 0 && nodes == 1 && demand->tasks <= demand->most_tasks &&
           has_least_shares(cluster);
}

/* Quotas, segments and several totals are each met by a choice that is never taken back. */
static bool has_steady_fit(const Shape *shape)
{
    const Demand *demand = &shape->demand;
    uint32_t totals = demand->tasks > 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        totals += demand->gpus[kind].total > 0;
    return shape->quotas.count == 0 &&
           (demand->is_uniform || (totals <= 1 && shape->regions.segment == 0));
}

static Bulk find_bulk(const Shape *shape, const Cluster *cluster)
{
    const Demand *demand = &shape->demand;
    const PoolUse *use = shape->uses.items;
    if (!shape->is_plain || shape->uses.count > 1 || use->hardware->gpu_count > 0 ||
        use->hardware->any_domain > 0 || !has_least_shares(cluster))
        return (Bulk){0};
    int64_t whole = (int64_t)use->hardware->cpus * MILLI;
    uint32_t tasks = demand->most_tasks;
    uint32_t nodes = demand->wants_most_nodes ? demand->max_nodes : demand->min_nodes;
    if (!demand->is_uniform) {
        tasks = (uint32_t)min_i64(tasks, whole / use->millicpus_per_task);
        nodes = tasks > 0 ? max_u32(nodes, demand->tasks / tasks) : 0;
    }
    bool is_even = demand->is_uniform || (uint64_t)nodes * tasks == demand->tasks;
    return is_even && nodes <= demand->max_nodes && pool_use_millicpus(use, tasks, 0) == whole
               ? (Bulk){nodes, tasks, (uint32_t)whole, HAS_QUICK_PDEP}
               : (Bulk){0};
}

/* A constraint or a reservation may leave a job a small part of its pool. */
static bool find_eligible_words(Shape *shape, const Cluster *cluster, Arena *arena)
{
    const Pool *pool = &cluster->pools.items[shape->uses.items->pool];
    Word *words = ARENA_NEW(arena, Word, bits_words(pool->words));
    for (uint32_t word = 0; words && word < pool->words; word++)
        if (shape->eligible[pool->first_word + word] != 0)
            bits_add(words, word);
    shape->eligible_words = words;
    return words != NULL;
}

bool shape_find_shortcuts(Shape *shape, const Cluster *cluster, Arena *arena)
{
    shape->extent = bits_extent(shape->eligible, cluster->node_words);
    shape->has_plain_room = shape->is_plain = has_plain_demand(shape) && takes_any_nodes(shape);
    for (size_t i = 0; i < shape->uses.count; i++) {
        const PoolUse *use = &shape->uses.items[i];
        shape->has_plain_room &= !use->needs_links && !use->narrows_gpus;
        shape->is_plain &=
            shape->has_plain_room && !use->hardware->gpu_socket && use->hardware->gpu_words <= 1;
    }
    shape->has_steady_fit = has_steady_fit(shape);
    shape->may_come_to_fit = !shape->has_steady_fit || !shape->has_plain_room;
    shape->has_few_buckets = has_few_buckets(shape);
    shape->has_short_walk = shape->has_few_buckets && shape->uses.count == 1;
    shape->is_solo = is_solo(shape, cluster);
    shape->takes_any_cpus = takes_any_cpus(shape, cluster);
    shape->bulk = find_bulk(shape, cluster);
    return !shape->has_short_walk || find_eligible_words(shape, cluster, arena);
}
