#include "model/bulk.h"

/* Puts the first `count` of a word's nodes in the plan from place `first` on, and returns them. */
static inline NodeBatch add_lowest(const Plan *plan, uint32_t first, uint32_t word, Word nodes,
                                   uint32_t count)
{
    const Room each = {.tasks = plan->attempt->shape->bulk.tasks};
    const uint64_t tries = plan->tries;
    uint64_t *added_in = plan->added_in;
    uint32_t *added = plan->added + first;
    Word left = nodes;
    for (Room *room = plan->rooms + first, *end = room + count; room != end; room++) {
        uint32_t node = word * WORD_BITS + word_lowest(left);
        left &= left - 1;
        *room = each;
        room->node = *added++ = node;
        added_in[node] = tries;
    }
    return (NodeBatch){nodes ^ left, word, count};
}

static void set_count(Plan *plan, uint32_t count)
{
    plan->count = plan->added_count = count;
    plan->tasks = (int64_t)count * plan->attempt->shape->bulk.tasks;
}

bool bulk_fill(Plan *plan)
{
    const Shape *shape = plan->attempt->shape;
    const Bucket *idle = plan->attempt->memory == 0
                             ? state_idle_bucket(plan->attempt->state, shape->uses.items->pool)
                             : NULL;
    if (!idle)
        return false;
    NodeBatch *batch = plan->batches;
    uint32_t count = 0;
    for (uint32_t word = 0;
         count < shape->bulk.nodes && (word = bucket_next_word(idle, word)) != NONE; word++) {
        Word nodes = idle->nodes[word - idle->first_word] & plan->scope[word];
        if (nodes == 0)
            continue;
        *batch = add_lowest(plan, count, word, nodes,
                            min_u32(word_count(nodes), shape->bulk.nodes - count));
        count += batch++->count;
    }
    set_count(plan, count);
    plan->batch_count = count == shape->bulk.nodes ? (uint32_t)(batch - plan->batches) : 0;
    return true;
}

bool bulk_place(const Plan *plan, Arena *arena, Placement *placement)
{
    const Shape *shape = plan->attempt->shape;
    if (!placement_reset(placement, plan->attempt->state->cluster, arena, plan->count,
                                    plan->batch_count))
        return false;
    const Share each = {.millicpus = shape->bulk.millicpus, .tasks = shape->bulk.tasks};
    const uint32_t *node = plan->added;
    placement->shape = shape;
    placement->millicpus = (int64_t)plan->count * each.millicpus;
    FOR_EACH_SHARE (share, placement) {
        *share = each;
        share->node = *node++;
        share->gpus[0] = 0;
    }
    NodeBatch *batches = placement_batches(placement);
    for (uint32_t i = 0; i < plan->batch_count; i++)
        batches[i] = plan->batches[i];
    return true;
}
