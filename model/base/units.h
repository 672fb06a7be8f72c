/*
 * Counts, times and sizes as people write them. Each parser takes the whole span or returns false,
 * and refuses what is negative or beyond the stated limits.
 */
#ifndef CHUNKSIM_MODEL_BASE_UNITS_H
#define CHUNKSIM_MODEL_BASE_UNITS_H

#include "model/base/bits.h"
#include "model/base/text.h"

/* parse_digits() for text of any length. */
bool parse_many_digits(Span text, int64_t most, int64_t *value);

/* Digits alone, at most `most`. Nearly every field of a trace is that, so it is inline. */
static inline bool parse_digits(Span text, int64_t most, int64_t *value)
{
    enum { SAFE_DIGITS = 18 }; /* so many cannot overflow */
    if (text.length == 0 || text.length > SAFE_DIGITS)
        return parse_many_digits(text, most, value);
    int64_t number = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint64_t digit = (uint64_t)(unsigned char)text.start[i] - '0';
        if (digit > 9)
            return false;
        number = number * 10 + (int64_t)digit;
    }
    if (number > most)
        return false;
    *value = number;
    return true;
}

/* Digits, a point, and one to three digits more, in thousandths. It is below `most` whole ones. */
bool parse_thousandths(Span text, int64_t most, int64_t *thousandths);

/* A decimal number, with or without an exponent, times `scale`, rounded, and at most `most`. */
bool parse_scaled(Span text, int64_t scale, int64_t most, int64_t *value);

/* A whole number that may be written as a spreadsheet does ("4.0", "1e3"), at most `most`. */
bool parse_count(Span text, int64_t most, int64_t *value);

/*
 * Seconds ("90", "1.5"), units ("1h30m", "2 days", "PT90S"), a clock ("1-12:00:00", "05:30"), or
 * days and a clock as programs print them ("1 day, 12:00:00", "1.12:00:00").
 */
bool parse_time(Span text, Time *time);

/* Slurm's time limit, where a bare number is minutes. "UNLIMITED" and its like give NEVER. */
bool parse_slurm_time(Span text, Time *time);

/* MiB ("512"), or a size with K, M, G, T or P ("64G", "62.50GiB"), rounded up to MiB. */
bool parse_memory(Span text, int64_t *mebibytes);

/* A count of a generic resource, where K, M, G and T multiply by powers of 1024. */
bool parse_gres_count(Span text, int64_t *count);

/* Appends a time for people to read, to two units: "45s", "2h25m", "137d4h". */
void text_add_time(Text *text, double seconds);

/* Appends so many thousandths, of a second or a CPU, exactly: "30", "0.25". Not below 0. */
void text_add_thousandths(Text *text, int64_t thousandths);

/* Appends the members of a set, with `separator` between them. */
void text_add_bits(Text *text, const Word *set, uint32_t words, const char *separator);

/* Appends a count with its thousands apart: "151,816". */
void text_add_count(Text *text, int64_t count);

#endif
