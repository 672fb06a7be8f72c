#include "model/walk.h"

/* The buckets of one pool that have enough for an attempt, tightest first. */
typedef struct {
    const FreeIndex *index;
    uint32_t next;
    uint32_t least_free, least_largest;
} Shelf;

static inline Shelf shelf_for(const Attempt *attempt, const PoolUse *use)
{
    bool needs_chunk = attempt->is_aligned && !attempt->shape->demand.is_whole_node;
    /* A whole node need not have all its GPUs. */
    uint32_t gpus = attempt->shape->demand.is_whole_node && attempt->state->missing_gpus > 0
                        ? 0
                        : use->index_gpus;
    return (Shelf){
        .index = &attempt->state->pools[use->pool].indexes[use->index_domain],
        .next = needs_chunk ? use->first_chunk_bucket : gpus,
        .least_free = gpus,
        .least_largest = needs_chunk ? gpus : 0,
    };
}

static inline const Bucket *shelf_next(Shelf *shelf)
{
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

bool walk_could_succeed(const Attempt *attempt)
{
    const Shape *shape = attempt->shape;
    uint32_t nodes = 0;
    int64_t millicpus = 0;
    for (size_t i = 0; i < shape->uses.count; i++) {
        const PoolUse *use = &shape->uses.items[i];
        millicpus += attempt->state->pools[use->pool].totals[true].millicpus;
        Shelf shelf = shelf_for(attempt, use);
        for (const Bucket *bucket;
             nodes < shape->demand.min_nodes && (bucket = shelf_next(&shelf));)
            nodes += bucket->node_count;
        if (nodes >= shape->demand.min_nodes &&
            (millicpus >= shape->least_millicpus || attempt->state->short_nodes > 0))
            return true;
    }
    return false;
}

bool walk_init(Walk *walk, const Cluster *cluster, Arena *arena)
{
    walk->buckets = ARENA_NEW(arena, const Bucket *, cluster->nodes.count);
    return walk->buckets != NULL;
}

void walk_start(Walk *walk, const Attempt *attempt, const Word *scope, WalkOrder order)
{
    *walk = (Walk){.attempt = attempt, .scope = scope, .order = order, .buckets = walk->buckets};
}

/* In node order all buckets count as equally tight, so that they are visited together. */
static inline int64_t tightness(const Walk *walk, const Bucket *bucket)
{
    return walk->order == WALK_IN_NODE_ORDER
               ? 0
               : (int64_t)bucket->largest * (MAX_NODE_GPUS + 1) + bucket->free;
}

/* Takes up the tightest buckets of the weight at hand that have not been visited. */
static void gather_buckets(Walk *walk)
{
    int64_t visited = walk->tightness;
    walk->tightness = INT64_MAX;
    walk->bucket_count = 0;
    walk->next_word = 0;
    for (uint32_t i = walk->first_use; i < walk->end_use; i++) {
        Shelf shelf = shelf_for(walk->attempt, &walk->attempt->shape->uses.items[i]);
        for (const Bucket *bucket;
             (bucket = shelf_next(&shelf)) && tightness(walk, bucket) <= walk->tightness;) {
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

/* Merges the next word in which any bucket at hand has nodes. */
static bool load_word(Walk *walk)
{
    uint32_t first = NONE;
    Word nodes = 0;
    for (uint32_t i = 0; i < walk->bucket_count; i++) {
        const Bucket *bucket = walk->buckets[i];
        uint32_t word = bucket_next_word(bucket, walk->next_word);
        if (word == NONE || word > first)
            continue;
        nodes = (word < first ? 0 : nodes) | bucket->nodes[word - bucket->first_word];
        first = word;
    }
    if (first == NONE)
        return false;
    walk->pending = nodes & walk->scope[first];
    walk->next_word = first + 1;
    return true;
}

uint32_t walk_next(Walk *walk)
{
    while (walk->pending == 0) {
        if (walk->bucket_count > 0 && load_word(walk))
            continue;
        if (walk->bucket_count == 0 && !next_weight(walk))
            return NONE;
        gather_buckets(walk);
    }
    uint32_t node = (walk->next_word - 1) * WORD_BITS + word_lowest(walk->pending);
    walk->pending &= walk->pending - 1;
    return node;
}
