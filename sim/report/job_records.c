#include "sim/report/job_records.h"

#include <string.h>

#include "model/base/units.h"
#include "sim/core/job_life.h"
#include "sim/metrics/figures.h"

json_t *placement_json(const Placement *placement, const Cluster *cluster)
{
    json_t *shares = json_array();
    for (uint32_t i = 0; i < placement->count; i++) {
        const Share *share = placement_share(placement, i);
        json_t *gpus = json_bits(share->gpus, placement->gpu_words);
        json_t *record =
            json_pack("{sososo}", "node", json_text(cluster->nodes.items[share->node].name), "gpus",
                      gpus, "cpus", json_amount((double)share->millicpus / MILLI));
        if (record && share->gpu_milli > 0)
            record =
                json_if(record, figure_put(record, json_integer(share->gpu_milli), "gpu_milli"));
        shares = json_append(shares, record);
    }
    return shares;
}

static void add_json_line(Text *text, const Replay *replay, const Job *job)
{
    json_t *record = json_pack(
        "{sosssosososososo}", "job", json_text(job->spec.name), "state",
        job_state_name(job_shown_state(job)), "reason",
        json_text(reason_name(job_reason(replay, job))), "rule", json_text(rule_name(job->rule)),
        "submit", json_time(job->spec.submit), "start", json_time(job_shown_start(job)), "end",
        json_time(job->end), "placement",
        job_has_started(job) ? placement_json(&job->placement, replay->cluster) : json_array());
    text_add_json(text, record, false);
    text_add(text, "\n");
    json_decref(record);
}

/* A spreadsheet would run a field that begins like a formula, so such a one gets an apostrophe. */
static void add_csv_field(Text *text, const char *field)
{
    bool needs_quotes = field[strcspn(field, ",\"\r\n")] != '\0';
    text_add(text, needs_quotes ? "\"" : "");
    text_add(text, field[0] != '\0' && strchr("=+-@\t\r", field[0]) ? "'" : "");
    Span rest = span_of(field);
    for (Span piece; span_split(&rest, "\"", &piece);) {
        text_add_bytes(text, piece.start, piece.length);
        text_add(text, rest.start ? "\"\"" : "");
    }
    text_add(text, needs_quotes ? "\"" : "");
}

static void add_csv_time(Text *text, Time time)
{
    if (time != NEVER)
        text_add_thousandths(text, time);
    text_add(text, ",");
}

static void add_csv_placement(JobRecords *records, const Cluster *cluster,
                              const Placement *placement)
{
    int64_t millicpus = 0;
    text_clear(&records->field);
    for (uint32_t i = 0; i < placement->count; i++) {
        const Share *share = placement_share(placement, i);
        millicpus += share->millicpus;
        text_printf(&records->field, "%s%s%s", i > 0 ? " " : "",
                    cluster->nodes.items[share->node].name, share->gpu_count > 0 ? ":" : "");
        text_add_bits(&records->field, share->gpus, placement->gpu_words, "+");
    }
    text_printf(&records->pending, "%u,", placement->count);
    text_add_thousandths(&records->pending, placement->gpu_milli);
    text_add(&records->pending, ",");
    text_add_thousandths(&records->pending, millicpus);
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

static void add_csv_line(JobRecords *records, const Replay *replay, const Job *job)
{
    Text *text = &records->pending;
    const char *reason = reason_name(job_reason(replay, job));
    const char *rule = rule_name(job->rule);
    add_csv_header(records);
    add_csv_field(text, job->spec.name);
    text_printf(text, ",%s,%s,%s,", job_state_name(job_shown_state(job)), reason ? reason : "",
                rule ? rule : "");
    add_csv_time(text, job->spec.submit);
    add_csv_time(text, job_shown_start(job));
    add_csv_time(text, job->end);
    if (job_has_started(job))
        add_csv_placement(records, replay->cluster, &job->placement);
    text_add(text, job_has_started(job) ? "\n" : ",,,\n");
}

static void record_job(void *self, Replay *replay, Job *job)
{
    JobRecords *records = self;
    if (records->is_csv)
        add_csv_line(records, replay, job);
    else
        add_json_line(&records->pending, replay, job);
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
