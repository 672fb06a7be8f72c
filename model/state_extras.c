/* The summaries of a state that are kept only once somebody has wanted them. */
#include "model/state.h"

static void update_idle(const State *state, uint32_t node)
{
    Word *idle = state->extras->idle;
    bits_remove(idle, node);
    idle[node / WORD_BITS] |= (Word)(state_node(state, node)->jobs == 0) << node % WORD_BITS;
}

static Ceiling free_on(const NodeState *node)
{
    return (Ceiling){node->free_millicpus, node->free_memory, node_largest_free_part(node)};
}

static void raise_ceilings(const State *state, uint32_t index)
{
    const NodeState *node = state_node(state, index);
    for (uint32_t i = 0; i <= node->hardware->any_domain; i++) {
        if (node->domains[i].bucket == NONE)
            continue;
        const Bucket *bucket =
            &state->pools[node->pool].indexes[i].buckets[node->domains[i].bucket];
        if (bucket->ceilings.tree)
            ceilings_raise(&bucket->ceilings, index / WORD_BITS - bucket->first_word,
                           free_on(node));
    }
}

static void note_change(Extras *extras, uint32_t node)
{
    if (bits_has(extras->has_changed, node))
        return;
    bits_add(extras->has_changed, node);
    extras->changed[extras->changed_count++] = node;
}

void state_update_extras(const State *state, uint32_t node)
{
    if (state->extras->kept & EXTRA_IDLE)
        update_idle(state, node);
    if (state->extras->kept & EXTRA_CEILINGS)
        raise_ceilings(state, node);
    if (state->extras->kept & EXTRA_CHANGES)
        note_change(state->extras, node);
}

static void keep(const State *state, Extra extra)
{
    if (state->extras->kept & extra)
        return;
    state_keep_records(state); /* the extras follow them */
    state->extras->kept |= extra;
    for (uint32_t node = 0; node < cluster_node_count(state->cluster); node++)
        state_update_extras(state, node);
}

const Word *state_idle_nodes(const State *state)
{
    keep(state, EXTRA_IDLE);
    return state->extras->idle;
}

uint32_t state_next_changed(const State *state)
{
    Extras *extras = state->extras;
    keep(state, EXTRA_CHANGES);
    if (extras->changed_count == 0)
        return NONE;
    uint32_t node = extras->changed[--extras->changed_count];
    bits_remove(extras->has_changed, node);
    return node;
}

/* Whether a node in one word of the bucket's stretch has so much free. If not, that is noted. */
static bool word_has_room(const State *state, const Bucket *bucket, uint32_t word, Ceiling need)
{
    const NodeState *nodes = state_node(state, (bucket->first_word + word) * WORD_BITS);
    Ceiling most = {0};
    for (Word left = bucket->nodes[word]; left != 0; left &= left - 1) {
        Ceiling free = free_on(&nodes[word_lowest(left)]);
        if (ceiling_covers(free, need))
            return true;
        most = ceiling_over(most, free);
    }
    ceilings_lower(&bucket->ceilings, word, most);
    return false;
}

uint32_t state_next_roomy_word(const State *state, const Bucket *bucket, uint32_t from,
                               Ceiling need)
{
    if (!bucket->ceilings.tree || state->cluster->takes_no_shortcuts)
        return bucket_next_word(bucket, from);
    keep(state, EXTRA_CEILINGS);
    for (uint32_t word = max_u32(from, bucket->first_word) - bucket->first_word;
         (word = ceilings_next(&bucket->ceilings, word, need)) != NONE; word++)
        if (word_has_room(state, bucket, word, need))
            return bucket->first_word + word;
    return NONE;
}
