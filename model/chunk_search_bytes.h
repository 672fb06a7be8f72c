/* Tables of where the fits lie within a byte, so that a search has only to find the byte. */
#ifndef CHUNKSIM_MODEL_CHUNK_SEARCH_BYTES_H
#define CHUNKSIM_MODEL_CHUNK_SEARCH_BYTES_H

#include "model/domain.h"

enum {
    BYTE_BITS = 8,
    BYTE_VALUES = 1 << BYTE_BITS,
    NIBBLE_BITS = 4,
    NIBBLE_VALUES = 1 << NIBBLE_BITS,
    NO_CHUNK = UINT8_MAX, /* in place of a count of other free devices, and worse than any */
};

/* Each table is read by the free positions of a byte or a nibble. */
struct ByteFits {
    /* If a free chunk ends in the byte, where the first starts: below 0 if in an earlier byte. */
    int8_t first[BYTE_VALUES];

    /* The rest is filled only if the parents lie within bytes. */
    int8_t best[BYTE_VALUES]; /* where the best fit starts, or -1 */

    /*
     * How many other devices are free in the parent of a nibble's best chunk: `within` of that
     * nibble, plus `beside` of the byte's other nibble. Tables this small fit a vector register.
     */
    uint8_t within[NIBBLE_VALUES], beside[NIBBLE_VALUES];
};

/* The tables for chunks that do not straddle words, or NULL when memory runs out. */
const ByteFits *byte_fits_new(Arena *arena, uint32_t size, uint32_t parent_size);

/* Whether no chunk of this size lies in more than one byte. */
static inline bool lies_within_bytes(uint32_t size)
{
    return BYTE_BITS % size == 0;
}

#endif
