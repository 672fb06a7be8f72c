/*
 * Memory for the shares of placements, which those that end hand on. It is sorted by size, or else
 * each piece would in time grow to fit the widest job, and few would be in the processor's caches.
 */
#ifndef CHUNKSIM_MODEL_SHARE_STORES_H
#define CHUNKSIM_MODEL_SHARE_STORES_H

#include <string.h>

#include "model/base/arena.h"
#include "model/base/bits.h"

/* Zeroed, it is none. */
typedef struct {
    Word *words;
    size_t capacity; /* a power of two */
} ShareStore;

/* Start with only `arena` set. */
typedef struct {
    Arena *arena;
    Word *spare[WORD_BITS]; /* by the capacity's bit; each begins with the address of the next */
} ShareStores;

/* Hands a store on, if it is one, and leaves none in its place. */
static inline void share_stores_take_back(ShareStores *stores, ShareStore *store)
{
    if (store->capacity == 0)
        return;
    Word **spare = &stores->spare[word_lowest(store->capacity)];
    memcpy(store->words, (void *)spare, sizeof *spare);
    *spare = store->words;
    *store = (ShareStore){0};
}

/* Makes a store hold `wanted` words, 2 or more. What it held is lost. False without memory. */
static inline bool share_stores_provide(ShareStores *stores, ShareStore *store, size_t wanted)
{
    if (wanted <= store->capacity)
        return true;
    uint32_t bit = word_highest(wanted - 1) + 1;
    Word **spare = &stores->spare[bit];
    Word *words = *spare;
    if (LIKELY(words))
        memcpy((void *)spare, words, sizeof *spare);
    else if (!(words = ARENA_NEW(stores->arena, Word, (size_t)1 << bit)))
        return false;
    share_stores_take_back(stores, store);
    *store = (ShareStore){words, (size_t)1 << bit};
    return true;
}

#endif
