#include "model/quality.h"

const char *const FLAW_NAMES[FLAW_COUNT + 1] = {"unlinked", "split_sockets", "split_switches",
                                                NULL};

QualityMap quality_map_of(const Cluster *cluster)
{
    QualityMap map = {cluster,
                      .can_tell[FLAW_SPLIT_SWITCHES] = cluster->topology.kind != TOPOLOGY_FLAT};
    for (size_t i = 0; i < cluster->pools.count; i++) {
        map.can_tell[FLAW_UNLINKED] |= cluster->pools.items[i].hardware->written_links != NULL;
        map.can_tell[FLAW_SPLIT_SOCKETS] |= cluster->pools.items[i].hardware->gpu_socket != NULL;
    }
    map.is_all_in_units = map.can_tell[FLAW_SPLIT_SWITCHES];
    for (size_t i = 0; map.is_all_in_units && i < cluster->nodes.count; i++)
        map.is_all_in_units = cluster->nodes.items[i].unit != NONE;
    return map;
}

static Quality link_quality(const Hardware *hardware, const Word *gpus)
{
    const int16_t *links = hardware->written_links;
    if (!links)
        return QUALITY_UNKNOWN;
    FOR_EACH_BIT (a, gpus, hardware->gpu_words)
        FOR_EACH_BIT (b, gpus, hardware->gpu_words)
            if (a != b && links[a * hardware->gpu_count + b] <= 0)
                return QUALITY_FLAWED;
    return QUALITY_GOOD;
}

static Quality socket_quality(const Hardware *hardware, const Word *gpus)
{
    if (!hardware->gpu_socket)
        return QUALITY_UNKNOWN;
    int first = NO_SOCKET;
    FOR_EACH_BIT (gpu, gpus, hardware->gpu_words) {
        int socket = hardware->gpu_socket[gpu];
        first = first == NO_SOCKET ? socket : first;
        if (socket != NO_SOCKET && socket != first)
            return QUALITY_FLAWED;
    }
    return first == NO_SOCKET ? QUALITY_UNKNOWN : QUALITY_GOOD;
}

/* One node need not be fetched, which in a large cluster has left the processor's caches. */
static Quality unit_quality(const QualityMap *map, const Placement *placement, uint32_t node)
{
    const Node *nodes = map->cluster->nodes.items;
    if (placement->count == 1 && map->is_all_in_units)
        return QUALITY_GOOD;
    if (nodes[node].unit != nodes[placement_share(placement, 0)->node].unit)
        return QUALITY_FLAWED;
    return nodes[node].unit != NONE ? QUALITY_GOOD : QUALITY_UNKNOWN;
}

static Quality share_quality(const QualityMap *map, const Placement *placement, uint32_t index,
                             Flaw flaw)
{
    const Share *share = placement_share(placement, index);
    const Node *node = &map->cluster->nodes.items[share->node];
    if (flaw == FLAW_UNLINKED)
        return link_quality(node->hardware, share->gpus);
    if (flaw == FLAW_SPLIT_SOCKETS)
        return socket_quality(node->hardware, share->gpus);
    return unit_quality(map, placement, share->node);
}

Quality quality_of(const QualityMap *map, const Placement *placement, Flaw flaw)
{
    Quality worst = QUALITY_UNKNOWN;
    if (!map->can_tell[flaw] || placement->gpus < 2)
        return worst;
    for (uint32_t i = 0; worst != QUALITY_FLAWED && i < placement->count; i++)
        worst = (Quality)max_u32(worst, share_quality(map, placement, i, flaw));
    return worst;
}
