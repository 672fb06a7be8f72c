#include "sim/input/sacct/job.h"

#include "model/base/units.h"
#include "sim/input/sacct/request.h"

typedef enum {
    STILL_RUNNING,
    FORM_ASSUMED,
    LINE_UNREAD,
    PARTITION_UNKNOWN,
    RESERVATION_UNKNOWN,
    RESOURCE_LEFT_OUT,
    HETEROGENEOUS,
    STARTS_EARLY,
    STEP_ALONE,
} Remark;

/* Each is made once, at the first job that it is true of. */
static const char *const REMARKS[] = {
    [STILL_RUNNING] = "is still running; such jobs last as long as they had run by then",
    [FORM_ASSUMED] = "has no SubmitLine that shows how it asked for GPUs; such jobs ask as -N with "
                     "--gres would, so rejections are an estimate",
    [LINE_UNREAD] = "has a SubmitLine that cannot be read, or disagrees with its TRES; such lines "
                    "are passed over",
    [PARTITION_UNKNOWN] = "ran in a partition that the cluster lacks; such jobs are rejected",
    [RESERVATION_UNKNOWN] = "ran in a reservation that the cluster lacks; such jobs run outside it",
    [RESOURCE_LEFT_OUT] = "had a generic resource that the cluster lacks, or that cannot be read; "
                          "such jobs run without it",
    [HETEROGENEOUS] = "is part of a heterogeneous job; such parts run as jobs of their own",
    [STARTS_EARLY] = "starts before it is submitted, as when clocks go back; such jobs have no "
                     "recorded wait. Run sacct with TZ=UTC",
    [STEP_ALONE] =
        "is taken as a step, though its job is not above it; such rows are skipped. If a "
        "spreadsheet added the .0, remove it",
};

typedef struct {
    Ledger *ledger;
    TraceReader *reader;
    const Account *account;
    Span id;
    Time submit, eligible, start, end; /* NEVER if not known */
} Row;

static bool remark_if(const Row *row, Remark remark, bool is_true)
{
    if (!is_true || (row->ledger->noted & 1U << remark))
        return true;
    row->ledger->noted |= 1U << remark;
    return NOTE(&row->reader->loader, row->account->place, "job %.*s %s", SPAN_ARGS(row->id),
                REMARKS[remark]);
}

static RowResult skip(const Row *row, const char *cause)
{
    row->reader->skip_cause = cause;
    return ROW_SKIPPED;
}

/*
 * A spreadsheet may write job 27 as "27.0", which is also the name of its first step. But a step
 * follows its job, and leaves empty the columns that only a job has.
 */
static RowResult read_step_or_job(Row *row)
{
    static const SacctColumn OF_JOBS[] = {SACCT_USER, SACCT_PARTITION, SACCT_LIMIT, SACCT_LIMIT_RAW,
                                          SACCT_REQ_TRES};
    Span step = row->id;
    int64_t number = 0;
    Span digits = span_take_while(&step, is_digit);
    bool follows_its_job =
        parse_digits(digits, INT64_MAX, &number) && number == row->ledger->last_number;
    if (!span_has(step, '.')) {
        row->ledger->last_number = number;
        return ROW_READ;
    }
    if (follows_its_job || !span_equals(step, ".0"))
        return skip(row, "step");
    for (size_t i = 0; i < COUNT_OF(OF_JOBS); i++) {
        if (row->account->fields[OF_JOBS[i]].length > 0) {
            row->id = digits;
            return ROW_READ;
        }
    }
    return remark_if(row, STEP_ALONE, true) ? skip(row, "step") : ROW_FAILED;
}

static RowResult read_id(Row *row)
{
    const Account *account = row->account;
    bool is_raw = !account->fields[SACCT_JOB_ID].start ||
                  (account->is_cut[SACCT_JOB_ID] && account->fields[SACCT_JOB_ID_RAW].start);
    SacctColumn column = is_raw ? SACCT_JOB_ID_RAW : SACCT_JOB_ID;
    row->id = account->fields[column];
    if (!row->id.start) {
        row->id = span_of("");
        return ROW_READ;
    }
    if (!sacct_looks_like(row->id, LOOKS_ID))
        return sacct_bad_field(row->reader, account, column, "an ID such as 27, 27_3 or 8+0");
    RowResult result = read_step_or_job(row);
    if (result != ROW_READ)
        return result;
    if (span_has(row->id, '['))
        return skip(row, "never-ran");
    return account->is_cut[column] ? sacct_bad_field(row->reader, account, column, "whole")
                                   : ROW_READ;
}

/* A date, or seconds since 1970; NEVER if it is unset, which Submit may not be. */
static RowResult read_date(const Row *row, SacctColumn column, Time *date)
{
    TableCell cell = {row->account->place, sacct_column_name(column), row->account->fields[column]};
    bool is_valid = sacct_is_unset(cell.text);
    int64_t seconds = 0;
    *date = NEVER;
    if (!is_valid) {
        RowResult result = spelling_read_date(&row->reader->spelling, &cell, date);
        if (result != ROW_READ || *date != NEVER)
            return result;
        is_valid = parse_count(cell.text, MAX_TIME / SECOND, &seconds);
    }
    if (seconds > 0)
        *date = seconds * SECOND;
    return is_valid && (column != SACCT_SUBMIT || *date != NEVER)
               ? ROW_READ
               : sacct_bad_field(row->reader, row->account, column,
                                 "a date such as 2026-03-01T08:00:00");
}

static RowResult read_dates(Row *row)
{
    Time *const dates[] = {&row->submit, &row->eligible, &row->start, &row->end};
    RowResult result = ROW_READ;
    for (SacctColumn column = SACCT_SUBMIT; result == ROW_READ && column <= SACCT_END; column++)
        result = read_date(row, column, dates[column - SACCT_SUBMIT]);
    return result;
}

static bool begins_with(Span field, const char *word)
{
    return span_take(&field, word);
}

/* Older versions give a job that was cancelled in the queue a start, equal to its end. */
static bool never_ran(const Row *row, Time duration)
{
    const Span *fields = row->account->fields;
    Span given = fields[SACCT_ALLOC_TRES];
    if (duration == 0 &&
        (given.start ? given.length == 0 : begins_with(fields[SACCT_STATE], "CANCELLED")))
        return true;
    return (fields[SACCT_START].start && row->start == NEVER) ||
           begins_with(fields[SACCT_STATE], "PENDING") ||
           begins_with(fields[SACCT_NODE_LIST], "None ass");
}

static RowResult read_duration(const Row *row, Time *duration)
{
    const Span *fields = row->account->fields;
    SacctColumn column = fields[SACCT_ELAPSED_RAW].start ? SACCT_ELAPSED_RAW : SACCT_ELAPSED;
    if (fields[column].start) {
        if (!parse_time(fields[column], duration))
            return sacct_bad_field(row->reader, row->account, column, "a time such as 1-02:00:00");
    } else if (row->start != NEVER && row->end != NEVER) {
        if (row->end < row->start)
            return sacct_bad_field(row->reader, row->account, SACCT_END, "no earlier than Start");
        *duration = row->end - row->start;
    } else {
        *duration = NEVER;
    }
    if (never_ran(row, *duration))
        return skip(row, "never-ran");
    return *duration == NEVER ? skip(row, "no-duration") : ROW_READ;
}

/* A limit that is recorded replaces the SubmitLine's, since it may have been changed since. */
static RowResult read_limit(const Row *row, Time *limit)
{
    const Span *fields = row->account->fields;
    SacctColumn column = fields[SACCT_LIMIT_RAW].start ? SACCT_LIMIT_RAW : SACCT_LIMIT;
    if (!fields[column].start)
        return ROW_READ;
    *limit = NEVER;
    if (!sacct_is_unset(fields[column]) && !parse_slurm_time(fields[column], limit))
        return sacct_bad_field(row->reader, row->account, column,
                               "minutes, or a time such as 1-02:00:00");
    *limit = *limit == 0 ? NEVER : *limit;
    return ROW_READ;
}

/* Dumps of adjoining periods overlap, and with --duplicates a requeued job has a row a run. */
static RowResult name_run(const Row *row)
{
    TraceReader *reader = row->reader;
    Ledger *ledger = row->ledger;
    Arena *arena = reader->loader.arena;
    RowResult result = trace_name_job(reader, row->id);
    if (result != ROW_READ || row->id.length == 0)
        return result;
    uint32_t name = interner_add(&ledger->names, arena, row->id.start, row->id.length);
    uint32_t runs = interner_count(&ledger->runs);
    const int64_t key[] = {name, row->submit, row->start};
    uint32_t run = interner_add(&ledger->runs, arena, key, sizeof key);
    if (name == NONE || run == NONE ||
        (name == ledger->repeats.count && !VECTOR_PUSH(arena, &ledger->repeats, 0)))
        return ROW_FAILED;
    if (run < runs)
        return skip(row, "duplicate");
    if (++ledger->repeats.items[name] > 1)
        text_printf(&reader->name, "#%u", ledger->repeats.items[name]);
    reader->job.name = reader->name.bytes;
    return reader->name.failed ? ROW_FAILED : ROW_READ;
}

static bool set_history(const Row *row, const RequestFindings *findings)
{
    const Span *fields = row->account->fields;
    JobSpec *job = &row->reader->job;
    bool is_early = row->start < row->submit;
    job->submit = row->submit;
    job->recording = (Recording){
        .did_run = true,
        .has_wait = row->start != NEVER && !is_early,
        .is_unfinished = fields[SACCT_END].start ? row->end == NEVER
                                                 : begins_with(fields[SACCT_STATE], "RUNNING"),
        .is_form_assumed = findings->is_form_assumed,
    };
    if (job->recording.has_wait)
        job->recording.wait = row->start - row->submit;
    if (row->eligible != NEVER)
        job->recording.held = max_i64(min_i64(row->eligible, row->start) - row->submit, 0);
    return remark_if(row, STILL_RUNNING, job->recording.is_unfinished) &&
           remark_if(row, FORM_ASSUMED, findings->is_form_assumed) &&
           remark_if(row, LINE_UNREAD, findings->is_line_unread) &&
           remark_if(row, PARTITION_UNKNOWN, findings->is_partition_unknown) &&
           remark_if(row, RESERVATION_UNKNOWN, findings->is_reservation_unknown) &&
           remark_if(row, RESOURCE_LEFT_OUT, findings->is_resource_left_out) &&
           remark_if(row, HETEROGENEOUS, span_has(row->id, '+')) &&
           remark_if(row, STARTS_EARLY, is_early);
}

RowResult sacct_make_job(Ledger *ledger, TraceReader *reader, const Account *account)
{
    Row row = {.ledger = ledger, .reader = reader, .account = account};
    JobSpec *job = &reader->job;
    RequestFindings findings = {0};
    RowResult result = read_id(&row);
    result = result == ROW_READ ? read_dates(&row) : result;
    result = result == ROW_READ ? read_duration(&row, &job->duration) : result;
    result = result == ROW_READ ? sacct_read_request(reader, account, &findings) : result;
    result = result == ROW_READ ? read_limit(&row, &job->amounts.time_limit) : result;
    result = result == ROW_READ ? name_run(&row) : result;
    if (result != ROW_READ)
        return result;
    reader->is_dated = true;
    return request_set_string(&reader->requests, &job->user, account->fields[SACCT_USER]) &&
                   set_history(&row, &findings)
               ? ROW_READ
               : ROW_FAILED;
}
