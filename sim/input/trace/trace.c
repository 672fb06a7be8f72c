#include "sim/input/trace/trace.h"

#include <string.h>

#include "sim/input/values.h"

/* The first that recognises a file reads it. The last takes any. */
#define ALL_FORMATS(ROW)   \
    ROW(SACCT_JSON_FORMAT) \
    ROW(SWF_FORMAT)        \
    ROW(SACCT_TEXT_FORMAT) \
    ROW(OPENB_PODS_FORMAT) \
    ROW(TRACE_CSV_FORMAT)

#define DECLARATION(name) extern const TraceFormat name;
#define ADDRESS(name) &(name),
ALL_FORMATS(DECLARATION)
static const TraceFormat *const FORMATS[] = {ALL_FORMATS(ADDRESS)};

bool trace_read_keys(Trace *trace, Loader *loader, const Value *workload)
{
    const Value *columns = value_get(workload, "columns");
    uint32_t dates = DATES_UNSTATED;
    trace->own_names = columns && columns->kind == TOML_TABLE ? columns : NULL;
    bool ok = (trace->own_names || read_list(loader, columns, &trace->columns)) &&
              read_choice(loader, value_get(workload, "dates"), DATE_FORMS, &dates) &&
              read_boolean(loader, value_get(workload, "skip_bad_rows"), &trace->skips_bad_rows);
    trace->dates = dates;
    return ok;
}

bool trace_load(Trace *trace, Loader *loader, Place named_at, const char *path)
{
    if (!file_read(&trace->file, loader, named_at, path, FILE_STREAMED))
        return false;
    size_t format = trace->own_names ? COUNT_OF(FORMATS) - 1 : 0;
    while (format + 1 < COUNT_OF(FORMATS) && !FORMATS[format]->recognises(trace))
        format++;
    trace->format = FORMATS[format];
    return true;
}

static bool give_up(TraceReader *reader)
{
    *reader->error = reader->row_error;
    return false;
}

bool trace_open(TraceReader *reader, const Trace *trace, const Loader *loader)
{
    *reader = (TraceReader){
        .trace = trace,
        .loader = {loader->arena, loader->notes, &reader->row_error, NULL},
        .row_error = ERROR_INIT,
        .error = loader->error,
        .blank_job = {.amounts = AMOUNTS_UNSET, .watch = NONE},
        .requests = {.arena = loader->arena},
        .recent = ARENA_NEW(loader->arena, RecentRequest, RECENT_REQUESTS),
        .spelling = spelling_begin(&trace->file, (TableHeader){.delimiter = ','}, &reader->loader,
                                   trace->dates),
        .self = arena_alloc(loader->arena, 1, trace->format->self_size),
    };
    return (reader->self && reader->recent &&
            lines_open(&reader->lines, &trace->file, &reader->loader) &&
            (!trace->format->open || trace->format->open(reader->self, reader))) ||
           give_up(reader);
}

bool trace_count_skipped(TraceReader *reader, const char *cause)
{
    for (size_t i = 0; i < reader->skipped.count; i++) {
        if (span_equals(span_of(cause), reader->skipped.items[i].cause)) {
            reader->skipped.items[i].rows++;
            return true;
        }
    }
    return VECTOR_PUSH(reader->loader.arena, &reader->skipped, (SkippedRows){cause, 1});
}

static bool skip_bad_row(TraceReader *reader)
{
    if (!reader->trace->skips_bad_rows)
        return FAIL(reader->error, NOWHERE,
                    "%s; mend it, or pass over such rows with --skip-bad-rows",
                    reader->row_error.text);
    size_t causes = reader->skipped.count;
    bool ok = trace_count_skipped(reader, "malformed") &&
              (reader->skipped.count == causes ||
               NOTE(&reader->loader, NOWHERE, "%s; this is the first row skipped as malformed",
                    reader->row_error.text));
    reader->row_error = (Error)ERROR_INIT;
    return ok;
}

bool trace_next(TraceReader *reader, JobSpec **job)
{
    for (*job = NULL; !*job;) {
        reader->job = reader->blank_job;
        RowResult result = reader->trace->format->read(reader->self, reader);
        if (result == ROW_END || result == ROW_FAILED)
            return result == ROW_END || give_up(reader);
        reader->rows++;
        if (result == ROW_READ)
            *job = &reader->job;
        else if (!(result == ROW_BAD ? skip_bad_row(reader)
                                     : trace_count_skipped(reader, reader->skip_cause)))
            return false;
    }
    return true;
}

void trace_close(TraceReader *reader)
{
    if (reader->self && reader->trace->format->close)
        reader->trace->format->close(reader->self);
    reader->self = NULL;
    lines_close(&reader->lines);
    text_free(&reader->name);
}

const Request *trace_request(TraceReader *reader, const PlainRequest *plain)
{
    uint32_t mix = plain->tasks + plain->gpus + 17 * plain->cpus + 31 * plain->nodes;
    RecentRequest *recent = &reader->recent[mix % RECENT_REQUESTS];
    if (!recent->request || memcmp(&recent->plain, plain, sizeof *plain) != 0)
        *recent = (RecentRequest){*plain, request_from_plain(&reader->requests, plain)};
    return recent->request;
}

RowResult trace_name_job(TraceReader *reader, Span name)
{
    text_clear(&reader->name);
    if (name.length > 0)
        text_add_bytes(&reader->name, name.start, name.length);
    else
        text_add_number(&reader->name, (uint64_t)reader->rows + 1);
    reader->job.name = reader->name.bytes;
    return reader->name.failed || !reader->job.request ? ROW_FAILED : ROW_READ;
}

RowResult trace_bad_field(TraceReader *reader, Place place, const char *column, Span field,
                          const char *wanted)
{
    return row_bad_field(reader->loader.error, place, column, field, wanted);
}
