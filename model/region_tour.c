#include "model/region_tour.h"

bool region_tour_init(RegionTour *tour, const Cluster *cluster, Arena *arena)
{
    if (cluster->topology.kind == TOPOLOGY_FLAT)
        return true;
    for (Scatter *scatter = tour->scatters; scatter != tour->scatters + SCATTERS; scatter++) {
        *scatter = (Scatter){.nodes = cluster_node_set(cluster, arena, NULL)};
        if (!scatter->nodes)
            return false;
    }
    tour->roomy = cluster_node_set(cluster, arena, NULL);
    tour->untried = cluster_node_set(cluster, arena, NULL);
    tour->region = cluster_node_set(cluster, arena, NULL);
    return tour->roomy && tour->untried && tour->region;
}

/* Jobs that differ in GPUs could share one, but would keep undoing each other's work. */
static Scatter *scatter_for(RegionTour *tour, uint32_t least_nodes)
{
    const Shape *shape = tour->attempt->shape;
    uint64_t hash = hash_mix(hash_mix(0, least_nodes), (uint64_t)shape->least_gpus);
    Scatter *scatter = &tour->scatters[hash % SCATTERS];
    if (scatter->blocks != shape->regions.blocks || scatter->least_nodes != least_nodes) {
        bits_clear(scatter->nodes, tour->attempt->state->cluster->node_words);
        *scatter = (Scatter){shape->regions.blocks, least_nodes, scatter->nodes};
    }
    return scatter;
}

void region_tour_start(RegionTour *tour, const Attempt *attempt, const Word *scope,
                       uint32_t least_nodes)
{
    const Cluster *cluster = attempt->state->cluster;
    tour->attempt = attempt;
    tour->scope = scope;
    tour->next_node = 0;
    tour->scatter = scatter_for(tour, least_nodes);
    walk_collect(attempt, scope, tour->roomy);
    /* Where regions do not interleave, any node of each gives their order. */
    if (cluster->topology.is_in_node_order && !cluster->takes_no_shortcuts)
        bits_difference(tour->untried, tour->roomy, tour->scatter->nodes, cluster->node_words);
    else
        bits_copy(tour->untried, scope, cluster->node_words);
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

static void note_too_few(RegionTour *tour, NodeBatches nodes)
{
    for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++) {
        Word *scattered = &tour->scatter->nodes[batch->word];
        *scattered = (*scattered & ~batch->bits) | (tour->roomy[batch->word] & batch->bits);
    }
}

const Word *region_tour_next(RegionTour *tour)
{
    const Cluster *cluster = tour->attempt->state->cluster;
    for (uint32_t node;
         (node = bits_next(tour->untried, cluster->node_words, tour->next_node)) != NONE;) {
        NodeBatch alone = batch_of(node);
        NodeBatches nodes = cluster->nodes.items[node].unit == NONE
                                ? (NodeBatches){&alone, &alone + 1}
                                : region_nodes(&tour->attempt->shape->regions, cluster, node);
        tour->next_node = node;
        if (strike_off(tour, nodes) < tour->scatter->least_nodes) {
            note_too_few(tour, nodes);
            continue;
        }
        bits_clear(tour->region, cluster->node_words);
        for (const NodeBatch *batch = nodes.first; batch != nodes.end; batch++)
            tour->region[batch->word] |= batch->bits & tour->scope[batch->word];
        return tour->region;
    }
    return NULL;
}
