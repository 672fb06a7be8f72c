/* Splits a command line into words, and those into options and their values. */
#include <string.h>

#include "model/base/suggest.h"
#include "model/sbatch_options.h"

typedef struct {
    OptionState state;
    const char *rest;
    Text word;
    bool is_script; /* it has had a "#SBATCH", so a comment may begin within a word too */
} Line;

static bool fail_at(const Line *line, const char *problem, Span subject, const char *advice)
{
    const OptionSource *source = line->state.source;
    return FAIL(source->loader->error, source->place, "%s '%.*s'%s", problem, SPAN_ARGS(subject),
                advice);
}

/* Web pages put zero-width spaces where a line may break, and a copied command takes them along. */
static const char *past_invisibles(const char *at)
{
    static const char SPACE[] = "\xe2\x80\x8b";
    while (at[0] == SPACE[0] && strncmp(at, SPACE, strlen(SPACE)) == 0)
        at += strlen(SPACE);
    return at;
}

static bool has_word(Line *line)
{
    const char *at = past_invisibles(line->rest);
    while (is_space(at[0]) || (at[0] == '\\' && is_space(*past_invisibles(at + 1))))
        at = past_invisibles(at + 1);
    line->rest = at;
    return line->rest[0] != '\0';
}

/* What a web page or a word processor makes of a command, which would read as something else. */
static bool check_typed(const Line *line, const char *at)
{
    static const struct {
        const char *bytes, *advice;
    } TYPESET[] = {{"\xc2\xa0", " is a no-break space; type a plain one"},
                   {"–", " is a dash; type one or two hyphens"},
                   {"—", " is a dash; type one or two hyphens"},
                   {"“", " is a curly quote; type a plain one"},
                   {"‘", " is a curly quote; type a plain one"}};
    for (size_t i = 0; i < COUNT_OF(TYPESET); i++)
        if (*at == TYPESET[i].bytes[0] &&
            strncmp(at, TYPESET[i].bytes, strlen(TYPESET[i].bytes)) == 0)
            return fail_at(line, "the character", span_of(TYPESET[i].bytes), TYPESET[i].advice);
    return true;
}

static bool ends_word(const Line *line, char c)
{
    return is_space(c) || (c == '#' && line->is_script);
}

/* Reads a word with a shell's quoting, and none of its other habits: "-C a&b" needs no quotes. */
static bool read_word(Line *line, Span *word)
{
    const char *at = line->rest;
    char quote = 0;
    text_clear(&line->word);
    for (; *at != '\0' && (quote || !ends_word(line, *at));
         at = quote ? at + 1 : past_invisibles(at + 1)) {
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        if (!quote && !line->state.source->has_program && !check_typed(line, at))
            return false;
        if (*at == '\\' && quote != '\'' && at[1] != '\0')
            at++;
        text_add_bytes(&line->word, at, 1);
    }
    if (quote)
        return fail_at(line, "a quote is never closed in", span_of(line->rest), "");
    line->rest = at;
    *word = span_of(text_string(&line->word));
    return !line->word.failed;
}

static bool is_offered(const Line *line, const Option *option)
{
    return !option->is_srun_only || line->state.source->command != COMMAND_SBATCH;
}

/* A long option may be cut short, as long as only one begins that way. */
static const Option *find_long(const Line *line, Span name)
{
    const Option *found = NULL;
    size_t matches = 0;
    for (const Option *option = OPTIONS; option->name; option++) {
        if (option->name[0] != name.start[0] || !is_offered(line, option) ||
            strncmp(option->name, name.start, name.length) != 0)
            continue;
        if (option->name[name.length] == '\0')
            return option;
        found = option;
        matches++;
    }
    return matches == 1 ? found : NULL;
}

/* The last match wins, since srun gives some letters another meaning. */
static const Option *find_short(const Line *line, char letter)
{
    const Option *found = NULL;
    for (const Option *option = OPTIONS; option->name; option++)
        if (option->letter == letter && is_offered(line, option))
            found = option;
    return found;
}

/* `value.start` is NULL if no value was joined to the option. */
static bool apply(Line *line, const Option *option, Span value)
{
    if (option->value == VALUE_REQUIRED && !value.start) {
        if (!has_word(line))
            return fail_at(line, "a value is missing after the option", span_of(option->name), "");
        if (!read_word(line, &value))
            return false;
    }
    if (option->value == VALUE_NONE && value.start)
        return fail_at(line, "no value may follow the option", span_of(option->name), "");
    line->state.option = option;
    return !option->apply || option->apply(&line->state, value.start ? value : span_of(""));
}

static bool read_long(Line *line, Span word)
{
    Span value = span_after(word, 2);
    Span name = {0};
    span_split(&value, "=", &name);
    const Option *found = find_long(line, name);
    if (found)
        return apply(line, found, value);
    Suggestion suggestion = {.typed = name};
    for (const Option *option = OPTIONS; option->name; option++)
        if (is_offered(line, option))
            suggestion_consider(&suggestion, option->name);
    return fail_at(line, "unknown option", (Span){word.start, name.length + 2},
                   suggestion_phrase(&suggestion));
}

static bool read_short(Line *line, Span word)
{
    for (size_t i = 1; i < word.length; i++) {
        const Option *option = find_short(line, word.start[i]);
        if (!option)
            return fail_at(line, "unknown option", word, "");
        if (option->value != VALUE_NONE)
            return apply(line, option, i + 1 < word.length ? span_after(word, i + 1) : (Span){0});
        if (!apply(line, option, (Span){0}))
            return false;
    }
    return true;
}

/* In what was pasted from a script: skips a "#SBATCH", or else a comment. False if at neither. */
static bool skip_script_mark(Line *line)
{
    static const char MARK[] = "#SBATCH";
    size_t length = strlen(MARK);
    if (line->rest[0] != '#' || line->state.source->has_program)
        return false;
    bool is_mark = strncmp(line->rest, MARK, length) == 0;
    line->is_script |= is_mark;
    line->rest += is_mark ? length : strcspn(line->rest, "\n");
    return true;
}

static bool read_options(Line *line)
{
    const OptionSource *source = line->state.source;
    while (has_word(line)) {
        Span word = {0};
        if (skip_script_mark(line))
            continue;
        if (!read_word(line, &word))
            return false;
        if (span_equals(word, "--"))
            return true;
        if (word.length < 2 || word.start[0] != '-')
            return source->has_program ||
                   NOTE(source->loader, source->place,
                        "'%.*s' is taken for the program, and nothing after it for an option",
                        SPAN_ARGS(word));
        if (!(word.start[1] == '-' ? read_long(line, word) : read_short(line, word)))
            return false;
    }
    return true;
}

static bool note_lone_segment(const OptionSource *source, const Request *request)
{
    return request->segment == 0 || request->min_nodes > 0 || request->nodelist ||
           NOTE(source->loader, source->place,
                "without -N, --segment counts only if other options fix the number of nodes");
}

bool sbatch_parse(const OptionSource *source, const char *text, Submission *submission)
{
    Line line = {
        .state = {.source = source, .submission = submission, .request = &submission->request},
        .rest = text};
    bool is_read = read_options(&line);
    options_finish(&line.state);
    return text_free(&line.word) && is_read && note_lone_segment(source, &submission->request);
}
