#include "model/walk.h"

/* The buckets of one pool that have enough for an attempt, tightest first. */
typedef struct {
    const FreeIndex *index;
    uint32_t next;
    uint32_t least_free, least_largest;
    Word left; /* those yet to visit, in place of the above where they are few */
} Shelf;

INLINED Shelf shelf_for(const Attempt *attempt, const PoolUse *use, bool are_few)
{
    const FreeIndex *index = &attempt->state->pools[use->pool].indexes[use->index_domain];
    if (are_few)
        return (Shelf){.index = index, .left = walk_short_buckets(index, use, attempt->is_aligned)};
    bool needs_chunk = attempt->is_aligned && !attempt->shape->demand.is_whole_node;
    /* A whole node need not have all its GPUs. */
    uint32_t gpus = attempt->shape->demand.is_whole_node && attempt->state->missing_gpus > 0
                        ? 0
                        : use->index_gpus;
    return (Shelf){
        .index = index,
        .next = needs_chunk ? use->first_chunk_bucket : gpus,
        .least_free = gpus,
        .least_largest = needs_chunk ? gpus : 0,
    };
}

INLINED const Bucket *shelf_next(Shelf *shelf, bool are_few)
{
    if (are_few) {
        Word left = shelf->left;
        shelf->left &= left - 1;
        return left != 0 ? &shelf->index->buckets[word_lowest(left)] : NULL;
    }
    for (;;) {
        uint32_t number =
            bits_next(shelf->index->occupied, shelf->index->occupied_words, shelf->next);
        if (number == NONE)
            return NULL;
        shelf->next = number + 1;
        const Bucket *bucket = &shelf->index->buckets[number];
        if (bucket->free >= shelf->least_free && bucket->largest >= shelf->least_largest)
            return bucket;
    }
}

INLINED bool counts_enough(const Attempt *attempt, bool are_few)
{
    const Shape *shape = attempt->shape;
    uint32_t nodes = 0;
    int64_t millicpus = 0;
    for (size_t i = 0; i < shape->uses.count; i++) {
        const PoolUse *use = &shape->uses.items[i];
        millicpus += attempt->state->pools[use->pool].totals[true].millicpus;
        Shelf shelf = shelf_for(attempt, use, are_few);
        for (const Bucket *bucket;
             nodes < shape->demand.min_nodes && (bucket = shelf_next(&shelf, are_few));)
            nodes += bucket->node_count;
        if (nodes >= shape->demand.min_nodes &&
            (millicpus >= shape->least_millicpus || attempt->state->short_nodes > 0))
            return true;
    }
    return false;
}

bool walk_counts_enough(const State *state, const Shape *shape, bool is_aligned)
{
    Attempt attempt = {.state = state, .shape = shape, .is_aligned = is_aligned};
    return shape->has_few_buckets ? counts_enough(&attempt, true) : counts_enough(&attempt, false);
}

bool walk_has_gpus(const Attempt *attempt, uint32_t node)
{
    const NodeState *state = state_peek(attempt->state, node);
    const PoolUse *use = shape_use(attempt->shape, state->pool);
    const DomainState *domain = &state->domains[use->index_domain];
    Shelf shelf = shelf_for(attempt, use, false);
    return domain->free >= shelf.least_free && domain->largest >= shelf.least_largest;
}

bool walk_init(Walk *walk, const Cluster *cluster, Arena *arena)
{
    walk->buckets = ARENA_NEW(arena, const Bucket *, cluster->nodes.count);
    return walk->buckets != NULL;
}

/* In node order all buckets count as equally tight, so that they are visited together. */
static inline int64_t tightness(const Walk *walk, const Bucket *bucket)
{
    return walk->order == WALK_IN_NODE_ORDER
               ? 0
               : (int64_t)bucket->largest * (MAX_NODE_GPUS + 1) + bucket->free;
}

static inline bool is_barred_from(const Walk *walk, const PoolUse *use)
{
    const Cluster *cluster = walk->attempt->state->cluster;
    if (!walk->attempt->barred || cluster->takes_no_shortcuts)
        return false;
    const Pool *pool = &cluster->pools.items[use->pool];
    Extent extent = walk->attempt->shape->extent;
    uint32_t first = max_u32(pool->first_word, extent.first);
    uint32_t end = min_u32(pool->first_word + pool->words, extent.first + extent.words);
    return !bits_overlap(pool->nodes + (first - pool->first_word), walk->scope + first,
                         end - first);
}

/* Takes up the tightest buckets of the weight at hand that have not been visited. */
INLINED void gather_buckets(Walk *walk, bool are_few)
{
    int64_t visited = walk->tightness;
    walk->tightness = INT64_MAX;
    walk->bucket_count = 0;
    walk->next_word = 0;
    for (uint32_t i = walk->first_use; i < walk->end_use; i++) {
        const PoolUse *use = &walk->attempt->shape->uses.items[i];
        if (is_barred_from(walk, use))
            continue;
        Shelf shelf = shelf_for(walk->attempt, use, are_few);
        for (const Bucket *bucket; (bucket = shelf_next(&shelf, are_few)) &&
                                   tightness(walk, bucket) <= walk->tightness;) {
            if (tightness(walk, bucket) <= visited)
                continue;
            if (tightness(walk, bucket) < walk->tightness)
                walk->bucket_count = 0;
            walk->tightness = tightness(walk, bucket);
            walk->buckets[walk->bucket_count++] = bucket;
            if (walk->order == WALK_TIGHTEST_FIRST)
                break;
        }
    }
}

static bool next_weight(Walk *walk)
{
    const PoolUse *uses = walk->attempt->shape->uses.items;
    size_t count = walk->attempt->shape->uses.count;
    walk->first_use = walk->end_use;
    while (walk->end_use < count && uses[walk->end_use].weight == uses[walk->first_use].weight)
        walk->end_use++;
    walk->tightness = -1;
    return walk->first_use < count;
}

/* A walk that keeps passing over nodes with no room begins to leap. */
static inline bool leaps(const Walk *walk)
{
    return walk->words_in_vain >= WORDS_WITHOUT_CEILINGS;
}

static uint32_t next_roomy_word(const Walk *walk, const Bucket *bucket, uint32_t from)
{
    const Attempt *attempt = walk->attempt;
    const PoolUse *use = shape_use(attempt->shape, bucket->pool);
    /* A job that wants all of a node's memory makes do with what a short node has. */
    bool makes_do =
        attempt->shape->demand.memory_basis == MEMORY_WHOLE_NODE && attempt->state->short_nodes > 0;
    Ceiling need = {use->least_millicpus, makes_do ? INT64_MIN : attempt_least_memory(attempt, use),
                    use->gpu_milli};
    return state_next_roomy_word(attempt->state, bucket, from, need);
}

/* Merges the next word in which any bucket at hand has nodes. */
static bool load_word(Walk *walk)
{
    uint32_t first = NONE;
    Word nodes = 0;
    for (uint32_t i = 0; i < walk->bucket_count; i++) {
        const Bucket *bucket = walk->buckets[i];
        uint32_t word = leaps(walk) ? next_roomy_word(walk, bucket, walk->next_word)
                                    : bucket_next_word(bucket, walk->next_word);
        if (word == NONE || word > first)
            continue;
        nodes = (word < first ? 0 : nodes) | bucket->nodes[word - bucket->first_word];
        first = word;
    }
    if (first == NONE)
        return false;
    walk->pending = nodes & walk->scope[first];
    walk->next_word = first + 1;
    walk->words_in_vain++;
    return true;
}

APART static bool refill_from_pools(Walk *walk)
{
    while (walk->pending == 0) {
        if (walk->bucket_count > 0 && load_word(walk))
            continue;
        if (walk->bucket_count == 0 && !next_weight(walk))
            return false;
        if (walk->attempt->shape->has_few_buckets)
            gather_buckets(walk, true);
        else
            gather_buckets(walk, false);
    }
    return true;
}

/* One word of several buckets of a pool together: of their nodes, or of their summaries. */
INLINED Word merge_word(const Bucket *buckets, Word chosen, uint32_t word)
{
    Word merged = 0;
    do
        merged |= buckets[word_lowest(chosen)].nodes[word];
    while ((chosen &= chosen - 1) != 0);
    return merged;
}

/* A bit for each word that may have nodes to visit, among the 64 that `word` is one of. */
INLINED Word merge_summary(const Walk *walk, const Bucket *buckets, const Bucket *any,
                           uint32_t word)
{
    return merge_word(buckets, walk->buckets_at_hand, any->words + word / WORD_BITS) &
           walk->attempt->shape->eligible_words[word / WORD_BITS];
}

INLINED void load_nodes(Walk *walk, const Bucket *buckets, const Bucket *any, uint32_t word)
{
    walk->next_word = any->first_word + word + 1;
    walk->pending =
        merge_word(buckets, walk->buckets_at_hand, word) & walk->scope[walk->next_word - 1];
}

/* Looks through the buckets at hand from word `from` of the pool's stretch on. */
INLINED bool load_short_word(Walk *walk, uint32_t from)
{
    const Bucket *buckets = walk->index->buckets;
    const Bucket *any = &buckets[word_lowest(walk->buckets_at_hand)];
    for (; from < any->words; from = (from | (WORD_BITS - 1)) + 1) {
        Word summary = merge_summary(walk, buckets, any, from);
        for (summary >>= from % WORD_BITS; summary != 0; summary &= summary - 1) {
            load_nodes(walk, buckets, any, from + word_lowest(summary));
            if (walk->pending != 0)
                return true;
        }
    }
    return false;
}

/* The first word of the pool's stretch, from `from` on, in which a bucket at hand may have room. */
APART static uint32_t leap(const Walk *walk, uint32_t from)
{
    const Bucket *buckets = walk->index->buckets;
    uint32_t start = buckets->first_word + from;
    uint32_t first = NONE;
    for (Word left = walk->buckets_at_hand; left != 0 && first > start; left &= left - 1)
        first = min_u32(first, next_roomy_word(walk, &buckets[word_lowest(left)], start));
    return first - buckets->first_word;
}

/* False if none are left. */
INLINED bool take_next_buckets(Walk *walk)
{
    Word later = walk->later_buckets;
    walk->buckets_at_hand = walk->order == WALK_TIGHTEST_FIRST ? later & -later : later;
    walk->later_buckets ^= walk->buckets_at_hand;
    return later != 0;
}

/* Ahead of maintenance, a long job would otherwise go through every bucket for nothing. */
static inline bool is_shut_out(const Walk *walk, const Bucket *any)
{
    return any->words > WORDS_WITHOUT_CEILINGS &&
           is_barred_from(walk, walk->attempt->shape->uses.items);
}

bool walk_refill(Walk *walk)
{
    if (!walk->index)
        return refill_from_pools(walk);
    const Bucket *any = walk->index->buckets;
    uint32_t from = walk->next_word - any->first_word;
    while (walk->buckets_at_hand == 0 ||
           !load_short_word(walk, UNLIKELY(leaps(walk) && any->ceilings.tree) ? leap(walk, from)
                                                                              : from)) {
        if (!take_next_buckets(walk) || is_shut_out(walk, any))
            return false;
        from = 0;
    }
    walk->words_in_vain++;
    return true;
}

void walk_start_eagerly(Walk *walk, const Attempt *attempt, const Word *scope, WalkOrder order)
{
    walk_start_short(walk, attempt, scope, order);
    if (UNLIKELY(!take_next_buckets(walk)))
        return;
    const Bucket *buckets = walk->index->buckets;
    const Bucket *any = &buckets[word_lowest(walk->buckets_at_hand)];
    Word summary = merge_summary(walk, buckets, any, 0);
    walk->next_word = any->first_word;
    walk->words_in_vain = 1;
    if (LIKELY(summary != 0))
        load_nodes(walk, buckets, any, word_lowest(summary));
}

/* The scope has no nodes outside `extent`. */
static void collect_bucket(const Bucket *bucket, Extent extent, const Word *scope, Word *roomy)
{
    const Word *nodes = bucket->nodes;
    const Word *summary = nodes + bucket->words;
    uint32_t first = max_u32(extent.first, bucket->first_word) - bucket->first_word;
    uint32_t end = min_u32(extent.first + extent.words - bucket->first_word, bucket->words);
    scope += bucket->first_word;
    roomy += bucket->first_word;
    for (uint32_t i = first / WORD_BITS; i * WORD_BITS < end; i++) {
        for (Word left = summary[i] & word_of_range(i, first, end); left != 0; left &= left - 1) {
            uint32_t word = i * WORD_BITS + word_lowest(left);
            roomy[word] |= nodes[word] & scope[word];
        }
    }
}

void walk_collect(const Attempt *attempt, const Word *scope, Word *roomy)
{
    const Cluster *cluster = attempt->state->cluster;
    const Shape *shape = attempt->shape;
    if (cluster->takes_no_shortcuts) {
        bits_copy(roomy, scope, cluster->node_words);
        return;
    }
    bits_clear(roomy, cluster->node_words);
    for (size_t i = 0; i < shape->uses.count; i++) {
        Shelf shelf = shelf_for(attempt, &shape->uses.items[i], shape->has_few_buckets);
        for (const Bucket *bucket; (bucket = shelf_next(&shelf, shape->has_few_buckets));)
            collect_bucket(bucket, shape->extent, scope, roomy);
    }
}
