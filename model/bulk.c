#include "model/bulk.h"

/* The lowest nodes of a word, up to so many. */
static inline NodeBatch lowest_of(uint32_t word, Word nodes, uint32_t most)
{
    if (most >= WORD_BITS)
        return (NodeBatch){nodes, word, word_count(nodes)};
    uint32_t wanted = most;
    Word lowest = word_take_lowest(nodes, &wanted);
    return (NodeBatch){lowest, word, most - wanted};
}

bool bulk_fill(Plan *plan)
{
    const Attempt *attempt = plan->attempt;
    const Bulk *bulk = &attempt->shape->bulk;
    const Bucket *idle = state_idle_bucket(attempt->state, attempt->shape->uses.items->pool);
    if (!idle || attempt->memory > 0)
        return false;
    NodeBatch *batch = plan->batches;
    for (uint32_t lacking = bulk->nodes, word = 0; lacking > 0; word++) {
        word = bucket_next_word(idle, word);
        if (word == NONE)
            return false;
        *batch = lowest_of(word, idle->nodes[word - idle->first_word] & plan->scope[word], lacking);
        lacking -= batch->count;
        batch += batch->count > 0;
    }
    plan->batch_count = (uint32_t)(batch - plan->batches);
    plan->count = plan->added_count = bulk->nodes;
    plan->tasks = (int64_t)bulk->nodes * bulk->tasks;
    return true;
}

bool bulk_place(const Plan *plan, ShareStores *stores, Placement *placement)
{
    const Shape *shape = plan->attempt->shape;
    if (!placement_reset(placement, plan->attempt->state->cluster, stores, plan->count,
                         plan->batch_count))
        return false;
    const Share each = {.millicpus = shape->bulk.millicpus, .tasks = shape->bulk.tasks};
    placement->shape = shape;
    placement->millicpus = (int64_t)plan->count * each.millicpus;
    Word *words = placement->words;
    for (uint32_t i = 0; i < plan->batch_count; i++) {
        const NodeBatch batch = placement_batches(placement)[i] = plan->batches[i];
        for (Word left = batch.bits; left != 0; left &= left - 1, words += LEAST_SHARE_WORDS) {
            Share *share = (Share *)words;
            *share = each;
            share->node = batch.word * WORD_BITS + word_lowest(left);
            share->gpus[0] = 0;
        }
    }
    return true;
}
