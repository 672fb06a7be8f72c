#include "model/contiguous.h"

/* Adds the nodes from `first` on, for as long as they have room and are wanted. */
static bool try_stretch(Plan *plan, uint32_t first)
{
    const Shape *shape = plan->attempt->shape;
    uint32_t required = 0;
    plan_reset(plan, plan->attempt, plan->scope);
    for (uint32_t node = first; plan_wants_more(plan) && plan->count < shape->demand.max_nodes &&
                                plan_add_if_usable(plan, node);
         node++)
        required += shape->required && bits_has(shape->required, node);
    return plan_is_enough(plan) && required == shape->required_count && !plan_neediest_group(plan);
}

/* The first node from `from` on that begins so many neighbours in a set, or NONE. */
static uint32_t next_run(const Word *set, const Cluster *cluster, uint32_t from, uint32_t length)
{
    uint32_t nodes = cluster_node_count(cluster);
    for (uint32_t first; (first = bits_next(set, cluster->node_words, from)) != NONE;) {
        for (from = first; from < nodes && bits_has(set, from);)
            if (++from - first >= length)
                return first;
    }
    return NONE;
}

/* Passes the words, from a node's on, whose nodes are all idle, up, in scope and in its pool. */
static uint32_t pass_idle_words(const Plan *plan, uint32_t node)
{
    const State *state = plan->attempt->state;
    const Pool *pool = &state->cluster->pools.items[state_node(state, node)->pool];
    const Word *idle = state_idle_nodes(state);
    uint32_t word = node / WORD_BITS;
    while (word < pool->first_word + pool->words &&
           (idle[word] & ~state->out_of_service[word] & plan->scope[word] &
            pool->nodes[word - pool->first_word]) == ~(Word)0)
        word++;
    return max_u32(word * WORD_BITS, node + 1);
}

/* The first node from `first` on that has no room. Where one idle node has, all like it do. */
static uint32_t find_end_of_run(Plan *plan, uint32_t first)
{
    const State *state = plan->attempt->state;
    bool are_idle_alike = state->short_nodes == 0 && !state->cluster->takes_no_shortcuts;
    uint32_t end = first;
    for (Room room; plan_measure(plan, end, &room);)
        end = end % WORD_BITS == 0 && are_idle_alike ? pass_idle_words(plan, end) : end + 1;
    return end;
}

bool contiguous_fill(Plan *plan, Word *roomy)
{
    const Cluster *cluster = plan->attempt->state->cluster;
    uint32_t best = NONE;
    uint32_t shortest = NONE;
    uint32_t fewest = plan->attempt->shape->demand.min_nodes;
    walk_collect(plan->attempt, plan->scope, roomy);
    for (uint32_t first = 0, end = 0;
         shortest > fewest && (first = next_run(roomy, cluster, first, fewest)) != NONE;
         first = end + 1) {
        plan_reset(plan, plan->attempt, plan->scope);
        end = find_end_of_run(plan, first);
        for (uint32_t start = first; end - first < shortest && start + fewest <= end; start++) {
            if (try_stretch(plan, start)) {
                best = start;
                shortest = end - first;
            }
        }
    }
    return best != NONE && try_stretch(plan, best);
}
