#include "sim/input/slurm/conf_file.h"

#include <string.h>

#include "model/hostlist.h"

typedef struct {
    Loader *loader;
    Records *records;
    const char *cluster_name;
    const char *open_files[MAX_INCLUDE_DEPTH + 1]; /* the outermost first */
    uint32_t depth, includes;
    size_t bytes, bytes_again; /* that were included */
    int64_t named_nodes;

    Arena scratch;
    Interner included; /* the paths */
    Interner words;    /* keys and values, which a long file has many times over */
    Record record;     /* being read */
} Parser;

static bool parse_file(Parser *parser, const InputFile *file);

/* Appends a line without its comment. True if the next line continues it. */
static bool add_line(Text *joined, Span line)
{
    size_t end = 0;
    while (end < line.length && line.start[end] != '#')
        end += line.start[end] == '\\' && end + 1 < line.length ? 2 : 1;
    while (end > 0 && is_space(line.start[end - 1]))
        end--;
    size_t from = 0;
    bool continues = false;
    for (size_t at = 0; at < end; at++) {
        if (line.start[at] == '\\') {
            text_add_bytes(joined, line.start + from, at - from);
            from = ++at;
            continues = at == end;
        }
    }
    text_add_bytes(joined, line.start + from, end - from);
    return continues;
}

static Span take_until(Span *rest, const char *ends)
{
    Span word = {rest->start, 0};
    while (word.length < rest->length && !strchr(ends, rest->start[word.length]))
        word.length++;
    *rest = span_after(*rest, word.length);
    return word;
}

static bool take_value(Parser *parser, Place place, Span *rest, bool is_first, Span *value)
{
    Span ahead = span_trim(*rest);
    bool is_apart = ahead.start != rest->start;
    if (span_take(&ahead, "“") || span_take(&ahead, "„"))
        return FAIL(parser->loader->error, place, "this quote is a curly one; type \" instead");
    if (span_take(&ahead, "\"")) {
        *value = take_until(&ahead, "\"");
        *rest = ahead;
        return span_take(rest, "\"") ||
               FAIL(parser->loader->error, place, "a quote is never closed; add the closing \"");
    }
    *value = take_until(&ahead, " \t");
    /* In "Nodes= State=UP", the second word is no value. */
    if (is_apart && !is_first && memchr(value->start, '=', value->length))
        value->length = 0;
    else
        *rest = ahead;
    return true;
}

static bool is_key(Span word)
{
    for (size_t i = 0; i < word.length; i++) {
        char c = to_lower(word.start[i]);
        if (!(c >= 'a' && c <= 'z') && !is_digit(c) && c != '_' && c != '.')
            return false;
    }
    return word.length > 0;
}

/* Keeps a field, with one copy of each word. Names of nodes seldom come twice. */
static bool add_field(Parser *parser, Place place, Span key, Span value)
{
    Loader *loader = parser->loader;
    bool has_nodes = word_is_among(key, "NodeName|Nodes|DownNodes|Switches");
    Field field = {intern(&parser->words, loader->arena, key.start, key.length),
                   has_nodes ? arena_strndup(loader->arena, value.start, value.length)
                             : intern(&parser->words, loader->arena, value.start, value.length),
                   place};
    if (!field.key || !field.value)
        return false;
    if (word_is_among(key, "NodeName|PartitionName|SwitchName|BlockName|NodeSet") &&
        strchr(field.value, '='))
        return field_must_be(loader, &field, "a name or a hostlist, with the other keys after it");
    parser->named_nodes += has_nodes ? hostlist_size(field.value) : 0;
    if (parser->named_nodes > MAX_NAMED_NODES)
        return FAIL(loader->error, place,
                    "the hostlists of one file can name at most %d nodes in all; use NodeSets",
                    MAX_NAMED_NODES);
    return record_append(&parser->record, loader, field);
}

static bool parse_record(Parser *parser, Place place, Span rest)
{
    Loader *loader = parser->loader;
    Record *record = &parser->record;
    for (record->fields.count = 0; rest.length > 0; rest = span_trim(rest)) {
        Span key = take_until(&rest, "= \t");
        Span value = {0};
        rest = span_trim(rest);
        if (!is_key(key) || !span_take(&rest, "="))
            return FAIL(loader->error, place,
                        "expected Key=Value at '%.*s'; put a value with spaces in quotes, and # "
                        "before a comment",
                        SPAN_ARGS(key.length > 0 ? key : rest));
        if (!take_value(parser, place, &rest, record->fields.count == 0, &value) ||
            !add_field(parser, place, key, value))
            return false;
    }
    if (record_is(record, "ClusterName"))
        parser->cluster_name = record_head(record)->value;
    size_t count = record->fields.count;
    Field *fields = arena_copy(loader->arena, record->fields.items, count, sizeof *fields);
    return fields &&
           VECTOR_PUSH(loader->arena, parser->records, (Record){.fields = {fields, count, count}});
}

static const char *expand_path(const Parser *parser, Span rest)
{
    Text path = {0};
    for (Span piece; span_next_word(&rest, "\"", &piece);) {
        while (piece.length > 0) {
            if (span_take(&piece, "%c")) {
                text_add(&path, parser->cluster_name);
            } else {
                text_add_bytes(&path, piece.start, 1);
                piece = span_after(piece, 1);
            }
        }
    }
    return text_keep(&path, parser->loader->arena);
}

/*
 * A site's files are usually read from a copy, where its absolute paths lead nowhere. So ever
 * shorter tails of such a path are tried, beside the including file and beside the outermost one.
 */
static const char *find_include(const Parser *parser, Place place, const char *written)
{
    Arena *arena = parser->loader->arena;
    const Place BESIDE[] = {place, {parser->open_files[0], 1}};
    for (const char *tail = written; tail;) {
        for (size_t i = 0; i < COUNT_OF(BESIDE); i++) {
            const char *path = file_resolve(arena, BESIDE[i], tail);
            if (!path || file_exists(path))
                return path;
        }
        tail = written[0] == '/' ? strchr(tail, '/') : NULL;
        tail = tail ? tail + strspn(tail, "/") : NULL;
    }
    error_set(parser->loader->error, FAULT_INPUT, place,
              "cannot find the included file '%.400s'; copy it beside this one", written);
    return NULL;
}

/* A few files that each include the next several times would otherwise multiply without end. */
static bool count_included(Parser *parser, Place place, const InputFile *file)
{
    if (interner_find_string(&parser->included, file->path) != NONE)
        parser->bytes_again += file->text.length;
    parser->bytes += file->text.length;
    if (parser->bytes > MAX_WHOLE_FILE || parser->bytes_again > MAX_INCLUDED_AGAIN)
        return FAIL(parser->loader->error, place,
                    "includes can bring in at most %u MiB, and %u MiB of it more than once; "
                    "include each file once",
                    MAX_WHOLE_FILE >> 20U, MAX_INCLUDED_AGAIN >> 20U);
    return intern_string(&parser->included, &parser->scratch, file->path) != NULL;
}

static bool parse_include(Parser *parser, Place place, Span name)
{
    Loader *loader = parser->loader;
    if (name.length > MAX_INCLUDE_PATH || strlen(parser->cluster_name) > MAX_INCLUDE_PATH)
        return FAIL(loader->error, place, "a path can have at most %d bytes", MAX_INCLUDE_PATH);
    const char *written = expand_path(parser, name);
    const char *path = written ? find_include(parser, place, written) : NULL;
    if (!path)
        return false;
    for (uint32_t i = 0; i < parser->depth; i++)
        if (strcmp(parser->open_files[i], path) == 0)
            return FAIL(loader->error, place, "'%.400s' includes itself; remove this line", path);
    if (parser->depth > MAX_INCLUDE_DEPTH || ++parser->includes > MAX_INCLUDES)
        return FAIL(loader->error, place,
                    "there can be at most %d includes, nested %d deep; look for a circle",
                    MAX_INCLUDES, MAX_INCLUDE_DEPTH);
    InputFile file;
    return file_read(&file, loader, place, path, FILE_WHOLE) &&
           count_included(parser, place, &file) && parse_file(parser, &file);
}

static bool parse_line(Parser *parser, Place place, Span line)
{
    Span rest = line;
    if (span_is(take_until(&rest, " \t"), "include"))
        return parse_include(parser, place, span_trim(rest));
    return line.length == 0 || parse_record(parser, place, line);
}

static bool parse_file(Parser *parser, const InputFile *file)
{
    Text joined = {0};
    Lines lines;
    bool ok = lines_open(&lines, file, parser->loader);
    parser->open_files[parser->depth++] = file->path;
    for (Span line = file->text; ok && line.start;) {
        Place place = {file->path, lines.place.line + 1};
        text_clear(&joined);
        do
            ok = lines_next(&lines, &line, parser->loader->error);
        while (ok && line.start && add_line(&joined, line) && joined.length <= MAX_LINE);
        ok = ok && !joined.failed &&
             (joined.length <= MAX_LINE ||
              FAIL(parser->loader->error, place,
                   "the line is longer than %u bytes, with those that continue it", MAX_LINE)) &&
             parse_line(parser, place, span_trim(span_of(text_string(&joined))));
    }
    parser->depth--;
    lines_close(&lines);
    text_free(&joined);
    return ok;
}

bool conf_file_parse(Records *records, Loader *loader, const InputFile *file,
                     const char *cluster_name)
{
    Parser parser = {.loader = loader, .records = records, .cluster_name = cluster_name};
    bool ok = parse_file(&parser, file);
    arena_free(&parser.scratch);
    return ok;
}
