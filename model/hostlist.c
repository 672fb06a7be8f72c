#include "model/hostlist.h"

#include <string.h>

#include "model/base/units.h"

enum { MAX_DIGITS = 18 };

typedef struct {
    int64_t low, high;
    int width;
} Range;

/* Cuts the next pattern, such as "n[1,3]-ib", off the list. */
static bool next_pattern(const char **list, Span *pattern)
{
    const char *at = *list;
    while (*at == ',' || is_space(*at))
        at++;
    pattern->start = at;
    for (bool in_brackets = false; *at != '\0' && (in_brackets || !(*at == ',' || is_space(*at)));
         at++)
        in_brackets = *at == '[' || (in_brackets && *at != ']');
    pattern->length = (size_t)(at - pattern->start);
    *list = at;
    return pattern->length > 0;
}

static bool parse_range(Span text, Range *range)
{
    Span low = {0};
    span_split(&text, "-", &low);
    low = span_trim(low);
    range->width = (int)low.length;
    return low.length <= MAX_DIGITS && parse_digits(low, INT64_MAX, &range->low) &&
           parse_digits(text.start ? span_trim(text) : low, INT64_MAX - 1, &range->high) &&
           range->low <= range->high;
}

static int digits_in(int64_t number)
{
    int digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

/* Adds the pattern's names to `total` without making them. */
static const char *measure_pattern(Span rest, int64_t *total)
{
    int64_t names = 1;
    size_t longest = 0;
    for (Span literal; span_split(&rest, "[", &literal);) {
        longest += literal.length;
        if (memchr(literal.start, ']', literal.length))
            return "a ']' has no '['";
        Span ranges = {0};
        if (!span_split(&rest, "]", &ranges))
            break;
        if (!rest.start)
            return "a '[' is never closed";
        int64_t numbers = 0;
        int64_t widest = 0;
        for (Span text; span_split(&ranges, ",", &text);) {
            Range range;
            if (!parse_range(text, &range))
                return "brackets hold numbers and rising ranges, as in n[1-4,7]";
            numbers += min_i64(range.high - range.low, MAX_NODES) + 1;
            widest = max_i64(widest, max_i64(range.width, digits_in(range.high)));
        }
        longest += (size_t)widest;
        names = min_i64(names * min_i64(numbers, MAX_NODES + 1), MAX_NODES + 1);
    }
    *total += names;
    if (*total > MAX_NODES)
        return "it names more than 1,000,000 nodes";
    return longest > MAX_HOST_NAME ? "a name is longer than 255 characters" : NULL;
}

static const char *measure(const char *list, int64_t *total)
{
    for (Span pattern; next_pattern(&list, &pattern);) {
        const char *problem = measure_pattern(pattern, total);
        if (problem)
            return problem;
    }
    return *total == 0 ? "it names no node" : NULL;
}

const char *hostlist_problem(const char *list)
{
    int64_t total = 0;
    return measure(list, &total);
}

int64_t hostlist_size(const char *list)
{
    int64_t total = 0;
    return measure(list, &total) ? 0 : total;
}

typedef struct {
    HostVisitor *visit;
    void *context;
    char name[MAX_HOST_NAME + 1];
} Expansion;

/* Visits every way to finish a name whose first `used` characters are settled. */
static bool expand(Expansion *expansion, size_t used, Span rest)
{
    Span literal = {0};
    Span ranges = {0};
    span_split(&rest, "[", &literal);
    memcpy(expansion->name + used, literal.start, literal.length);
    used += literal.length;
    expansion->name[used] = '\0';
    if (!span_split(&rest, "]", &ranges))
        return expansion->visit(expansion->context, expansion->name);

    Range range;
    for (Span text; span_split(&ranges, ",", &text) && parse_range(text, &range);) {
        for (int64_t number = range.low; number <= range.high; number++) {
            size_t length = (size_t)max_i64(range.width, digits_in(number));
            int64_t left = number;
            for (size_t i = length; i-- > 0; left /= 10)
                expansion->name[used + i] = (char)('0' + left % 10);
            if (!expand(expansion, used + length, rest))
                return false;
        }
    }
    return true;
}

bool hostlist_each(const char *list, HostVisitor *visit, void *context)
{
    if (hostlist_problem(list))
        return false;
    Expansion expansion = {.visit = visit, .context = context};
    for (Span pattern; next_pattern(&list, &pattern);)
        if (!expand(&expansion, 0, pattern))
            return false;
    return true;
}

/* The length of a name without its final number. */
static size_t prefix_length(const char *name)
{
    size_t length = strlen(name);
    size_t prefix = length;
    while (prefix > 0 && length - prefix < MAX_DIGITS && is_digit(name[prefix - 1]))
        prefix--;
    return prefix;
}

static bool share_prefix(const char *a, const char *b)
{
    size_t length = prefix_length(a);
    return length == prefix_length(b) && strncmp(a, b, length) == 0 && a[length] != '\0' &&
           b[length] != '\0';
}

static bool continues_range(const HostlistWriter *writer, const char *name)
{
    size_t prefix = prefix_length(name);
    int64_t last = 0;
    int64_t next = 0;
    return parse_digits(span_of(writer->last + prefix), INT64_MAX, &last) &&
           parse_digits(span_of(name + prefix), INT64_MAX, &next) && next == last + 1 &&
           (int64_t)strlen(name + prefix) ==
               max_i64((int64_t)strlen(writer->first + prefix), digits_in(next));
}

static void close_range(HostlistWriter *writer)
{
    size_t prefix = prefix_length(writer->first);
    text_printf(&writer->ranges, "%s%s", writer->ranges.length > 0 ? "," : "",
                writer->first + prefix);
    if (writer->last != writer->first)
        text_printf(&writer->ranges, "-%s", writer->last + prefix);
}

static void close_prefix(HostlistWriter *writer)
{
    text_add(writer->out, writer->has_written ? "," : "");
    writer->has_written = true;
    if (writer->ranges.length == 0 && writer->first == writer->last) {
        text_add(writer->out, writer->first);
        return;
    }
    close_range(writer);
    text_printf(writer->out, "%.*s[%s]", (int)prefix_length(writer->first), writer->first,
                text_string(&writer->ranges));
    text_clear(&writer->ranges);
}

void hostlist_add(HostlistWriter *writer, const char *name)
{
    if (writer->first && !share_prefix(writer->first, name)) {
        close_prefix(writer);
        writer->first = NULL;
    } else if (writer->first && !continues_range(writer, name)) {
        close_range(writer);
        writer->first = NULL;
    }
    if (!writer->first)
        writer->first = name;
    writer->last = name;
}

void hostlist_finish(HostlistWriter *writer)
{
    if (writer->first)
        close_prefix(writer);
    if (!text_free(&writer->ranges))
        writer->out->failed = true;
}
