#include "sim/study/test/baseline_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/input/json_file.h"
#include "sim/json/writing.h"
#include "sim/metrics/figures.h"
#include "sim/study/test/decisions.h"

const char *baseline_path(Arena *arena, const char *scenario_path)
{
    const char *dot = strrchr(scenario_path, '.');
    bool is_toml = dot && span_is(span_of(dot), ".toml");
    Text path = {0};
    text_add_bytes(&path, scenario_path,
                   is_toml ? (size_t)(dot - scenario_path) : strlen(scenario_path));
    text_add(&path, ".baseline.json");
    return text_keep(&path, arena);
}

static bool parse(json_t **baseline, const char *path, Error *error)
{
    struct stat status;
    *baseline = NULL;
    if (lstat(path, &status) != 0 && (errno == ENOENT || errno == ENAMETOOLONG))
        return true;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, (Place){path, 0}, "a baseline must be a regular file; move this away");
    Arena arena = {0};
    Notes notes = {0};
    InputFile file;
    if (file_read(&file, &(Loader){&arena, &notes, error, NULL}, NOWHERE, path, FILE_WHOLE)) {
        Error fault = ERROR_INIT;
        *baseline = json_own_file_parse(&file, JSON_REJECT_DUPLICATES, &fault);
        if (fault.fault == FAULT_INPUT)
            error_set(error, FAULT_INPUT, NOWHERE,
                      "%s; the baseline is damaged, so restore it, or replace it with --update",
                      fault.text);
    }
    arena_free(&arena);
    return *baseline != NULL;
}

static bool check_not_newer(const json_t *baseline, const char *path, Error *error)
{
    double version = figure_number(baseline, "version");
    return version <= (double)BASELINE_VERSION ||
           FAIL(error, (Place){path, 1},
                "this baseline is of version %.15g, and this chunksim reads up to %d; use a newer "
                "chunksim, or delete the file",
                version, BASELINE_VERSION);
}

static bool has_only(json_t *object, bool wants_numbers)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *value = json_object_iter_value(at);
        if (!(wants_numbers ? json_is_number(value) : json_is_string(value)))
            return false;
    }
    return json_object_size(object) > 0;
}

static const char *find_damage(const json_t *baseline)
{
    if (json_integer_value(json_object_get(baseline, "version")) != BASELINE_VERSION)
        return "bad 'version'";
    if (!json_is_string(json_object_get(baseline, "allocator")))
        return "bad 'allocator'";
    if (!has_only(json_object_get(baseline, "input"), false))
        return "bad 'input'";
    if (!has_only(json_object_get(baseline, "figures"), true))
        return "bad 'figures'";
    return decisions_are_sound(json_object_get(baseline, "decisions"),
                               json_object_get(baseline, "checkpoints"))
               ? NULL
               : "bad 'decisions' or 'checkpoints'";
}

bool baseline_read(json_t **baseline, const char *path, Error *error)
{
    if (!parse(baseline, path, error) || !check_not_newer(*baseline, path, error))
        return false;
    const char *damage = *baseline ? find_damage(*baseline) : NULL;
    return !damage ||
           FAIL(error, (Place){path, 1},
                "the baseline is damaged (%s); restore it, or replace it with --update", damage);
}

bool baseline_may_replace(const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL(error, (Place){path, 0}, "cannot write it: it is not a regular file");
    json_t *baseline = NULL;
    Error damage = ERROR_INIT;
    bool is_read = parse(&baseline, path, &damage);
    bool ok = is_read ? check_not_newer(baseline, path, error) : !error_is_fresh(&damage);
    if (ok && lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && file_exists(path) &&
        !json_object_get(baseline, "figures"))
        ok = FAIL(error, (Place){path, 0},
                  "this links to a file that is no baseline, which would be lost; remove the link");
    json_decref(baseline);
    return ok;
}

static void write_member(Text *out, json_t *value)
{
    size_t count = json_is_array(value) ? json_array_size(value) : json_object_size(value);
    if (count == 0) {
        text_add_json(out, value, false);
        return;
    }
    void *at = json_object_iter(value);
    text_add(out, at ? "{" : "[");
    for (size_t i = 0; i < count; i++, at = json_object_iter_next(value, at)) {
        text_add(out, i > 0 ? ",\n    " : "\n    ");
        if (at)
            text_printf(out, "\"%s\": ", json_object_iter_key(at));
        text_add_json(out, at ? json_object_iter_value(at) : json_array_get(value, i), false);
    }
    text_add(out, json_is_array(value) ? "\n  ]" : "\n  }");
}

void baseline_write(Text *out, json_t *baseline)
{
    const char *separator = "{";
    for (void *at = json_object_iter(baseline); at; at = json_object_iter_next(baseline, at)) {
        text_printf(out, "%s\n  \"%s\": ", separator, json_object_iter_key(at));
        write_member(out, json_object_iter_value(at));
        separator = ",";
    }
    text_add(out, "\n}\n");
}
