#include "model/bulk.h"

#ifdef WITH_AVX2
#include <immintrin.h>
#endif

/* The lowest nodes of a word, up to so many. */
typedef NodeBatch LowestOf(uint32_t word, Word nodes, uint32_t most);

static inline NodeBatch lowest_of(uint32_t word, Word nodes, uint32_t most)
{
    if (most >= WORD_BITS)
        return (NodeBatch){nodes, word, word_count(nodes)};
    uint32_t wanted = most;
    Word lowest = word_take_lowest(nodes, &wanted);
    return (NodeBatch){lowest, word, most - wanted};
}

INLINED bool fill_by(Plan *plan, LowestOf *take)
{
    const Attempt *attempt = plan->attempt;
    const Bulk *bulk = &attempt->shape->bulk;
    const Bucket *idle = state_idle_bucket(attempt->state, attempt->shape->uses.items);
    if (!idle || attempt->memory > 0)
        return false;
    NodeBatch *batch = plan->batches;
    for (uint32_t lacking = bulk->nodes, word = 0; lacking > 0; word++) {
        word = bucket_next_word(idle, word);
        if (word == NONE)
            return false;
        *batch = take(word, idle->nodes[word - idle->first_word] & plan->scope[word], lacking);
        lacking -= batch->count;
        batch += batch->count > 0;
    }
    plan->batch_count = (uint32_t)(batch - plan->batches);
    plan->count = plan->added_count = bulk->nodes;
    plan->tasks = (int64_t)bulk->nodes * bulk->tasks;
    return true;
}

#ifdef WITH_AVX2
/* This has no loop, whose end the processor could not foresee. */
WITH_AVX2 static inline NodeBatch lowest_by_pdep(uint32_t word, Word nodes, uint32_t most)
{
    Word lowest = _pdep_u64(_bzhi_u64(~(Word)0, min_u32(most, WORD_BITS)), nodes);
    return (NodeBatch){lowest, word, word_count(lowest)};
}

WITH_AVX2 static bool fill_by_pdep(Plan *plan)
{
    return fill_by(plan, lowest_by_pdep);
}
#endif

APART static bool fill_portably(Plan *plan)
{
    return fill_by(plan, lowest_of);
}

bool bulk_fill(Plan *plan)
{
#ifdef WITH_AVX2
    if (plan->attempt->shape->bulk.by_pdep)
        return fill_by_pdep(plan);
#endif
    return fill_portably(plan);
}

bool bulk_place(const Plan *plan, ShareStores *stores, Placement *placement)
{
    const Shape *shape = plan->attempt->shape;
    if (!placement_reset(placement, plan->attempt->state->cluster, stores, plan->count,
                         plan->batch_count))
        return false;
    NodeBatch *batches = placement_batches(placement);
    for (uint32_t i = 0; i < plan->batch_count; i++)
        batches[i] = plan->batches[i];
    Share *first = placement_share(placement, 0);
    *first = (Share){.millicpus = shape->bulk.millicpus,
                     .node = batches->word * WORD_BITS + word_lowest(batches->bits),
                     .tasks = shape->bulk.tasks};
    first->gpus[0] = 0;
    *placement_complete_mark(placement) = false;
    placement->shape = shape;
    placement->millicpus = (int64_t)plan->count * first->millicpus;
    return true;
}
