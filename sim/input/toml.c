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

typedef struct {
    uint32_t dots;   /* in the key so far */
    uint32_t values; /* keys, items and tables, going by the marks before or between them */
} Tally;

/* Stops where a limit is passed, or else at the end. Returns what is left of the text. */
static Span scan(Span text, Tally *tally)
{
    for (char before = 0;
         text.length > 0 && tally->dots < MAX_KEY_PARTS && tally->values <= MAX_TOML_VALUES;) {
        char c = text.start[0];
        Span comment = {0};
        if (c == '"' || c == '\'')
            skip_string(&text);
        else if (c == '#')
            span_split(&text, "\n", &comment);
        else
            text = span_after(text, 1);
        tally->dots = c == '\n' || c == '#' || c == '=' || c == ',' ? 0 : tally->dots + (c == '.');
        tally->values += c == '=' || c == ',' || (c == '[' && before != '[');
        before = c;
    }
    return text;
}

Value *toml_parse(Loader *loader, Place origin, Span text)
{
    Tally tally = {0};
    Span rest = scan(text, &tally);
    if (tally.dots < MAX_KEY_PARTS && tally.values <= MAX_TOML_VALUES)
        return toml_parse_unguarded(loader, origin, text);
    for (const char *c = text.start; origin.line > 0 && c < rest.start; c++)
        origin.line += *c == '\n';
    if (tally.dots == MAX_KEY_PARTS)
        error_set(loader->error, FAULT_INPUT, origin, "a key may have at most %d dotted parts",
                  MAX_KEY_PARTS);
    else
        error_set(
            loader->error, FAULT_INPUT, origin,
            "a TOML file may have at most %d values; use hostlists for nodes, and a trace for "
            "jobs",
            MAX_TOML_VALUES);
    return NULL;
}
