/*
 * Measures speed and memory, as docs/performance.md describes. Run it from the project's root.
 *
 * usage: bench [NAME=VALUE...], with the names that bench.mk passes on
 */
#include <stdio.h>
#include <stdlib.h>

#include "bench/table.h"
#include "model/base/units.h"
#include "sim/json/writing.h"
#include "sim/metrics/figures.h"
#include "sim/report/whole_file.h"

static bool read_count(const char *name, const char *value, int64_t most, int64_t *count,
                       Error *error)
{
    return (parse_digits(span_of(value), most, count) && *count > 0) ||
           FAIL(error, (Place){name, 0}, "'%.200s' is not a whole number from 1 to %d", value,
                (int)most);
}

static bool read_scale(const char *value, double *scale, Error *error)
{
    const int64_t whole = 1000000;
    int64_t parts = 0;
    if (!parse_scaled(span_of(value), whole, 10 * whole, &parts) || parts == 0)
        return FAIL(error, (Place){"SCALE", 0}, "'%.200s' is not a number from 0.000001 to 10",
                    value);
    *scale = (double)parts / (double)whole;
    return true;
}

static bool read_option(Options *options, const char *word, Arena *arena, Error *error)
{
    const struct {
        const char *prefix, **value;
    } strings[] = {
        {"ONLY=", &options->only},         {"JSON=", &options->json},
        {"FOLDER=", &options->folder},     {"ALLOCATOR=", &options->allocator},
        {"CHUNKSIM=", &options->chunksim}, {"PEER=", &options->peer},
        {"TRACE=", &options->trace},       {"PROCESSORS=", &options->processors},
        {"QUEUE=", &options->queue},
    };
    Span rest = span_of(word);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (span_take(&rest, strings[i].prefix)) {
            *strings[i].value = rest.start;
            return true;
        }
    }
    if (span_take(&rest, "REPEATS="))
        return read_count("REPEATS", rest.start, MOST_REPEATS, &options->repeats, error);
    if (span_take(&rest, "LIMIT="))
        return read_count("LIMIT", rest.start, DAY / SECOND, &options->limit, error);
    if (span_take(&rest, "SCALE="))
        return read_scale(rest.start, &options->scale, error);
    if (span_take(&rest, "RIVAL="))
        return VECTOR_PUSH(arena, &options->builds, rest.start);
    return FAIL(error, NOWHERE, "unknown option '%.200s'; see docs/performance.md", word);
}

/* A long run should not be lost for want of somewhere to put it. */
static bool check_json(const Options *options, Error *error)
{
    return !options->json ||
           (whole_file_check(options->json, error) &&
            (!options->trace || whole_file_spares(options->json, options->trace, error)));
}

static bool check_options(const Options *options, Error *error)
{
    int64_t processors = 0;
    if (!options->peer && options->queue)
        (void)fputs("bench: QUEUE is for a peer, so it is passed over\n", stderr);
    if (!options->peer && (options->trace || options->processors))
        return FAIL(error, NOWHERE, "TRACE and PROCESSORS are for a peer; add PEER=COMMAND");
    if (!options->trace != !options->processors)
        return FAIL(error, NOWHERE, "TRACE and PROCESSORS go together; give both or neither");
    return !options->processors ||
           read_count("PROCESSORS", options->processors, MAX_NODES, &processors, error);
}

/* Prints the text and empties it. */
static bool show(Text *text, Error *error)
{
    bool ok = !text->failed && ((fputs(text_string(text), stdout) >= 0 && fflush(stdout) == 0) ||
                                FAIL_AS(error, FAULT_SYSTEM, NOWHERE, "cannot write the table"));
    text_clear(text);
    return ok;
}

static bool measure_rows(const Rows *rows, const Options *options, json_t *results, Error *error)
{
    Text text = {0};
    table_add_heading(&text, options);
    bool ok = show(&text, error);
    for (const Row *row = rows->items; ok && row < rows->items + rows->count; row++) {
        Result result = {0};
        Error cause = ERROR_INIT;
        ok = row_measure(row, options, &result, &cause);
        if (!ok) {
            (void)snprintf(error->text, sizeof error->text, "%.100s: %.1900s", row->name,
                           cause.text);
        } else {
            table_add_row(&text, row, &result, options);
            ok = show(&text, error) &&
                 json_array_append_new(results, table_row_json(row, &result)) == 0;
        }
    }
    text_free(&text);
    return ok;
}

static bool write_json(const json_t *document, const char *path, Error *error)
{
    Text text = {0};
    text_add_json(&text, document, true);
    text_add(&text, "\n");
    bool ok = !text.failed && whole_file_write(path, &text, error);
    text_free(&text);
    return ok;
}

static bool run(const Options *options, Arena *arena, Error *error)
{
    Rows rows = {0};
    if (!rows_list(&rows, options, arena))
        return false;
    if (rows.count == 0)
        return FAIL(error, (Place){"ONLY", 0},
                    "no row has '%.200s' in its name; docs/performance.md lists them, and those of "
                    "a peer or a plug-in need PEER= or ALLOCATOR=",
                    options->only);
    json_t *document =
        json_pack("{si ss sf sI s[]}", "version", 1, "compiler", __VERSION__, "scale",
                  options->scale, "limit", (json_int_t)options->limit, "rows");
    bool ok = document && measure_rows(&rows, options, json_object_get(document, "rows"), error) &&
              (!options->json || write_json(document, options->json, error));
    json_decref(document);
    return ok;
}

int main(int count, char **words)
{
    Options options = {
        .folder = "build", .repeats = 3, .limit = 30, .scale = 1, .chunksim = "build/chunksim"};
    Arena arena = {0};
    Error error = ERROR_INIT;
    bool ok = true;
    for (int i = 1; ok && i < count; i++)
        ok = read_option(&options, words[i], &arena, &error);
    ok = ok && check_options(&options, &error) && check_json(&options, &error) &&
         run(&options, &arena, &error);
    if (!ok)
        (void)fprintf(stderr, "bench: %s\n", error.text);
    arena_free(&arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
