#include "model/chunk_search.h"

#include "model/base/hints.h"

/* Each search is compiled twice: once for a single word, where its loops fall away. */

/* Keeps bit p only if bit p + distance is set too. */
INLINED void keep_if_set_above(Word *bits, uint32_t words, uint32_t distance)
{
    if (words == 1) {
        bits[0] &= bits[0] >> distance;
        return;
    }
    uint32_t skip = distance / WORD_BITS;
    uint32_t shift = distance % WORD_BITS;
    for (uint32_t i = 0; i < words; i++) {
        Word low = i + skip < words ? bits[i + skip] : 0;
        Word high = i + skip + 1 < words ? bits[i + skip + 1] : 0;
        bits[i] &= low >> shift | high << 1U << (WORD_BITS - 1 - shift);
    }
}

/* Turns the starts of free runs of `known` devices into those of a level's chunks, by doubling. */
INLINED void lengthen_runs(Word *runs, uint32_t words, uint32_t known, const ChunkLevel *level)
{
    while (known < level->size) {
        uint32_t step = min_u32(known, level->size - known);
        keep_if_set_above(runs, words, step);
        known += step;
    }
    bits_intersect(runs, level->starts, words);
}

/* `counts` may be NULL. */
INLINED uint32_t census(const Domain *domain, const Word *free, uint32_t words, uint16_t *counts)
{
    Word runs[CHUNK_WORDS];
    bits_copy(runs, free, words);
    uint32_t known = 1;
    uint32_t level = 0;
    for (; level < domain->level_count; level++) {
        lengthen_runs(runs, words, known, &domain->levels[level]);
        if (words == 1 ? runs[0] == 0 : bits_next(runs, words, 0) == NONE)
            break; /* larger chunks are made of these */
        known = domain->levels[level].size;
        if (counts)
            counts[level] = (uint16_t)bits_count(runs, words);
    }
    return level;
}

uint32_t chunk_levels(const Domain *domain, const Word *free)
{
    uint32_t words = bits_words(domain->count);
    return words == 1 ? census(domain, free, 1, NULL) : census(domain, free, words, NULL);
}

uint32_t chunk_census(const Domain *domain, const Word *free, uint16_t *counts)
{
    uint32_t words = bits_words(domain->count);
    return words == 1 ? census(domain, free, 1, counts) : census(domain, free, words, counts);
}

uint32_t chunk_count(const Domain *domain, const Word *free, uint32_t level)
{
    Word chunks[CHUNK_WORDS];
    uint32_t words = bits_words(domain->count);
    bits_copy(chunks, free, words);
    lengthen_runs(chunks, words, 1, &domain->levels[level]);
    return bits_count(chunks, words);
}

INLINED uint32_t first_fit(const ChunkLevel *level, const Word *free, uint32_t words, Word *chunks)
{
    bits_copy(chunks, free, words);
    lengthen_runs(chunks, words, 1, level);
    return bits_next(chunks, words, 0);
}

uint32_t chunk_first_fit(const Domain *domain, const Word *free, uint32_t level)
{
    Word chunks[CHUNK_WORDS];
    uint32_t words = bits_words(domain->count);
    return words == 1 ? first_fit(&domain->levels[level], free, 1, chunks)
                      : first_fit(&domain->levels[level], free, words, chunks);
}

/* Removes the chunks inside wholly free parents, which are the worst fit there is. */
INLINED void drop_whole_parents(Word *chunks, uint32_t words, uint32_t size,
                                const ChunkLevel *parent)
{
    Word whole[CHUNK_WORDS];
    bits_copy(whole, chunks, words);
    lengthen_runs(whole, words, size, parent);

    /* Each start becomes its run when it is taken from the bit that follows the run. */
    uint32_t skip = parent->size / WORD_BITS;
    uint32_t shift = parent->size % WORD_BITS;
    Word borrow = 0;
    for (uint32_t i = 0; i < words; i++) {
        Word high = i >= skip ? whole[i - skip] : 0;
        Word low = i > skip ? whole[i - skip - 1] : 0;
        Word ends = high << shift | low >> 1U >> (WORD_BITS - 1 - shift);
        chunks[i] &= ~(ends - whole[i] - borrow);
        borrow = ends < whole[i] || (ends == whole[i] && borrow);
    }
}

INLINED uint32_t best_fit(const Domain *domain, const Word *free, uint32_t words, uint32_t level)
{
    Word chunks[CHUNK_WORDS];
    uint32_t size = domain->levels[level].size;
    uint32_t best = first_fit(&domain->levels[level], free, words, chunks);
    if (best == NONE || level + 1 >= domain->layout.sizes.count)
        return best;

    const ChunkLevel *parent = &domain->levels[level + 1];
    drop_whole_parents(chunks, words, size, parent);
    uint32_t fewest = parent->size;
    for (uint32_t at = bits_next(chunks, words, 0); at != NONE && fewest > size;) {
        uint32_t start = at - at % parent->size;
        uint32_t count = bits_count_range(free, start, start + parent->size);
        if (count < fewest) {
            fewest = count;
            best = at;
        }
        at = bits_next(chunks, words, start + parent->size);
    }
    return best;
}

uint32_t chunk_search_best_fit(const Domain *domain, const Word *free, uint32_t level)
{
    uint32_t words = bits_words(domain->count);
    return words == 1 ? best_fit(domain, free, 1, level) : best_fit(domain, free, words, level);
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
