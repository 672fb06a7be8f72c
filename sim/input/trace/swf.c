/* The Standard Workload Format: a job a line, as 18 numbers, with -1 for what is not known. */
#include "model/base/units.h"
#include "sim/input/trace/trace.h"
#include "sim/input/values.h"

enum {
    NUMBER,
    SUBMIT,
    RUN_TIME = 3,
    GIVEN_CPUS,
    ASKED_CPUS = 7,
    ASKED_TIME,
    USER = 11,
    FIELDS = 18
};

enum {
    READ_FIELDS = 1U << NUMBER | 1U << SUBMIT | 1U << RUN_TIME | 1U << GIVEN_CPUS |
                  1U << ASKED_CPUS | 1U << ASKED_TIME | 1U << USER,
    NUMBERED_USERS = 4096,
};

typedef struct {
    Span text;
    int64_t plain; /* its value if it is only digits, or else -1 */
} SwfField;

typedef struct {
    const char *users[NUMBERED_USERS]; /* by number, which spares looking each one up by name */
} Swf;

static bool is_in_field(char c)
{
    return (unsigned char)c > ' ';
}

/* Reads the field at `at` in one pass, and returns its end. Most fields are a few digits. */
static inline const char *scan_number(const char *at, SwfField *field)
{
    enum { SAFE_DIGITS = 11 }; /* so many are within MAX_TIME */
    const char *start = at;
    uint64_t number = 0;
    for (uint64_t digit; (digit = (uint64_t)(unsigned char)*at - '0') <= 9; at++)
        number = number * 10 + digit;
    bool is_plain = !is_in_field(*at) && at - start <= SAFE_DIGITS;
    while (is_in_field(*at))
        at++;
    *field = (SwfField){{start, (size_t)(at - start)}, is_plain ? (int64_t)number : -1};
    return at;
}

/*
 * Sets the fields that are read, and returns how many the line has, up to FIELDS. The line's ending
 * stops the inner loops. Unrolled, the outer one needs no test for what is read.
 */
static size_t split_fields(Span line, SwfField *fields)
{
    const char *at = line.start;
    const char *end = line.start + line.length;
#pragma GCC unroll 18
    for (size_t i = 0; i < FIELDS; i++) {
        for (; !is_in_field(*at); at++)
            if (at == end)
                return i;
        if (READ_FIELDS & 1U << i)
            at = scan_number(at, &fields[i]);
        else
            while (is_in_field(*++at))
                continue;
    }
    return FIELDS;
}

/* A spreadsheet puts quotes around a comment that holds its delimiter. */
static bool is_comment(const SwfField *fields, size_t count)
{
    if (count == 0)
        return true;
    const char *start = fields[NUMBER].text.start;
    return fields[NUMBER].plain < 0 && (*start == '#' || start[*start == '"'] == ';');
}

/*
 * Whether the text is SWF, which shows in its first record, or its header if it has none. Lines of
 * prose may stand above, down to `*title_line`, but not the header of some other table.
 */
static bool find_records(Span text, uint32_t *title_line)
{
    bool has_header = false;
    Span line = {0};
    for (uint32_t number = 1; span_next_line(&text, &line); number++) {
        SwfField fields[FIELDS];
        size_t count = split_fields(line, fields);
        int64_t job = 0;
        has_header |= span_take(&line, "; ");
        if (is_comment(fields, count))
            continue;
        if (parse_count(fields[NUMBER].text, INT64_MAX, &job))
            return *title_line > 0 ? count == FIELDS : has_header || count > ASKED_TIME;
        if (count == FIELDS || number > MAX_TITLE_LINES || is_digit(fields[NUMBER].text.start[0]) ||
            table_find_header(line, KEYS("submit", "duration")).line > 0)
            return false;
        *title_line = number;
    }
    return has_header && *title_line == 0;
}

static bool recognises(const Trace *trace)
{
    uint32_t title_line = 0;
    return !trace->columns && find_records(trace->file.text, &title_line);
}

static bool open_swf(void *self, TraceReader *reader)
{
    uint32_t title_line = 0;
    find_records(reader->trace->file.text, &title_line);
    for (Span title; reader->lines.place.line < title_line;)
        if (!lines_next(&reader->lines, &title, reader->loader.error) || !title.start)
            return false;
    return title_line == 0 ||
           NOTE(&reader->loader, reader->lines.place, "the lines down to here are passed over");
}

static bool is_unknown(Span field)
{
    int64_t one = 0;
    return field.start[0] == '-' && parse_count(span_after(field, 1), 1, &one) && one == 1;
}

/* Each of these gives -1 for a field that is not known. */
static inline bool parse_seconds(const SwfField *field, Time *time)
{
    *time = field->plain >= 0 ? field->plain * SECOND : -1;
    return field->plain >= 0 || is_unknown(field->text) ||
           parse_scaled(field->text, SECOND, MAX_TIME, time);
}

static inline bool parse_cpus(const SwfField *field, int64_t *cpus)
{
    *cpus = field->plain;
    return field->plain >= 0 ? *cpus <= MAX_COUNT
                             : is_unknown(field->text) || parse_count(field->text, MAX_COUNT, cpus);
}

static bool set_user(Swf *swf, TraceReader *reader, const SwfField *field)
{
    int64_t number = field->plain;
    const char **user = &reader->job.user;
    if (number < 0 || number >= NUMBERED_USERS)
        return is_unknown(field->text) || request_set_string(&reader->requests, user, field->text);
    if (!swf->users[number] &&
        !request_set_string(&reader->requests, &swf->users[number], field->text))
        return false;
    *user = swf->users[number];
    return true;
}

static RowResult read_record(Swf *swf, TraceReader *reader, const SwfField *fields)
{
    static const char SECONDS[] = "seconds from 0 to 1e11, or -1";
    static const char COUNT[] = "a whole number up to 100000000, or -1";
    Place place = reader->lines.place;
    JobSpec *job = &reader->job;
    int64_t given = 0;
    int64_t asked = 0;
    Time limit = 0;
    if (!parse_seconds(&fields[SUBMIT], &job->submit))
        return trace_bad_field(reader, place, "the submit time", fields[SUBMIT].text, SECONDS);
    if (!parse_seconds(&fields[RUN_TIME], &job->duration))
        return trace_bad_field(reader, place, "the run time", fields[RUN_TIME].text, SECONDS);
    if (!parse_cpus(&fields[GIVEN_CPUS], &given))
        return trace_bad_field(reader, place, "the number of processors", fields[GIVEN_CPUS].text,
                               COUNT);
    if (!parse_cpus(&fields[ASKED_CPUS], &asked))
        return trace_bad_field(reader, place, "the requested processors", fields[ASKED_CPUS].text,
                               COUNT);
    if (!parse_seconds(&fields[ASKED_TIME], &limit))
        return trace_bad_field(reader, place, "the requested time", fields[ASKED_TIME].text,
                               SECONDS);

    int64_t cpus = asked > 0 ? asked : given;
    if (job->submit < 0 || job->duration < 0 || cpus <= 0) {
        reader->skip_cause = "never-ran";
        return ROW_SKIPPED;
    }
    job->amounts.time_limit = limit > 0 ? limit : NEVER;
    job->request = trace_request(reader, &(PlainRequest){.tasks = (uint32_t)cpus});
    return set_user(swf, reader, &fields[USER]) ? trace_name_job(reader, fields[NUMBER].text)
                                                : ROW_FAILED;
}

static RowResult read_swf(void *self, TraceReader *reader)
{
    SwfField fields[FIELDS];
    size_t count = 0;
    do {
        Span line;
        if (!lines_next(&reader->lines, &line, reader->loader.error))
            return ROW_FAILED;
        if (!line.start)
            return ROW_END;
        count = split_fields(line, fields);
    } while (is_comment(fields, count));
    if (count == FIELDS)
        return read_record(self, reader, fields);
    error_set(reader->loader.error, FAULT_INPUT, reader->lines.place,
              "the line has %zu field%s, but SWF has %d", count, plural_ending(count), FIELDS);
    return ROW_BAD;
}

const TraceFormat SWF_FORMAT = {
    .recognises = recognises, .self_size = sizeof(Swf), .open = open_swf, .read = read_swf};
