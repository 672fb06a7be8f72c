/* chunksim's own trace format: a row for each job, under a header. */
#include <string.h>

#include "model/base/suggest.h"
#include "model/base/units.h"
#include "sim/input/trace/trace.h"
#include "sim/input/values.h"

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
    const char *names[COLUMN_COUNT + 1]; /* of the columns, in this file */
    VECTOR(Column) columns;              /* by field; COLUMN_COUNT for one that is passed over */
    size_t least_fields;
    bool has_rows, has_short_clock;
} Csv;

/* One row's values that do not go straight into its job. */
typedef struct {
    PlainRequest request;
    Span name;
    bool is_dated;
} Row;

static bool name_columns(Csv *csv, Loader *loader, const Value *own_names)
{
    if (!read_keys(loader, own_names, COLUMNS, NULL))
        return false;
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const Value *own = value_get(own_names, COLUMNS[column]);
        csv->names[column] = COLUMNS[column];
        if (!read_string(loader, own, &csv->names[column]))
            return false;
        if (table_field_is(span_of(""), csv->names[column]))
            return value_must_be(loader, own, "the name of a column");
    }
    return true;
}

static bool is_renamed(const Csv *csv, Column column)
{
    return csv->names[column] != COLUMNS[column];
}

/* A name that the user gave to one column is no longer that of another. */
static Column find_column(const Csv *csv, Span field)
{
    Column found = COLUMN_COUNT;
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (table_field_is(field, csv->names[column]) &&
            (found == COLUMN_COUNT || is_renamed(csv, column)))
            found = column;
    return found;
}

static Holding holding_of(Column column)
{
    static const Holding HOLDINGS[COLUMN_COUNT + 1] = {
        [SUBMIT] = HOLDS_DATES,  [DURATION] = HOLDS_NUMBERS, [TIME_LIMIT] = HOLDS_NUMBERS,
        [CPUS] = HOLDS_NUMBERS,  [GPUS] = HOLDS_COUNTS,      [NODES] = HOLDS_COUNTS,
        [MEMORY] = HOLDS_COUNTS, [PRIORITY] = HOLDS_COUNTS,  [GPU_MILLI] = HOLDS_COUNTS};
    return HOLDINGS[column];
}

static bool has_column(const Csv *csv, Column column)
{
    for (size_t i = 0; i < csv->columns.count; i++)
        if (csv->columns.items[i] == column)
            return true;
    return false;
}

static bool add_column(Csv *csv, TraceReader *reader, Span name, Text *unknown)
{
    Loader *loader = &reader->loader;
    Column column = find_column(csv, name);
    if (column != COLUMN_COUNT && has_column(csv, column))
        return FAIL(loader->error, csv->table.place,
                    "the column '%s' is there twice; remove or rename one", csv->names[column]);
    if (column == COLUMN_COUNT && name.length > 0) {
        Suggestion suggestion = {.typed = name};
        for (Column known = 0; known < COLUMN_COUNT; known++)
            suggestion_consider(&suggestion, COLUMNS[known]);
        text_printf(unknown, "%s'%.*s'", unknown->length > 0 ? ", " : "", SPAN_ARGS(name));
        if (suggestion.nearest && suggestion.distance <= 2 && !reader->trace->own_names)
            text_printf(unknown, " (not '%s')", suggestion.nearest);
    }
    if (name.length > 0)
        csv->least_fields = csv->columns.count + 1;
    return VECTOR_PUSH(loader->arena, &csv->columns, column) &&
           spelling_add_column(&reader->spelling, holding_of(column));
}

static bool read_header(Csv *csv, TraceReader *reader, Text *unknown)
{
    Loader *loader = &reader->loader;
    Table *table = &csv->table;
    table->place = (Place){reader->trace->file.path, 1};
    if (reader->trace->columns) {
        Span rest = span_of(reader->trace->columns);
        for (Span name; span_split(&rest, ",", &name);)
            if (!add_column(csv, reader, span_trim(name), unknown))
                return false;
        return true;
    }
    RowResult result = table_next(table);
    if (result == ROW_END)
        return FAIL(loader->error, table->place,
                    "the trace is empty; it needs a header with 'submit' and 'duration'");
    for (size_t i = 0; result == ROW_READ && i < table->fields.count; i++)
        if (!add_column(csv, reader, table->fields.items[i], unknown))
            return false;
    return result == ROW_READ;
}

static TableHeader find_header(const Csv *csv, const Trace *trace)
{
    TableHeader header =
        trace->columns ? (TableHeader){0} : table_find_header(trace->file.text, csv->names);
    if (header.line > 0)
        return header;
    Span text = trace->file.text;
    Span line = span_of("");
    span_next_line(&text, &line);
    const char *delimiter = "\t;|,";
    while (delimiter[1] != '\0' && !memchr(line.start, delimiter[0], line.length))
        delimiter++;
    return (TableHeader){.delimiter = delimiter[0]};
}

static bool check_column(const Csv *csv, Loader *loader, Column column, const Text *unknown)
{
    if (has_column(csv, column) || (column > DURATION && !is_renamed(csv, column)))
        return true;
    return FAIL(loader->error, csv->table.place,
                "the trace has no column '%.200s'%s%.600s; say which it is with --column %s=NAME, "
                "or columns = { %s = \"NAME\" } under [workload]; for a file with no header, list "
                "them all in workload.columns",
                csv->names[column], unknown->length > 0 ? ", but has " : "", text_string(unknown),
                COLUMNS[column], COLUMNS[column]);
}

static bool open_csv(void *self, TraceReader *reader)
{
    Csv *csv = self;
    Loader *loader = &reader->loader;
    if (!name_columns(csv, loader, reader->trace->own_names))
        return false;
    Text unknown = {0};
    reader->spelling.header = find_header(csv, reader->trace);
    bool ok = table_open(&csv->table, &reader->lines, loader, reader->spelling.header) &&
              read_header(csv, reader, &unknown);
    for (Column column = 0; ok && column < COLUMN_COUNT; column++)
        ok = check_column(csv, loader, column, &unknown);
    ok = ok && (unknown.length == 0 ||
                NOTE(loader, csv->table.place, "unknown columns are passed over: %s",
                     text_string(&unknown)));
    return text_free(&unknown) && ok;
}

/* How the numbers of a column are read, into units of which `scale` make one. */
typedef struct {
    int64_t scale, most;                      /* `most` is in whole ones */
    bool (*parse)(Span text, int64_t *value); /* NULL for whole numbers */
    const char *wanted;
} Measure;

static bool parse_millicpus(Span text, int64_t *millicpus)
{
    return parse_scaled(text, MILLI, (int64_t)MAX_COUNT * MILLI, millicpus);
}

static bool parse_limit(Span text, Time *limit)
{
    *limit = NEVER;
    return parse_time(text, limit) || span_is(text, "unlimited") || span_is(text, "infinite");
}

#define WANTED_TIME "seconds from 0 to 1e11, or a time such as 1h30m"
#define WANTED_COUNT "a whole number from 0 to 100000000"

static const Measure MEASURES[COLUMN_COUNT + 1] = {
    [SUBMIT] = {SECOND, MAX_TIME / SECOND, parse_time,
                "seconds from 0 to 1e11, or a date such as 2026-03-01 08:00:00"},
    [DURATION] = {SECOND, MAX_TIME / SECOND, parse_time, WANTED_TIME},
    [TIME_LIMIT] = {SECOND, MAX_TIME / SECOND, parse_limit, WANTED_TIME},
    [GPUS] = {1, MAX_COUNT, NULL, WANTED_COUNT},
    [NODES] = {1, MAX_COUNT, NULL, WANTED_COUNT},
    [CPUS] = {MILLI, MAX_COUNT, parse_millicpus, "a number from 0 to 100000000"},
    [GPU_MILLI] = {1, MILLI, NULL, "a whole number from 0 to 1000"},
    [MEMORY] = {1, MAX_MEMORY, parse_memory, "MiB from 0 up, or a size such as 64G, up to 64P"},
    [PRIORITY] = {1, MAX_PRIORITY, NULL, "a whole number from 0 to 4294967295"},
};

/* "1:30" is a minute and a half to Slurm, but an hour and a half to a spreadsheet. */
static bool note_short_clock(Csv *csv, const TableCell *cell)
{
    Span rest = cell->text;
    span_take_while(&rest, is_digit);
    if (csv->has_short_clock || rest.length != strlen(":30") || rest.start[0] != ':')
        return true;
    csv->has_short_clock = true;
    return NOTE(csv->table.loader, cell->place,
                "%s '%.*s' and its like are taken as minutes and seconds; write hours as H:MM:SS",
                cell->column, SPAN_ARGS(cell->text));
}

/* Reads any number that is more than digits, and any that may be a date. */
static RowResult read_spelled(Csv *csv, Spelling *spelling, Column column, Span field, Row *row,
                              int64_t *value)
{
    const Measure *measure = &MEASURES[column];
    TableCell cell = {csv->table.place, csv->names[column], field};
    RowResult result = column == SUBMIT ? spelling_read_date(spelling, &cell, value) : ROW_READ;
    if (result != ROW_READ || (column == SUBMIT && (row->is_dated = *value != NEVER)))
        return result;
    if (!note_short_clock(csv, &cell))
        return ROW_FAILED;
    PlainNumber plain;
    result = spelling_read_number(spelling, &cell, plain, &field);
    if (result != ROW_READ ||
        (measure->parse ? measure->parse(field, value) : parse_count(field, measure->most, value)))
        return result;
    return row_bad_field(spelling->loader->error, cell.place, cell.column, cell.text,
                         measure->wanted);
}

static void set_number(Column column, int64_t value, JobSpec *job, Row *row)
{
    switch (column) {
    case SUBMIT:
        job->submit = value;
        break;
    case DURATION:
        job->duration = value;
        break;
    case TIME_LIMIT:
        job->amounts.time_limit = value == 0 ? NEVER : value;
        job->is_unlimited = value == NEVER;
        break;
    case GPUS:
        row->request.gpus = (uint32_t)value;
        break;
    case NODES:
        row->request.nodes = (uint32_t)value;
        break;
    case CPUS:
        plain_set_millicpus(&row->request, value);
        break;
    case GPU_MILLI:
        row->request.gpu_milli = (uint32_t)value;
        break;
    case MEMORY:
        job->amounts.memory = value;
        break;
    default:
        job->amounts.priority = value;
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

static RowResult read_text(Csv *csv, TraceReader *reader, Column column, Span field, Row *row)
{
    if (column == JOB) {
        row->name = field;
        return field.length > 0 && field.start[0] == 'T' && span_equals(field, "Total")
                   ? trace_bad_field(reader, csv->table.place, csv->names[column], field,
                                     "a job's name, not a spreadsheet's sum")
                   : ROW_READ;
    }
    const char **string = string_of(column, &reader->job, row);
    return !string || request_set_string(&reader->requests, string, field) ? ROW_READ : ROW_FAILED;
}

/* Reads a number as programs write it, if the file's spelling leaves no doubt about it. */
static inline bool read_plain(const Spelling *spelling, Column column, Span field, int64_t *value)
{
    const Measure *measure = &MEASURES[column];
    if (column == SUBMIT && !spelling_has_seconds(spelling))
        return false;
    if (measure->scale == MILLI && spelling_has_points(spelling) &&
        parse_thousandths(field, measure->most, value))
        return true;
    if (!parse_digits(field, measure->most, value))
        return false;
    *value *= measure->scale;
    return true;
}

static RowResult read_field(Csv *csv, TraceReader *reader, Column column, Span field, Row *row)
{
    if (!MEASURES[column].wanted)
        return read_text(csv, reader, column, field, row);
    int64_t value = 0;
    if (read_plain(&reader->spelling, column, field, &value)) {
        set_number(column, value, &reader->job, row);
        return ROW_READ;
    }
    if (field.length == 0 && column > DURATION)
        return ROW_READ;
    int64_t spelled = 0;
    RowResult result = read_spelled(csv, &reader->spelling, column, field, row, &spelled);
    if (result == ROW_READ)
        set_number(column, spelled, &reader->job, row);
    return result;
}

static RowResult check_width(const Csv *csv, TraceReader *reader)
{
    size_t fields = csv->table.fields.count;
    while (fields > csv->least_fields && csv->table.fields.items[fields - 1].length == 0)
        fields--;
    if (fields >= csv->least_fields && fields <= csv->columns.count)
        return ROW_READ;
    error_set(reader->loader.error, FAULT_INPUT, csv->table.place,
              "the row has %zu field%s, but the header has %zu", fields, plural_ending(fields),
              csv->least_fields);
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
    reader->job.request = trace_request(reader, &row.request);
    return trace_name_job(reader, row.name);
}

static void close_csv(void *self)
{
    table_close(&((Csv *)self)->table);
}

const TraceFormat TRACE_CSV_FORMAT = {
    .self_size = sizeof(Csv), .open = open_csv, .read = read_csv, .close = close_csv};
