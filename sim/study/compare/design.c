#include "sim/study/compare/design.h"

#include <string.h>

#include "model/rechunk.h"
#include "sim/json/values.h"

enum { MOST_VARIANTS = 256, MOST_SEEDS = 10000 };

/* One thing that is varied, with the setting for each of its values. */
typedef VECTOR(Override) Axis;
typedef VECTOR(Axis) Axes;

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
    for (size_t i = 0; chunksim_built_in_allocator(i); i++)
        if (span_equals(name, chunksim_built_in_allocator(i)->name))
            return true;
    return span_is(name, "exec") ||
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

static bool read_axes(Axes *axes, Arena *arena, const CompareOptions *options, Error *error)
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

static const char *make_label(const Variant *variant, Arena *arena)
{
    Text label = {0};
    for (size_t i = 0; i < variant->settings.count; i++) {
        const Override *setting = &variant->settings.items[i];
        const char *dot = strrchr(setting->key, '.');
        text_add(&label, i > 0 ? " " : "");
        if (!setting->is_string)
            text_printf(&label, "%s=", dot ? dot + 1 : setting->key);
        text_add(&label, setting->value);
    }
    return text_keep(&label, arena);
}

bool variant_blame(const Variant *variant, const char *detail, Error *error)
{
    Text which = {0};
    text_add(&which, "  in the variant ");
    text_add_printable(&which, variant->label);
    text_add(&which, detail);
    if (error->fault != FAULT_STOPPED)
        error_append(error, text_string(&which));
    text_free(&which);
    return false;
}

static bool load_variant(Variant *variant, Arena *arena, const chunksim_setup *setup, Error *error)
{
    ScenarioInputs inputs;
    bool ok = setup_single_inputs(setup, &inputs, error);
    for (size_t i = 0; ok && i < variant->settings.count; i++)
        ok = inputs_add_override(&inputs, arena, variant->settings.items[i]);
    if (!ok)
        return false;
    if (!scenario_load(&variant->scenario, &inputs, error))
        return variant_blame(variant, "", error);
    if (interner_find_string(&variant->scenario.sources, "-") != NONE)
        return FAIL(error, NOWHERE,
                    "each variant reads the input afresh, so it cannot be standard input; save it "
                    "to a file");
    return true;
}

/* The last axis changes fastest. */
static bool load_variants(Design *design, const Axes *axes, const chunksim_setup *setup,
                          Error *error)
{
    for (size_t number = 0; number < design->variant_count; number++) {
        Variant *variant = &design->variants[number];
        size_t stride = design->variant_count;
        for (const Axis *axis = axes->items; axis < axes->items + axes->count; axis++) {
            stride /= axis->count;
            if (!VECTOR_PUSH(&design->arena, &variant->settings,
                             axis->items[number / stride % axis->count]))
                return false;
        }
        variant->label = make_label(variant, &design->arena);
        if (!variant->label || !load_variant(variant, &design->arena, setup, error))
            return false;
    }
    return true;
}

static bool has_chunks(const Variant *variant)
{
    return cluster_next_chunk_size(&variant->scenario.cluster, 0) != NONE;
}

static bool note_idle_flags(Design *design, const Axes *axes, const ScenarioInputs *inputs)
{
    bool ok = true;
    for (size_t i = 0; i < axes->count; i++) {
        const char *key = axes->items[i].items[0].key;
        const char *flag =
            strcmp(key, "cluster") == 0 && inputs->clusters.count > 0 ? "--cluster" : NULL;
        for (size_t j = 0; j < inputs->overrides.count; j++)
            flag = strcmp(inputs->overrides.items[j].key, key) == 0
                       ? inputs->overrides.items[j].flag
                       : flag;
        ok = ok && (!flag || notes_add(&design->notes, &design->arena, (Place){flag, 0},
                                       "this has no effect on '%s', which is varied", key));
    }
    return ok && (design->variants[0].scenario.cluster.total_gpus > 0 ||
                  notes_add(&design->notes, &design->arena, NOWHERE,
                            "the cluster has no GPUs, so chunks change nothing"));
}

static bool choose_layout(Design *design, const chunksim_setup *setup, Error *error)
{
    for (size_t i = design->variant_count; i-- > 0;)
        if (has_chunks(&design->variants[i]))
            design->layout = &design->variants[i];
    if (!setup->compare.layout)
        return true;
    Variant *given = &design->given_layout;
    const Variant *first = &design->variants[0];
    Override sizes = {"--layout", "scheduler.chunk_sizes", setup->compare.layout, false};
    design->layout = given;
    if (!VECTOR_PUSH(&design->arena, &given->settings, sizes) ||
        !(given->label = make_label(given, &design->arena)))
        return false;
    for (size_t i = 0; i < first->settings.count; i++)
        if (strcmp(first->settings.items[i].key, sizes.key) != 0 &&
            !VECTOR_PUSH(&design->arena, &given->settings, first->settings.items[i]))
            return false;
    return load_variant(given, &design->arena, setup, error) &&
           (has_chunks(given) ||
            FAIL(error, (Place){"--layout", 0},
                 "no node can have these chunks; give sizes that divide a node's GPU count"));
}

bool design_load(Design *design, const chunksim_setup *setup, Error *error)
{
    Axes axes = {0};
    if (!read_axes(&axes, &design->arena, &setup->compare, error))
        return false;
    size_t count = 1;
    for (size_t i = 0; i < axes.count && count <= MOST_VARIANTS; i++)
        count *= axes.items[i].count;
    design->seed_count = max_u32(setup->compare.seeds, 1);
    if (count > MOST_VARIANTS || design->seed_count > MOST_SEEDS)
        return FAIL(error, NOWHERE,
                    "a comparison has at most %d variants and %d seeds; split it up", MOST_VARIANTS,
                    MOST_SEEDS);
    design->variants = ARENA_NEW(&design->arena, Variant, count);
    design->variant_count = design->variants ? count : 0;
    return design->variants && load_variants(design, &axes, setup, error) &&
           choose_layout(design, setup, error) && note_idle_flags(design, &axes, &setup->inputs);
}

static json_t *variant_json(const Variant *variant)
{
    json_t *settings = json_array();
    for (size_t i = 0; i < variant->settings.count; i++)
        settings = json_append(settings,
                               json_pack("{soso}", "key", json_text(variant->settings.items[i].key),
                                         "value", json_text(variant->settings.items[i].value)));
    return json_pack("{soso}", "label", json_text(variant->label), "settings", settings);
}

json_t *design_json(const Design *design)
{
    json_t *variants = json_array();
    json_t *notes = json_append_notes(json_array(), &design->notes);
    for (size_t i = 0; i < design->variant_count; i++) {
        variants = json_append(variants, variant_json(&design->variants[i]));
        notes = json_append_notes(notes, &design->variants[i].scenario.notes);
    }
    return json_pack("{sIsososo}", "seeds", (json_int_t)design->seed_count, "layout",
                     json_text(design->layout ? design->layout->label : NULL), "variants", variants,
                     "notes", notes);
}

void design_free(Design *design)
{
    for (size_t i = 0; i < design->variant_count; i++)
        scenario_free(&design->variants[i].scenario);
    scenario_free(&design->given_layout.scenario);
    arena_free(&design->arena);
}
