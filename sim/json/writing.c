#include "sim/json/writing.h"

#include "sim/json/values.h"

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

static void add_value(Text *text, const json_t *value, size_t flags)
{
    if (!value || json_dump_callback(value, add_bytes, text, flags) != 0)
        text->failed = true;
}

void text_add_json(Text *text, const json_t *value, bool is_indented)
{
    add_value(text, value,
              JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) | JSON_INDENT(is_indented ? 2U : 0U));
}

void text_add_json_document(Text *text, const json_t *value)
{
    text_add_json(text, value, true);
    text_add(text, "\n");
}

void text_add_exact_json(Text *text, const json_t *value)
{
    add_value(text, value, JSON_COMPACT);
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
