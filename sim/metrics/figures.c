#include "sim/metrics/figures.h"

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

const char *figure_string(const json_t *root, const char *path)
{
    return json_string_value(figure_find(root, path));
}
