/*
 * Reads a line of numbers between blanks, many bytes at a time. A loop over each field's bytes
 * would end where the processor cannot foresee.
 */
#ifndef CHUNKSIM_SIM_INPUT_TRACE_SCAN_H
#define CHUNKSIM_SIM_INPUT_TRACE_SCAN_H

#include "model/base/bits.h"
#include "model/base/hints.h"
#include "model/base/text.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* The fields whose starts scan_fields() lists. */
enum { SCAN_LISTED = 12 };

/* Where they start. The second half is scratch for the scan. */
typedef const char *ScanStarts[2 * SCAN_LISTED];

static inline bool scan_is_in_field(char c)
{
    return (unsigned char)c > ' ';
}

/* A bit for each of at most 64 bytes that is in a field. */
static inline Word scan_window(const char *start, size_t length)
{
    Word bits = 0;
#ifdef __SSE2__
    const size_t step = sizeof(__m128i);
    if (length >= step) {
#pragma GCC unroll 4
        for (size_t offset = 0; offset < WORD_BITS; offset += step) {
            size_t within = offset < length - step ? offset : length - step;
            __m128i bytes = _mm_loadu_si128((const __m128i *)(start + within));
            __m128i raised = _mm_adds_epu8(bytes, _mm_set1_epi8(0x7f - ' '));
            bits |= (Word)_mm_movemask_epi8(raised) << within;
        }
        return bits;
    }
#endif
    for (size_t i = 0; i < length; i++)
        bits |= (Word)scan_is_in_field(start[i]) << i;
    return bits;
}

/*
 * Lists SCAN_LISTED members of a window, which has 1 to 64 bytes. Its last byte stands in
 * for those that it lacks, so that no branch depends on their number.
 */
static inline void scan_list(const char *window, size_t length, Word members, const char **starts)
{
    Word last = (Word)1 << (length - 1);
#pragma GCC unroll SCAN_LISTED
    for (size_t i = 0; i < SCAN_LISTED; i++, members &= members - 1)
        starts[i] = window + word_lowest(members | last);
}

/* Counts a line's fields, and finds where the first SCAN_LISTED of them start. */
static inline size_t scan_fields(Span line, ScanStarts starts)
{
    if (line.length == 0)
        return 0;
    size_t width = min_u64(line.length, WORD_BITS);
    Word bits = scan_window(line.start, width);
    Word first = bits & ~(bits << 1U);
    scan_list(line.start, width, first, starts);
    size_t count = word_count(first);
    /* Many traces have lines of about one window, so a branch on that would go either way. */
    enum { TAIL = 16 };
    if (count >= SCAN_LISTED && line.length - width < TAIL) {
        Word tail = scan_window(line.start + line.length - TAIL, TAIL);
        return count + word_count((tail & ~(tail << 1U)) >> (TAIL - (line.length - width)));
    }
    for (Span rest = span_after(line, width); rest.length > 0;) {
        /* The last window overlaps the one before, so that nothing past the line is read. */
        size_t length = min_u64(rest.length, WORD_BITS);
        size_t overlap = WORD_BITS - length;
        Word carry = bits >> (WORD_BITS - 1);
        bits = scan_window(rest.start - overlap, WORD_BITS) >> overlap;
        first = bits & ~(bits << 1U | carry);
        if (count < SCAN_LISTED)
            scan_list(rest.start, length, first, starts + count);
        count += word_count(first);
        rest = span_after(rest, length);
    }
    return count;
}

/* Eight bytes, the first lowest on any processor. Compilers make this one load. */
static inline uint64_t scan_bytes(const char *start)
{
    const unsigned char *at = (const unsigned char *)start;
    return (uint64_t)at[0] | (uint64_t)at[1] << 8U | (uint64_t)at[2] << 16U |
           (uint64_t)at[3] << 24U | (uint64_t)at[4] << 32U | (uint64_t)at[5] << 40U |
           (uint64_t)at[6] << 48U | (uint64_t)at[7] << 56U;
}

/* Reads the digits that eight bytes begin with, and counts them. With none, the number is junk. */
static inline uint32_t scan_digits(const char *at, uint64_t *number)
{
    const uint64_t each = 0x0101010101010101U;
    uint64_t digits = scan_bytes(at) ^ '0' * each;
    uint64_t above_nine = ((digits + (0x7f - 9) * each) | digits) & 0x80 * each;
    uint32_t bits = (word_lowest(above_nine >> 1U | (Word)1 << (WORD_BITS - 1)) + 1) & ~7U;
    digits <<= -bits % WORD_BITS;
    /* Neighbours join into pairs, those into fours, and those into the number. */
    digits = digits * (10 << 8U | 1) >> 8U & 0x00ff00ff00ff00ffU;
    digits = digits * (100 << 16U | 1) >> 16U & 0x0000ffff0000ffffU;
    *number = digits * ((uint64_t)10000 << 32U | 1) >> 32U;
    return bits / 8;
}

/* Reads four fields at once, if each is -1 or has up to seven digits. False if any is not so. */
typedef bool ScanFour(const char *const starts[4], int64_t numbers[4]);

#ifdef WITH_AVX2
/* All ones in each byte that is no more than `most`. */
WITH_AVX2 static inline __m256i scan_up_to(__m256i bytes, char most)
{
    return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(most)), bytes);
}

/* The numbers that the `leading` digits of each eight make. */
WITH_AVX2 static inline __m256i scan_join(__m256i digits, __m256i leading)
{
    __m256i other_bits = _mm256_andnot_si256(leading, _mm256_set1_epi8(8));
    digits = _mm256_sllv_epi64(digits, _mm256_sad_epu8(other_bits, _mm256_setzero_si256()));
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8U | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16U | 100));
    return _mm256_add_epi64(_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)),
                            _mm256_srli_epi64(fours, 32));
}

/* A ScanFour. Eight bytes must be readable from each start. */
WITH_AVX2 static inline bool scan_four_with_avx2(const char *const starts[4], int64_t numbers[4])
{
    __m256i bytes =
        _mm256_setr_epi64x((int64_t)scan_bytes(starts[0]), (int64_t)scan_bytes(starts[1]),
                           (int64_t)scan_bytes(starts[2]), (int64_t)scan_bytes(starts[3]));
    __m256i blanks = scan_up_to(bytes, ' ');
    __m256i first_three = _mm256_slli_epi64(_mm256_andnot_si256(blanks, bytes), 40);
    __m256i minus_ones =
        _mm256_cmpeq_epi64(first_three, _mm256_set1_epi64x((int64_t)('-' | '1' << 8U) << 40U));
    __m256i digits = _mm256_xor_si256(bytes, _mm256_set1_epi8('0'));
    __m256i are_digits = scan_up_to(digits, 9);
    /* The carry runs through the leading digits, and stops in the byte that follows them. */
    __m256i carried = _mm256_add_epi64(are_digits, _mm256_set1_epi64x(1));
    __m256i ends = _mm256_or_si256(_mm256_and_si256(carried, blanks), minus_ones);
    __m256i found = scan_join(digits, _mm256_andnot_si256(carried, are_digits));
    _mm256_storeu_si256((__m256i *)numbers, _mm256_or_si256(found, minus_ones));
    return _mm256_movemask_epi8(_mm256_cmpeq_epi64(ends, _mm256_setzero_si256())) == 0;
}
#endif

#endif
