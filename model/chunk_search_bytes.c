#include "model/chunk_search_bytes.h"

/* A free chunk, and how many other devices are free in its parent. */
typedef struct {
    int8_t start;
    uint8_t others;
} ByteFit;

static ByteFit best_in_byte(Word free, uint32_t size, uint32_t parent_size)
{
    ByteFit best = {-1, NO_CHUNK};
    for (uint32_t start = 0; start < BYTE_BITS; start += size) {
        if (bits_count_range(&free, start, start + size) < size)
            continue;
        uint32_t parent = start - start % parent_size;
        uint32_t others = bits_count_range(&free, parent, parent + parent_size) - size;
        if (others < best.others)
            best = (ByteFit){(int8_t)start, (uint8_t)others};
    }
    return best;
}

static int8_t first_in_byte(Word free, uint32_t size)
{
    if (size > BYTE_BITS)
        return (int8_t)(BYTE_BITS - (int)size);
    /* Chunks that are their own parents all tie, and the lowest wins. */
    return best_in_byte(free, size, size).start;
}

static void fill_best_fits(ByteFits *fits, uint32_t size, uint32_t parent_size)
{
    for (Word byte = 0; byte < BYTE_VALUES; byte++)
        fits->best[byte] = best_in_byte(byte, size, parent_size).start;
    for (Word nibble = 0; nibble < NIBBLE_VALUES; nibble++) {
        uint32_t free = word_count(nibble);
        if (size == BYTE_BITS) { /* the chunk needs all of both nibbles */
            fits->within[nibble] = fits->beside[nibble] = free == NIBBLE_BITS ? 0 : NO_CHUNK;
        } else {
            fits->within[nibble] = best_in_byte(nibble, size, parent_size).others;
            fits->beside[nibble] = (uint8_t)(parent_size == BYTE_BITS ? free : 0);
        }
    }
}

const ByteFits *byte_fits_new(Arena *arena, uint32_t size, uint32_t parent_size)
{
    ByteFits *fits = ARENA_NEW(arena, ByteFits, 1);
    if (!fits)
        return NULL;
    for (Word byte = 0; byte < BYTE_VALUES; byte++)
        fits->first[byte] = first_in_byte(byte, size);
    if (lies_within_bytes(parent_size))
        fill_best_fits(fits, size, parent_size);
    return fits;
}
