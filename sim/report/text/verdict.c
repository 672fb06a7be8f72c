#include "sim/report/text/verdict.h"

#include <math.h>

#include "model/base/units.h"
#include "sim/core/job.h"
#include "sim/metrics/figures.h"
#include "sim/report/text/style.h"
#include "sim/report/text/summary.h"

/* Appends a sentence, or nothing if it has nothing to say. */
typedef void Sentence(Text *text, const json_t *report);

static void tell_waits(Text *text, const json_t *report)
{
    double started = figure_number(report, "jobs.started");
    double waited = figure_number(report, "wait.waited");
    if (waited <= 0) {
        text_add(text, started > 0 ? "No job that started had to wait." : "No job started.");
        return;
    }
    text_add_percent(text, waited / started);
    text_add(text, " of the jobs that started had to wait. The mean wait was ");
    text_add_time(text, figure_number(report, "wait.mean"));
    text_add(text, ", and the longest ");
    text_add_time(text, figure_number(report, "wait.max"));
    text_add(text, ".");
}

static void tell_main_cause(Text *text, const json_t *report)
{
    static const char *const REASONS[CAUSE_COUNT] = {
        [CAUSE_CAPACITY] = "capacity: too little was free",
        [CAUSE_FRAGMENTATION] = "fragmentation: enough was free, but in the wrong places",
        [CAUSE_UNAVAILABLE] = "nodes that were out of service, booting or reserved",
        [CAUSE_DEPENDENCY] = "jobs that were not yet eligible",
    };
    Cause main_cause = CAUSE_CAPACITY;
    double most = 0;
    double total = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        double seconds = figure_number(figure_find(report, "wait.causes"), cause_name(cause));
        total += seconds;
        main_cause = seconds > most ? cause : main_cause;
        most = fmax(most, seconds);
    }
    if (total <= 0)
        return;
    text_add_percent(text, most / total);
    text_printf(text, " of the waiting came from %s.", REASONS[main_cause]);
}

static void tell_left_out(Text *text, const json_t *report, const char *path, const char *fate)
{
    if (figure_number(report, path) <= 0)
        return;
    text_add(text, "The waits leave out ");
    text_add_counted(text, figure_number(report, path), "job");
    text_printf(text, " that %s.", fate);
}

static void tell_rejected(Text *text, const json_t *report)
{
    tell_left_out(text, report, "jobs.rejected", "the cluster rejected");
}

static void tell_never_started(Text *text, const json_t *report)
{
    tell_left_out(text, report, "jobs.never_started", "never started");
}

static void tell_skipped(Text *text, const json_t *report)
{
    if (figure_number(report, "trace.skipped") <= 0)
        return;
    text_add_counted(text, figure_number(report, "trace.skipped"), "row");
    text_add(text, " of the trace gave no job.");
}

json_t *verdict_json(const json_t *report)
{
    static Sentence *const SENTENCES[] = {tell_waits, tell_main_cause, tell_rejected,
                                          tell_never_started, tell_skipped};
    json_t *verdict = json_array();
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(SENTENCES); i++) {
        text_clear(&text);
        SENTENCES[i](&text, report);
        if (text.length > 0)
            verdict = json_append(verdict, json_string(text_string(&text)));
    }
    for (size_t i = 0; summary_remark(report, i); i++)
        verdict = json_append(verdict, json_string(summary_remark(report, i)));
    return json_if(verdict, text_free(&text));
}
