#include "model/regions.h"

static uint32_t base_block_size(const Topology *topology)
{
    if (topology->block_sizes.count > 0)
        return (uint32_t)topology->block_sizes.items[0];
    uint32_t smallest = NONE;
    for (size_t i = 0; i < topology->units.count; i++)
        if (topology->units.items[i].members.count > 0)
            smallest = min_u32(smallest, (uint32_t)topology->units.items[i].members.count);
    return smallest;
}

/* The base blocks in the smallest block that holds so many nodes. If none does, all of them. */
static uint32_t blocks_for(const Topology *topology, uint32_t nodes)
{
    uint32_t base = base_block_size(topology);
    for (size_t i = 0; i < topology->block_sizes.count; i++)
        if (topology->block_sizes.items[i] >= nodes)
            return (uint32_t)(topology->block_sizes.items[i] / base);
    uint32_t blocks = 1;
    while (blocks < topology->units.count &&
           (topology->block_sizes.count > 0 || (uint64_t)blocks * base < nodes))
        blocks *= 2;
    return blocks;
}

/* One tree over all the nodes rules out no placement, so it need not rule out short cuts. */
static bool is_one_region(const Cluster *cluster)
{
    const Topology *topology = &cluster->topology;
    return topology->kind == TOPOLOGY_FLAT ||
           (topology->kind == TOPOLOGY_TREE && !cluster->takes_no_shortcuts &&
            topology->most_below_a_top == cluster_node_count(cluster));
}

Rule region_rule_settle(RegionRule *rule, const Cluster *cluster, const Request *request,
                        const Demand *demand, uint32_t nodes)
{
    const Topology *topology = &cluster->topology;
    *rule = (RegionRule){.is_bound = demand->max_nodes > 1 && !is_one_region(cluster), .blocks = 1};
    if (topology->kind != TOPOLOGY_BLOCKS)
        return RULE_NONE;
    if (request->segment > 0 && request->segment < demand->min_nodes) {
        if (demand->min_nodes % request->segment != 0)
            return RULE_NODE_COUNT;
        nodes = rule->segment = request->segment;
    }
    rule->blocks = blocks_for(topology, nodes);
    return RULE_NONE;
}

static int64_t count_asked_gpus(const Hardware *hardware, const Demand *demand)
{
    bool is_typed = demand->gpu_kinds == 1 && demand->gpus[0].type;
    uint32_t domain = is_typed ? hardware_find_domain(hardware, demand->gpus[0].type) : NONE;
    return domain != NONE ? hardware->domains[domain].count : hardware->gpu_count;
}

static bool has_totals(const Cluster *cluster, NodeBatches nodes, const RegionNeed *need)
{
    const Demand *demand = need->demand;
    int64_t cpus = 0;
    int64_t gpus = 0;
    for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++) {
        for (Word left = batch->bits & need->eligible[batch->word]; left != 0; left &= left - 1) {
            const Hardware *hardware =
                cluster->nodes.items[batch->word * WORD_BITS + word_lowest(left)].hardware;
            cpus += hardware->cpus - hardware->cpus % max_u32(demand->cpus_per_task, 1);
            gpus += count_asked_gpus(hardware, demand);
        }
    }
    return cpus >= demand_total_cpus(demand) && gpus >= demand_total_gpus(demand);
}

static bool region_at_holds(const RegionRule *rule, const Cluster *cluster, const RegionNeed *need,
                            uint32_t node)
{
    NodeBatch alone = batch_of(node);
    return has_totals(cluster,
                      cluster->nodes.items[node].unit == NONE ? (NodeBatches){&alone, &alone + 1}
                                                              : region_nodes(rule, cluster, node),
                      need);
}

static bool some_region_holds(const RegionRule *rule, const Cluster *cluster,
                              const RegionNeed *need)
{
    if (need->node != NONE)
        return region_at_holds(rule, cluster, need, need->node);
    for (uint32_t unit = 0; unit < cluster->topology.units.count; unit += rule->blocks)
        if (has_totals(cluster, region_from_unit(rule, cluster, unit), need))
            return true;
    FOR_EACH_BIT (node, need->eligible, cluster->node_words)
        if (cluster->nodes.items[node].unit == NONE && region_at_holds(rule, cluster, need, node))
            return true;
    return false;
}

void region_rule_widen(RegionRule *rule, const Cluster *cluster, const RegionNeed *need)
{
    const Topology *topology = &cluster->topology;
    if (topology->kind != TOPOLOGY_BLOCKS || rule->segment > 0 || need->demand->is_uniform)
        return;
    RegionRule wider = *rule;
    while (!some_region_holds(&wider, cluster, need)) {
        uint64_t nodes = (uint64_t)wider.blocks * base_block_size(topology);
        if (nodes >= need->demand->max_nodes || wider.blocks >= topology->units.count)
            return;
        wider.blocks = blocks_for(topology, (uint32_t)nodes + 1);
    }
    *rule = wider;
}

uint32_t region_of(const RegionRule *rule, const Cluster *cluster, uint32_t node)
{
    const Topology *topology = &cluster->topology;
    uint32_t unit = cluster->nodes.items[node].unit;
    if (unit == NONE)
        return (uint32_t)topology->units.count + node;
    return topology->kind == TOPOLOGY_BLOCKS ? unit / rule->blocks
                                             : topology->units.items[unit].top;
}

NodeBatches region_from_unit(const RegionRule *rule, const Cluster *cluster, uint32_t unit)
{
    const Topology *topology = &cluster->topology;
    uint32_t end = min_u32(unit + rule->blocks, (uint32_t)topology->units.count);
    return (NodeBatches){topology->units.items[unit].below.first,
                         topology->units.items[end - 1].below.end};
}

NodeBatches region_nodes(const RegionRule *rule, const Cluster *cluster, uint32_t node)
{
    return region_from_unit(rule, cluster, region_of(rule, cluster, node) * rule->blocks);
}
