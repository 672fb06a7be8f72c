#include "model/pool_use.h"

#include "model/chunk_rules.h"

static void settle_cpus(PoolUse *use, const Request *request, const Demand *demand)
{
    int64_t core = (int64_t)use->hardware->threads_per_core * MILLI;
    int64_t cpu = request->flags & ASK_ONE_THREAD_A_CORE ? core : MILLI;
    use->millicpus_per_core = core;
    use->millicpus_per_gpu = demand->cpus_per_gpu * cpu;
    use->millicpus_per_task = demand->cpus_per_task * cpu;
    if (request->flags & ASK_ONE_TASK_A_CORE)
        use->millicpus_per_task = divide_up(use->millicpus_per_task, core) * core;
    /* Where cores are told apart, by their threads or their sockets, they are given whole. */
    if (demand_splits_cpu(demand) && core == MILLI && !use->hardware->gpu_socket) {
        use->millicpus_per_core = 1;
        use->millicpus_per_task = demand_task_millicpus(demand);
    }
    use->least_millicpus = divide_up(demand->least_cpus * cpu, core) * core;
    use->least_millicpus = pool_use_millicpus(use, demand->least_tasks, use->least_gpu_sum);
}

static bool find_domains(PoolUse *use, const Demand *demand)
{
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        use->domains[kind] = hardware_find_domain(use->hardware, demand->gpus[kind].type);
        if (use->domains[kind] == NONE || use->hardware->domains[use->domains[kind]].count == 0)
            return false;
        use->least_gpus[kind] = demand_least_gpus(demand, kind);
        use->least_gpu_sum += use->least_gpus[kind];
    }
    return true;
}

static bool is_large_enough(PoolUse *use, const Request *request, const Demand *demand)
{
    const Hardware *hardware = use->hardware;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++)
        if (use->least_gpus[kind] > hardware->domains[use->domains[kind]].count)
            return false;
    for (uint32_t kind = 0; kind < request->counted_kinds; kind++) {
        use->counted[kind] = hardware_find_counted(hardware, request->counted[kind].name);
        if (use->counted[kind] == NONE ||
            hardware->counted[use->counted[kind]].count < request->counted[kind].count)
            return false;
    }
    return use->least_millicpus <= (int64_t)hardware->cpus * MILLI &&
           request->sockets_per_node <= hardware->sockets;
}

uint32_t pool_use_link_quotas(const PoolUse *use, const Demand *demand, const uint32_t *counts,
                              GpuQuota *quotas)
{
    uint32_t quota_count = 0;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const Domain *domain = &use->hardware->domains[use->domains[kind]];
        if (!domain_is_chunked(domain))
            quotas[quota_count++] = (GpuQuota){domain, counts[kind]};
    }
    return quota_count;
}

static bool could_be_linked(PoolUse *use, const Demand *demand)
{
    const Hardware *hardware = use->hardware;
    GpuQuota quotas[MAX_KINDS];
    uint32_t quota_count = pool_use_link_quotas(use, demand, use->least_gpus, quotas);
    use->needs_links = quota_count > 0;

    Word all[GPU_WORDS] = {0};
    Word found[GPU_WORDS];
    bits_add_range(all, 0, hardware->gpu_count);
    if (demand->is_whole_node)
        return !use->needs_links || links_join_all(hardware, all);
    return links_find_set(hardware, all, quotas, quota_count, found);
}

static void mark_roomy_buckets(PoolUse *use, const Domain *domain)
{
    for (uint32_t levels = 0; levels <= domain->level_count; levels++) {
        for (uint32_t free = use->index_gpus;
             free <= domain->count && domain_bucket(domain, levels, free) < WORD_BITS; free++) {
            Word bucket = (Word)1 << domain_bucket(domain, levels, free);
            use->roomy_buckets[false] |= bucket;
            use->roomy_buckets[true] |=
                domain_largest(domain, levels, free) >= use->index_gpus ? bucket : 0;
        }
    }
}

static void mark_chunk_starts(PoolUse *use, const Domain *domain)
{
    uint32_t size = use->index_gpus;
    bool has_chunks = use->hardware->has_chunks;
    if (has_chunks && (use->chunk_level == NONE || domain->device_at))
        return;
    uint32_t end = min_u32(domain->first + domain->count, WORD_BITS);
    for (uint32_t gpu = domain->first; size > 0 && gpu + size <= end; gpu += has_chunks ? size : 1)
        use->chunk_starts |= (Word)1 << gpu;
}

static void choose_index(PoolUse *use, const Demand *demand)
{
    bool by_first_kind = demand->gpu_kinds > 0 && !demand->is_whole_node;
    use->index_domain = by_first_kind ? use->domains[0] : use->hardware->any_domain;
    use->index_gpus = demand->is_whole_node ? use->hardware->gpu_count : use->least_gpus[0];
    const Domain *domain = &use->hardware->domains[use->index_domain];
    uint32_t level = use->chunk_level = domain_level(domain, use->index_gpus);
    use->first_chunk_bucket = domain_bucket(domain, level == NONE ? 0 : level + 1, use->index_gpus);
    mark_roomy_buckets(use, domain);
    mark_chunk_starts(use, domain);
}

/* Links and binding do not apply, and a node with no GPU free may have enough of one. */
static Rule settle_shared(PoolUse *use, const Request *request, const Demand *demand)
{
    const Counted *sharing = request_sharing(request);
    use->gpu_milli = sharing ? hardware_sharing_milli(use->hardware, sharing) : demand->gpu_milli;
    use->index_domain = use->domains[0];
    return use->gpu_milli > 0 ? RULE_NONE : RULE_NODE_CONFIGURATION;
}

Rule pool_use_settle(PoolUse *use, const Pool *pool, const Request *request, const Demand *demand)
{
    *use = (PoolUse){.weight = pool->weight, .hardware = pool->hardware};
    if (!find_domains(use, demand))
        return RULE_NODE_CONFIGURATION;
    Rule rule = chunk_rules_judge(pool->hardware, request, demand);
    if (rule != RULE_NONE)
        return rule;
    settle_cpus(use, request, demand);
    if (!is_large_enough(use, request, demand))
        return RULE_NODE_CONFIGURATION;
    if (demand->gpu_milli > 0)
        return settle_shared(use, request, demand);
    if ((request->flags & ASK_ENFORCE_LINKS) && !could_be_linked(use, demand))
        return RULE_LINKS;
    use->needs_binding = pool->hardware->gpu_socket && demand->gpu_kinds > 0 &&
                         (request->flags & ASK_ENFORCE_BINDING);
    use->narrows_gpus =
        use->needs_binding || (pool->hardware->gpu_socket && request->gpus[0].per_socket > 0);
    choose_index(use, demand);
    return RULE_NONE;
}
