#include "sim/study/compare/design.h"

#include <string.h>

#include "model/rechunk.h"
#include "sim/json/values.h"
#include "sim/study/compare/axes.h"

enum { MOST_VARIANTS = 256, MOST_SEEDS = 10000 };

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
    if (!axes_read(&axes, &design->arena, &setup->compare, error))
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
