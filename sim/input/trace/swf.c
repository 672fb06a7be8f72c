/* The Standard Workload Format: a job a line, as 18 numbers, with -1 for what is not known. */
#include <assert.h>

#include "model/base/hints.h"
#include "model/base/units.h"
#include "sim/input/trace/scan.h"
#include "sim/input/trace/trace.h"
#include "sim/input/values.h"

enum {
    NUMBER,
    SUBMIT,
    RUN_TIME = 3,
    GIVEN_CPUS,
    ASKED_CPUS = 7,
    ASKED_TIME,
    STATUS = 10,
    USER,
    FIELDS = 18
};

static_assert(USER + 1 <= SCAN_LISTED, "the scan lists every field that is read");

enum { MOST_NUMBERED = 4096 };

typedef struct {
    Span text;
    int64_t plain; /* its value if it is only digits, or else -1 */
} SwfField;

/* What small numbers stand for, which spares looking each one up. */
typedef struct {
    const char *users[MOST_NUMBERED];
    const Request *requests[MOST_NUMBERED]; /* by processors */
    bool was_whole; /* the last job came of a record for all of it, and not for a part */
} Swf;

/* The whole of a field that is known to reach `scanned`. The line's ending ends the last. */
static inline Span field_text(const char *start, const char *scanned)
{
    while (scan_is_in_field(*scanned))
        scanned++;
    return (Span){start, (size_t)(scanned - start)};
}

/* A field that goes on after the digits so far, which make `number`. */
static inline SwfField read_rest(const char *start, const char *at, uint64_t number)
{
    enum { SAFE_DIGITS = 11 }; /* so many are within MAX_TIME */
    for (; is_digit(*at) && at - start < SAFE_DIGITS; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    return (SwfField){field_text(start, at), scan_is_in_field(*at) ? -1 : (int64_t)number};
}

/* Of a whole record, where the fields that are not read leave enough bytes to scan. */
INLINED SwfField read_field(const char *start)
{
    uint64_t number = 0;
    uint32_t digits = scan_digits(start, &number);
    if (UNLIKELY(scan_is_in_field(start[digits])))
        return read_rest(start, start + digits, number);
    return (SwfField){{start, digits}, (int64_t)number};
}

/* A spreadsheet puts quotes around a comment that holds its delimiter. */
static bool is_comment(const ScanStarts starts, size_t count)
{
    if (count == 0)
        return true;
    const char *start = starts[NUMBER];
    return *start == '#' || start[*start == '"'] == ';';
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
        ScanStarts starts;
        size_t count = scan_fields(line, starts);
        int64_t job = 0;
        has_header |= span_take(&line, "; ");
        if (is_comment(starts, count))
            continue;
        if (parse_count(field_text(starts[NUMBER], starts[NUMBER]), INT64_MAX, &job))
            return *title_line > 0 ? count >= FIELDS : has_header || count > ASKED_TIME;
        if (count >= FIELDS || number > MAX_TITLE_LINES || is_digit(*starts[NUMBER]) ||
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

/* Each of these gives -1 for a field that is not known, and complains of one that is wrong. */
INLINED bool read_seconds(TraceReader *reader, const char *start, const char *name, Time *time)
{
    SwfField field = read_field(start);
    *time = field.plain >= 0 ? field.plain * SECOND : -1;
    if (field.plain >= 0 || is_unknown(field.text) ||
        parse_scaled(field.text, SECOND, MAX_TIME, time))
        return true;
    trace_bad_field(reader, reader->lines.place, name, field.text, "seconds from 0 to 1e11, or -1");
    return false;
}

INLINED bool read_cpus(TraceReader *reader, const char *start, const char *name, int64_t *cpus)
{
    SwfField field = read_field(start);
    *cpus = field.plain;
    if (field.plain >= 0 ? field.plain <= MAX_COUNT
                         : is_unknown(field.text) || parse_count(field.text, MAX_COUNT, cpus))
        return true;
    trace_bad_field(reader, reader->lines.place, name, field.text,
                    "a whole number up to 100000000, or -1");
    return false;
}

static bool set_user(Swf *swf, TraceReader *reader, SwfField field)
{
    int64_t number = field.plain;
    const char **user = &reader->job.user;
    if (number < 0 || number >= MOST_NUMBERED)
        return is_unknown(field.text) || request_set_string(&reader->requests, user, field.text);
    if (!swf->users[number] &&
        !request_set_string(&reader->requests, &swf->users[number], field.text))
        return false;
    *user = swf->users[number];
    return true;
}

/* NULL when memory runs out. */
static const Request *request_for(Swf *swf, TraceReader *reader, uint32_t cpus)
{
    if (cpus < MOST_NUMBERED && swf->requests[cpus])
        return swf->requests[cpus];
    const Request *request = trace_request(reader, &(PlainRequest){.tasks = cpus});
    if (cpus < MOST_NUMBERED)
        swf->requests[cpus] = request;
    return request;
}

static RowResult skip(TraceReader *reader, const char *cause)
{
    reader->skip_cause = cause;
    return ROW_SKIPPED;
}

/*
 * A job that was preempted may have a record for each part of its run, with a status from 2 to 4,
 * and before those one for the whole. Status 5 is that of a cancelled job, which may not have run.
 */
APART static RowResult judge_status(Swf *swf, TraceReader *reader, const ScanStarts starts)
{
    enum { FIRST_PART = 2, LAST_PART = 4, CANCELLED = 5 };
    int64_t status = read_field(starts[STATUS]).plain;
    bool is_part = status >= FIRST_PART && status <= LAST_PART;
    if (status == CANCELLED && reader->job.duration == 0)
        return skip(reader, "never-ran");
    if (is_part && swf->was_whole &&
        span_equals(field_text(starts[NUMBER], starts[NUMBER]), text_string(&reader->name)))
        return skip(reader, "duplicate");
    swf->was_whole = !is_part;
    return !is_part || NOTE(&reader->loader, (Place){reader->lines.place.file, 0},
                            "records of parts of a run follow none of the whole job, so each "
                            "part is taken for a job")
               ? ROW_READ
               : ROW_FAILED;
}

/* What a job had, and what it asked for. Each is below 0 if it is not known. */
typedef struct {
    Time run_time, asked_time;
    int64_t given_cpus, asked_cpus;
} Sizes;

/* `scan_four` may be NULL. */
INLINED bool read_sizes(TraceReader *reader, const ScanStarts starts, ScanFour *scan_four,
                        Sizes *sizes)
{
    const char *fields[] = {starts[RUN_TIME], starts[ASKED_TIME], starts[GIVEN_CPUS],
                            starts[ASKED_CPUS]};
    int64_t plain[COUNT_OF(fields)];
    if (scan_four && LIKELY(scan_four(fields, plain))) {
        *sizes = (Sizes){plain[0] * SECOND, plain[1] * SECOND, plain[2], plain[3]};
        return true;
    }
    return read_seconds(reader, starts[RUN_TIME], "the run time", &sizes->run_time) &&
           read_cpus(reader, starts[GIVEN_CPUS], "the number of processors", &sizes->given_cpus) &&
           read_cpus(reader, starts[ASKED_CPUS], "the requested processors", &sizes->asked_cpus) &&
           read_seconds(reader, starts[ASKED_TIME], "the requested time", &sizes->asked_time);
}

INLINED RowResult read_record(Swf *swf, TraceReader *reader, const ScanStarts starts,
                              ScanFour *scan_four)
{
    JobSpec *job = &reader->job;
    Sizes sizes;
    if (!read_seconds(reader, starts[SUBMIT], "the submit time", &job->submit) ||
        !read_sizes(reader, starts, scan_four, &sizes))
        return ROW_BAD;

    job->duration = sizes.run_time;
    int64_t cpus = sizes.asked_cpus > 0 ? sizes.asked_cpus : sizes.given_cpus;
    if (UNLIKELY(*starts[STATUS] > '1')) { /* a glance rules out the usual -1, 0 and 1 */
        RowResult result = judge_status(swf, reader, starts);
        if (result != ROW_READ)
            return result;
    } else {
        swf->was_whole = true;
    }
    if (job->submit < 0 || job->duration < 0 || cpus <= 0)
        return skip(reader, "never-ran");
    job->amounts.time_limit = sizes.asked_time > 0 ? sizes.asked_time : NEVER;
    job->request = request_for(swf, reader, (uint32_t)cpus);
    return set_user(swf, reader, read_field(starts[USER]))
               ? trace_name_job(reader, field_text(starts[NUMBER], starts[NUMBER]))
               : ROW_FAILED;
}

INLINED RowResult read_line(Swf *swf, TraceReader *reader, ScanFour *scan_four)
{
    ScanStarts starts;
    size_t count = 0;
    do {
        Span line;
        if (!lines_next(&reader->lines, &line, reader->loader.error))
            return ROW_FAILED;
        if (!line.start)
            return ROW_END;
        count = scan_fields(line, starts);
    } while (is_comment(starts, count));
    /* Some logs add columns of their own. Two records that lost their break share a field. */
    if (count >= FIELDS && count < 2 * FIELDS - 1)
        return read_record(swf, reader, starts, scan_four);
    error_set(reader->loader.error, FAULT_INPUT, reader->lines.place,
              "the line has %zu field%s, but SWF has %d", count, plural_ending(count), FIELDS);
    return ROW_BAD;
}

#ifdef WITH_AVX2
/* The scan is mostly shifts and counts of bits, which take fewer instructions there. */
FLATTENED WITH_AVX2 static RowResult read_line_with_avx2(Swf *swf, TraceReader *reader)
{
    return read_line(swf, reader, scan_four_with_avx2);
}
#endif

/* Compiled into read_swf(), its frame would be set up for the other form too. */
APART static RowResult read_line_portably(Swf *swf, TraceReader *reader)
{
    return read_line(swf, reader, NULL);
}

static RowResult read_swf(void *self, TraceReader *reader)
{
#ifdef WITH_AVX2
    if (HAS_AVX2)
        return read_line_with_avx2(self, reader);
#endif
    return read_line_portably(self, reader);
}

const TraceFormat SWF_FORMAT = {
    .recognises = recognises, .self_size = sizeof(Swf), .open = open_swf, .read = read_swf};
