/* Baselines store these hashes: to make them differently needs a new BASELINE_VERSION. */
#include "sim/study/fingerprint.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/input/values.h"
#include "sim/json/values.h"

typedef struct {
    uint64_t cluster, workload, settings;
} Hashes;

uint64_t hash_span(uint64_t hash, Span text)
{
    hash = hash_mix(hash, text.length + 1);
    for (size_t i = 0; i < text.length; i++)
        hash = hash_mix(hash, (unsigned char)text.start[i]);
    return hash;
}

/* The queue, the seed and the files count by what they turn out to be, however they are named. */
static bool is_left_out(const char *table, const char *key)
{
    if (!table)
        return keys_have(KEYS("version", "about", "expect", "baseline", "cluster", "seed"), key);
    if (strcmp(table, "workload") == 0)
        return strcmp(key, "trace") == 0;
    return keys_have(KEYS("scheduler", "site"), table) &&
           keys_have(KEYS("allocator", "queue"), key);
}

/* 0 for a table with nothing that counts, which is as good as none. */
static uint64_t hash_value(const Value *value)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < value->children.count; i++) {
        const Value *child = value->children.items[i];
        if (value->kind == TOML_ARRAY || !is_left_out(value->key, child->key))
            hash = hash_mix(hash, hash_value(child) + 1);
    }
    if (value->kind == TOML_TABLE && hash == 0)
        return 0;
    uint64_t real = 0;
    memcpy(&real, &value->real, sizeof real);
    hash = hash_span(hash, span_of(value->key));
    if (value->kind == TOML_INTEGER || value->kind == TOML_BOOLEAN)
        return hash_mix(hash, (uint64_t)value->integer);
    return value->kind == TOML_REAL ? hash_mix(hash, real)
                                    : hash_span(hash, span_of(value->string ? value->string : ""));
}

/* The hashes are added, so the order of the top-level keys does not count. */
static void hash_document(Hashes *hashes, const Value *document)
{
    for (size_t i = 0; i < document->children.count; i++) {
        const Value *value = document->children.items[i];
        uint64_t hash = is_left_out(NULL, value->key) ? 0 : hash_value(value);
        if (keys_have(CLUSTER_KEYS, value->key))
            hashes->cluster += hash;
        else if (keys_have(KEYS("workload", "jobs", "events", "Tests"), value->key))
            hashes->workload += hash;
        else
            hashes->settings += hash;
    }
}

static Span without_comment(Span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (line.start[i] == '#' && (i == 0 || line.start[i - 1] != '\\'))
            return (Span){line.start, i};
    return line;
}

static bool hash_lines(uint64_t *hash, const InputFile *file, bool has_comments, Loader *loader)
{
    Lines lines;
    bool ok = lines_open(&lines, file, loader);
    for (Span line; ok && (ok = lines_next(&lines, &line, loader->error)) && line.start;) {
        line = has_comments ? span_trim(without_comment(line)) : line;
        *hash = line.length > 0 ? hash_span(*hash, line) : *hash;
    }
    lines_close(&lines);
    return ok;
}

static bool hash_trace(uint64_t *hash, InputFile file, Loader *loader)
{
    return file_make_plain(&file, loader->arena, INVISIBLES_BASIC) &&
           hash_lines(hash, &file, false, loader);
}

static bool hash_cluster_file(uint64_t *hash, const char *path, Loader *loader)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(loader->error, (Place){path, 0},
                    "a baseline must read this twice; save it as a file");
    InputFile file;
    if (!file_read(&file, loader, NOWHERE, path, FILE_WHOLE) ||
        !file_make_plain(&file, loader->arena, INVISIBLES_BASIC))
        return false;
    Error not_toml = ERROR_INIT;
    const Value *document = toml_parse(&(Loader){loader->arena, loader->notes, &not_toml, NULL},
                                       (Place){file.path, 1}, file.text);
    if (!document)
        return not_toml.fault == FAULT_INPUT && hash_lines(hash, &file, true, loader);
    Hashes parts = {0};
    hash_document(&parts, document);
    *hash = hash_mix(*hash, parts.cluster + parts.workload + parts.settings);
    return true;
}

static bool is_cluster_file(const Scenario *scenario, const char *path)
{
    for (size_t i = 0; i < scenario->allocator.files.count; i++)
        if (strcmp(path, scenario->allocator.files.items[i]) == 0)
            return false;
    const char *own = scenario->document->place.file; /* NULL if flags alone made the scenario */
    return !(own && strcmp(path, own) == 0) &&
           !(scenario->trace.format && strcmp(path, scenario->trace.file.path) == 0);
}

json_t *fingerprint_take(const Scenario *scenario, Error *error)
{
    Arena arena = {0};
    Notes notes = {0};
    Loader loader = {&arena, &notes, error, NULL};
    Hashes hashes = {0};
    hash_document(&hashes, scenario->document);
    bool ok =
        !scenario->trace.format || hash_trace(&hashes.workload, scenario->trace.file, &loader);
    for (uint32_t i = 0; ok && i < interner_count(&scenario->sources); i++) {
        const char *path = interner_string(&scenario->sources, i);
        ok = !is_cluster_file(scenario, path) || hash_cluster_file(&hashes.cluster, path, &loader);
    }
    arena_free(&arena);
    return ok ? json_pack("{sososossso}", "cluster", json_hash(hashes.cluster), "workload",
                          json_hash(hashes.workload), "settings", json_hash(hashes.settings),
                          "queue", scenario->queue->name, "seed",
                          json_sprintf("%" PRIu64, scenario->seed))
              : NULL;
}
