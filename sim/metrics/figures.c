#include "sim/metrics/figures.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

bool figure_put(json_t *root, json_t *value, const char *path_format, ...)
{
    char path[256];
    va_list arguments;
    va_start(arguments, path_format);
    int length = vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    Span rest = span_of(length < 0 ? "" : path);
    Span key = {0};
    while (span_split(&rest, ".", &key) && rest.start) {
        if (!json_object_getn(root, key.start, key.length))
            json_object_setn_new(root, key.start, key.length, json_object());
        root = json_object_getn(root, key.start, key.length);
    }
    return json_object_setn_new(root, key.start, key.length, value) == 0;
}

json_t *figure_find(const json_t *root, const char *path)
{
    json_t *found = NULL;
    Span rest = span_of(path);
    for (Span key; span_split(&rest, ".", &key); root = found)
        found = json_object_getn(root, key.start, key.length);
    return found;
}

double figure_number(const json_t *root, const char *path)
{
    return json_number_value(figure_find(root, path));
}

json_t *json_if(json_t *value, bool is_complete)
{
    if (!is_complete)
        json_decref(value);
    return is_complete ? value : NULL;
}

json_t *json_append(json_t *array, json_t *item)
{
    return json_if(array, json_array_append_new(array, item) == 0);
}

json_t *cluster_totals_json(const Cluster *cluster)
{
    return json_pack("{sIsIsIsI}", "nodes", (json_int_t)cluster->nodes.count, "cpus",
                     (json_int_t)cluster->total_cpus, "gpus", (json_int_t)cluster->total_gpus,
                     "partitions", (json_int_t)cluster->partitions.count);
}

json_t *json_bits(const Word *set, uint32_t words)
{
    json_t *array = json_array();
    FOR_EACH_BIT (bit, set, words)
        array = json_append(array, json_integer(bit));
    return array;
}

json_t *json_amount(double amount)
{
    bool is_whole = amount <= floor(amount) && fabs(amount) < 0x1p53;
    return is_whole ? json_integer((json_int_t)amount) : json_real(amount);
}

json_t *json_time(Time time)
{
    return time == NEVER ? json_null() : json_amount(time_seconds(time));
}

static bool is_utf8(const char *text)
{
    for (size_t length = 0; *text != '\0'; text += length)
        if ((length = utf8_length(text)) == 0)
            return false;
    return true;
}

json_t *json_text(const char *text)
{
    if (!text || is_utf8(text))
        return text ? json_string_nocheck(text) : json_null();
    Text mended = {0};
    text_add_printable(&mended, text);
    json_t *string = mended.failed ? NULL : json_string(text_string(&mended));
    text_free(&mended);
    return string;
}

/* jansson escapes only the controls below a space, but a terminal obeys others too. */
static int add_bytes(const char *bytes, size_t length, void *text)
{
    size_t from = 0;
    for (size_t at = 0; at < length; at++) {
        uint32_t control = (unsigned char)bytes[at] >= 0x7f ? utf8_control(bytes + at) : 0;
        if (control == 0)
            continue;
        text_add_bytes(text, bytes + from, at - from);
        text_printf(text, "\\u%04X", control);
        from = at + utf8_length(bytes + at);
    }
    text_add_bytes(text, bytes + from, length - from);
    return 0;
}

void text_add_json(Text *text, const json_t *value, bool is_indented)
{
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) | JSON_INDENT(is_indented ? 2U : 0U);
    if (!value || json_dump_callback(value, add_bytes, text, flags) != 0)
        text->failed = true;
}

void text_add_json_string(Text *text, const char *string)
{
    const char *end = string;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end == '\0') {
        text_add(text, "\"");
        text_add_bytes(text, string, (size_t)(end - string));
        text_add(text, "\"");
        return;
    }
    json_t *value = json_text(string);
    text_add_json(text, value, false);
    json_decref(value);
}

void text_add_exact_json(Text *text, const json_t *value)
{
    if (!value || json_dump_callback(value, add_bytes, text, JSON_COMPACT) != 0)
        text->failed = true;
}

bool json_extend_unique(json_t *array, const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        size_t found = 0;
        while (found < json_array_size(array) &&
               !json_equal(json_array_get(array, found), json_array_get(items, i)))
            found++;
        if (found == json_array_size(array) &&
            json_array_append(array, json_array_get(items, i)) != 0)
            return false;
    }
    return true;
}

json_t *json_append_notes(json_t *array, const Notes *notes)
{
    json_t *items = json_array();
    for (uint32_t i = 0; i < interner_count(&notes->messages); i++)
        items = json_append(items, json_text(interner_string(&notes->messages, i)));
    bool ok = array && items && json_extend_unique(array, items);
    json_decref(items);
    return json_if(array, ok);
}
