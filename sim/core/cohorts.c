#include "sim/core/cohorts.h"

#include <string.h>

bool cohorts_init(Cohorts *cohorts, const Cluster *cluster, Arena *arena)
{
    uint32_t nodes = cluster_node_count(cluster);
    Member *members = ARENA_NEW(arena, Member, nodes);
    Tree *of_pool = ARENA_NEW(arena, Tree, cluster->pools.count);
    Cohort *spare = ARENA_NEW(arena, Cohort, nodes);
    if (!members || !of_pool || !spare)
        return false;
    for (uint32_t i = 1; i < nodes; i++)
        spare[i - 1].next_spare = &spare[i];
    *cohorts = (Cohorts){members, of_pool, spare};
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
    cohorts->members[node] = (Member){.link.key = {in_order_of(bias), node}, .bias = bias};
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

static void leave(Cohorts *cohorts, Tree *pool, Member *member)
{
    Cohort *cohort = member->cohort;
    member->cohort = NULL;
    tree_remove(&cohort->members, &member->link);
    if (cohort->members.count > 0)
        return;
    tree_remove(pool, &cohort->link);
    cohort->next_spare = cohorts->spare;
    cohorts->spare = cohort;
}

static void join(Cohorts *cohorts, Tree *pool, Member *member, SortKey key)
{
    Cohort *cohort = (Cohort *)tree_find(pool, key);
    if (!cohort) {
        cohort = cohorts->spare;
        cohorts->spare = cohort->next_spare;
        cohort->link.key = key;
        tree_insert(pool, &cohort->link);
    }
    member->cohort = cohort;
    tree_insert(&cohort->members, &member->link);
}

void cohorts_follow(Cohorts *cohorts, const State *state)
{
    for (uint32_t number; (number = state_next_changed(state)) != NONE;) {
        const NodeState *node = state_node(state, number);
        Member *member = &cohorts->members[number];
        Tree *pool = &cohorts->of_pool[node->pool];
        if (member->cohort)
            leave(cohorts, pool, member);
        if (node->in_service && node->free_millicpus > 0)
            join(cohorts, pool, member, key_of(node));
    }
}
