/* The Standard Workload Format: a job a line, as 18 numbers, with -1 for what is not known. */
#include "model/base/units.h"
#include "sim/input/trace.h"

enum {
    NUMBER,
    SUBMIT,
    RUN_TIME = 3,
    GIVEN_CPUS,
    ASKED_CPUS = 7,
    ASKED_TIME,
    USER = 11,
    FIELDS_USED,
    FIELDS = 18
};

/* Returns how many fields the line has, and keeps the first FIELDS_USED. */
static size_t split_fields(Span line, Span *fields)
{
    size_t count = 0;
    for (size_t i = 0; i < line.length; i++) {
        size_t from = i;
        while (i < line.length && !is_space(line.start[i]))
            i++;
        if (i > from && count < FIELDS_USED)
            fields[count] = (Span){line.start + from, i - from};
        count += i > from;
    }
    return count;
}

static bool is_comment(Span line)
{
    line = span_trim(line);
    return line.length == 0 || line.start[0] == ';' || line.start[0] == '#';
}

static bool recognises(const Trace *trace)
{
    Span text = trace->file.text;
    Span line = {0};
    bool has_header = false;
    while (span_next_line(&text, &line) && is_comment(line)) {
        has_header |= span_take(&line, "; ");
        line = (Span){0};
    }
    Span fields[FIELDS_USED];
    size_t count = split_fields(line, fields);
    int64_t number = 0;
    bool is_record = count > 0 && parse_digits(fields[NUMBER], INT64_MAX, &number);
    return !trace->columns &&
           (has_header ? count == 0 || is_record : is_record && count > ASKED_TIME);
}

static bool is_unknown(Span field)
{
    int64_t one = 0;
    return field.start[0] == '-' && parse_count(span_after(field, 1), 1, &one) && one == 1;
}

/* Each of these gives -1 for a field that is not known. */
static bool parse_seconds(Span field, Time *time)
{
    *time = -1;
    return is_unknown(field) || parse_scaled(field, SECOND, MAX_TIME, time);
}

static bool parse_cpus(Span field, int64_t *cpus)
{
    *cpus = -1;
    return is_unknown(field) || parse_count(field, MAX_COUNT, cpus);
}

static RowResult read_record(TraceReader *reader, const Span *fields)
{
    static const char SECONDS[] = "seconds from 0 up, or -1";
    static const char COUNT[] = "a whole number, or -1";
    Place place = reader->lines.place;
    JobSpec *job = &reader->job;
    int64_t given = 0;
    int64_t asked = 0;
    Time limit = 0;
    if (!parse_seconds(fields[SUBMIT], &job->submit))
        return trace_bad_field(reader, place, "the submit time", fields[SUBMIT], SECONDS);
    if (!parse_seconds(fields[RUN_TIME], &job->duration))
        return trace_bad_field(reader, place, "the run time", fields[RUN_TIME], SECONDS);
    if (!parse_cpus(fields[GIVEN_CPUS], &given))
        return trace_bad_field(reader, place, "the number of processors", fields[GIVEN_CPUS],
                               COUNT);
    if (!parse_cpus(fields[ASKED_CPUS], &asked))
        return trace_bad_field(reader, place, "the requested processors", fields[ASKED_CPUS],
                               COUNT);
    if (!parse_seconds(fields[ASKED_TIME], &limit))
        return trace_bad_field(reader, place, "the requested time", fields[ASKED_TIME], SECONDS);

    int64_t cpus = asked > 0 ? asked : given;
    if (job->submit < 0 || job->duration < 0 || cpus <= 0) {
        reader->skip_cause = "never-ran";
        return ROW_SKIPPED;
    }
    job->amounts.time_limit = limit > 0 ? limit : NEVER;
    job->request = request_from_plain(&reader->requests, &(PlainRequest){.tasks = (uint32_t)cpus});
    if (!is_unknown(fields[USER]) &&
        !request_set_string(&reader->requests, &job->user, fields[USER]))
        return ROW_FAILED;
    return trace_name_job(reader, fields[NUMBER]);
}

static RowResult read_swf(void *self, TraceReader *reader)
{
    Span line = {0};
    do {
        if (!lines_next(&reader->lines, &line, reader->loader.error))
            return ROW_FAILED;
    } while (line.start && is_comment(line));
    if (!line.start)
        return ROW_END;

    Span fields[FIELDS_USED];
    size_t count = split_fields(line, fields);
    if (count >= FIELDS)
        return read_record(reader, fields);
    error_set(reader->loader.error, FAULT_INPUT, reader->lines.place,
              "the line has %zu fields, but SWF has %d", count, FIELDS);
    return ROW_BAD;
}

const TraceFormat SWF_FORMAT = {.recognises = recognises, .read = read_swf};
