/* Strings: building them, cutting them up and comparing them, the same in every locale. */
#ifndef CHUNKSIM_MODEL_BASE_TEXT_H
#define CHUNKSIM_MODEL_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "model/base/arena.h"

#define PRINTF_LIKE(format_at, arguments_at) \
    __attribute__((format(printf, format_at, arguments_at)))

/*
 * A string being built. Zeroed, it is empty. Once memory has run out, further writes do nothing, so
 * that only the result needs checking.
 */
typedef struct {
    char *bytes;
    size_t length, capacity;
    bool failed;
} Text;

/* The slow half of text_reserve(). */
bool text_grow(Text *text, size_t more);

/* Makes room for `more` bytes and a terminator. False if the text has failed. */
static inline bool text_reserve(Text *text, size_t more)
{
    return (!text->failed && text->bytes && more < text->capacity - text->length) ||
           text_grow(text, more);
}

/* Appends `length` bytes. It is inline so that a short literal costs a store or two. */
static inline void text_add_bytes(Text *text, const void *bytes, size_t length)
{
    if (!text_reserve(text, length))
        return;
    char *end = text->bytes + text->length;
    text->length += length;
    if (length > 0)
        memcpy(end, bytes, length);
    end[length] = '\0';
}

/* Appends a string. */
static inline void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

/* Appends a number in decimal, at a tenth of the cost of text_printf(). */
void text_add_number(Text *text, uint64_t number);

/* Appends `string` the given number of times. */
void text_repeat(Text *text, const char *string, size_t times);

/* Appends as printf would. */
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends a user's string, with what a terminal would obey made harmless. */
void text_add_printable(Text *text, const char *string);

typedef VECTOR(const char *) Strings;

/* Appends strings, with `separator` between them. */
void text_add_strings(Text *text, const Strings *strings, const char *separator);

/* What has been written, valid until the next write. Empty after a failure. */
const char *text_string(const Text *text);

/* Empties the text but keeps its memory, and its failure if it had one. */
void text_clear(Text *text);

/* Ends the text and returns its string for the caller to free(); NULL if memory ran out. */
char *text_release(Text *text);

/* Ends the text and returns a copy in the arena; NULL if memory ran out. */
char *text_keep(Text *text, Arena *arena);

/* Ends the text. Returns whether every write to it succeeded. */
bool text_free(Text *text);

/* Part of a string that lives elsewhere. */
typedef struct {
    const char *start;
    size_t length;
} Span;

/* For printf: "%.*s", SPAN_ARGS(span). Long spans are cut. */
#define SPAN_ARGS(span) (int)((span).length < 200 ? (span).length : 200), (span).start

/* All of `string`. */
Span span_of(const char *string);

/* Whether the span is exactly `string`. */
bool span_equals(Span span, const char *string);

/* The same for two spans. */
bool spans_equal(Span a, Span b);

/* Whether the span is `word`, in any letter case. */
bool span_is(Span span, const char *word);

/* Whether `word` begins with the span, in any letter case. */
bool span_abbreviates(Span span, const char *word);

/* If the span begins with `prefix`, in any letter case, removes that and returns true. */
bool span_take(Span *span, const char *prefix);

/*
 * Cuts `piece` off the front of `rest`, up to the first of the `separators`. Returns false once the
 * last piece has been given; `rest->start` is NULL from the moment that no separator followed.
 */
bool span_split(Span *rest, const char *separators, Span *piece);

/* As span_split(), but trims the pieces and passes over empty ones. */
bool span_next_word(Span *rest, const char *separators, Span *word);

/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void string_make_printable(char *string);

/* The length of the UTF-8 character at `string`, or 0 if there is no valid one. */
size_t utf8_length(const char *string);

/* Whether all of a string is valid UTF-8. */
bool string_is_utf8(const char *string);

/* The character at `string` if it is a control, or breaks or reorders a line; otherwise 0. */
uint32_t utf8_control(const char *string);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool is_letter(char c)
{
    return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

/* The span without its first `count` bytes, of which it must have that many. */
static inline Span span_after(Span span, size_t count)
{
    span.start += count;
    span.length -= count;
    return span;
}

/* The span without white space at either end. */
static inline Span span_trim(Span span)
{
    while (span.length > 0 && is_space(span.start[0]))
        span = span_after(span, 1);
    while (span.length > 0 && is_space(span.start[span.length - 1]))
        span.length--;
    return span;
}

/* Cuts the leading characters that pass `test` off `text`, and returns them. */
static inline Span span_take_while(Span *text, bool (*test)(char))
{
    Span taken = {text->start, 0};
    while (taken.length < text->length && test(text->start[taken.length]))
        taken.length++;
    if (taken.length > 0)
        *text = span_after(*text, taken.length);
    return taken;
}

/* The ending of a noun that follows `count`. */
static inline const char *plural_ending(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
