/*
 * Each row of a trace gives a job within the limits, or is counted as skipped, and skipping bad
 * rows changes nothing in a trace that has none. A file's format is found from its content, so
 * these targets differ only in which formats they go on with.
 */
#include "tests/fuzz/trial.h"

extern const TraceFormat SACCT_JSON_FORMAT, SACCT_TEXT_FORMAT, SWF_FORMAT, TRACE_CSV_FORMAT,
    OPENB_PODS_FORMAT;

static void check_job(const JobSpec *job)
{
    HOLDS(job->name && job->name[0] != '\0' && job->request);
    HOLDS(job->submit >= -MAX_TIME && job->submit <= MAX_TIME); /* a date may be before 1970 */
    HOLDS(job->duration == NEVER || (job->duration >= 0 && job->duration <= 2 * MAX_TIME));
    HOLDS(job->amounts.time_limit >= 0 && job->recording.held >= 0);
    HOLDS(job->amounts.memory >= 0 && job->amounts.memory <= MAX_MEMORY);
}

/* Returns how many jobs there are, or -1 for an error. */
static int64_t read_jobs(Fuzz *fuzz, const Trace *trace)
{
    TraceReader reader;
    int64_t jobs = 0;
    *fuzz->loader.error = (Error)ERROR_INIT;
    bool ok = trace_open(&reader, trace, &fuzz->loader);
    for (JobSpec *job = NULL; ok && (ok = trace_next(&reader, &job)) && job; jobs++)
        check_job(job);
    trace_close(&reader);
    if (!fuzz_outcome(fuzz, ok))
        return -1;
    int64_t skipped = 0;
    for (size_t i = 0; i < reader.skipped.count; i++)
        skipped += reader.skipped.items[i].rows;
    HOLDS(jobs + skipped == reader.rows);
    return jobs;
}

/* A form feed stands for a blank line so long that the file is streamed, and refilled after it. */
static const char *write_trace(Fuzz *fuzz)
{
    enum { BLOCK = 1U << 16U, BEFORE_REFILL = 8 };
    Span rest = fuzz->input;
    const char *feed = memchr(rest.start, '\f', rest.length);
    Text text = {0};
    if (feed && feed - rest.start < BLOCK - BEFORE_REFILL) {
        text_add_bytes(&text, rest.start, (size_t)(feed - rest.start));
        rest = span_after(rest, text.length + 1);
        HOLDS(text_reserve(&text, BLOCK));
        memset(text.bytes + text.length, ' ', BLOCK - text.length);
        text.length = BLOCK - BEFORE_REFILL;
        text_add(&text, "\n");
    }
    text_add_bytes(&text, rest.start, rest.length);
    const char *path = fuzz_write(fuzz, "trace", (Span){text_string(&text), text.length});
    HOLDS(text_free(&text));
    return path;
}

static void read_trace(Fuzz *fuzz, const TraceFormat *format, const TraceFormat *other)
{
    const char *path = write_trace(fuzz);
    Trace trace = {.cluster = &trial_sample()->cluster};
    if (!fuzz_outcome(fuzz, trace_load(&trace, &fuzz->loader, NOWHERE, path)) ||
        (trace.format != format && trace.format != other))
        return;
    int64_t jobs = read_jobs(fuzz, &trace);
    trace.skips_bad_rows = true;
    int64_t good_jobs = read_jobs(fuzz, &trace);
    HOLDS(jobs < 0 || good_jobs == jobs);
}

void fuzz_csv(Fuzz *fuzz)
{
    read_trace(fuzz, &TRACE_CSV_FORMAT, &OPENB_PODS_FORMAT);
}

void fuzz_sacct(Fuzz *fuzz)
{
    read_trace(fuzz, &SACCT_TEXT_FORMAT, &SACCT_JSON_FORMAT);
}

void fuzz_swf(Fuzz *fuzz)
{
    read_trace(fuzz, &SWF_FORMAT, NULL);
}
