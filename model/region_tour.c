#include "model/region_tour.h"

bool region_tour_init(RegionTour *tour, const Cluster *cluster, Arena *arena)
{
    tour->roomy = cluster_node_set(cluster, arena, NULL);
    tour->untried = cluster_node_set(cluster, arena, NULL);
    tour->region = cluster_node_set(cluster, arena, NULL);
    return tour->roomy && tour->untried && tour->region;
}

void region_tour_start(RegionTour *tour, const Attempt *attempt, const Word *scope, Walk *walk)
{
    const Cluster *cluster = attempt->state->cluster;
    tour->attempt = attempt;
    tour->scope = scope;
    tour->next_node = 0;
    walk_collect(walk, attempt, scope, tour->roomy);
    /* Where regions do not interleave, any node of each gives their order. */
    bits_copy(tour->untried, cluster->topology.is_in_node_order ? tour->roomy : scope,
              cluster->node_words);
}

/* Returns how many of the nodes are roomy. */
static uint32_t strike_off(RegionTour *tour, NodeBatches nodes)
{
    uint32_t roomy = 0;
    for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++) {
        tour->untried[batch->word] &= ~batch->bits;
        roomy += word_count(tour->roomy[batch->word] & batch->bits);
    }
    return roomy;
}

const Word *region_tour_next(RegionTour *tour, uint32_t least_nodes)
{
    const Cluster *cluster = tour->attempt->state->cluster;
    for (uint32_t node;
         (node = bits_next(tour->untried, cluster->node_words, tour->next_node)) != NONE;) {
        NodeBatch alone = batch_of(node);
        NodeBatches nodes = cluster->nodes.items[node].unit == NONE
                                ? (NodeBatches){&alone, &alone + 1}
                                : region_nodes(&tour->attempt->shape->regions, cluster, node);
        tour->next_node = node;
        if (strike_off(tour, nodes) < least_nodes)
            continue;
        bits_clear(tour->region, cluster->node_words);
        for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++)
            tour->region[batch->word] |= batch->bits & tour->scope[batch->word];
        return tour->region;
    }
    return NULL;
}
