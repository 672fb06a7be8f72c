#include "model/free_index.h"

/* Most pairs of a largest chunk and a free count cannot occur, and need no set of nodes. */
static bool can_occur(const Domain *domain, uint32_t levels, uint32_t free)
{
    if (!domain_is_chunked(domain))
        return true;
    uint32_t least = levels > 0 ? domain->levels[levels - 1].size : 0;
    uint32_t broken_chunks =
        levels < domain->level_count ? domain->count / domain->levels[levels].size : 0;
    return free >= least && free <= domain->count - broken_chunks;
}

bool free_index_init(FreeIndex *index, Arena *arena, const Cluster *cluster, uint32_t pool_number,
                     uint32_t domain_number)
{
    const Pool *pool = &cluster->pools.items[pool_number];
    const Domain *domain = &pool->hardware->domains[domain_number];
    uint32_t count = domain_bucket(domain, domain->level_count, domain->count) + 1;
    index->occupied_words = bits_words(count);
    index->occupied = ARENA_NEW(arena, Word, index->occupied_words);
    index->buckets = ARENA_NEW(arena, Bucket, count);
    if (!index->occupied || !index->buckets)
        return false;

    for (uint32_t levels = 0; levels <= domain->level_count; levels++) {
        for (uint32_t free = 0; free <= domain->count; free++) {
            if (!can_occur(domain, levels, free))
                continue;
            Bucket *bucket = &index->buckets[domain_bucket(domain, levels, free)];
            *bucket = (Bucket){.largest = domain_largest(domain, levels, free),
                               .free = free,
                               .pool = pool_number,
                               .first_word = pool->first_word,
                               .words = pool->words};
            bucket->nodes = ARENA_NEW(arena, Word, pool->words + bits_words(pool->words));
            if (!bucket->nodes || (pool->node_count > WORDS_WITHOUT_CEILINGS * WORD_BITS &&
                                   !ceilings_init(&bucket->ceilings, arena, pool->words)))
                return false;
        }
    }
    return true;
}
