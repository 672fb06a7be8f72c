/* sacct --json. A month of it is gigabytes, so jobs are cut out of the stream and parsed singly. */
#include "sim/input/json_file.h"
#include "sim/input/sacct/job.h"

typedef struct {
    Ledger ledger;
    Span block; /* read, and not yet scanned */
    uint32_t line;
    int64_t depth;
    bool is_in_string, is_escaped, is_in_jobs, has_jobs;
    Text key; /* the last string at the top level */
    Text job;
    Place place; /* of the job */
    Text fields[SACCT_UNREAD];
} SacctJson;

static const struct {
    SacctColumn column;
    const char *object, *key;
} PATHS[] = {
    {SACCT_JOB_ID_RAW, NULL, "job_id"},
    {SACCT_USER, NULL, "user"},
    {SACCT_PARTITION, NULL, "partition"},
    {SACCT_SUBMIT, "time", "submission"},
    {SACCT_ELIGIBLE, "time", "eligible"},
    {SACCT_START, "time", "start"},
    {SACCT_END, "time", "end"},
    {SACCT_ELAPSED_RAW, "time", "elapsed"},
    {SACCT_LIMIT_RAW, "time", "limit"},
    {SACCT_NODES, NULL, "allocation_nodes"},
    {SACCT_REQ_CPUS, "required", "CPUs"},
    {SACCT_REQ_TRES, "tres", "requested"},
    {SACCT_ALLOC_TRES, "tres", "allocated"},
    {SACCT_NODE_LIST, NULL, "nodes"},
    {SACCT_CONSTRAINTS, NULL, "constraints"},
    {SACCT_RESERVATION, "reservation", "name"},
    {SACCT_STATE, "state", "current"},
    {SACCT_SUBMIT_LINE, NULL, "submit_line"},
};

static bool recognises(const Trace *trace)
{
    Span text = span_trim(trace->file.text);
    return span_take(&text, "{");
}

static const json_t *member(const json_t *job, const char *object, const char *key)
{
    return json_unwrap(json_object_get(object ? json_object_get(job, object) : job, key));
}

/* Writes a value as the text form has it. */
static void add_value(Text *text, const json_t *value)
{
    if (!json_is_array(value))
        text_add_json_scalar(text, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i);
        text_add(text, i > 0 ? "," : "");
        text_add_json_scalar(text, json_is_object(item) ? member(item, NULL, "type") : item);
        if (!json_is_object(item))
            continue;
        text_add(text, json_string_length(member(item, NULL, "name")) > 0 ? "/" : "");
        text_add_json_scalar(text, member(item, NULL, "name"));
        text_add(text, "=");
        text_add_json_scalar(text, member(item, NULL, "count"));
    }
}

static void add_id(Text *text, const json_t *job)
{
    bool is_part = json_number_value(member(job, "het", "job_id")) > 0;
    const char *group = is_part ? "het" : "array";
    const json_t *index = member(job, group, is_part ? "job_offset" : "task_id");
    bool is_member = index && json_number_value(member(job, group, "job_id")) > 0;
    text_add_json_scalar(text, member(job, is_member ? group : NULL, "job_id"));
    if (is_member) {
        text_add(text, is_part ? "+" : "_");
        text_add_json_scalar(text, index);
    }
}

static RowResult read_job(SacctJson *json, TraceReader *reader)
{
    Error *error = reader->loader.error;
    json_t *job = json_parse(json->place, (Span){json->job.bytes, json->job.length}, 0, error);
    if (!job)
        return error->fault == FAULT_INPUT ? ROW_BAD : ROW_FAILED;
    Account account = {.place = json->place};
    bool ok = true;
    for (size_t i = 0; i <= COUNT_OF(PATHS); i++) {
        SacctColumn column = i < COUNT_OF(PATHS) ? PATHS[i].column : SACCT_JOB_ID;
        Text *field = &json->fields[column];
        text_clear(field);
        if (column == SACCT_JOB_ID)
            add_id(field, job);
        else
            add_value(field, member(job, PATHS[i].object, PATHS[i].key));
        account.fields[column] = span_of(text_string(field));
        ok = ok && !field->failed;
    }
    json_decref(job);
    return ok ? sacct_make_job(&json->ledger, reader, &account) : ROW_FAILED;
}

static void scan_string(SacctJson *json, char c)
{
    json->is_in_string = json->is_escaped || c != '"';
    json->is_escaped = !json->is_escaped && c == '\\';
    if (json->is_in_string && json->depth == 1 && json->key.length < sizeof "jobs")
        text_add_bytes(&json->key, &c, 1);
}

/* Follows strings and nesting. Returns whether the character belongs to an item of "jobs". */
static bool scan(SacctJson *json, char c)
{
    int64_t depth = json->depth;
    json->line += c == '\n';
    if (json->is_in_string) {
        scan_string(json, c);
    } else if (c == '"') {
        json->is_in_string = true;
        text_clear(&json->key);
    } else if (c == '{' || c == '[') {
        if (json->depth++ == 1)
            json->is_in_jobs = c == '[' && strcmp(text_string(&json->key), "jobs") == 0;
        json->has_jobs |= json->is_in_jobs;
    } else if (c == '}' || c == ']') {
        json->depth--;
    }
    return json->is_in_jobs && max_i64(depth, json->depth) > 2;
}

static RowResult finish(const SacctJson *json, TraceReader *reader)
{
    Place place = {reader->trace->file.path, json->has_jobs ? json->line + 1 : 1};
    if (json->has_jobs && json->depth == 0)
        return ROW_END;
    error_set(reader->loader.error, FAULT_INPUT, place, "%s",
              json->has_jobs
                  ? "the JSON is cut short, or its brackets do not match; run sacct again"
                  : "this JSON has no array 'jobs'; give the output of sacct --json");
    return ROW_FAILED;
}

static RowResult read_json(void *self, TraceReader *reader)
{
    SacctJson *json = self;
    text_clear(&json->job);
    while (json->job.length <= MAX_SACCT_JOB) {
        if (json->block.length == 0 &&
            !lines_next_block(&reader->lines, &json->block, reader->loader.error))
            return ROW_FAILED;
        if (json->block.length == 0)
            return finish(json, reader);
        Span part = {0};
        bool is_complete = false;
        for (; !is_complete && json->block.length > 0; json->block.start++, json->block.length--) {
            if (!scan(json, json->block.start[0]))
                continue;
            if (json->job.length + part.length == 0)
                json->place = (Place){reader->trace->file.path, json->line + 1};
            part = (Span){part.start ? part.start : json->block.start, part.length + 1};
            is_complete = json->depth == 2;
        }
        if (part.start)
            text_add_bytes(&json->job, part.start, part.length);
        if (json->job.failed || json->key.failed)
            return ROW_FAILED;
        if (is_complete)
            return read_job(json, reader);
    }
    error_set(reader->loader.error, FAULT_INPUT, json->place,
              "the job takes over %u MiB; leave out its steps with sacct -X", MAX_SACCT_JOB >> 20U);
    return ROW_FAILED;
}

static void close_json(void *self)
{
    SacctJson *json = self;
    text_free(&json->key);
    text_free(&json->job);
    for (size_t i = 0; i < COUNT_OF(json->fields); i++)
        text_free(&json->fields[i]);
}

const TraceFormat SACCT_JSON_FORMAT = {.recognises = recognises,
                                       .self_size = sizeof(SacctJson),
                                       .read = read_json,
                                       .close = close_json};
