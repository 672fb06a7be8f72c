/*
 * A level divides a word into fields, one for each chunk, and an addition works on all of them at
 * once. What is found out about a chunk is marked at its last position.
 */
#ifndef CHUNKSIM_MODEL_CHUNK_SEARCH_FIELDS_H
#define CHUNKSIM_MODEL_CHUNK_SEARCH_FIELDS_H

#include "model/base/hints.h"
#include "model/domain.h"

/* Adding 1 to a field carries into its last bit only if all the bits before are set. */
INLINED Word full_fields(ChunkFields fields, Word bits)
{
    return ((bits & ~fields.ends) + fields.starts) & bits & fields.ends;
}

/* A cheaper test, whose carries run on into the next fields. Only its lowest mark is sure. */
INLINED Word lowest_full_field(ChunkFields fields, Word bits)
{
    return ~(bits + fields.starts) & bits & fields.ends;
}

/* Taking 1 from a field borrows from its last bit only if all the bits before are clear. */
INLINED Word nonempty_fields(ChunkFields fields, Word bits)
{
    return (((bits | fields.ends) - fields.starts) | bits) & fields.ends;
}

INLINED Word without_lowest_of_each(ChunkFields fields, Word bits)
{
    return ((bits | fields.ends) - fields.starts) & bits;
}

/* The free chunks that end in a word. `carry` brings one that began in the word before. */
INLINED Word free_chunks(const ChunkLevel *level, uint32_t word, Word free, bool *carry)
{
    Word ends = level->ends[word];
    Word sum = 0;
    *carry = __builtin_add_overflow(free & ~ends, level->starts[word] | *carry, &sum);
    return sum & free & ends;
}

/* Where the lowest marked chunk of a word starts, or NONE. It has no branch to mispredict. */
INLINED uint32_t lowest_start(Word marks, uint32_t word, uint32_t size)
{
    uint32_t end = word * WORD_BITS + word_lowest(marks | (Word)1 << (WORD_BITS - 1)) + 1;
    return (end - size) | -(uint32_t)(marks == 0);
}

/* Where the lowest free chunk of a word starts, or NONE. Chunks must not straddle words. */
INLINED uint32_t first_in_word(const ChunkLevel *level, const Word *free, uint32_t word)
{
    return lowest_start(lowest_full_field(level->fields, free[word]), word, level->size);
}

#endif
