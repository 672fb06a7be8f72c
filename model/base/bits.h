/* Sets of small numbers as arrays of words. The caller keeps the length. */
#ifndef CHUNKSIM_MODEL_BASE_BITS_H
#define CHUNKSIM_MODEL_BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/base/numbers.h"

typedef uint64_t Word;
enum { WORD_BITS = 64 };

static inline uint32_t word_count(Word word)
{
    /* Compilers make this one instruction where they may. Elsewhere their builtin is a call. */
    word -= (word >> 1U) & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + ((word >> 2U) & 0x3333333333333333U);
    return (uint32_t)((((word + (word >> 4U)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56U);
}

/* The lowest member of a word that is not empty. */
static inline uint32_t word_lowest(Word word)
{
    return (uint32_t)__builtin_ctzll(word);
}

/* The highest member of a word that is not empty. */
static inline uint32_t word_highest(Word word)
{
#if defined(__x86_64__) && !defined(__LZCNT__)
    /* In place, or bsr would wait for the old value of whichever register the compiler chose. */
    __asm__("bsr %0, %0" : "+r"(word) : : "cc");
    return (uint32_t)word % WORD_BITS;
#else
    return WORD_BITS - 1 - (uint32_t)__builtin_clzll(word);
#endif
}

/* The lowest members of a word, as far as they are still `wanted`, which it counts down. */
static inline Word word_take_lowest(Word word, uint32_t *wanted)
{
    Word higher = word;
    for (; higher != 0 && *wanted > 0; --*wanted)
        higher &= higher - 1;
    return word ^ higher;
}

/* The members of [first, end) that fall in word number `index`, which the range must touch. */
static inline Word word_of_range(uint32_t index, uint32_t first, uint32_t end)
{
    Word mask = ~(Word)0;
    if (index == first / WORD_BITS)
        mask <<= first % WORD_BITS;
    if (index == end / WORD_BITS)
        mask &= ((Word)1 << end % WORD_BITS) - 1;
    return mask;
}

/* The words that hold the numbers below `bits`. */
static inline uint32_t bits_words(size_t bits)
{
    return (uint32_t)((bits + WORD_BITS - 1) / WORD_BITS);
}

static inline bool bits_has(const Word *set, uint32_t bit)
{
    return (set[bit / WORD_BITS] >> bit % WORD_BITS) & 1U;
}

static inline void bits_add(Word *set, uint32_t bit)
{
    set[bit / WORD_BITS] |= (Word)1 << bit % WORD_BITS;
}

static inline void bits_remove(Word *set, uint32_t bit)
{
    set[bit / WORD_BITS] &= ~((Word)1 << bit % WORD_BITS);
}

static inline void bits_add_range(Word *set, uint32_t first, uint32_t end)
{
    if (first < end && end < WORD_BITS)
        set[0] |= ((Word)1 << end) - ((Word)1 << first);
    else
        for (uint32_t i = first / WORD_BITS; i * WORD_BITS < end; i++)
            set[i] |= word_of_range(i, first, end);
}

/* The lowest member from `from` up, or NONE. */
static inline uint32_t bits_next(const Word *set, uint32_t words, uint32_t from)
{
    uint32_t index = from / WORD_BITS;
    if (index >= words)
        return NONE;
    Word word = set[index] & (~(Word)0 << from % WORD_BITS);
    while (word == 0) {
        if (++index == words)
            return NONE;
        word = set[index];
    }
    return index * WORD_BITS + word_lowest(word);
}

#define FOR_EACH_BIT(bit, set, words)                                \
    for (uint32_t bit = bits_next((set), (words), 0); (bit) != NONE; \
         (bit) = bits_next((set), (words), (bit) + 1))

static inline uint32_t bits_count(const Word *set, uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < words; i++)
        count += word_count(set[i]);
    return count;
}

/* How many members lie in [first, end). */
static inline uint32_t bits_count_range(const Word *set, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t i = first / WORD_BITS; i * WORD_BITS < end; i++)
        count += word_count(set[i] & word_of_range(i, first, end));
    return count;
}

static inline uint32_t bits_count_common(const Word *a, const Word *b, uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < words; i++)
        count += word_count(a[i] & b[i]);
    return count;
}

/* Whether at least so many members of a set are not in the other. */
static inline bool bits_has_outside(const Word *set, const Word *other, uint32_t words,
                                    uint32_t wanted)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < words && count < wanted; i++)
        if (set[i] & ~other[i])
            count += word_count(set[i] & ~other[i]);
    return count >= wanted;
}

static inline bool bits_overlap(const Word *a, const Word *b, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        if (a[i] & b[i])
            return true;
    return false;
}

/* So many words of a set, from one on. */
typedef struct {
    uint32_t first, words;
} Extent;

/* The fewest words in a row that hold all the members. */
static inline Extent bits_extent(const Word *set, uint32_t words)
{
    while (words > 0 && set[words - 1] == 0)
        words--;
    uint32_t first = 0;
    while (first < words && set[first] == 0)
        first++;
    return (Extent){first, words - first};
}

static inline bool bits_overlap_in(const Word *a, const Word *b, Extent extent)
{
    return bits_overlap(a + extent.first, b + extent.first, extent.words);
}

static inline bool bits_is_subset(const Word *part, const Word *whole, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

/* These two need at least one word. Most sets of GPUs have just that, and are spared a call. */
static inline void bits_clear(Word *set, uint32_t words)
{
    set[0] = 0;
    for (uint32_t i = 1; i < words; i++)
        set[i] = 0;
}

static inline void bits_copy(Word *to, const Word *from, uint32_t words)
{
    to[0] = from[0];
    for (uint32_t i = 1; i < words; i++)
        to[i] = from[i];
}

static inline void bits_unite(Word *set, const Word *other, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        set[i] |= other[i];
}

static inline void bits_intersect(Word *set, const Word *other, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        set[i] &= other[i];
}

static inline void bits_difference(Word *to, const Word *set, const Word *other, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        to[i] = set[i] & ~other[i];
}

static inline void bits_subtract(Word *set, const Word *other, uint32_t words)
{
    bits_difference(set, set, other, words);
}

#endif
