#include "sim/input/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/base/suggest.h"
#include "model/base/units.h"

const Value *value_get(const Value *table, const char *key)
{
    for (size_t i = 0; table && table->kind == TOML_TABLE && i < table->children.count; i++)
        if (strcmp(table->children.items[i]->key, key) == 0)
            return table->children.items[i];
    return NULL;
}

bool keys_have(const char *const *keys, const char *key)
{
    for (; keys && *keys; keys++)
        if (strcmp(*keys, key) == 0)
            return true;
    return false;
}

bool value_must_be(Loader *loader, const Value *value, const char *what)
{
    if (value->kind == TOML_STRING)
        return FAIL(loader->error, value->place, "'%s' must be %s, not \"%.200s\"", value->key,
                    what, value->string);
    return FAIL(loader->error, value->place, "'%s' must be %s", value->key, what);
}

static void consider_all(Suggestion *suggestion, Text *listing, const char *const *words)
{
    for (; words && *words; words++) {
        suggestion_consider(suggestion, *words);
        text_printf(listing, "%s%s", listing->length > 0 ? ", " : "", *words);
    }
}

static bool fail_unknown(Loader *loader, Place place, const char *noun, const char *word,
                         const char *const *known, const char *const *more)
{
    Suggestion suggestion = {.typed = span_of(word)};
    Text listing = {0};
    consider_all(&suggestion, &listing, known);
    consider_all(&suggestion, &listing, more);
    error_set(loader->error, FAULT_INPUT, place, "unknown %s '%.200s'%s%s", noun, word,
              suggestion.nearest ? suggestion_phrase(&suggestion) : "; use one of ",
              suggestion.nearest ? "" : text_string(&listing));
    text_free(&listing);
    return false;
}

bool read_keys(Loader *loader, const Value *table, const char *const *keys,
               const char *const *more_keys)
{
    if (table && table->kind != TOML_TABLE)
        return value_must_be(loader, table, "a table");
    for (size_t i = 0; table && i < table->children.count; i++) {
        const Value *child = table->children.items[i];
        if (!keys_have(keys, child->key) && !keys_have(more_keys, child->key))
            return fail_unknown(loader, child->place, "key", child->key, keys, more_keys);
    }
    return true;
}

bool read_required(Loader *loader, const Value *table, const char *key)
{
    return value_get(table, key) || FAIL(loader->error, table->place,
                                         "this entry of '%s' needs the key '%s'", table->key, key);
}

bool read_tables(Loader *loader, const Value *value, ItemReader *read, void *context)
{
    if (value && value->kind != TOML_ARRAY)
        return value_must_be(loader, value,
                             "an array of tables; put its header in double brackets");
    for (size_t i = 0; value && i < value->children.count; i++) {
        const Value *item = value->children.items[i];
        if (item->kind != TOML_TABLE)
            return value_must_be(loader, item, "an array of tables");
        if (!read(context, item))
            return false;
    }
    return true;
}

bool read_string(Loader *loader, const Value *value, const char **string)
{
    if (value && value->kind != TOML_STRING)
        return value_must_be(loader, value, "a string in quotes");
    if (value)
        *string = value->string;
    return true;
}

bool read_list(Loader *loader, const Value *value, const char **list)
{
    if (!value || value->kind != TOML_ARRAY)
        return read_string(loader, value, list);
    Text joined = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < value->children.count; i++) {
        const char *item = "";
        ok = read_string(loader, value->children.items[i], &item);
        text_printf(&joined, "%s%s", i > 0 ? "," : "", item);
    }
    *list = text_keep(&joined, loader->arena);
    return ok && *list;
}

bool read_nodes(Loader *loader, const Value *value, const Cluster *cluster, NodeList *nodes)
{
    const char *hostlist = NULL;
    return read_list(loader, value, &hostlist) &&
           (!value || cluster_list_nodes(cluster, loader, value->place, hostlist, nodes));
}

bool read_features(Loader *loader, Place place, const char *list, Strings *features)
{
    Span rest = span_of(list);
    size_t count = 0;
    for (Span word; span_next_word(&rest, ", \t", &word);)
        if (++count > MAX_NODE_FEATURES)
            return FAIL(loader->error, place, "a node can have at most %d features",
                        MAX_NODE_FEATURES);
    return features_add(features, loader->arena, list);
}

bool read_boolean(Loader *loader, const Value *value, bool *boolean)
{
    if (value && value->kind != TOML_BOOLEAN)
        return value_must_be(loader, value, "true or false");
    if (value)
        *boolean = value->integer != 0;
    return true;
}

static bool is_number(const Value *value, double least, double most)
{
    return (value->kind == TOML_INTEGER || value->kind == TOML_REAL) && value->real >= least &&
           value->real <= most;
}

static const char *about_quotes(const Value *value)
{
    return value->kind == TOML_STRING ? ", without quotes" : "";
}

static bool get_whole(const Value *value, int64_t *integer)
{
    bool is_whole_real = is_number(value, -0x1p53, 0x1p53) && value->real <= floor(value->real);
    if (value->kind != TOML_INTEGER && !is_whole_real)
        return false;
    *integer = value->kind == TOML_INTEGER ? value->integer : (int64_t)value->real;
    return true;
}

bool read_integer(Loader *loader, const Value *value, int64_t least, int64_t most, int64_t *integer)
{
    return !value || (get_whole(value, integer) && *integer >= least && *integer <= most) ||
           FAIL(loader->error, value->place,
                "'%s' must be a whole number from %" PRId64 " to %" PRId64 "%s", value->key, least,
                most, about_quotes(value));
}

bool read_count(Loader *loader, const Value *value, uint32_t least, uint32_t most, uint32_t *count)
{
    int64_t integer = *count;
    if (!read_integer(loader, value, least, most, &integer))
        return false;
    *count = (uint32_t)integer;
    return true;
}

bool read_real(Loader *loader, const Value *value, double least, double most, double *real)
{
    if (value && !is_number(value, least, most))
        return FAIL(loader->error, value->place, "'%s' must be a number from %g to %g%s",
                    value->key, least, most, about_quotes(value));
    if (value)
        *real = value->real;
    return true;
}

bool read_numbers(Loader *loader, const Value *value, Numbers *numbers)
{
    static const char WANTED[] = "an array of whole numbers, such as [1, 2, 4]";
    if (value && value->kind != TOML_ARRAY)
        return value_must_be(loader, value, WANTED);
    for (size_t i = 0; value && i < value->children.count; i++) {
        int64_t number = 0;
        if (!get_whole(value->children.items[i], &number))
            return value_must_be(loader, value->children.items[i], WANTED);
        if (!VECTOR_PUSH(loader->arena, numbers, number))
            return false;
    }
    return true;
}

bool read_time(Loader *loader, const Value *value, Time *time)
{
    if (!value || ((value->kind == TOML_STRING || value->kind == TOML_DATE) &&
                   parse_time(span_trim(span_of(value->string)), time)))
        return true;
    if (!is_number(value, 0, time_seconds(MAX_TIME)))
        return value_must_be(
            loader, value,
            "a time from 0 to 1e11 seconds, such as 90, \"1h30m\" or \"1-12:00:00\"");
    *time = llround(value->real * SECOND);
    return true;
}

bool read_limit(Loader *loader, const Value *value, Time *limit)
{
    Time parsed = 0;
    if (!value || value->kind != TOML_STRING ||
        !parse_slurm_time(span_of(value->string), &parsed) || parsed != NEVER)
        return read_time(loader, value, limit);
    *limit = NEVER;
    return true;
}

bool read_memory(Loader *loader, const Value *value, int64_t *mebibytes)
{
    if (!value ||
        (value->kind == TOML_STRING && parse_memory(span_trim(span_of(value->string)), mebibytes)))
        return true;
    if (!is_number(value, 0, (double)MAX_MEMORY))
        return value_must_be(loader, value, "an amount of memory, such as 512 (MiB) or \"64G\"");
    *mebibytes = (int64_t)ceil(value->real);
    return true;
}

bool read_choice(Loader *loader, const Value *value, const char *const *words, uint32_t *choice)
{
    const char *word = NULL;
    if (!value || !read_string(loader, value, &word))
        return !value;
    for (*choice = 0; words[*choice]; ++*choice)
        if (span_is(span_of(word), words[*choice]))
            return true;
    return fail_unknown(loader, value->place, value->key, word, words, NULL);
}
