/*
 * Sorts a pool's nodes into buckets by what is free in one of their domains, so that a search
 * visits only nodes with enough. A bucket is a set of nodes with a summary level above it.
 */
#ifndef CHUNKSIM_MODEL_FREE_INDEX_H
#define CHUNKSIM_MODEL_FREE_INDEX_H

#include "model/ceilings.h"
#include "model/cluster.h"

/* A pool whose nodes would fit in so many words needs no ceilings, and has none. */
enum { WORDS_WITHOUT_CEILINGS = 2 };

typedef struct {
    uint32_t largest; /* the largest free chunk; outside a chunk domain, the free count */
    uint32_t free;
    uint32_t node_count;
    uint32_t pool;
    uint32_t first_word, words; /* the pool's stretch of a node set */
    Word *nodes;       /* that stretch, followed by a bit for each word that is not empty */
    Ceilings ceilings; /* by word of that stretch; true only once the state keeps them */
} Bucket;

typedef struct {
    Bucket *buckets; /* by domain_bucket() */
    Word *occupied;  /* the buckets that are not empty */
    uint32_t occupied_words;
} FreeIndex;

/* Makes an empty index for one domain of a pool. False when memory runs out. */
bool free_index_init(FreeIndex *index, Arena *arena, const Cluster *cluster, uint32_t pool_number,
                     uint32_t domain_number);

static inline void free_index_insert(FreeIndex *index, uint32_t number, NodeBatch nodes)
{
    Bucket *bucket = &index->buckets[number];
    uint32_t word = nodes.word - bucket->first_word;
    bucket->nodes[word] |= nodes.bits;
    bits_add(bucket->nodes + bucket->words, word);
    bits_add(index->occupied, number);
    bucket->node_count += nodes.count;
}

/* Written without branches, which here would go either way at random. */
static inline void free_index_remove(FreeIndex *index, uint32_t number, NodeBatch nodes)
{
    Bucket *bucket = &index->buckets[number];
    uint32_t word = nodes.word - bucket->first_word;
    bucket->nodes[word] ^= nodes.bits;
    bucket->nodes[bucket->words + word / WORD_BITS] ^= (Word)(bucket->nodes[word] == 0)
                                                       << word % WORD_BITS;
    bucket->node_count -= nodes.count;
    index->occupied[number / WORD_BITS] ^= (Word)(bucket->node_count == 0) << number % WORD_BITS;
}

/* Whether a bucket has a node of its pool. */
static inline bool bucket_has(const Bucket *bucket, uint32_t node)
{
    return bits_has(bucket->nodes, node - bucket->first_word * WORD_BITS);
}

/* The first word of a node set, from `from` on, in which the bucket has nodes. Or NONE. */
static inline uint32_t bucket_next_word(const Bucket *bucket, uint32_t from)
{
    uint32_t word = bits_next(bucket->nodes + bucket->words, bits_words(bucket->words),
                              max_u32(from, bucket->first_word) - bucket->first_word);
    return word == NONE ? NONE : word + bucket->first_word;
}

#endif
