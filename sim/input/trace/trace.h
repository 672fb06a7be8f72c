/* Reads the jobs of a trace, whose format is recognised from its content. */
#ifndef CHUNKSIM_SIM_INPUT_TRACE_TRACE_H
#define CHUNKSIM_SIM_INPUT_TRACE_TRACE_H

#include "sim/core/workload.h"
#include "sim/input/spelling.h"
#include "sim/input/toml.h"

typedef struct TraceFormat TraceFormat;

/* A trace as a scenario names it. */
typedef struct {
    InputFile file;
    const TraceFormat *format; /* NULL if there is no trace */
    const char *columns;       /* for a file with no header, or NULL */
    const Value *own_names;    /* a table of what a CSV's header calls our columns, or NULL */
    DateForm dates;
    const Cluster *cluster; /* that it is replayed on */
    bool skips_bad_rows;
    bool is_timeless; /* its jobs only fill the cluster, so they need no times */
} Trace;

typedef struct {
    const char *cause;
    int64_t rows;
} SkippedRows;

/* A request that was met lately. Most rows ask for what one shortly before them did. */
typedef struct {
    PlainRequest plain;
    const Request *request;
} RecentRequest;

enum { RECENT_REQUESTS = 256 };

/* One reading of a trace, from its start. It must not move once it is open. */
typedef struct {
    const Trace *trace;
    Loader loader;
    Error row_error; /* where `loader` complains, since a bad row need not be fatal */
    Error *error;
    Lines lines;
    RequestTable requests;
    RecentRequest *recent; /* RECENT_REQUESTS of them */
    Spelling spelling;     /* a format with columns begins it again, with its header */
    void *self;            /* the format's */
    JobSpec blank_job;     /* is quicker to copy than a job is to clear */

    /* The format sets these for each row. */
    JobSpec job;
    Text name;
    bool is_dated; /* its submit time is a date, not a count of seconds */
    const char *skip_cause;

    int64_t rows;
    VECTOR(SkippedRows) skipped;
} TraceReader;

struct TraceFormat {
    bool (*recognises)(const Trace *trace);
    size_t self_size;
    bool (*open)(void *self, TraceReader *reader); /* may be NULL, as may close */
    RowResult (*read)(void *self, TraceReader *reader);
    void (*close)(void *self);
};

/* Reads the keys of a scenario's workload that say how to read its trace. */
bool trace_read_keys(Trace *trace, Loader *loader, const Value *workload);

/* Opens the file and recognises its format. Read its keys first. */
bool trace_load(Trace *trace, Loader *loader, Place named_at, const char *path);

/* Starts a reading. Call trace_close() whether or not it succeeds. */
bool trace_open(TraceReader *reader, const Trace *trace, const Loader *loader);

/* Sets `*job` to the next job in file order, valid until the next call, or to NULL at the end. */
bool trace_next(TraceReader *reader, JobSpec **job);

/* Counts a row that gives no job. `cause` must last. False when memory runs out. */
bool trace_count_skipped(TraceReader *reader, const char *cause);

/* Ends a reading, whose counts stay. The reader may be zeroed. */
void trace_close(TraceReader *reader);

/* For formats: the shared request that means the same. NULL when memory runs out. */
const Request *trace_request(TraceReader *reader, const PlainRequest *plain);

/* For formats: names the current row's job; by the row's number if `name` is empty. */
RowResult trace_name_job(TraceReader *reader, Span name);

/* For formats: fails the row because of one of its fields. */
RowResult trace_bad_field(TraceReader *reader, Place place, const char *column, Span field,
                          const char *wanted);

#endif
