#include "sim/study/expect.h"

#include <math.h>
#include <string.h>

#include "model/base/suggest.h"
#include "model/base/units.h"
#include "sim/core/job_life.h"
#include "sim/core/node_life.h"
#include "sim/metrics/figures.h"

static void add_word(Text *got, const char *word)
{
    text_add(got, word ? word : "none");
}

static void add_time(Text *got, Time time)
{
    if (time == NEVER)
        add_word(got, NULL);
    else
        text_add_thousandths(got, time);
}

static void observe_share(Field field, const Placement *placement, uint32_t index, Text *got)
{
    const Share *share = placement_share(placement, index);
    if (field == FIELD_CPUS) {
        text_add_thousandths(got, share->millicpus);
        return;
    }
    text_add(got, field == FIELD_GPUS ? "[" : "");
    text_add_bits(got, share->gpus, placement->gpu_words, field == FIELD_GPUS ? ", " : ",");
    text_add(got, field == FIELD_GPUS ? "]" : "");
}

static bool is_wanted(const Expectation *expectation, const char *got)
{
    for (size_t i = 0; i < expectation->wanted.count; i++)
        if (strcmp(expectation->wanted.items[i], got) == 0)
            return true;
    return false;
}

/* Leaves in `got` what the first node that differs has, or else what is wanted. */
static void observe_shares(const Expectation *expectation, const Cluster *cluster,
                           const Placement *placement, Text *got)
{
    bool is_seen = false;
    for (uint32_t i = 0; i < placement->count; i++) {
        uint32_t node = placement_share(placement, i)->node;
        if (expectation->node != NONE && expectation->node != node)
            continue;
        is_seen = true;
        text_clear(got);
        observe_share(expectation->field, placement, i, got);
        if (!is_wanted(expectation, text_string(got))) {
            text_printf(got, " on %s", cluster->nodes.items[node].name);
            return;
        }
    }
    if (!is_seen) {
        text_printf(got, "nothing on %s; it has ", cluster->nodes.items[expectation->node].name);
        placement_describe_nodes(placement, cluster, got);
    }
}

static void observe_job(const Expectation *expectation, Replay *replay, const Job *job, Text *got)
{
    Field field = expectation->field;
    if (field == FIELD_JOB_STATE)
        add_word(got, job_state_name(job_shown_state(job)));
    else if (field == FIELD_REASON)
        add_word(got, reason_name(job_reason(replay, job)));
    else if (field == FIELD_RULE)
        add_word(got, rule_name(job->rule));
    else if (field == FIELD_START || field == FIELD_END)
        add_time(got, field == FIELD_START ? job_shown_start(job) : job->end);
    else if (!job_has_started(job))
        text_printf(got, "none, as it is %s", job_state_name(job_shown_state(job)));
    else if (field == FIELD_NODES)
        placement_describe_nodes(&job->placement, replay->cluster, got);
    else
        observe_shares(expectation, replay->cluster, &job->placement, got);

    const char *why =
        job->rule != RULE_NONE ? rule_name(job->rule) : reason_name(job_reason(replay, job));
    if (field == FIELD_JOB_STATE && why && !is_wanted(expectation, text_string(got)))
        text_printf(got, " (%s)", why);
}

static void observe_node(const Expectation *expectation, const Replay *replay, Text *got)
{
    const Node *node = &replay->cluster->nodes.items[expectation->node];
    if (expectation->field == FIELD_NODE_STATE)
        text_add(got, NODE_STATE_NAMES[node_condition(replay, expectation->node)]);
    else if (expectation->field == FIELD_FEATURES)
        text_add_strings(got, &node->features, ",");
    else
        hardware_describe_chunks(node->hardware, got);
}

/* A size or a rule that no job had is a finding. Any other gap in the path is a slip. */
static bool check_metric_path(const Expectation *expectation, const json_t *report, Error *error)
{
    Span rest = span_of(expectation->name);
    Span parent = {0};
    json_t *found = NULL;
    for (Span key; span_split(&rest, ".", &key); parent = key) {
        json_t *child = json_object_getn(found ? found : report, key.start, key.length);
        if (!child && (span_take(&parent, "by_") || span_equals(parent, "rejections") ||
                       span_equals(parent, "skipped_by_cause")))
            return true;
        if (!child) {
            Suggestion suggestion = {.typed = key};
            json_t *siblings = found ? json_incref(found) : json_deep_copy(report);
            for (void *at = json_object_iter(siblings); at;
                 at = json_object_iter_next(siblings, at))
                suggestion_consider(&suggestion, json_object_iter_key(at));
            error_set(error, FAULT_INPUT, expectation->place,
                      "the report has no '%.*s' for the metric '%.200s'%s", SPAN_ARGS(key),
                      expectation->name, suggestion_phrase(&suggestion));
            json_decref(siblings);
            return false;
        }
        found = child;
    }
    return !json_is_object(found) ||
           FAIL(error, expectation->place, "'%.200s' is a group of figures; name one of them",
                expectation->name);
}

static bool metric_holds(const Expectation *expectation, const json_t *figure, Text *got)
{
    if (json_is_string(figure)) {
        text_add(got, json_string_value(figure));
        return is_wanted(expectation, json_string_value(figure));
    }
    if (!json_is_number(figure)) {
        text_add(got, "no such figure");
        return false;
    }
    /* The report shows 15 digits, and a figure copied from it should hold. */
    double excess = json_number_value(figure) - expectation->number;
    double slack = fabs(expectation->number) * 1e-14;
    text_printf(got, "%.15g", json_number_value(figure));
    return (expectation->field == FIELD_MAX || excess >= -slack) &&
           (expectation->field == FIELD_MIN || excess <= slack);
}

static void describe_wish(const Expectation *expectation, Text *wish)
{
    static const char *const SUBJECTS[] = {"job", "node", "metric"};
    text_printf(wish, "%s %s", SUBJECTS[expectation->subject], expectation->name);
    if (expectation->at != NEVER) {
        text_add(wish, " at ");
        text_add_thousandths(wish, expectation->at);
    }
    text_add(wish, ": wanted ");
    if (expectation->subject != ABOUT_METRIC)
        text_printf(wish, "%s ", expectation->key);
    else if (expectation->field != FIELD_EQUALS)
        text_add(wish, expectation->field == FIELD_MIN ? "at least " : "at most ");
    if (expectation->wanted.count == 0)
        text_printf(wish, "%.15g", expectation->number);
    text_add_strings(wish, &expectation->wanted, " or ");
}

static bool holds(const Expectation *expectation, Replay *replay, const json_t *report, Text *got)
{
    if (expectation->subject == ABOUT_METRIC)
        return metric_holds(expectation, figure_find(report, expectation->name), got);
    if (expectation->at != NEVER && expectation->at > replay->setup.until)
        text_add(got, "nothing, since 'until' ends the run before then");
    else if (expectation->subject == ABOUT_NODE)
        observe_node(expectation, replay, got);
    else if (replay->watched[expectation->watch])
        observe_job(expectation, replay, replay->watched[expectation->watch], got);
    else
        text_add(got, "nothing, since it has not arrived");
    return is_wanted(expectation, text_string(got));
}

bool expectation_check(const Expectation *expectation, Replay *replay, const json_t *report,
                       Notes *failures)
{
    if (expectation->subject == ABOUT_METRIC &&
        !check_metric_path(expectation, report, replay->error))
        return false;
    Text got = {0};
    Text wish = {0};
    bool ok = true;
    if (!holds(expectation, replay, report, &got)) {
        describe_wish(expectation, &wish);
        ok = notes_add(failures, replay->arena, expectation->place, "%s, got %s",
                       text_string(&wish), got.length > 0 ? text_string(&got) : "none");
    }
    ok &= text_free(&wish);
    return text_free(&got) && ok;
}
