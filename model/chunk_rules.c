#include "model/chunk_rules.h"

/* The most GPUs of a kind that a node gets, and the least that another node of the job might. */
typedef struct {
    uint64_t most, least;
} CountOnNode;

static CountOnNode count_on_node(const Demand *demand, const GpuNeed *need)
{
    if (need->per_task == 0)
        return (CountOnNode){need->per_node, need->per_node};
    return (CountOnNode){(uint64_t)need->per_task * demand->most_tasks, need->per_task};
}

static Rule judge_kind(const Domain *domain, const Request *request, const Demand *demand,
                       uint32_t kind)
{
    const GpuAsk *ask = &request->gpus[kind];
    bool has_node_count = ask->per_node > 0 || (request->flags & ASK_AS_TOTALS);
    if (demand->gpu_milli > 0)
        return RULE_CHUNK_SHARED;
    if (ask->per_socket > 0)
        return RULE_CHUNK_PER_SOCKET;
    if (!has_node_count && ask->per_task == 0)
        return RULE_CHUNK_PER_JOB;
    if (!has_node_count && request->tasks_per_node == 0 && demand->may_span)
        return RULE_CHUNK_TASKS_UNFIXED;

    CountOnNode count = count_on_node(demand, &demand->gpus[kind]);
    if (demand->may_span && count.least < domain->count)
        return RULE_CHUNK_SPANS_NODES;
    if (count.most > domain->count || domain_level(domain, (uint32_t)count.most) == NONE)
        return RULE_CHUNK_SIZE;
    return RULE_NONE;
}

Rule chunk_rules_judge(const Hardware *hardware, const Request *request, const Demand *demand)
{
    if (demand->is_whole_node || !hardware->has_chunks)
        return RULE_NONE;
    for (uint32_t kind = 0; kind < demand->gpu_kinds; kind++) {
        const char *type = demand->gpus[kind].type;
        if (!type && hardware->domain_count > 1)
            return RULE_CHUNK_NEEDS_TYPE;
        uint32_t domain = hardware_find_domain(hardware, type);
        if (domain == NONE || !domain_is_chunked(&hardware->domains[domain]))
            continue;
        Rule rule = judge_kind(&hardware->domains[domain], request, demand, kind);
        if (rule != RULE_NONE)
            return rule;
    }
    return RULE_NONE;
}
