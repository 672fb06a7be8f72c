#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_FILES = 8, LONGEST_NAME = 32, MOST_RANGE_DIGITS = 3 };

const NamedTarget TARGETS[] = {
    {"baseline", fuzz_baseline}, {"constraint", fuzz_constraint},
    {"csv", fuzz_csv},           {"hostlist", fuzz_hostlist},
    {"links", fuzz_links},       {"protocol", fuzz_protocol},
    {"replay", fuzz_replay},     {"sacct", fuzz_sacct},
    {"sbatch", fuzz_sbatch},     {"scenario", fuzz_scenario},
    {"slurm", fuzz_slurm},       {"swf", fuzz_swf},
    {"units", fuzz_units},       {NULL, NULL},
};

void fuzz_abort(Place place, const char *promise, const char *detail)
{
    (void)fprintf(stderr, "%s:%u: this does not hold: %s\n%s\n", place.file, place.line, promise,
                  detail);
    abort();
}

void fuzz_check_printable(const char *message)
{
    for (const char *at = message; *at != '\0'; at += utf8_length(at))
        HOLDS_FOR(utf8_length(at) > 0 && (*at == '\n' || !utf8_control(at)), message);
}

void fuzz_one(Target *target, Span input)
{
    Arena arena = {0};
    Notes notes = {0};
    Error error = ERROR_INIT;
    Fuzz fuzz = {.input = {arena_strndup(&arena, input.start, input.length), input.length},
                 .loader = {&arena, &notes, &error, NULL}};
    HOLDS(fuzz.input.start);
    confine(true);
    target(&fuzz);
    confine(false);
    fuzz_check_printable(error.text);
    for (uint32_t i = 0; i < interner_count(&notes.messages); i++)
        fuzz_check_printable(interner_string(&notes.messages, i));
    for (size_t i = 0; i < fuzz.files.count; i++)
        (void)remove(fuzz.files.items[i]); /* a name may have come twice */
    arena_free(&arena);
}

static bool has_file_and_line(const char *message)
{
    Span rest = span_of(message);
    Span file = {0};
    return span_split(&rest, ":", &file) && file.length > 0 && rest.start &&
           !span_take(&rest, "0") && span_take_while(&rest, is_digit).length > 0 &&
           span_take(&rest, ": ") && rest.length > 0;
}

bool fuzz_outcome(const Fuzz *fuzz, bool ok)
{
    const Error *error = fuzz->loader.error;
    if (ok)
        HOLDS_FOR(error_is_fresh(error), error->text);
    else
        HOLDS_FOR(error->fault == FAULT_INPUT && has_file_and_line(error->text), error->text);
    return ok;
}

const char *fuzz_write(Fuzz *fuzz, const char *name, Span content)
{
    Text text = {0};
    text_printf(&text, "%s%s", scratch_folder(), name);
    const char *path = text_keep(&text, fuzz->loader.arena);
    HOLDS(path && VECTOR_PUSH(fuzz->loader.arena, &fuzz->files, path));
    FILE *stream = fopen(path, "w");
    HOLDS_FOR(stream, path);
    HOLDS_FOR(fwrite(content.start, 1, content.length, stream) == content.length, path);
    HOLDS_FOR(fclose(stream) == 0, path);
    return path;
}

static bool is_in_name(char c)
{
    return is_letter(c) || is_digit(c) || c == '.';
}

/* Cuts a heading off the text, and gives its name, which cannot lead out of a folder. */
static bool take_heading(Span *text, Span *name)
{
    if (!span_take(text, "\n==> "))
        return false;
    *name = span_take_while(text, is_in_name);
    return name->length > 0 && name->length <= LONGEST_NAME && is_letter(name->start[0]) &&
           span_take(text, "\n");
}

const char *fuzz_write_input(Fuzz *fuzz, const char *name)
{
    size_t first = fuzz->files.count;
    Span rest = fuzz->input;
    for (size_t at = 0; at < rest.length && fuzz->files.count < MOST_FILES; at++) {
        Span after = span_after(rest, at);
        Span next = {0};
        if (rest.start[at] != '\n' || !take_heading(&after, &next))
            continue;
        fuzz_write(fuzz, name, (Span){rest.start, at + 1});
        name = arena_strndup(fuzz->loader.arena, next.start, next.length);
        HOLDS(name);
        rest = after;
        at = 0;
    }
    fuzz_write(fuzz, name, rest);
    return fuzz->files.items[first];
}

bool fuzz_names_many_nodes(const Fuzz *fuzz)
{
    size_t digits = 0; /* in the upper ends of one name's ranges */
    bool is_in_brackets = false;
    bool is_upper_end = false;
    for (const char *at = fuzz->input.start; *at != '\0' && digits <= MOST_RANGE_DIGITS; at++) {
        is_upper_end = is_in_brackets && (*at == '-' || (is_upper_end && is_digit(*at)));
        is_in_brackets = *at == '[' || (is_in_brackets && (is_digit(*at) || strchr(",- ", *at)));
        if (is_upper_end)
            digits += is_digit(*at);
        else if (strchr(",\n\"'", *at))
            digits = 0;
    }
    return digits > MOST_RANGE_DIGITS;
}
