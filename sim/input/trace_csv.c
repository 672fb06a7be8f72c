/* chunksim's own trace format: a row for each job, under a header. */
#include <string.h>

#include "model/base/suggest.h"
#include "model/base/units.h"
#include "sim/input/trace.h"

typedef enum {
    SUBMIT,
    DURATION,
    JOB,
    GPUS,
    GPU_TYPE,
    NODES,
    CPUS,
    MEMORY,
    TIME_LIMIT,
    PARTITION,
    CONSTRAINT,
    RESERVATION,
    PRIORITY,
    USER,
    GPU_MILLI,
    COLUMN_COUNT,
} Column;

static const char *const COLUMNS[COLUMN_COUNT + 1] = {
    "submit",     "duration",    "job",      "gpus",       "gpu_type",
    "nodes",      "cpus",        "memory",   "time_limit", "partition",
    "constraint", "reservation", "priority", "user",       "gpu_milli",
};

typedef struct {
    Table table;
    VECTOR(Column) columns; /* by field; COLUMN_COUNT for one that is passed over */
    size_t least_fields;
    bool has_rows;
} Csv;

/* One row's values that do not go straight into its job. */
typedef struct {
    PlainRequest request;
    Span name;
    bool is_dated;
} Row;

static Column find_column(Span field)
{
    Column column = 0;
    while (column < COLUMN_COUNT && !table_field_is(field, COLUMNS[column]))
        column++;
    return column;
}

static bool has_column(const Csv *csv, Column column)
{
    for (size_t i = 0; i < csv->columns.count; i++)
        if (csv->columns.items[i] == column)
            return true;
    return false;
}

static bool add_column(Csv *csv, Loader *loader, Span name, Text *unknown)
{
    Column column = find_column(name);
    if (column != COLUMN_COUNT && has_column(csv, column))
        return FAIL(loader->error, csv->table.place,
                    "the column '%s' is there twice; remove or rename one", COLUMNS[column]);
    if (column == COLUMN_COUNT && name.length > 0) {
        Suggestion suggestion = {.typed = name};
        for (Column known = 0; known < COLUMN_COUNT; known++)
            suggestion_consider(&suggestion, COLUMNS[known]);
        text_printf(unknown, "%s'%.*s'", unknown->length > 0 ? ", " : "", SPAN_ARGS(name));
        if (suggestion.nearest && suggestion.distance <= 2)
            text_printf(unknown, " (not '%s')", suggestion.nearest);
    }
    if (name.length > 0)
        csv->least_fields = csv->columns.count + 1;
    return VECTOR_PUSH(loader->arena, &csv->columns, column);
}

static bool read_header(Csv *csv, TraceReader *reader, Text *unknown)
{
    Loader *loader = &reader->loader;
    Table *table = &csv->table;
    table->place = (Place){reader->trace->file.path, 1};
    if (reader->trace->columns) {
        Span rest = span_of(reader->trace->columns);
        for (Span name; span_split(&rest, ",", &name);)
            if (!add_column(csv, loader, span_trim(name), unknown))
                return false;
        return true;
    }
    RowResult result = table_next(table);
    if (result == ROW_END)
        return FAIL(loader->error, table->place,
                    "the trace is empty; it needs a header with 'submit' and 'duration'");
    for (size_t i = 0; result == ROW_READ && i < table->fields.count; i++)
        if (!add_column(csv, loader, table->fields.items[i], unknown))
            return false;
    return result == ROW_READ;
}

static TableHeader find_header(const Trace *trace)
{
    if (!trace->columns)
        return table_find_header(trace->file.text, COLUMNS);
    Span text = trace->file.text;
    Span line = span_of("");
    span_next_line(&text, &line);
    const char *delimiter = "\t;|,";
    while (delimiter[1] != '\0' && !memchr(line.start, delimiter[0], line.length))
        delimiter++;
    return (TableHeader){.delimiter = delimiter[0]};
}

static bool open_csv(void *self, TraceReader *reader)
{
    Csv *csv = self;
    Loader *loader = &reader->loader;
    Text unknown = {0};
    bool ok = table_open(&csv->table, &reader->lines, loader, find_header(reader->trace)) &&
              read_header(csv, reader, &unknown);
    for (Column column = SUBMIT; ok && column <= DURATION; column++)
        ok =
            has_column(csv, column) || FAIL(loader->error, csv->table.place,
                                            "the trace has no column '%s'; rename one, or for a "
                                            "file with no header list them all in workload.columns",
                                            COLUMNS[column]);
    ok = ok && (unknown.length == 0 ||
                NOTE(loader, csv->table.place, "unknown columns are passed over: %s",
                     text_string(&unknown)));
    return text_free(&unknown) && ok;
}

static bool parse_u32(Span field, uint32_t *count)
{
    int64_t number = 0;
    bool is_count = parse_count(field, MAX_COUNT, &number);
    *count = (uint32_t)number;
    return is_count;
}

static bool parse_cpus(Span field, PlainRequest *request)
{
    int64_t millicpus = 0;
    bool is_amount = parse_scaled(field, MILLI, (int64_t)MAX_COUNT * MILLI, &millicpus);
    plain_set_millicpus(request, millicpus);
    return is_amount;
}

static bool parse_limit(Span field, Time *limit)
{
    if (!parse_time(field, limit) && !span_is(field, "unlimited") && !span_is(field, "infinite"))
        return false;
    *limit = *limit == 0 ? NEVER : *limit;
    return true;
}

/* Returns NULL, or what the field should have been. */
static const char *read_number(Column column, Span field, JobSpec *job, Row *row)
{
    static const char TIME[] = "seconds from 0 up, or a time such as 1h30m";
    static const char COUNT[] = "a whole number from 0 to 100000000";
    switch (column) {
    case SUBMIT:
        row->is_dated = !parse_time(field, &job->submit);
        return !row->is_dated || parse_date(field, &job->submit)
                   ? NULL
                   : "seconds from 0 up, or a date such as 2026-03-01 08:00:00";
    case DURATION:
        return parse_time(field, &job->duration) ? NULL : TIME;
    case TIME_LIMIT:
        return parse_limit(field, &job->amounts.time_limit) ? NULL : TIME;
    case GPUS:
        return parse_u32(field, &row->request.gpus) ? NULL : COUNT;
    case NODES:
        return parse_u32(field, &row->request.nodes) ? NULL : COUNT;
    case CPUS:
        return parse_cpus(field, &row->request) ? NULL : "a number from 0 to 100000000";
    case GPU_MILLI:
        return parse_u32(field, &row->request.gpu_milli) && row->request.gpu_milli <= MILLI
                   ? NULL
                   : "a whole number from 0 to 1000";
    case MEMORY:
        return parse_memory(field, &job->amounts.memory) ? NULL
                                                         : "MiB from 0 up, or a size such as 64G";
    default:
        return parse_count(field, MAX_PRIORITY, &job->amounts.priority)
                   ? NULL
                   : "a whole number from 0 to 4294967295";
    }
}

static const char **string_of(Column column, JobSpec *job, Row *row)
{
    switch (column) {
    case GPU_TYPE:
        return &row->request.gpu_type;
    case PARTITION:
        return &row->request.partition;
    case CONSTRAINT:
        return &row->request.constraint;
    case RESERVATION:
        return &row->request.reservation;
    case USER:
        return &job->user;
    default:
        return NULL;
    }
}

static RowResult read_field(Csv *csv, TraceReader *reader, Column column, Span field, Row *row)
{
    if (column == JOB && span_equals(field, "Total"))
        return trace_bad_field(reader, csv->table.place, COLUMNS[column], field,
                               "a job's name, not a spreadsheet's sum");
    if (column == JOB)
        row->name = field;
    if (column == JOB || column == COLUMN_COUNT || (field.length == 0 && column > DURATION))
        return ROW_READ;
    const char **string = string_of(column, &reader->job, row);
    if (string)
        return request_set_string(&reader->requests, string, field) ? ROW_READ : ROW_FAILED;
    char buffer[64];
    Span number = field;
    const char *wanted = !table_number(&csv->table, &number, &buffer)
                             ? "written without a point that may set off thousands"
                             : read_number(column, number, &reader->job, row);
    return wanted ? trace_bad_field(reader, csv->table.place, COLUMNS[column], field, wanted)
                  : ROW_READ;
}

static RowResult check_width(const Csv *csv, TraceReader *reader)
{
    size_t fields = csv->table.fields.count;
    while (fields > csv->least_fields && csv->table.fields.items[fields - 1].length == 0)
        fields--;
    if (fields >= csv->least_fields && fields <= csv->columns.count)
        return ROW_READ;
    error_set(reader->loader.error, FAULT_INPUT, csv->table.place,
              "the row has %zu fields, but the header has %zu", fields, csv->least_fields);
    return ROW_BAD;
}

static RowResult read_csv(void *self, TraceReader *reader)
{
    Csv *csv = self;
    Row row = {0};
    RowResult result = table_next(&csv->table);
    result = result == ROW_READ ? check_width(csv, reader) : result;
    for (size_t i = 0; result == ROW_READ && i < csv->least_fields; i++)
        result = read_field(csv, reader, csv->columns.items[i], csv->table.fields.items[i], &row);
    if (result != ROW_READ)
        return result;
    if (csv->has_rows && row.is_dated != reader->is_dated) {
        error_set(reader->loader.error, FAULT_INPUT, csv->table.place,
                  "submit is a date in some rows and seconds in others");
        return ROW_BAD;
    }
    const char *wanted = plain_settle_gpu_milli(&row.request);
    if (wanted) {
        error_set(reader->loader.error, FAULT_INPUT, csv->table.place, "gpu_milli must be %s",
                  wanted);
        return ROW_BAD;
    }
    csv->has_rows = true;
    reader->is_dated = row.is_dated;
    row.request.has_memory = reader->job.amounts.memory > 0;
    reader->job.request = request_from_plain(&reader->requests, &row.request);
    return trace_name_job(reader, row.name);
}

static void close_csv(void *self)
{
    table_close(&((Csv *)self)->table);
}

const TraceFormat TRACE_CSV_FORMAT = {
    .self_size = sizeof(Csv), .open = open_csv, .read = read_csv, .close = close_csv};
