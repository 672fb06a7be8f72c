#include "sim/input/slurm/record.h"

#include <string.h>

#include "model/base/suggest.h"
#include "model/base/units.h"
#include "sim/input/file.h"

static uint32_t find_word(Span word, const char *choices)
{
    for (uint32_t index = 0; choices; index++) {
        size_t same = 0;
        while (same < word.length && choices[same] != '|' &&
               to_lower(choices[same]) == to_lower(word.start[same]))
            same++;
        if (same == word.length && (choices[same] == '|' || choices[same] == '\0'))
            return index;
        choices = strchr(choices + same, '|');
        choices = choices ? choices + 1 : NULL;
    }
    return NONE;
}

bool word_is_among(Span word, const char *choices)
{
    return find_word(word, choices) != NONE;
}

bool list_has(const char *list, const char *choices)
{
    Span rest = span_of(list);
    for (Span word; span_next_word(&rest, ",+", &word);)
        if (word_is_among(word, choices))
            return true;
    return false;
}

Span slurm_leading_key(Span text)
{
    static const char KEYS[] = "NodeName|PartitionName|ReservationName|SwitchName|BlockName|"
                               "ClusterName|SlurmctldHost|ControlMachine|SelectType|AutoDetect";
    for (Span line; span_next_line(&text, &line);) {
        Span rest = span_trim(line);
        Span key = {0};
        Span value = {0};
        if (rest.length == 0 || rest.start[0] == '#')
            continue;
        if (rest.start[0] == '[')
            break;
        span_split(&rest, "=", &key);
        key = span_trim(key);
        if (!rest.start && (span_take(&key, "include ") || span_take(&key, "include\t")))
            return span_of("Include");
        if (!span_next_word(&rest, " ", &value))
            continue;
        if (span_take(&value, "\"\"\"") || span_take(&value, "'''") ||
            word_is_among(key, "version|about"))
            break;
        if (word_is_among(key, KEYS))
            return key;
    }
    return span_of("");
}

bool record_append(Record *record, Loader *loader, Field field)
{
    /* No scenario could spell such a name, and reports would show different ones alike. */
    static const char NAMING_KEYS[] =
        "NodeName|PartitionName|Partitions|ReservationName|SwitchName|"
        "BlockName|Feature|Features|AvailableFeatures|Gres|Name|Type";
    if (!string_is_utf8(field.value) && word_is_among(span_of(field.key), NAMING_KEYS))
        return FAIL(loader->error, field.place,
                    "%s is '%.200s', which is not UTF-8; save the file as UTF-8", field.key,
                    field.value);
    if (record->fields.count == MAX_RECORD_KEYS)
        return FAIL(loader->error, field.place, "a record can have at most %d keys",
                    MAX_RECORD_KEYS);
    return VECTOR_PUSH(loader->arena, &record->fields, field);
}

bool record_add(Record *record, Loader *loader, Place place, Span key, Span value)
{
    Field field = {arena_strndup(loader->arena, key.start, key.length),
                   arena_strndup(loader->arena, value.start, value.length), place};
    return field.key && field.value && record_append(record, loader, field);
}

bool record_add_list(Record *record, Loader *loader, const Field *list)
{
    Span rest = span_of(list ? list->value : "");
    for (Span item; list && span_next_word(&rest, ",;", &item);) {
        Span key = {0};
        span_split(&item, "=", &key);
        if (item.start && !record_add(record, loader, list->place, key, item))
            return false;
    }
    return true;
}

bool record_merge(Record *record, Loader *loader, const Record *other, size_t first)
{
    for (size_t i = first; i < other->fields.count; i++) {
        Field field = other->fields.items[i];
        size_t kept = 0;
        for (size_t old = 0; old < record->fields.count; old++)
            if (!span_is(span_of(field.key), record->fields.items[old].key))
                record->fields.items[kept++] = record->fields.items[old];
        record->fields.count = kept;
        if (!record_append(record, loader, field))
            return false;
    }
    return true;
}

const Field *record_get(const Record *record, const char *keys)
{
    for (; record; record = record->defaults)
        for (size_t i = record->fields.count; i-- > 0;)
            if (word_is_among(span_of(record->fields.items[i].key), keys))
                return &record->fields.items[i];
    return NULL;
}

const char *record_value(const Record *record, const char *keys)
{
    const Field *field = record_get(record, keys);
    return field ? field->value : "";
}

static bool report_strange_key(const Field *field, Loader *loader, const char *keys)
{
    Suggestion suggestion = {.typed = span_of(field->key)};
    Arena scratch = {0};
    Span rest = span_of(keys);
    bool ok = true;
    for (Span key; ok && span_split(&rest, "|", &key);) {
        const char *known = arena_strndup(&scratch, key.start, key.length);
        ok = known != NULL;
        if (ok)
            suggestion_consider(&suggestion, known);
    }
    if (ok && suggestion.nearest && suggestion.distance <= 2)
        ok = FAIL(loader->error, field->place, "unknown key '%.200s'%s", field->key,
                  suggestion_phrase(&suggestion));
    arena_free(&scratch);
    return ok && NOTE(loader, (Place){field->place.file, 0},
                      "the unknown key '%.200s' is passed over", field->key);
}

bool record_check_keys(const Record *record, Loader *loader, const char *keys)
{
    for (size_t i = 1; i < record->fields.count; i++) {
        const Field *field = &record->fields.items[i];
        if (word_is_among(span_of(field->key), keys))
            continue;
        if (word_is_among(span_of(field->key), "NodeName|PartitionName|SwitchName|BlockName"))
            return FAIL(loader->error, field->place, "%s must begin a line", field->key);
        if (!report_strange_key(field, loader, keys))
            return false;
    }
    return true;
}

bool field_must_be(Loader *loader, const Field *field, const char *what)
{
    return FAIL(loader->error, field->place, "%s must be %s, not '%.200s'", field->key, what,
                field->value);
}

/* "4.0" is four, but the point of "512.000" may set off thousands. */
static bool parse_whole(Span text, int64_t most, int64_t *number)
{
    return !(text.length > 4 && text.start[text.length - 4] == '.') &&
           parse_count(text, most, number);
}

bool field_count(Loader *loader, const Field *field, uint32_t least, uint32_t most, uint32_t *count)
{
    int64_t number = 0;
    if (!field)
        return true;
    Span text = span_of(field->value);
    if (!(parse_whole(text, most, &number) || parse_gres_count(text, &number)) || number < least ||
        number > most)
        return FAIL(loader->error, field->place,
                    "%s must be a whole number from %u to %u, not '%.200s'", field->key, least,
                    most, field->value);
    *count = (uint32_t)number;
    return true;
}

bool field_memory(Loader *loader, const Field *field, int64_t *mebibytes)
{
    if (!field)
        return true;
    *mebibytes = 0;
    return word_is_among(span_of(field->value), "UNLIMITED|INFINITE") ||
           parse_whole(span_of(field->value), MAX_MEMORY, mebibytes) ||
           field_must_be(loader, field, "a whole number of MiB, such as 64000");
}

bool field_limit(Loader *loader, const Field *field, Time *limit)
{
    if (!field)
        return true;
    *limit = NEVER;
    if (!span_is(span_of(field->value), "NONE") && !parse_slurm_time(span_of(field->value), limit))
        return field_must_be(loader, field, "minutes, a time such as 2-12:00:00, or UNLIMITED");
    if (*limit != NEVER)
        *limit = min_i64(divide_up(*limit, MINUTE) * MINUTE, MAX_TIME);
    return true;
}

bool field_boolean(Loader *loader, const Field *field, bool *boolean)
{
    if (!field)
        return true;
    *boolean = word_is_among(span_of(field->value), "YES|TRUE|UP|1");
    return *boolean || word_is_among(span_of(field->value), "NO|FALSE|DOWN|0") ||
           field_must_be(loader, field, "YES or NO");
}

bool field_choice(Loader *loader, const Field *field, const char *choices, uint32_t *choice)
{
    if (!field)
        return true;
    *choice = find_word(span_of(field->value), choices);
    return *choice != NONE ||
           FAIL(loader->error, field->place, "%s must be one of %s, not '%.200s'", field->key,
                choices, field->value);
}

bool field_numbers(Loader *loader, const Field *field, Numbers *numbers)
{
    Span rest = field ? span_of(field->value) : (Span){0};
    for (Span word; field && span_split(&rest, ",/", &word);) {
        bool is_negative = span_take(&word, "-");
        int64_t number = 0;
        if (!parse_digits(word, INT32_MAX, &number))
            return field_must_be(loader, field, "whole numbers with commas between them");
        if (!VECTOR_PUSH(loader->arena, numbers, is_negative ? -number : number))
            return false;
    }
    return true;
}

bool field_ranges(Loader *loader, const Field *field, Numbers *bounds)
{
    Span rest = field ? span_of(field->value) : (Span){0};
    for (Span range; field && span_next_word(&rest, ",[]", &range);) {
        Span low = {0};
        int64_t first = 0;
        int64_t last = 0;
        span_split(&range, "-", &low);
        if (!parse_digits(low, MAX_NODE_CPUS - 1, &first) ||
            !parse_digits(range.start ? range : low, MAX_NODE_CPUS - 1, &last) || last < first)
            return field_must_be(loader, field, "numbers and rising ranges, such as 0-7,16");
        if (!VECTOR_PUSH(loader->arena, bounds, first) || !VECTOR_PUSH(loader->arena, bounds, last))
            return false;
    }
    return true;
}
