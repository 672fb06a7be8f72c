#include "model/headcount.h"

#include "model/walk.h"

/* Whether the attempt succeeds just if enough nodes have room. */
static bool goes_by_count(const Attempt *attempt)
{
    const Shape *shape = attempt->shape;
    return shape->has_plain_room && shape->demand.is_uniform && !attempt->barred &&
           attempt->state->claims == 0 && !attempt->state->cluster->takes_no_shortcuts;
}

void headcount_learn(Headcount *headcount, const Attempt *attempt, bool fits)
{
    int64_t needed = attempt->shape->demand.min_nodes;
    if (!headcount_is_kept(headcount)) {
        if (!fits && goes_by_count(attempt))
            *headcount = (Headcount){*attempt, plain_need_in(attempt, attempt->shape->uses.items),
                                     .most = needed - 1};
    } else if (fits) {
        headcount->least = max_i64(headcount->least, needed);
    } else {
        headcount->most = min_i64(headcount->most, needed - 1);
    }
}

static inline bool has_room(const Headcount *headcount, uint32_t node)
{
    const Attempt *attempt = &headcount->attempt;
    if (!bits_has(attempt->shape->scopes.items[0], node))
        return false;
    if (!attempt->shape->has_short_walk)
        return room_measure(attempt, node, &(Room){0});
    return plain_need_is_met(&headcount->need, state_node(attempt->state, node)) &&
           walk_short_has_node(attempt, node);
}

/* Of a node with room. The share's GPUs may crowd the job out too, which this cannot tell. */
static bool crowds_out(const Attempt *attempt, const Share *share)
{
    const NodeState *node = state_node(attempt->state, share->node);
    PlainNeed need = plain_need(attempt, node->pool);
    return node->free_millicpus - share->millicpus < need.least_millicpus ||
           node->free_memory - share->memory < need.memory;
}

HeadcountAnswer headcount_ask(Headcount *headcount, const Attempt *attempt,
                              const Placement *in_the_way)
{
    if (headcount->attempt.shape != attempt->shape ||
        headcount->attempt.memory != attempt->memory || !goes_by_count(attempt) ||
        (in_the_way && in_the_way->shape->claims_blocks)) {
        headcount_drop(headcount);
        return HEADCOUNT_UNSURE;
    }
    int64_t least = headcount->least;
    int64_t most = headcount->most;
    for (uint32_t i = 0; in_the_way && i < in_the_way->count; i++) {
        const Share *share = placement_share(in_the_way, i);
        if (has_room(headcount, share->node)) {
            least--;
            most -= crowds_out(attempt, share);
        }
    }
    int64_t needed = attempt->shape->demand.min_nodes;
    return least >= needed ? HEADCOUNT_ENOUGH
           : most < needed ? HEADCOUNT_TOO_FEW
                           : HEADCOUNT_UNSURE;
}

static inline int64_t count_with_room(const Headcount *headcount, const Placement *placement)
{
    int64_t count = 0;
    FOR_EACH_SHARE (share, placement)
        count += has_room(headcount, share->node);
    return count;
}

APART void headcount_apply(Headcount *headcount, State *state, const Placement *placement,
                           bool takes)
{
    int64_t before = count_with_room(headcount, placement);
    (takes ? state_take : state_release)(state, placement);
    /* Taking makes no room. */
    int64_t after = takes && before == 0 ? 0 : count_with_room(headcount, placement);
    headcount->least = max_i64(headcount->least + after - before, 0);
    headcount->most += after - before;
}
