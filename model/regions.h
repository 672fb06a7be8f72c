/* The parts of a topology that a job must stay inside: connected trees, or aligned blocks. */
#ifndef CHUNKSIM_MODEL_REGIONS_H
#define CHUNKSIM_MODEL_REGIONS_H

#include "model/demand.h"

/* What a topology asks of one shape. Zeroed, it asks nothing. */
typedef struct {
    bool is_bound;
    uint32_t blocks;  /* base blocks in each region, under a topology of blocks */
    uint32_t segment; /* if not 0, the job is pieces of so many nodes, each inside a region */
} RegionRule;

/* Works out the rule for a job of at least `nodes` nodes. Returns RULE_NONE, or why it has none. */
Rule region_rule_settle(RegionRule *rule, const Cluster *cluster, const Request *request,
                        const Demand *demand, uint32_t nodes);

/* What a job needs of a region in all, where its options leave open how many nodes that takes. */
typedef struct {
    const Demand *demand;
    const Word *eligible;
    uint32_t node; /* one that it must have, or NONE */
} RegionNeed;

/*
 * Nodes that are smaller than the largest may need a larger block. If no region could hold the job,
 * this moves the rule to the smallest size of which one could, if there is such a size.
 */
void region_rule_widen(RegionRule *rule, const Cluster *cluster, const RegionNeed *need);

/* The number of a node's region. A node outside the topology is a region by itself. */
uint32_t region_of(const RegionRule *rule, const Cluster *cluster, uint32_t node);

/* The nodes of the region that begins at a multiple of `rule->blocks`. A lower switch has none. */
NodeBatches region_from_unit(const RegionRule *rule, const Cluster *cluster, uint32_t unit);

/* The nodes of the region of a node that is inside the topology. */
NodeBatches region_nodes(const RegionRule *rule, const Cluster *cluster, uint32_t node);

#endif
