#include "sim/input/scenario/overrides.h"

#include <string.h>

#include "model/base/units.h"

static Value *new_value(Loader *loader, ValueKind kind, Place place, const char *string)
{
    Value *value = ARENA_NEW(loader->arena, Value, 1);
    if (value)
        *value =
            (Value){.kind = kind, .place = place, .string = arena_strdup(loader->arena, string)};
    return value && value->string ? value : NULL;
}

static Value *parse_value(Loader *loader, Place place, const Override *override)
{
    if (override->is_string)
        return new_value(loader, TOML_STRING, place, override->value);
    Error error = ERROR_INIT;
    Text text = {0};
    text_printf(&text, "value = %s", override->value);
    const Value *document = text.failed
                                ? NULL
                                : toml_parse(&(Loader){loader->arena, loader->notes, &error, NULL},
                                             place, span_of(text.bytes));
    text_free(&text);
    if (document && document->children.count == 1)
        return document->children.items[0];
    if (error.fault == FAULT_INPUT && !strchr("[{\"'", override->value[0]))
        return new_value(loader, TOML_STRING, place, override->value);
    if (document)
        error_set(&error, FAULT_INPUT, place, "give one value");
    *loader->error = error;
    return NULL;
}

/* The slot of `parent` that one part of a key names. A table gains it if need be. */
static Value **find_slot(Loader *loader, Value *parent, Span part, Place place)
{
    int64_t index = 0;
    if (parent->kind == TOML_ARRAY &&
        parse_digits(part, (int64_t)parent->children.count - 1, &index))
        return &parent->children.items[index];
    if (parent->kind != TOML_TABLE) {
        error_set(loader->error, FAULT_INPUT, place, "'%s' has no part '%.*s'%s", parent->key,
                  SPAN_ARGS(part),
                  parent->kind == TOML_ARRAY ? "; its items are numbered from 0" : "");
        return NULL;
    }
    for (size_t i = 0; i < parent->children.count; i++)
        if (span_equals(part, parent->children.items[i]->key))
            return &parent->children.items[i];
    Value *child = new_value(loader, TOML_TABLE, place, "");
    if (!child || !VECTOR_PUSH(loader->arena, &parent->children, child))
        return NULL;
    child->key = arena_strndup(loader->arena, part.start, part.length);
    return child->key ? &parent->children.items[parent->children.count - 1] : NULL;
}

static void rename_value(Value *value, const char *key)
{
    value->key = key;
    for (size_t i = 0; value->kind == TOML_ARRAY && i < value->children.count; i++)
        rename_value(value->children.items[i], key);
}

bool override_apply(Loader *loader, Value *document, const Override *override)
{
    Place place = {arena_strdup(loader->arena, override->flag), 0};
    Value *value = place.file ? parse_value(loader, place, override) : NULL;
    Value **slot = value ? &document : NULL;
    Span rest = span_of(override->key);
    uint32_t parts = 0;
    for (Span part; slot && span_split(&rest, ".", &part);) {
        if (++parts > MAX_KEY_PARTS)
            return FAIL(loader->error, place, "a key may have at most %d dotted parts",
                        MAX_KEY_PARTS);
        slot = find_slot(loader, *slot, span_trim(part), place);
    }
    if (!slot)
        return false;
    rename_value(value, (*slot)->key);
    *slot = value;
    return true;
}
