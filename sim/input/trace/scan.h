/*
 * Reads a line of numbers between blanks, many bytes at a time. A loop over each field's bytes
 * would end where the processor cannot foresee.
 */
#ifndef CHUNKSIM_SIM_INPUT_TRACE_SCAN_H
#define CHUNKSIM_SIM_INPUT_TRACE_SCAN_H

#include "model/base/bits.h"
#include "model/base/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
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

#endif
