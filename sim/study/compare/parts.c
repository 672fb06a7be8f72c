#include "sim/study/compare/parts.h"

#include "sim/input/json_file.h"
#include "sim/metrics/figures.h"
#include "sim/study/fingerprint.h"

enum { PART_VERSION = 1 };

typedef struct {
    json_t *json; /* NULL until it has been read */
    const char *path;
} Part;

typedef struct {
    Arena arena;
    Notes notes;
    Error *error;
    Part first;
    VECTOR(Part) parts; /* by shard */
} Merge;

json_t *part_begin(const Design *design, const Shard *shard, Error *error)
{
    json_t *inputs = json_array();
    for (size_t i = 0; inputs && i < design->variant_count; i++) {
        const Scenario *scenario = &design->variants[i].scenario;
        inputs = json_append(inputs, json_pack("{soso}", "allocator",
                                               json_text(scenario->allocator.allocator->name),
                                               "input", fingerprint_take(scenario, error)));
    }
    return json_pack("{sisIs{sssIsoso}s[]}", "version", PART_VERSION, "shard",
                     (json_int_t)shard->index, "study", "program", CHUNKSIM_VERSION, "shards",
                     (json_int_t)shard->count, "design", design_json(design), "inputs", inputs,
                     "trials");
}

static bool is_count(const json_t *part, const char *path, double most)
{
    return json_is_integer(figure_find(part, path)) && figure_number(part, path) >= 1 &&
           figure_number(part, path) <= most;
}

static bool has_design(const json_t *part)
{
    const json_t *variants = figure_find(part, "study.design.variants");
    bool is_sound = json_array_size(variants) > 0 &&
                    is_count(part, "study.design.seeds", MAX_COUNT) &&
                    json_is_array(figure_find(part, "study.design.notes")) &&
                    figure_find(part, "study.design.layout");
    for (size_t i = 0; i < json_array_size(variants); i++)
        is_sound &= json_is_string(json_object_get(json_array_get(variants, i), "label"));
    return is_sound;
}

static bool file_part(Merge *merge, Part part)
{
    Place place = {part.path, 1};
    if (figure_number(part.json, "version") > (double)PART_VERSION)
        return FAIL(merge->error, place,
                    "this part is of version %.15g, and this chunksim reads up to %d; merge it "
                    "with a newer chunksim",
                    figure_number(part.json, "version"), PART_VERSION);
    if (!is_count(part.json, "study.shards", MOST_SHARDS) ||
        !is_count(part.json, "shard", figure_number(part.json, "study.shards")) ||
        !has_design(part.json))
        return FAIL(merge->error, place, "this is not a part that 'compare --shard' wrote");
    merge->first = merge->first.json ? merge->first : part;
    if (!json_equal(figure_find(part.json, "study"), figure_find(merge->first.json, "study")))
        return FAIL(merge->error, place,
                    "this part is not of the same comparison as %s; their inputs or options differ",
                    merge->first.path);
    while ((double)merge->parts.count < figure_number(part.json, "study.shards"))
        if (!VECTOR_PUSH(&merge->arena, &merge->parts, (Part){0}))
            return false;
    Part *slot = &merge->parts.items[(size_t)figure_number(part.json, "shard") - 1];
    if (slot->json)
        return FAIL(merge->error, place, "this is the same shard as %s; give each once",
                    slot->path);
    *slot = part;
    return true;
}

static bool read_part(Merge *merge, const char *path)
{
    InputFile file;
    json_t *json = NULL;
    Loader loader = {&merge->arena, &merge->notes, merge->error, NULL};
    bool ok = file_read(&file, &loader, NOWHERE, path, FILE_WHOLE) &&
              (json = json_own_file_parse(&file, 0, merge->error)) &&
              file_part(merge, (Part){json, path});
    if (!ok)
        json_decref(json);
    return ok;
}

static bool has_all_parts(const Merge *merge)
{
    Text missing = {0};
    for (size_t i = 0; i < merge->parts.count; i++)
        if (!merge->parts.items[i].json)
            text_printf(&missing, "%s%zu/%zu", missing.length > 0 ? ", " : "", i + 1,
                        merge->parts.count);
    bool has_all = missing.length == 0 ||
                   FAIL(merge->error, NOWHERE, "parts are missing: %.1500s; run those shards",
                        text_string(&missing));
    return text_free(&missing) && has_all;
}

static bool tally_parts(Merge *merge, Tally *tally)
{
    const json_t *design = figure_find(merge->first.json, "study.design");
    size_t count = json_array_size(json_object_get(design, "variants"));
    Trial *trials = ARENA_NEW(&merge->arena, Trial, count);
    bool ok = trials && tally_begin(tally, design);
    for (size_t seed = 0; ok && seed < (size_t)figure_number(design, "seeds"); seed++) {
        for (size_t i = 0; ok && i < count; i++) {
            size_t number = seed * count + i;
            const Part *part = &merge->parts.items[number % merge->parts.count];
            ok = trial_read(
                &trials[i],
                json_array_get(json_object_get(part->json, "trials"), number / merge->parts.count),
                (Place){part->path, 1}, merge->error);
        }
        ok = ok && tally_add_seed(tally, trials);
        for (size_t i = 0; i < count; i++)
            trial_clear(&trials[i]);
    }
    return ok;
}

bool parts_merge(Tally *tally, const Strings *paths, Error *error)
{
    Merge merge = {.error = error};
    bool ok = paths->count > 0 || FAIL(error, (Place){"--merge", 0},
                                       "name the parts, as in 'compare --merge part-*.json'");
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = read_part(&merge, paths->items[i]);
    ok = ok && has_all_parts(&merge) && tally_parts(&merge, tally);
    for (size_t i = 0; i < merge.parts.count; i++)
        json_decref(merge.parts.items[i].json);
    arena_free(&merge.arena);
    return ok;
}
