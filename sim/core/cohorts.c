#include "sim/core/cohorts.h"

#include <string.h>

bool cohorts_init(Cohorts *cohorts, const Cluster *cluster, Arena *arena)
{
    uint32_t nodes = cluster_node_count(cluster);
    Membership *of_node = ARENA_NEW(arena, Membership, nodes);
    Tree *of_pool = ARENA_NEW(arena, Tree, cluster->pools.count);
    Cohort *spare = ARENA_NEW(arena, Cohort, nodes);
    if (!of_node || !of_pool || !spare)
        return false;
    for (uint32_t i = 1; i < nodes; i++)
        spare[i - 1].next_spare = &spare[i];
    *cohorts = (Cohorts){of_node, of_pool, spare, arena};
    return true;
}

/* The bits of a number that is not negative are in the same order as the number. */
static int64_t in_order_of(double number)
{
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

void cohorts_set_bias(Cohorts *cohorts, uint32_t node, double bias)
{
    cohorts->of_node[node].bias = bias;
}

/* A sum, since it makes no difference which GPU has which part left. */
static uint64_t hash_of_parts(const NodeState *node)
{
    uint64_t sum = 0;
    for (uint32_t gpu = 0; gpu < node->hardware->gpu_count; gpu++)
        sum += hash_mix(hash_mix(0, node_free_milli(node, gpu)), MILLI);
    return sum;
}

static SortKey key_of(const NodeState *node)
{
    uint64_t hash = hash_mix(0, (uint64_t)node->free_millicpus);
    for (uint32_t i = 0; i <= node->hardware->any_domain; i++)
        hash = hash_mix(hash, (uint64_t)node->domains[i].free << 16U | node->domains[i].largest);
    if (node_spare_milli(node) > 0)
        hash = hash_mix(hash, hash_of_parts(node));
    return (SortKey){node->free_millicpus, hash};
}

static inline void put(Membership *of_node, SortKey *heap, size_t place, SortKey member)
{
    heap[place] = member;
    of_node[member.minor].place = place;
}

/* Fills a hole in the heap with a member, which moves up or down from there to its place. */
static void fill_hole(Membership *of_node, const Cohort *cohort, size_t hole, SortKey member)
{
    SortKey *heap = cohort->members.items;
    size_t count = cohort->members.count;
    for (size_t below; (below = cohort_below(hole)) < count; hole = below) {
        below += below + 1 < count && key_precedes(heap[below + 1], heap[below]);
        put(of_node, heap, hole, heap[below]);
    }
    for (; hole > 0 && key_precedes(member, heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        put(of_node, heap, hole, heap[(hole - 1) / 2]);
    put(of_node, heap, hole, member);
}

static void leave(Cohorts *cohorts, Tree *pool, Membership *membership)
{
    Cohort *cohort = membership->cohort;
    size_t last = --cohort->members.count;
    membership->cohort = NULL;
    if (membership->place < last)
        fill_hole(cohorts->of_node, cohort, membership->place, cohort->members.items[last]);
    if (last > 0)
        return;
    tree_remove(pool, &cohort->link);
    cohort->next_spare = cohorts->spare;
    cohorts->spare = cohort;
}

/* False when memory runs out. */
static bool join(Cohorts *cohorts, Tree *pool, uint32_t node, SortKey key)
{
    Cohort *found = (Cohort *)tree_find(pool, key);
    Cohort *cohort = found ? found : cohorts->spare;
    SortKey member = {in_order_of(cohorts->of_node[node].bias), node};
    if (!VECTOR_PUSH(cohorts->arena, &cohort->members, member))
        return false;
    if (!found) {
        cohorts->spare = cohort->next_spare;
        cohort->link.key = key;
        tree_insert(pool, &cohort->link);
    }
    cohorts->of_node[node].cohort = cohort;
    fill_hole(cohorts->of_node, cohort, cohort->members.count - 1, member);
    return true;
}

bool cohorts_follow(Cohorts *cohorts, const State *state)
{
    for (uint32_t number; (number = state_next_changed(state)) != NONE;) {
        const NodeState *node = state_node(state, number);
        Tree *pool = &cohorts->of_pool[node->pool];
        if (cohorts->of_node[number].cohort)
            leave(cohorts, pool, &cohorts->of_node[number]);
        if (node->in_service && node->free_millicpus > 0 &&
            !join(cohorts, pool, number, key_of(node)))
            return false;
    }
    return true;
}
