#include "sim/input/toml.h"

#include "model/base/limits.h"

/* Cuts off a string whose opening quote is at the front. */
static void skip_string(Span *text)
{
    bool has_escapes = text->start[0] == '"';
    const char *quote = has_escapes ? "\"" : "'";
    const char *triple = has_escapes ? "\"\"\"" : "'''";
    bool is_long = span_take(text, triple);
    if (!is_long)
        span_take(text, quote);
    while (text->length > 0 && !span_take(text, is_long ? triple : quote))
        *text =
            span_after(*text, has_escapes && text->start[0] == '\\' && text->length > 1 ? 2 : 1);
    while (is_long && span_take(text, quote))
        continue; /* the string may itself end in quotes */
}

/* Where a key has too many parts, or NULL. */
static const char *find_deep_key(Span text)
{
    uint32_t dots = 0;
    while (text.length > 0) {
        char c = text.start[0];
        Span comment = {0};
        if (c == '"' || c == '\'')
            skip_string(&text);
        else if (c == '#')
            span_split(&text, "\n", &comment);
        else
            text = span_after(text, 1);
        dots = c == '\n' || c == '#' || c == '=' || c == ',' ? 0 : dots + (c == '.');
        if (dots == MAX_KEY_PARTS)
            return text.start;
    }
    return NULL;
}

Value *toml_parse(Loader *loader, Place origin, Span text)
{
    const char *deep_key = find_deep_key(text);
    if (!deep_key)
        return toml_parse_unguarded(loader, origin, text);
    for (const char *c = text.start; origin.line > 0 && c < deep_key; c++)
        origin.line += *c == '\n';
    error_set(loader->error, FAULT_INPUT, origin, "a key may have at most %d dotted parts",
              MAX_KEY_PARTS);
    return NULL;
}
