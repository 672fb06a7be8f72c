/*
 * A search finds the byte that its answer is in, and a table has the rest. The processor cannot
 * predict where a search ends, and one wrong guess costs more than a few vectors, so a search reads
 * up to a pair of them before it decides anything.
 *
 * Nothing is read beyond the domain's words. Vectors overlap or repeat words instead, which changes
 * no answer, since the lowest of equal fits wins.
 */
#include "model/chunk_search_avx2.h"

#include "model/base/hints.h"
#include "model/chunk_search_bytes.h"

#ifdef WITH_AVX2
#include <immintrin.h>

typedef __m256i Vector;
typedef __m128i HalfVector;

enum {
    VECTOR_WORDS = sizeof(Vector) / sizeof(Word),
    PAIR_WORDS = 2 * VECTOR_WORDS,
    WORD_BYTES = sizeof(Word),
};

_Static_assert(CHUNK_WORDS <= 2 * PAIR_WORDS, "two pairs must cover any domain");

WITH_AVX2 INLINED Vector load(const Word *words)
{
    return _mm256_loadu_si256((const void *)words);
}

/* The two or three words of a domain, with the last repeated. */
WITH_AVX2 INLINED Vector load_short(const Domain *domain, const Word *free)
{
    Word last = free[bits_words(domain->count) - 1];
    return _mm256_set_m128i(_mm_set1_epi64x((int64_t)last), _mm_loadu_si128((const void *)free));
}

WITH_AVX2 INLINED Vector in_each_word(Word word)
{
    return _mm256_set1_epi64x((int64_t)word);
}

WITH_AVX2 INLINED Vector in_each_byte(uint32_t byte)
{
    return _mm256_set1_epi8((char)byte);
}

/* x86-64 keeps a word's lowest byte first. */
INLINED uint8_t byte_at(const Word *free, uint32_t byte)
{
    return ((const uint8_t *)free)[byte];
}

/* A bit for each byte in which lowest_full_field() has a mark. */
WITH_AVX2 INLINED Word marked_bytes(const ChunkLevel *level, Vector free)
{
    Vector sum = _mm256_add_epi64(free, in_each_word(level->fields.starts));
    Vector marks = _mm256_andnot_si256(sum, free) & in_each_word(level->fields.ends);
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(marks, _mm256_setzero_si256()));
}

/* The same for the vector at `words` and the one that starts `step` words later. */
WITH_AVX2 INLINED Word marked_bytes_of_pair(const ChunkLevel *level, const Word *words,
                                            uint32_t step)
{
    return marked_bytes(level, load(words)) | marked_bytes(level, load(words + step))
                                                  << step * WORD_BYTES;
}

/* Where the first fit starts, given the byte that it ends in. */
INLINED uint32_t first_by_byte(const ChunkLevel *level, const Word *free, uint32_t byte)
{
    return (uint32_t)((int)byte * BYTE_BITS + level->byte_fits->first[byte_at(free, byte)]);
}

/* The same, given the marked bytes from a word on, or NONE. It has no branch to mispredict. */
WITH_AVX2 INLINED uint32_t first_by_marks(const ChunkLevel *level, const Word *free, uint32_t word,
                                          Word marked)
{
    uint32_t byte = word * WORD_BYTES + (uint32_t)_tzcnt_u64(marked) % WORD_BITS;
    return first_by_byte(level, free, byte) | -(uint32_t)(marked == 0);
}

WITH_AVX2 static uint32_t first_of_short(const Domain *domain, const Word *free,
                                         const ChunkLevel *level)
{
    return first_by_marks(level, free, 0, marked_bytes(level, load_short(domain, free)));
}

WITH_AVX2 static uint32_t first_of_pair(const Domain *domain, const Word *free,
                                        const ChunkLevel *level)
{
    uint32_t step = bits_words(domain->count) - VECTOR_WORDS;
    return first_by_marks(level, free, 0, marked_bytes_of_pair(level, free, step));
}

WITH_AVX2 static uint32_t first_of_two_pairs(const Domain *domain, const Word *free,
                                             const ChunkLevel *level)
{
    Word marked = marked_bytes_of_pair(level, free, VECTOR_WORDS);
    if (UNLIKELY(marked == 0)) {
        uint32_t rest = bits_words(domain->count) - PAIR_WORDS;
        return first_by_marks(level, free, rest,
                              marked_bytes_of_pair(level, free + rest, VECTOR_WORDS));
    }
    return first_by_byte(level, free, word_lowest(marked));
}

WITH_AVX2 INLINED Vector look_up(const uint8_t table[NIBBLE_VALUES], Vector nibbles)
{
    Vector in_each_half = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return _mm256_shuffle_epi8(in_each_half, nibbles);
}

/* For each byte, how many other devices are free in the parent of its best chunk, or NO_CHUNK. */
WITH_AVX2 INLINED Vector others_by_byte(const ByteFits *fits, Vector free)
{
    Vector low = free & in_each_byte(NIBBLE_VALUES - 1);
    Vector high = _mm256_srli_epi16(free, NIBBLE_BITS) & in_each_byte(NIBBLE_VALUES - 1);
    Vector if_low = _mm256_adds_epu8(look_up(fits->within, low), look_up(fits->beside, high));
    Vector if_high = _mm256_adds_epu8(look_up(fits->within, high), look_up(fits->beside, low));
    return _mm256_min_epu8(if_low, if_high);
}

/* A byte's other free devices times BYTE_VALUES, plus its number. The least has the best fit. */
typedef uint16_t Rank;

/* Ranks a vector that starts at a word. There is room only for the lesser of each two ranks. */
WITH_AVX2 INLINED Vector rank_bytes(const ChunkLevel *level, Vector free, uint32_t word)
{
    Vector from_zero = _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
                                        17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31);
    Vector numbers = _mm256_add_epi8(from_zero, in_each_byte(word * WORD_BYTES));
    Vector others = others_by_byte(level->byte_fits, free);
    return _mm256_min_epu16(_mm256_unpacklo_epi8(numbers, others),
                            _mm256_unpackhi_epi8(numbers, others));
}

WITH_AVX2 INLINED Rank least_rank(Vector ranks)
{
    HalfVector half =
        _mm_min_epu16(_mm256_castsi256_si128(ranks), _mm256_extracti128_si256(ranks, 1));
    return (Rank)_mm_cvtsi128_si32(_mm_minpos_epu16(half));
}

/* The least rank in the two vectors that start at these words. */
WITH_AVX2 INLINED Rank rank_pair(const ChunkLevel *level, const Word *free, uint32_t low,
                                 uint32_t high)
{
    return least_rank(_mm256_min_epu16(rank_bytes(level, load(free + low), low),
                                       rank_bytes(level, load(free + high), high)));
}

/* Where the best fit of a byte starts, or NONE, which has all the bits of the table's -1. */
INLINED uint32_t best_by_byte(const ChunkLevel *level, const Word *free, uint32_t byte)
{
    return (uint32_t)((int)byte * BYTE_BITS | level->byte_fits->best[byte_at(free, byte)]);
}

WITH_AVX2 static uint32_t best_of_word(const Domain *domain, const Word *free,
                                       const ChunkLevel *level)
{
    Vector others = others_by_byte(level->byte_fits, in_each_word(free[0]));
    HalfVector least_and_index =
        _mm_minpos_epu16(_mm_cvtepu8_epi16(_mm256_castsi256_si128(others)));
    return best_by_byte(level, free, (uint32_t)_mm_extract_epi16(least_and_index, 1));
}

WITH_AVX2 static uint32_t best_of_short(const Domain *domain, const Word *free,
                                        const ChunkLevel *level)
{
    Rank best = least_rank(rank_bytes(level, load_short(domain, free), 0));
    return best_by_byte(level, free, best % BYTE_VALUES);
}

WITH_AVX2 static uint32_t best_of_pair(const Domain *domain, const Word *free,
                                       const ChunkLevel *level)
{
    Rank best = rank_pair(level, free, 0, bits_words(domain->count) - VECTOR_WORDS);
    return best_by_byte(level, free, best % BYTE_VALUES);
}

WITH_AVX2 static uint32_t best_of_two_pairs(const Domain *domain, const Word *free,
                                            const ChunkLevel *level)
{
    uint32_t best = rank_pair(level, free, 0, VECTOR_WORDS);
    bool can_be_bettered = best >= BYTE_VALUES;
    if (can_be_bettered) {
        uint32_t rest = bits_words(domain->count) - PAIR_WORDS;
        best = min_u32(best, rank_pair(level, free, rest, rest + VECTOR_WORDS));
    }
    return best_by_byte(level, free, best % BYTE_VALUES);
}

typedef struct {
    uint32_t most_words;
    ChunkSearch *first_fit, *best_fit;
} Searches;

static const Searches *searches_for(const Domain *domain)
{
    static const Searches BY_LENGTH[] = {
        {1, NULL, best_of_word}, /* chunk_first_fit() needs no help with one word */
        {VECTOR_WORDS - 1, first_of_short, best_of_short},
        {PAIR_WORDS, first_of_pair, best_of_pair},
        {CHUNK_WORDS, first_of_two_pairs, best_of_two_pairs},
    };
    const Searches *searches = BY_LENGTH;
    while (searches->most_words < bits_words(domain->count))
        searches++;
    return searches;
}

static bool prefer_for_level(const Domain *domain, ChunkLevel *level, Arena *arena)
{
    const Searches *searches = searches_for(domain);
    uint32_t parent_size = domain->levels[level->parent].size;
    bool suits_first = searches->first_fit && !level->straddles_words;
    bool suits_best = lies_within_bytes(parent_size);
    if (!suits_first && !suits_best)
        return true;
    level->first_fit = suits_first ? searches->first_fit : level->first_fit;
    level->best_fit = suits_best ? searches->best_fit : level->best_fit;
    level->byte_fits = byte_fits_new(arena, level->size, parent_size);
    return level->byte_fits != NULL;
}

bool chunk_prefer_avx2_fits(Domain *domain, Arena *arena)
{
    if (!HAS_AVX2 || domain->count <= MAX_TABLED_DEVICES)
        return true;
    for (uint32_t i = 0; i < domain->level_count; i++)
        if (!prefer_for_level(domain, &domain->levels[i], arena))
            return false;
    return true;
}

#else

bool chunk_prefer_avx2_fits(Domain *domain, Arena *arena)
{
    return true;
}

#endif
