#include "sim/study/compare/axes.h"

#include <string.h>

#include "sim/alloc/registry.h"

/* Cuts at the next comma that is outside brackets and quotes. */
static bool next_item(Span *rest, Span *item)
{
    size_t depth = 0;
    size_t end = 0;
    for (char quote = 0; end < rest->length && (quote || depth > 0 || rest->start[end] != ',');
         end++) {
        char letter = rest->start[end];
        if (quote == '"' && letter == '\\' && end + 1 < rest->length)
            end++;
        else if (quote && letter == quote)
            quote = 0;
        else if (!quote && (letter == '"' || letter == '\''))
            quote = letter;
        else if (!quote && (letter == '[' || letter == '{'))
            depth++;
        else if (!quote && (letter == ']' || letter == '}') && depth > 0)
            depth--;
    }
    *item = span_trim((Span){rest->start, end});
    bool has_item = item->length > 0 || end < rest->length;
    *rest = span_after(*rest, end + (end < rest->length));
    return has_item;
}

static bool add_value(Axis *axis, Arena *arena, Override setting, Span value, Error *error)
{
    if (value.length == 0)
        return FAIL(error, (Place){setting.flag, 0}, "a value is missing between two commas");
    setting.value = arena_strndup(arena, value.start, value.length);
    for (size_t i = 0; i < axis->count; i++)
        if (span_equals(value, axis->items[i].value))
            return FAIL(error, (Place){setting.flag, 0}, "'%.*s' is given twice", SPAN_ARGS(value));
    return setting.value && VECTOR_PUSH(arena, axis, setting);
}

static bool read_varied(Axis *axis, Arena *arena, const char *text, Error *error)
{
    Span rest = span_of(text);
    Span key = {0};
    span_split(&rest, "=", &key);
    rest = rest.start ? span_trim(rest) : span_of("");
    if (key.length == 0 || rest.length < 3 || rest.start[0] != '[' ||
        rest.start[rest.length - 1] != ']')
        return FAIL(error, (Place){"--vary", 0},
                    "'%.200s' is not KEY=[VALUE,...], such as scheduler.chunk_sizes=[[],[1,2,4,8]]",
                    text);
    key = span_trim(key);
    Override setting = {"--vary", arena_strndup(arena, key.start, key.length), NULL, false};
    rest = (Span){rest.start + 1, rest.length - 2};
    if (setting.key && !setup_check_key(setting.flag, setting.key, error))
        return false;
    for (Span item; setting.key && next_item(&rest, &item);)
        if (!add_value(axis, arena, setting, item, error))
            return false;
    return setting.key &&
           (axis->count > 0 || FAIL(error, (Place){"--vary", 0}, "the list has no values"));
}

static bool names_allocator(const char *text)
{
    Span name = span_trim((Span){text, strcspn(text, ",:")});
    return built_in_named(name) || span_is(name, "exec") ||
           (name.length > 3 && span_equals(span_after(name, name.length - 3), ".so"));
}

/* A command keeps its commas, but for one outside quotes that another allocator follows. */
static const char *end_of_command(const char *at)
{
    for (char quote = 0; *at != '\0' && (quote || *at != ',' || !names_allocator(at + 1)); at++) {
        if (*at == '\\' && quote != '\'' && at[1] != '\0')
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return at;
}

/* A comma also parts an allocator's parameters, so "a:x=1,y=2,b" names two allocators. */
static const char *end_of_allocator(const char *at)
{
    Span rest = span_trim(span_of(at));
    if (span_take(&rest, "exec:"))
        return end_of_command(at);
    while (*at != '\0' && (*at != ',' || at[1 + strcspn(at + 1, ",:=")] == '='))
        at++;
    return at;
}

static bool read_allocators(Axis *axis, Arena *arena, const char *text, Error *error)
{
    const Override setting = {"--allocators", "scheduler.allocator", NULL, true};
    for (const char *end = NULL;; text = end + 1) {
        end = end_of_allocator(text);
        if (!add_value(axis, arena, setting, span_trim((Span){text, (size_t)(end - text)}), error))
            return false;
        if (*end == '\0')
            return true;
    }
}

bool axes_read(Axes *axes, Arena *arena, const CompareOptions *options, Error *error)
{
    Axis allocators = {0};
    for (size_t i = 0; i < options->allocators.count; i++)
        if (!read_allocators(&allocators, arena, options->allocators.items[i], error))
            return false;
    if (allocators.count > 0 && !VECTOR_PUSH(arena, axes, allocators))
        return false;
    for (size_t i = 0; i < options->varied.count; i++) {
        Axis axis = {0};
        if (!read_varied(&axis, arena, options->varied.items[i], error))
            return false;
        for (size_t j = 0; j < axes->count; j++)
            if (strcmp(axes->items[j].items[0].key, axis.items[0].key) == 0)
                return FAIL(error, (Place){"--vary", 0},
                            "'%s' is varied twice; give all its values in one list",
                            axis.items[0].key);
        if (!VECTOR_PUSH(arena, axes, axis))
            return false;
    }
    return axes->count > 0 ||
           FAIL(error, NOWHERE,
                "there is nothing to compare; give --allocators A,B or --vary KEY=[A,B]");
}
