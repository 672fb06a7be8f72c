#include "model/base/interner.h"

#include <string.h>

#include "model/base/numbers.h"

static uint64_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    for (; size >= sizeof hash; size -= sizeof hash, bytes += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes, sizeof word);
        hash = hash_mix(hash, word);
    }
    uint64_t tail = 0;
    while (size > 0)
        tail = tail << 8U | bytes[--size];
    hash = hash_mix(hash, tail);
    return hash_mix(hash, hash >> 32U);
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *find_slot(const Interner *interner, const InternedKey *key)
{
    for (size_t probe = (size_t)key->hash;; probe++) {
        uint32_t *slot = &interner->slots[probe & (interner->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const InternedKey *held = &interner->keys.items[*slot - 1];
        if (held->hash == key->hash && held->size == key->size &&
            memcmp(held->bytes, key->bytes, key->size) == 0)
            return slot;
    }
}

static bool make_room(Interner *interner, Arena *arena)
{
    if (interner->keys.count < interner->slot_count / 2)
        return true;
    size_t slot_count = interner->slot_count > 0 ? interner->slot_count * 2 : 16;
    uint32_t *slots = ARENA_NEW(arena, uint32_t, slot_count);
    if (!slots)
        return false;
    interner->slots = slots;
    interner->slot_count = slot_count;
    for (uint32_t i = 0; i < interner->keys.count; i++)
        *find_slot(interner, &interner->keys.items[i]) = i + 1;
    return true;
}

uint32_t interner_find(const Interner *interner, const void *key, size_t size)
{
    if (interner->slot_count == 0)
        return NONE;
    uint32_t slot = *find_slot(interner, &(InternedKey){key, size, hash_bytes(key, size)});
    return slot > 0 ? slot - 1 : NONE;
}

uint32_t interner_add(Interner *interner, Arena *arena, const void *key, size_t size)
{
    if (!make_room(interner, arena))
        return NONE;
    InternedKey entry = {key, size, hash_bytes(key, size)};
    uint32_t *slot = find_slot(interner, &entry);
    if (*slot == 0) {
        entry.bytes = arena_strndup(arena, key, size);
        if (!entry.bytes || !VECTOR_PUSH(arena, &interner->keys, entry))
            return NONE;
        *slot = interner_count(interner);
    }
    return *slot - 1;
}

const void *intern(Interner *interner, Arena *arena, const void *key, size_t size)
{
    uint32_t number = interner_add(interner, arena, key, size);
    return number == NONE ? NULL : interner->keys.items[number].bytes;
}

const char *intern_string(Interner *interner, Arena *arena, const char *text)
{
    return intern(interner, arena, text, strlen(text));
}

uint32_t interner_find_string(const Interner *interner, const char *text)
{
    return interner_find(interner, text, strlen(text));
}
