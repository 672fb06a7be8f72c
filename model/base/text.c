#include "model/base/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool text_grow(Text *text, size_t more)
{
    if (text->failed)
        return false;
    size_t capacity = (text->length + more + 32) * 2;
    char *bytes = more < SIZE_MAX / 8 ? realloc(text->bytes, capacity) : NULL;
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void text_add_number(Text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    text_add_bytes(text, digits + first, sizeof digits - first);
}

void text_repeat(Text *text, const char *string, size_t times)
{
    for (size_t i = 0; i < times; i++)
        text_add(text, string);
}

void text_printf(Text *text, const char *format, ...)
{
    size_t wanted = 64;
    while (text_reserve(text, wanted)) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(text->bytes + text->length, room, format, arguments);
        va_end(arguments);
        text->failed = length < 0;
        wanted = (size_t)length;
        if (!text->failed && wanted < room) {
            text->length += wanted;
            return;
        }
    }
}

void text_add_printable(Text *text, const char *string)
{
    size_t from = text->length;
    text_add(text, string);
    if (!text->failed)
        string_make_printable(text->bytes + from);
}

void text_add_strings(Text *text, const Strings *strings, const char *separator)
{
    for (size_t i = 0; i < strings->count; i++)
        text_printf(text, "%s%s", i > 0 ? separator : "", strings->items[i]);
}

const char *text_string(const Text *text)
{
    return text->bytes && !text->failed ? text->bytes : "";
}

void text_clear(Text *text)
{
    text->length = 0;
    if (text->bytes)
        text->bytes[0] = '\0';
}

char *text_release(Text *text)
{
    text_add(text, "");
    char *string = NULL;
    if (!text->failed) {
        string = text->bytes;
        text->bytes = NULL;
    }
    text_free(text);
    return string;
}

char *text_keep(Text *text, Arena *arena)
{
    char *string = text->failed ? NULL : arena_strndup(arena, text_string(text), text->length);
    text_free(text);
    return string;
}

bool text_free(Text *text)
{
    bool succeeded = !text->failed;
    free(text->bytes);
    *text = (Text){0};
    return succeeded;
}

Span span_of(const char *string)
{
    return (Span){string, strlen(string)};
}

bool spans_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

bool span_equals(Span span, const char *string)
{
    return spans_equal(span, span_of(string));
}

bool span_is(Span span, const char *word)
{
    return span_take(&span, word) && span.length == 0;
}

bool span_abbreviates(Span span, const char *word)
{
    size_t same = 0;
    while (same < span.length && word[same] != '\0' &&
           to_lower(span.start[same]) == to_lower(word[same]))
        same++;
    return same == span.length;
}

bool span_take(Span *span, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length] != '\0'; length++)
        if (length == span->length || to_lower(span->start[length]) != to_lower(prefix[length]))
            return false;
    if (length > 0)
        *span = span_after(*span, length);
    return true;
}

static bool is_one_of(char c, const char *set)
{
    for (; *set != '\0'; set++)
        if (*set == c)
            return true;
    return false;
}

bool span_split(Span *rest, const char *separators, Span *piece)
{
    if (!rest->start)
        return false;
    size_t length = 0;
    while (length < rest->length && !is_one_of(rest->start[length], separators))
        length++;
    *piece = (Span){rest->start, length};
    *rest = length < rest->length ? span_after(*rest, length + 1) : (Span){0};
    return true;
}

bool span_next_word(Span *rest, const char *separators, Span *word)
{
    while (span_split(rest, separators, word)) {
        *word = span_trim(*word);
        if (word->length > 0)
            return true;
    }
    return false;
}

size_t utf8_length(const char *string)
{
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0U) != 0x80)
            return 0;
        code = code << 6U | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= LEAST[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

bool string_is_utf8(const char *string)
{
    for (size_t length = 1; length > 0 && *string != '\0'; string += length)
        length = utf8_length(string);
    return *string == '\0';
}

uint32_t utf8_control(const char *string)
{
    const unsigned char *bytes = (const unsigned char *)string;
    size_t length = utf8_length(string);
    uint32_t code = length > 1 ? bytes[0] & (0x7fU >> length) : bytes[0];
    for (size_t i = 1; i < length; i++)
        code = code << 6U | (bytes[i] & 0x3fU);
    bool steers_text = code == 0x61c || code == 0x200e || code == 0x200f ||
                       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return length > 0 && (code < 0x20 || (code >= 0x7f && code < 0xa0) || steers_text) ? code : 0;
}

void string_make_printable(char *string)
{
    while (*string != '\0') {
        size_t length = utf8_length(string);
        if (length == 0 || utf8_control(string) != 0)
            *string++ = '?';
        else
            string += length;
    }
}
