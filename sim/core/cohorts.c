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
    *cohorts = (Cohorts){.of_node = of_node, .of_pool = of_pool, .spare = spare, .arena = arena};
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

static inline size_t above(size_t place)
{
    return (place - 1) / 2;
}

static inline int64_t most_memory_at(const Membership *of_node, const Cohort *cohort, size_t place)
{
    int64_t most = of_node[cohort_member(cohort, place)].memory;
    size_t end = min_u64(cohort_below(place) + 2, cohort->members.count);
    for (size_t below = cohort_below(place); below < end; below++)
        most = max_i64(most, cohort->most_memory.items[below]);
    return most;
}

/* Follows a change of members, on the way up from `place` and nowhere above `highest`. */
static void follow_memory(const Cohorts *cohorts, const Cohort *cohort, size_t place,
                          size_t highest)
{
    for (bool is_done = !cohorts->minds_memory; !is_done; place = above(place)) {
        int64_t most = most_memory_at(cohorts->of_node, cohort, place);
        is_done = place == 0 || (place < highest && most == cohort->most_memory.items[place]);
        cohort->most_memory.items[place] = most;
    }
}

/* False when memory runs out. */
static bool make_room_for_memory(const Cohorts *cohorts, Cohort *cohort)
{
    return !cohorts->minds_memory ||
           VECTOR_RESERVE(cohorts->arena, &cohort->most_memory, cohort->members.count);
}

/* False when memory runs out. */
static bool mind_memory(Cohorts *cohorts, const Cluster *cluster)
{
    cohorts->minds_memory = true;
    for (size_t pool = 0; pool < cluster->pools.count; pool++) {
        for (TreeNode *link = cohorts->of_pool[pool].end[BEFORE]; link; link = link->next[AFTER]) {
            Cohort *cohort = (Cohort *)link;
            if (!make_room_for_memory(cohorts, cohort))
                return false;
            for (size_t place = cohort->members.count; place-- > 0;)
                cohort->most_memory.items[place] = most_memory_at(cohorts->of_node, cohort, place);
        }
    }
    return true;
}

static inline void put(Membership *of_node, SortKey *heap, size_t place, SortKey member)
{
    heap[place] = member;
    of_node[member.minor].place = place;
}

/* Fills a hole in the heap with a member, which moves up or down from there to its place. */
static void fill_hole(const Cohorts *cohorts, const Cohort *cohort, size_t hole, SortKey member)
{
    Membership *of_node = cohorts->of_node;
    SortKey *heap = cohort->members.items;
    size_t count = cohort->members.count;
    size_t first = hole;
    for (size_t below; (below = cohort_below(hole)) < count; hole = below) {
        below += below + 1 < count && key_precedes(heap[below + 1], heap[below]);
        put(of_node, heap, hole, heap[below]);
    }
    size_t deepest = hole;
    for (; hole > 0 && key_precedes(member, heap[above(hole)]); hole = above(hole))
        put(of_node, heap, hole, heap[above(hole)]);
    put(of_node, heap, hole, member);
    follow_memory(cohorts, cohort, deepest, min_u64(first, hole));
}

static void leave(Cohorts *cohorts, Tree *pool, Membership *membership)
{
    Cohort *cohort = membership->cohort;
    size_t last = --cohort->members.count;
    membership->cohort = NULL;
    if (last > 0)
        follow_memory(cohorts, cohort, above(last), last);
    if (membership->place < last)
        fill_hole(cohorts, cohort, membership->place, cohort->members.items[last]);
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
    if (!VECTOR_PUSH(cohorts->arena, &cohort->members, member) ||
        !make_room_for_memory(cohorts, cohort))
        return false;
    if (!found) {
        cohorts->spare = cohort->next_spare;
        cohort->link.key = key;
        tree_insert(pool, &cohort->link);
    }
    cohorts->of_node[node].cohort = cohort;
    fill_hole(cohorts, cohort, cohort->members.count - 1, member);
    return true;
}

bool cohorts_follow(Cohorts *cohorts, const State *state)
{
    /* Passing over a member costs about as much as minding memory adds to a move. */
    if (!cohorts->minds_memory && cohorts->shortages > cohorts->moves &&
        !mind_memory(cohorts, state->cluster))
        return false;
    for (uint32_t number; (number = state_next_changed(state)) != NONE; cohorts->moves++) {
        const NodeState *node = state_node(state, number);
        Tree *pool = &cohorts->of_pool[node->pool];
        if (cohorts->of_node[number].cohort)
            leave(cohorts, pool, &cohorts->of_node[number]);
        cohorts->of_node[number].memory = node->free_memory + node->shortfall.memory;
        if (node->in_service && node->free_millicpus > 0 &&
            !join(cohorts, pool, number, key_of(node)))
            return false;
    }
    return true;
}
