#include "sim/report/text/summary.h"

#include <math.h>

#include "model/base/units.h"
#include "model/rule.h"
#include "sim/metrics/figures.h"
#include "sim/report/text/grid.h"

enum { MOST_WAIT_ROWS = 6, MOST_FRAGMENTATION_COLUMNS = 9, BAR_WIDTH = 30 };

void summary_title(Text *title, const json_t *report)
{
    text_add_counted(title, figure_number(report, "jobs.submitted"), "job");
    text_add(title, " on ");
    text_add_counted(title, figure_number(report, "cluster.nodes"), "node");
    bool has_gpus = figure_number(report, "cluster.gpus") > 0;
    text_add(title, " with ");
    text_add_counted(title, figure_number(report, has_gpus ? "cluster.gpus" : "cluster.cpus"),
                     has_gpus ? "GPU" : "CPU");
    text_add(title, ": ");
    text_add_printable(title, figure_string(report, "allocator"));
    text_printf(title, ", %s queue", figure_string(report, "queue"));
}

static void write_title(Page *page, const json_t *report)
{
    Text title = {0};
    summary_title(&title, report);
    page_add(page, TONE_STRONG, text_string(&title));
    text_add(&page->text, "\n");
    page->text.failed |= !text_free(&title);
}

/* Appends ", 12 words" unless the figure is 0. */
static void add_if_any(Text *text, const json_t *report, const char *path, const char *words)
{
    if (figure_number(report, path) <= 0)
        return;
    text_add(text, ", ");
    text_add_count(text, (int64_t)figure_number(report, path));
    text_printf(text, " %s", words);
}

static Text *begin_fact(Grid *grid, const char *label)
{
    if (grid->cells.length > 0)
        grid_end_row(grid);
    grid_add(grid, label);
    return grid_cell(grid);
}

static void add_shares(Text *text, const json_t *report, const char *path)
{
    const json_t *shares = figure_find(report, path);
    if (figure_number(report, "cluster.gpus") > 0) {
        text_add_percent(text, figure_number(shares, "gpu"));
        text_add(text, " of GPUs, ");
    }
    text_add_percent(text, figure_number(shares, "cpu"));
    text_add(text, " of CPUs");
}

/* Work that arrives in a moment has no rate to speak of, and dividing by that moment misleads. */
static void add_offered_load(Text *text, const json_t *report)
{
    const double bursts_in_makespan = 4;
    const json_t *load = json_object_get(report, "offered_load");
    double span = figure_number(load, "span");
    if (span <= 0 || span * bursts_in_makespan >= figure_number(report, "makespan") ||
        fmax(figure_number(load, "gpu"), figure_number(load, "cpu")) <= 1) {
        add_shares(text, report, "offered_load");
        return;
    }
    text_add(text, "a burst: all jobs arrive within ");
    text_add_time(text, span);
}

/* A fill has no time, and so no figures over time. */
static bool has_clock(const json_t *report)
{
    return !figure_find(report, "fill");
}

static void add_use(Grid *grid, const json_t *report)
{
    if (has_clock(report)) {
        text_add_time(begin_fact(grid, "Makespan"), figure_number(report, "makespan"));
        add_offered_load(begin_fact(grid, "Offered load"), report);
        add_shares(begin_fact(grid, "Utilisation"), report, "utilization");
    } else {
        text_printf(begin_fact(grid, "Fill"), "%.2f%% of the GPUs allocated, %.2f%% asked for",
                    100 * figure_number(report, "fill.allocated"),
                    100 * figure_number(report, "fill.arrived"));
    }
}

static void add_skipped_rows(Grid *grid, const json_t *report)
{
    if (figure_number(report, "trace.skipped") <= 0)
        return;
    Text *text = begin_fact(grid, "Skipped rows");
    const char *cause = NULL;
    const json_t *rows = NULL;
    json_object_foreach (figure_find(report, "trace.skipped_by_cause"), cause, rows) {
        text_add_count(text, json_integer_value(rows));
        text_printf(text, " %s, ", cause);
    }
    text_add(text, "of ");
    text_add_count(text, (int64_t)figure_number(report, "trace.rows"));
}

static void add_losses(Grid *grid, const json_t *report)
{
    double killed = figure_number(report, "lost.killed_gpu_hours");
    double stranded = figure_number(report, "lost.out_of_service_gpu_hours");
    if (killed + stranded > 0) {
        Text *text = begin_fact(grid, "GPU-hours lost");
        text_printf(text, "%.1f to killed jobs, %.1f to nodes out of service", killed, stranded);
        add_if_any(text, report, "jobs.requeues", "requeued");
    }
    if (figure_number(report, "power.boots") > 0) {
        Text *text = begin_fact(grid, "Powered");
        text_printf(text, "%.1f node-hours, %.1f of them on cloud nodes; ",
                    figure_number(report, "power.node_hours"),
                    figure_number(report, "power.cloud_node_hours"));
        text_add_counted(text, figure_number(report, "power.boots"), "boot");
    }
}

static void add_quality(Grid *grid, const json_t *report)
{
    static const char *const SHARES[][2] = {{"quality.linked", "fully linked"},
                                            {"quality.one_socket", "on one socket"},
                                            {"quality.one_switch", "in one switch or block"}};
    Text *text = NULL;
    for (size_t i = 0; i < COUNT_OF(SHARES); i++) {
        if (!json_is_number(figure_find(report, SHARES[i][0])))
            continue;
        if (text)
            text_add(text, ", ");
        else
            text = begin_fact(grid, "Multi-GPU jobs");
        text_add_percent(text, figure_number(report, SHARES[i][0]));
        text_printf(text, " %s", SHARES[i][1]);
    }
}

static void add_what_ifs(Grid *grid, const json_t *report)
{
    if (figure_find(report, "slowdown")) {
        Text *text = begin_fact(grid, "Assumed slowdown");
        text_add_counted(text, figure_number(report, "slowdown.jobs"), "job");
        text_printf(text, " ran longer, by %.1f GPU-hours",
                    figure_number(report, "slowdown.gpu_hours"));
    }
    if (figure_find(report, "round_up")) {
        Text *text = begin_fact(grid, "Rounded up");
        text_add_counted(text, figure_number(report, "round_up.jobs"), "job");
        text_printf(text, ", wasting %.1f GPU-hours",
                    figure_number(report, "round_up.wasted_gpu_hours"));
    }
}

static void write_facts(Page *page, const json_t *report)
{
    Grid grid = {.alignment = "l"};
    Text *text = begin_fact(&grid, "Jobs");
    text_add_count(text, (int64_t)figure_number(report, "jobs.started"));
    text_add(text, " started");
    add_if_any(text, report, "jobs.rejected", "rejected");
    add_if_any(text, report, "jobs.never_started", "never started");
    add_if_any(text, report, "jobs.dependency_never_met",
               "of them for a dependency that is never met");
    add_if_any(text, report, "jobs.by_state.node_fail", "lost to node failures");
    add_if_any(text, report, "jobs.by_state.timeout", "timed out");
    if (has_clock(report))
        add_if_any(text, report, "jobs.by_state.running", "still running");
    add_if_any(text, report, "accounting.still_running", "unfinished in the records");
    add_skipped_rows(&grid, report);
    if (figure_number(report, "default_run_time") > 0) {
        text = begin_fact(&grid, "Assumed");
        text_add_time(text, figure_number(report, "default_run_time"));
        text_add(text, " for tests with no time limit");
    }
    add_use(&grid, report);
    if (figure_number(report, "cluster.gpus") > 0)
        text_add_counted(begin_fact(&grid, "Misaligned"),
                         figure_number(report, "placement.misaligned"), "placement");
    add_quality(&grid, report);
    add_what_ifs(&grid, report);
    add_losses(&grid, report);
    grid_end_row(&grid);
    grid_finish(&grid, page, 0);
}

static void add_wait_row(Grid *grid, const char *label, const json_t *waits)
{
    static const char *const TIMES[] = {"mean", "p50", "p95", "p99", "max"};
    double jobs = figure_number(waits, "jobs");
    grid_add(grid, label);
    text_add_count(grid_cell(grid), (int64_t)jobs);
    text_add_percent(grid_cell(grid), figure_number(waits, "waited") / jobs);
    for (size_t i = 0; i < COUNT_OF(TIMES); i++)
        text_add_time(grid_cell(grid), figure_number(waits, TIMES[i]));
    grid_end_row(grid);
}

static size_t count_commoner_sizes(json_t *by_size, const json_t *waits)
{
    size_t commoner = 0;
    bool is_before = true;
    const char *size = NULL;
    const json_t *other = NULL;
    json_object_foreach (by_size, size, other) {
        double lead = figure_number(other, "jobs") - figure_number(waits, "jobs");
        is_before &= other != waits;
        commoner += lead > 0 || (lead >= 0 && is_before);
    }
    return commoner;
}

static void write_waits(Page *page, const json_t *report)
{
    json_t *by_size = figure_find(report, "wait.by_size");
    size_t sizes = json_object_size(by_size);
    page_add_heading(page, sizes > MOST_WAIT_ROWS ? "Waits, for the commonest job sizes"
                                                  : "Waits by job size");
    Grid grid = {.alignment = "r"};
    grid_add(&grid, "GPUs\tjobs\twaited\tmean\tmedian\tp95\tp99\tmax");
    grid_end_row(&grid);
    const char *size = NULL;
    const json_t *waits = NULL;
    json_object_foreach (by_size, size, waits)
        if (count_commoner_sizes(by_size, waits) < MOST_WAIT_ROWS)
            add_wait_row(&grid, size, waits);
    if (sizes > 1)
        add_wait_row(&grid, "all", figure_find(report, "wait"));
    grid_finish(&grid, page, 1);
}

static void add_recorded_row(Grid *grid, const char *label, const json_t *pair)
{
    static const char *const TIMES[] = {"recorded.mean", "simulated.mean", "recorded.p50",
                                        "simulated.p50", "recorded.p95",   "simulated.p95"};
    grid_add(grid, label);
    text_add_count(grid_cell(grid), (int64_t)figure_number(pair, "recorded.jobs"));
    for (size_t i = 0; i < COUNT_OF(TIMES); i++)
        text_add_time(grid_cell(grid), figure_number(pair, TIMES[i]));
    grid_end_row(grid);
}

static void write_recorded_waits(Page *page, const json_t *report)
{
    json_t *by_size = figure_find(report, "accounting.wait.by_size");
    json_t *simulated = figure_find(report, "wait.by_size");
    if (!by_size)
        return;
    page_add_heading(page, "Recorded and simulated waits, of the jobs that started in both");
    Grid grid = {.alignment = "r"};
    grid_add(&grid, "GPUs\tjobs\trecorded mean\tsimulated\trecorded median\tsimulated\t"
                    "recorded p95\tsimulated");
    grid_end_row(&grid);
    const char *size = NULL;
    const json_t *pair = NULL;
    json_object_foreach (by_size, size, pair)
        if (count_commoner_sizes(simulated, json_object_get(simulated, size)) < MOST_WAIT_ROWS)
            add_recorded_row(&grid, size, pair);
    if (json_object_size(by_size) > 1)
        add_recorded_row(&grid, "all", figure_find(report, "accounting.wait"));
    grid_finish(&grid, page, 1);
}

static void write_causes(Page *page, const json_t *report)
{
    double total = figure_number(report, "wait.mean") * figure_number(report, "jobs.started");
    if (total <= 0)
        return;
    page_add_heading(page, "Waiting by cause");
    Grid grid = {.alignment = "lrl"};
    const char *cause = NULL;
    const json_t *seconds = NULL;
    json_object_foreach (figure_find(report, "wait.causes"), cause, seconds) {
        double share = json_number_value(seconds) / total;
        if (share <= 0)
            continue;
        grid_add(&grid, cause);
        text_add_percent(grid_cell(&grid), share > 1 - 1e-9 ? 1 : share);
        text_repeat(grid_cell(&grid), "#", (size_t)lround(share * (double)BAR_WIDTH));
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 0);
}

static void write_fragmentation(Page *page, const json_t *report)
{
    json_t *by_size = figure_find(report, "fragmentation.by_size");
    if (figure_number(report, "cluster.gpus") <= 0)
        return;
    page_add_heading(
        page, "Fragmentation: idle GPU time that could not have served so many GPUs on one node");
    Grid grid = {.alignment = "lr"};
    for (int row = 0; row < 2; row++) {
        grid_add(&grid, row == 0 ? "GPUs" : "lost");
        size_t column = 0;
        const char *size = NULL;
        const json_t *share = NULL;
        json_object_foreach (by_size, size, share) {
            if (column++ == MOST_FRAGMENTATION_COLUMNS)
                grid_add(&grid, "...");
            else if (column <= MOST_FRAGMENTATION_COLUMNS && row == 0)
                grid_add(&grid, size);
            else if (column <= MOST_FRAGMENTATION_COLUMNS)
                text_add_percent(grid_cell(&grid), json_number_value(share));
        }
        if (row == 0)
            grid_add(&grid, "job mix");
        else
            text_add_percent(grid_cell(&grid), figure_number(report, "fragmentation.mean"));
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 1);
}

static void write_rejections(Page *page, const json_t *report)
{
    if (figure_number(report, "jobs.rejected") <= 0)
        return;
    page_add_heading(page, "Rejected");
    Grid grid = {.alignment = "lrrl"};
    for (Rule rule = RULE_NONE + 1; rule < RULE_COUNT; rule++) {
        const json_t *rejected =
            json_object_get(figure_find(report, "rejections"), rule_name(rule));
        if (!rejected)
            continue;
        grid_add(&grid, rule_name(rule));
        text_add_counted(grid_cell(&grid), figure_number(rejected, "jobs"), "job");
        text_add_counted(grid_cell(&grid), round(figure_number(rejected, "gpu_hours")), "GPU-hour");
        grid_add(&grid, rule_meaning(rule));
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 0);
}

static void add_remark(Page *page, const char *remark)
{
    text_add(&page->text, "\n");
    page_add(page, TONE_WARNING, remark);
    text_add(&page->text, "\n");
}

const char *summary_remark(const json_t *report, size_t index)
{
    const char *remarks[3];
    size_t count = 0;
    double started = figure_number(report, "jobs.started");
    Span queue = span_of(figure_string(report, "queue"));
    double waited =
        figure_number(report, "wait.waited") + figure_number(report, "jobs.never_started");
    if (has_clock(report) && waited < started / 100)
        remarks[count++] = "Under 1% of jobs waited: the load is too low for allocators to differ.";
    if ((span_equals(queue, "easy") || span_equals(queue, "backfill")) &&
        figure_number(report, "jobs.without_limit") > started / 2)
        remarks[count++] = "Most jobs have no time limit, so this queue can fill few gaps.";
    if (figure_number(report, "accounting.gpu_form_assumed") > 0)
        remarks[count++] =
            "Rejections are an estimate: not every record shows its option for GPUs.";
    return index < count ? remarks[index] : NULL;
}

void summary_write(Page *page, const json_t *report)
{
    write_title(page, report);
    write_facts(page, report);
    if (has_clock(report) && figure_number(report, "jobs.started") > 0) {
        write_waits(page, report);
        write_recorded_waits(page, report);
        write_causes(page, report);
        write_fragmentation(page, report);
    }
    write_rejections(page, report);
    for (size_t i = 0; summary_remark(report, i); i++)
        add_remark(page, summary_remark(report, i));
}
