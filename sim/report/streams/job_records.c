#include "sim/report/streams/job_records.h"

#include <string.h>

#include "model/base/hints.h"
#include "model/base/units.h"
#include "sim/core/job_life.h"
#include "sim/json/writing.h"

/* NULL when memory runs out. */
APART static const Span *make_labels(const Replay *replay, bool is_csv)
{
    Span *labels = ARENA_NEW(replay->arena, Span, replay->cluster->nodes.count);
    for (size_t node = 0; labels && node < replay->cluster->nodes.count; node++) {
        const char *name = replay->cluster->nodes.items[node].name;
        if (!is_csv) {
            Text label = {0};
            text_add(&label, "{\"node\": ");
            text_add_json_string(&label, name);
            text_add(&label, ", \"gpus\": [");
            name = text_keep(&label, replay->arena);
        }
        if (!name)
            return NULL;
        labels[node] = span_of(name);
    }
    return labels;
}

static inline void add_label(Text *text, const JobRecords *records, const Share *share)
{
    text_add_bytes(text, records->labels[share->node].start, records->labels[share->node].length);
}

/* The same as placement_json(). A tree for each job would cost more than its replay. */
static void add_json_placement(JobRecords *records, const Placement *placement)
{
    Text *text = &records->pending;
    for (uint32_t i = 0; i < placement->count; i++) {
        const Share *share = placement_share(placement, i);
        if (i > 0)
            text_add(text, ", ");
        add_label(text, records, share);
        if (share->gpu_count > 0)
            text_add_bits(text, share->gpus, placement->gpu_words, ", ");
        text_add(text, "], \"cpus\": ");
        text_add_thousandths(text, share->millicpus);
        if (share->gpu_milli > 0) {
            text_add(text, ", \"gpu_milli\": ");
            text_add_number(text, share->gpu_milli);
        }
        text_add(text, "}");
    }
}

static inline void add_json_word(Text *text, const char *lead, const char *word)
{
    text_add(text, lead);
    if (word)
        text_add_json_string(text, word);
    else
        text_add(text, "null");
}

static inline void add_json_time(Text *text, const char *lead, Time time)
{
    text_add(text, lead);
    if (time != NEVER)
        text_add_thousandths(text, time);
    else
        text_add(text, "null");
}

static void add_json_line(JobRecords *records, Replay *replay, const Job *job)
{
    Text *text = &records->pending;
    add_json_word(text, "{\"job\": ", job->spec.name);
    add_json_word(text, ", \"state\": ", job_state_name(job_shown_state(job)));
    add_json_word(text, ", \"reason\": ", reason_name(job_reason(replay, job)));
    add_json_word(text, ", \"rule\": ", rule_name(job->rule));
    add_json_time(text, ", \"submit\": ", job->spec.submit);
    add_json_time(text, ", \"start\": ", job_shown_start(job));
    add_json_time(text, ", \"end\": ", job->end);
    text_add(text, ", \"placement\": [");
    if (job_has_started(job))
        add_json_placement(records, &job->placement);
    text_add(text, "]}\n");
}

/*
 * A spreadsheet would run a cell that begins like a formula, so such a one gets an apostrophe. Some
 * begin a new cell after a semicolon or a tab, whatever the commas and quotes say.
 */
static void add_awkward_csv_field(Text *text, const char *field)
{
    bool needs_quotes = strpbrk(field, ",\"\r\n") != NULL;
    bool may_begin_cell = true;
    text_add(text, needs_quotes ? "\"" : "");
    for (const char *at = field; *at != '\0'; at++) {
        if (may_begin_cell && strchr(at == field ? "=+-@\t\r" : "=+-@", *at))
            text_add(text, "'");
        text_add_bytes(text, at, 1);
        text_add(text, *at == '"' ? "\"" : "");
        may_begin_cell = strchr(";\t\r\n", *at) || (may_begin_cell && strchr(" \"", *at));
    }
    text_add(text, needs_quotes ? "\"" : "");
}

static void add_csv_field(Text *text, const char *field)
{
    size_t length = strcspn(field, ",\";\t\r\n");
    if (field[length] == '\0' && !strchr(" =+-@", field[0]))
        text_add_bytes(text, field, length);
    else
        add_awkward_csv_field(text, field);
}

static void add_csv_word(Text *text, const char *word)
{
    if (word)
        text_add(text, word);
    text_add(text, ",");
}

static void add_csv_time(Text *text, Time time)
{
    if (time != NEVER)
        text_add_thousandths(text, time);
    text_add(text, ",");
}

static void add_csv_placement(JobRecords *records, const Placement *placement)
{
    text_clear(&records->field);
    for (uint32_t i = 0; i < placement->count; i++) {
        const Share *share = placement_share(placement, i);
        if (i > 0)
            text_add(&records->field, " ");
        add_label(&records->field, records, share);
        if (share->gpu_count == 0)
            continue;
        text_add(&records->field, ":");
        text_add_bits(&records->field, share->gpus, placement->gpu_words, "+");
    }
    text_add_number(&records->pending, placement->count);
    text_add(&records->pending, ",");
    text_add_thousandths(&records->pending, placement->gpu_milli);
    text_add(&records->pending, ",");
    text_add_thousandths(&records->pending, placement->millicpus);
    text_add(&records->pending, ",");
    add_csv_field(&records->pending, text_string(&records->field));
    records->pending.failed |= records->field.failed;
}

static void add_csv_header(JobRecords *records)
{
    if (records->is_csv && !records->has_header)
        text_add(&records->pending,
                 "job,state,reason,rule,submit,start,end,nodes,gpus,cpus,placement\n");
    records->has_header = true;
}

static void add_csv_line(JobRecords *records, Replay *replay, const Job *job)
{
    Text *text = &records->pending;
    add_csv_header(records);
    add_csv_field(text, job->spec.name);
    text_add(text, ",");
    add_csv_word(text, job_state_name(job_shown_state(job)));
    add_csv_word(text, reason_name(job_reason(replay, job)));
    add_csv_word(text, rule_name(job->rule));
    add_csv_time(text, job->spec.submit);
    add_csv_time(text, job_shown_start(job));
    add_csv_time(text, job->end);
    if (job_has_started(job))
        add_csv_placement(records, &job->placement);
    text_add(text, job_has_started(job) ? "\n" : ",,,\n");
}

static void record_job(void *self, Replay *replay, Job *job)
{
    JobRecords *records = self;
    if (!records->labels)
        records->labels = make_labels(replay, records->is_csv);
    if (!records->labels) {
        replay_require(replay, false);
        return;
    }
    if (records->is_csv)
        add_csv_line(records, replay, job);
    else
        add_json_line(records, replay, job);
    replay_require(replay, sink_flush_if_full(&records->sink, &records->pending, replay->error));
}

const Observer JOB_RECORDS_OBSERVER = {
    .at = {[JOB_RETIRED] = record_job, [STEP_RETIRED] = record_job}};

bool job_records_finish(JobRecords *records, Error *error)
{
    add_csv_header(records);
    return sink_flush(&records->sink, &records->pending, error);
}

void job_records_free(JobRecords *records)
{
    text_free(&records->pending);
    text_free(&records->field);
}
