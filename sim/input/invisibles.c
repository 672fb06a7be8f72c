#include "sim/input/invisibles.h"

#include <limits.h>
#include <string.h>

#include "model/base/numbers.h"

static const struct {
    const char *bytes, *plain;
    bool is_basic;
} INVISIBLES[] = {
    {"\xc2\xa0", " ", true},     /* no-break space */
    {"\xe2\x80\xaf", " ", true}, /* a narrow one */
    {"\xe2\x80\x8b", "", false}, /* zero-width space */
    {"\xef\xbb\xbf", "", true},  /* byte order mark */
};

bool invisibles_may_be_in(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(INVISIBLES); i++)
        if (strchr(text, INVISIBLES[i].bytes[0]) && strstr(text, INVISIBLES[i].bytes))
            return true;
    return strchr(text, '\033') != NULL;
}

enum { GLANCE = 4096 };

/* With a fixed length and no branch, compilers take many bytes at a time. */
static bool is_plain_ascii(const char bytes[GLANCE])
{
    unsigned char any = 0;
    unsigned char least = UCHAR_MAX;
#pragma GCC unroll 4
    for (size_t i = 0; i < GLANCE; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        unsigned char unless_escape = byte ^ '\033';
        any |= byte;
        byte = byte < unless_escape ? byte : unless_escape;
        least = byte < least ? byte : least;
    }
    return any <= SCHAR_MAX && least > 0;
}

bool invisibles_are_ruled_out(Span text)
{
    bool are = text.length >= GLANCE;
    for (size_t done = 0; are && done < text.length; done += GLANCE)
        are = is_plain_ascii(text.start + min_u64(done, text.length - GLANCE));
    return are;
}

static bool is_in_parameters(char c)
{
    return is_digit(c) || c == ';' || c == ':';
}

/* Takes a code that sets a colour or clears the line. grep writes both around each match. */
static bool take_colour(Span *rest)
{
    if (span_take(rest, "\033(B")) /* tput's reset begins so */
        return true;
    Span code = {rest->start, min_u64(rest->length, LONGEST_INVISIBLE)};
    if (!span_take(&code, "\033["))
        return false;
    span_take_while(&code, is_in_parameters);
    if (!span_take(&code, "m") && !span_take(&code, "K"))
        return false;
    *rest = span_after(*rest, (size_t)(code.start - rest->start));
    return true;
}

/* Takes one from the front of a text, and returns what is meant by it. NULL if there is none. */
static const char *take_invisible(Span *rest, Invisibles which)
{
    for (size_t i = 0; i < COUNT_OF(INVISIBLES); i++)
        if ((which == INVISIBLES_ALL || INVISIBLES[i].is_basic) &&
            span_take(rest, INVISIBLES[i].bytes))
            return INVISIBLES[i].plain;
    return which == INVISIBLES_ALL && take_colour(rest) ? "" : NULL;
}

size_t invisibles_replace(char *text, size_t length, Invisibles which)
{
    char *out = text;
    for (Span rest = {text, length}; rest.length > 0;) {
        const char *plain = take_invisible(&rest, which);
        if (!plain) {
            *out++ = rest.start[0];
            rest = span_after(rest, 1);
        } else if (plain[0] != '\0') {
            *out++ = plain[0];
        }
    }
    *out = '\0';
    return (size_t)(out - text);
}
