#include "model/chunk_search_census.h"

#include "model/chunk_search.h"
#include "model/chunk_search_bytes.h"
#include "model/chunk_search_fields.h"

/* A count for each level whose chunks lie within bytes, lowest first. They add up all at once. */
typedef Word Tally;
enum { TALLY_COUNTS = 4, COUNT_BITS = WORD_BITS / TALLY_COUNTS };

struct ByteTallies {
    uint32_t level_count;
    Tally of[BYTE_VALUES];
};

INLINED uint32_t count_chunks(const ChunkLevel *level, const Word *free, uint32_t words)
{
    uint32_t count = 0;
    bool carry = false;
    if (level->straddles_words)
        for (uint32_t i = 0; i < words; i++)
            count += word_count(free_chunks(level, i, free[i], &carry));
    else
        for (uint32_t i = 0; i < words; i++)
            count += word_count(full_fields(level->fields, free[i]));
    return count;
}

uint32_t chunk_count(const Domain *domain, const Word *free, uint32_t level)
{
    return count_chunks(&domain->levels[level], free, bits_words(domain->count));
}

/* Counts the chunks of the tallied levels, and returns how many of those levels have any. */
INLINED uint32_t tally_bytes(const ByteTallies *tallies, const Word *free, uint32_t words,
                             uint16_t *counts)
{
    Tally sum = 0;
    for (uint32_t i = 0; i < words; i++) {
        const unsigned char *bytes = (const unsigned char *)&free[i];
#pragma GCC unroll 8
        for (size_t byte = 0; byte < sizeof(Word); byte++)
            sum += tallies->of[bytes[byte]];
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < TALLY_COUNTS; i++)
        counts[i] = (uint16_t)(sum >> i * COUNT_BITS);
    uint32_t bits_in_use = word_highest(2 * sum + 1);
    return (bits_in_use + COUNT_BITS - 1) / COUNT_BITS;
}

INLINED uint32_t census_of_word(const Domain *domain, const Word *free, uint16_t *counts)
{
    const ByteTallies *tallies = domain->byte_tallies;
    uint32_t levels = tallies ? tally_bytes(tallies, free, 1, counts) : 0;
    size_t top = domain->level_count - 1;
    for (size_t i = tallies ? tallies->level_count : 0; i < top; i++) {
        uint32_t count = word_count(full_fields(domain->levels[i].fields, free[0]));
        counts[i] = (uint16_t)count;
        levels += count > 0;
    }
    /* The top level's one chunk is the whole domain, which is too large to be tallied. */
    bool is_all_free = lowest_full_field(domain->levels[top].fields, free[0]) != 0;
    counts[top] = is_all_free;
    return levels + is_all_free;
}

INLINED uint32_t census_of_words(const Domain *domain, const Word *free, uint16_t *counts)
{
    const ByteTallies *tallies = domain->byte_tallies;
    uint32_t words = bits_words(domain->count);
    uint32_t levels = tallies ? tally_bytes(tallies, free, words, counts) : 0;
    for (size_t i = tallies ? tallies->level_count : 0; i < domain->level_count; i++) {
        const ChunkLevel *level = &domain->levels[i];
        /* A free chunk is made of free chunks of the level before. */
        bool may_have_any = i == 0 || counts[i - 1] * domain->levels[i - 1].size >= level->size;
        counts[i] = (uint16_t)(may_have_any ? count_chunks(level, free, words) : 0);
        levels += counts[i] > 0;
    }
    return levels;
}

WITH_POPCOUNT static uint32_t census_of_word_by_popcount(const Domain *domain, const Word *free,
                                                         uint16_t *counts)
{
    return census_of_word(domain, free, counts);
}

WITH_POPCOUNT static uint32_t census_of_words_by_popcount(const Domain *domain, const Word *free,
                                                          uint16_t *counts)
{
    return census_of_words(domain, free, counts);
}

static uint32_t portable_census(const Domain *domain, const Word *free, uint16_t *counts)
{
    return domain->count <= WORD_BITS ? census_of_word(domain, free, counts)
                                      : census_of_words(domain, free, counts);
}

static bool prepare_tallies(Domain *domain, Arena *arena)
{
    domain->byte_tallies = NULL;
    if (domain->count <= BYTE_BITS || !lies_within_bytes(domain->levels[0].size))
        return true;
    ByteTallies *tallies = ARENA_NEW(arena, ByteTallies, 1);
    if (!tallies)
        return false;
    /* The top level is larger than a byte, and ends the loop. */
    for (const ChunkLevel *level = domain->levels; lies_within_bytes(level->size); level++) {
        uint32_t shift = tallies->level_count++ * COUNT_BITS;
        for (Word byte = 0; byte < BYTE_VALUES; byte++)
            tallies->of[byte] |= (Tally)word_count(full_fields(level->fields, byte)) << shift;
    }
    domain->byte_tallies = tallies;
    return true;
}

bool chunk_choose_census(Domain *domain, Arena *arena, bool by_popcount)
{
    if (!by_popcount)
        domain->census = portable_census;
    else
        domain->census =
            domain->count <= WORD_BITS ? census_of_word_by_popcount : census_of_words_by_popcount;
    return prepare_tallies(domain, arena);
}
