#include "model/chunk_search.h"

#include "model/base/hints.h"

/*
 * A level divides a word into fields, one for each chunk, and an addition works on all of them at
 * once. What is found out about a chunk is marked at its last position.
 */

/* Adding 1 to a field carries into its last bit only if all the bits before are set. */
INLINED Word full_fields(ChunkFields fields, Word bits)
{
    return ((bits & ~fields.ends) + fields.starts) & bits & fields.ends;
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

/* The lowest free chunk that starts at `from` or later, or NONE. */
INLINED uint32_t next_chunk(const Domain *domain, const Word *free, const ChunkLevel *level,
                            uint32_t from)
{
    bool carry = false;
    Word wanted = ~(Word)0 << from % WORD_BITS;
    for (uint32_t i = from / WORD_BITS; i * WORD_BITS < domain->count; i++, wanted = ~(Word)0) {
        Word chunks = free_chunks(level, i, free[i] & wanted, &carry);
        if (chunks != 0)
            return lowest_start(chunks, i, level->size);
    }
    return NONE;
}

APART static uint32_t first_of_words(const Domain *domain, const Word *free,
                                     const ChunkLevel *level)
{
    if (level->straddles_words)
        return next_chunk(domain, free, level, 0);
    uint32_t last = (domain->count - 1) / WORD_BITS;
    uint32_t i = 0;
    while (i < last && full_fields(level->fields, free[i]) == 0)
        i++;
    return lowest_start(full_fields(level->fields, free[i]), i, level->size);
}

uint32_t chunk_first_fit(const Domain *domain, const Word *free, uint32_t level)
{
    const ChunkLevel *own = &domain->levels[level];
    if (domain->count > WORD_BITS)
        return first_of_words(domain, free, own);
    return lowest_start(full_fields(own->fields, free[0]), 0, own->size);
}

uint32_t chunk_levels(const Domain *domain, const Word *free)
{
    uint32_t levels = 0;
    if (domain->count <= WORD_BITS)
        for (uint32_t level = 0; level < domain->level_count; level++)
            levels += full_fields(domain->levels[level].fields, free[0]) != 0;
    else
        while (levels < domain->level_count &&
               first_of_words(domain, free, &domain->levels[levels]) != NONE)
            levels++;
    return levels;
}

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

INLINED uint32_t census(const Domain *domain, const Word *free, uint16_t *counts)
{
    uint32_t words = bits_words(domain->count);
    uint32_t levels = 0;
    if (words == 1) {
        for (uint32_t i = 0; i < domain->level_count; i++) {
            Word chunks = full_fields(domain->levels[i].fields, free[0]);
            counts[i] = (uint16_t)word_count(chunks);
            levels += chunks != 0;
        }
        return levels;
    }
    uint32_t in_chunks = domain->count; /* of the level before, which larger ones are made of */
    for (uint32_t i = 0; i < domain->level_count; i++) {
        const ChunkLevel *level = &domain->levels[i];
        counts[i] = (uint16_t)(in_chunks >= level->size ? count_chunks(level, free, words) : 0);
        in_chunks = counts[i] * level->size;
        levels += counts[i] > 0;
    }
    return levels;
}

WITH_POPCOUNT static uint32_t census_by_popcount(const Domain *domain, const Word *free,
                                                 uint16_t *counts)
{
    return census(domain, free, counts);
}

uint32_t chunk_census(const Domain *domain, const Word *free, uint16_t *counts)
{
    return HAS_POPCOUNT ? census_by_popcount(domain, free, counts) : census(domain, free, counts);
}

/* A free chunk, and how many other devices are free in its parent. */
typedef struct {
    uint32_t start, others;
} Candidate;

/* Takes a device from every parent at once, until one has nothing left but its first chunk. */
INLINED Candidate best_in_word(const ChunkLevel *level, const ChunkLevel *parent, const Word *free,
                               uint32_t word)
{
    ChunkFields parents = parent->fields;
    Word chunks = full_fields(level->fields, free[word]);
    Word firsts = chunks ^ without_lowest_of_each(parents, chunks);
    Word others = free[word] ^ (2 * firsts - (firsts >> (level->size - 1)));
    /* Wholly free parents are the worst fit there is, and need no counting. */
    Word open = nonempty_fields(parents, chunks) & ~full_fields(parents, free[word]);
    uint32_t taken = open != 0 ? 0 : parent->size - level->size;
    for (;; taken++, others = without_lowest_of_each(parents, others)) {
        Word emptied = open & ~nonempty_fields(parents, others);
        Word starts = emptied >> (parent->size - 1) | (open == 0);
        if (starts != 0)
            return (Candidate){lowest_start(chunks & (starts | -starts), word, level->size), taken};
    }
}

APART static uint32_t best_of_words(const Domain *domain, const Word *free, const ChunkLevel *level)
{
    Candidate best = {NONE, NONE};
    for (uint32_t i = 0; i * WORD_BITS < domain->count && best.others > 0; i++) {
        if (full_fields(level->fields, free[i]) == 0)
            continue;
        Candidate own = best_in_word(level, &domain->levels[level->parent], free, i);
        best = own.others < best.others ? own : best;
    }
    return best.start;
}

APART static uint32_t best_of_parents(const Domain *domain, const Word *free,
                                      const ChunkLevel *level)
{
    uint32_t parent_size = domain->levels[level->parent].size;
    Candidate best = {NONE, NONE};
    for (uint32_t at, end = 0;
         best.others > 0 && (at = next_chunk(domain, free, level, end)) != NONE;) {
        end = at - at % parent_size + parent_size;
        uint32_t others = bits_count_range(free, end - parent_size, end) - level->size;
        if (others < best.others)
            best = (Candidate){at, others};
    }
    return best.start;
}

uint32_t chunk_search_best_fit(const Domain *domain, const Word *free, uint32_t level)
{
    const ChunkLevel *own = &domain->levels[level];
    const ChunkLevel *parent = &domain->levels[own->parent];
    if (domain->count <= WORD_BITS)
        return best_in_word(own, parent, free, 0).start;
    return parent->straddles_words ? best_of_parents(domain, free, own)
                                   : best_of_words(domain, free, own);
}

void chunk_positions(const Domain *domain, const Word *gpus, Word *positions)
{
    uint32_t end = domain->first + domain->count;
    if (domain->first == 0 && !domain->position_of) {
        for (uint32_t i = 0; i < bits_words(end); i++)
            positions[i] = gpus[i] & word_of_range(i, 0, end);
        return;
    }
    bits_clear(positions, bits_words(domain->count));
    for (uint32_t gpu = bits_next(gpus, bits_words(end), domain->first); gpu < end;
         gpu = bits_next(gpus, bits_words(end), gpu + 1))
        bits_add(positions, domain_position(domain, gpu));
}
