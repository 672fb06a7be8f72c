/* Gives each distinct key a number, counting from 0 in order of first appearance. */
#ifndef CHUNKSIM_MODEL_BASE_INTERNER_H
#define CHUNKSIM_MODEL_BASE_INTERNER_H

#include <stdint.h>

#include "model/base/arena.h"

typedef struct {
    const void *bytes; /* the interner's own copy, aligned and followed by a zero byte */
    size_t size;
    uint64_t hash;
} InternedKey;

/* Zeroed, it is empty. */
typedef struct {
    VECTOR(InternedKey) keys;
    uint32_t *slots; /* a key's number plus one, or 0 */
    size_t slot_count;
} Interner;

/* The key's number, or NONE if it was never added. */
uint32_t interner_find(const Interner *interner, const void *key, size_t size);

/* The key's number, which is new if the key is. NONE when memory runs out. */
uint32_t interner_add(Interner *interner, Arena *arena, const void *key, size_t size);

/* The one copy of the key, so that equal keys have equal addresses. NULL when memory runs out. */
const void *intern(Interner *interner, Arena *arena, const void *key, size_t size);

/* intern() for a string. */
const char *intern_string(Interner *interner, Arena *arena, const char *text);

/* interner_find() for a string. */
uint32_t interner_find_string(const Interner *interner, const char *text);

static inline uint32_t interner_count(const Interner *interner)
{
    return (uint32_t)interner->keys.count;
}

static inline const char *interner_string(const Interner *interner, uint32_t number)
{
    return (const char *)interner->keys.items[number].bytes;
}

#endif
