/* The state of an idle cluster. */
#include "model/state.h"

static bool init_domains(NodeState *node, Arena *arena)
{
    const Hardware *hardware = node->hardware;
    node->free_gpus = hardware->gpu_words <= 1
                          ? node->near_gpus
                          : ARENA_NEW(arena, Word, (size_t)2 * hardware->gpu_words);
    node->domains = hardware->any_domain == 0
                        ? &node->near_domain
                        : ARENA_NEW(arena, DomainState, hardware->any_domain + 1);
    node->shared_milli = ARENA_NEW(arena, uint16_t, hardware->gpu_count);
    if (!node->free_gpus || !node->domains || !node->shared_milli)
        return false;
    bits_add_range(node->free_gpus, 0, hardware->gpu_count);
    for (uint32_t i = 0; i <= hardware->any_domain; i++) {
        const Domain *domain = &hardware->domains[i];
        bool positions_are_indexes = domain->count == hardware->gpu_count && !domain->device_at;
        Word *positions = positions_are_indexes ? node->free_gpus
                                                : ARENA_NEW(arena, Word, bits_words(domain->count));
        if (!positions)
            return false;
        node->domains[i] = (DomainState){.positions = positions, .bucket = NONE};
    }
    return true;
}

static bool init_units(NodeState *node, Arena *arena)
{
    const Hardware *hardware = node->hardware;
    uint32_t sockets = hardware_tracked_sockets(hardware);
    if (sockets + hardware->counted_count == 0)
        return true;
    node->free_units = ARENA_NEW(arena, int64_t, sockets + hardware->counted_count);
    if (!node->free_units)
        return false;
    int64_t cores = hardware->cpus / hardware->threads_per_core;
    for (uint32_t socket = 0; socket < sockets; socket++) {
        node->free_units[socket] = divide_up(cores, sockets - socket);
        cores -= node->free_units[socket];
    }
    for (uint32_t i = 0; i < hardware->counted_count; i++)
        *node_free_counted(node, i) = hardware->counted[i].count;
    return true;
}

static bool init_node(State *state, Arena *arena, uint32_t index)
{
    const Node *configured = &state->cluster->nodes.items[index];
    const Hardware *hardware = configured->hardware;
    NodeState *node = &state->records[index];
    *node = (NodeState){.hardware = hardware, .pool = configured->pool};
    if (!init_domains(node, arena) || !init_units(node, arena))
        return false;
    node->free_millicpus = (int64_t)hardware->cpus * MILLI;
    node->free_memory = idle_memory(hardware);
    /* Coming into service counts its GPUs, and enters it in the index. */
    free_totals_add(&state->pools[node->pool].totals[false], node, 1);
    state->out_of_service_count++;
    state_set_service(state, index, true);
    return true;
}

static bool init_pool(PoolState *state, Arena *arena, const Cluster *cluster, uint32_t pool)
{
    const Hardware *hardware = cluster->pools.items[pool].hardware;
    state->patterns = hardware->domains[0].patterns;
    state->indexes = ARENA_NEW(arena, FreeIndex, hardware->any_domain + 1);
    for (uint32_t i = 0; state->indexes && i <= hardware->any_domain; i++)
        if (!free_index_init(&state->indexes[i], arena, cluster, pool, i))
            return false;
    return state->indexes != NULL;
}

static bool init_extras(Extras *extras, const Cluster *cluster, Arena *arena)
{
    extras->keeps_records = true;
    extras->idle = cluster_node_set(cluster, arena, NULL);
    extras->has_changed = cluster_node_set(cluster, arena, NULL);
    extras->changed = ARENA_NEW(arena, uint32_t, cluster_node_count(cluster));
    return extras->idle && extras->has_changed && extras->changed;
}

bool state_init(State *state, const Cluster *cluster, Arena *arena)
{
    *state = (State){
        .cluster = cluster,
        .records = ARENA_NEW(arena, NodeState, cluster->nodes.count),
        .pools = ARENA_NEW(arena, PoolState, cluster->pools.count),
        .claimed = cluster_node_set(cluster, arena, NULL),
        .out_of_service = cluster_node_set(cluster, arena, NULL),
        .extras = ARENA_NEW(arena, Extras, 1),
    };
    if (!state->records || !state->pools || !state->claimed || !state->out_of_service ||
        !state->extras || !init_extras(state->extras, cluster, arena))
        return false;
    for (uint32_t i = 0; i < cluster->pools.count; i++)
        if (!init_pool(&state->pools[i], arena, cluster, i))
            return false;
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++)
        if (!init_node(state, arena, node))
            return false;
    state->extras->keeps_records = false; /* nobody else has seen them yet */
    return true;
}
