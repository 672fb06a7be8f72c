#include "sim/report/text/comparison.h"

#include <math.h>
#include <string.h>

#include "model/base/units.h"
#include "sim/metrics/figures.h"
#include "sim/report/text/grid.h"

enum { VARIANTS_BESIDE_THE_FIRST = 3 };

/* One figure of one variant. */
typedef struct {
    const json_t *figure, *cell;
    double value, base;
} Reading;

static const char *string_or_empty(const json_t *object, const char *key)
{
    const char *string = figure_string(object, key);
    return string ? string : "";
}

static size_t count_variants(const json_t *result)
{
    return json_array_size(json_object_get(result, "variants"));
}

static const char *label_of(const json_t *result, size_t variant)
{
    return string_or_empty(json_array_get(json_object_get(result, "variants"), variant), "label");
}

static Reading read_cell(const json_t *figure, size_t variant)
{
    const json_t *cells = json_object_get(figure, "by_variant");
    const json_t *cell = json_array_get(cells, variant);
    return (Reading){figure, cell, figure_number(cell, "value"),
                     figure_number(json_array_get(cells, 0), "value")};
}

static Reading read_figure(const json_t *result, const char *path, size_t variant)
{
    return read_cell(json_object_get(json_object_get(result, "figures"), path), variant);
}

static bool has_verdict(const Reading *reading, const char *verdict)
{
    return strcmp(string_or_empty(reading->cell, "verdict"), verdict) == 0;
}

static bool has_unit(const Reading *reading, const char *unit)
{
    return strcmp(string_or_empty(reading->figure, "unit"), unit) == 0;
}

static void add_amount(Text *text, const Reading *reading, double amount)
{
    if (has_unit(reading, "seconds"))
        text_add_time(text, amount);
    else if (has_unit(reading, "share"))
        text_add_percent(text, amount);
    else if (amount < 10 && amount > floor(amount))
        text_printf(text, "%.1f", amount);
    else
        text_add_count(text, llround(fmin(amount, 1e18)));
}

/* After a sign, "<0.1%" does not read, and "0.0" would deny the difference. */
static void add_difference(Text *text, const Reading *reading, double amount)
{
    enum { MOST_DECIMALS = 9 };
    bool is_share = has_unit(reading, "share");
    double shown = is_share ? amount * 100 : amount;
    const char *unit = is_share ? "%" : has_unit(reading, "seconds") ? "s" : "";
    if (shown > 0 && shown < 0.05)
        text_printf(text, "%.*f%s", (int)fmin(ceil(-log10(shown)), MOST_DECIMALS), shown, unit);
    else if (is_share && shown >= 99.95)
        text_printf(text, "%.0f%%", shown);
    else
        add_amount(text, reading, amount);
}

static void add_change(Text *text, const Reading *reading)
{
    double difference = figure_number(reading->cell, "difference");
    double margin =
        (figure_number(reading->cell, "high") - figure_number(reading->cell, "low")) / 2;
    if (has_verdict(reading, "same") || has_verdict(reading, "no clear difference")) {
        text_add(text, string_or_empty(reading->cell, "verdict"));
        return;
    }
    text_add(text, difference < 0 ? "-" : "+");
    add_difference(text, reading, fabs(difference));
    if (margin > 0) {
        text_add(text, " ±");
        add_difference(text, reading, margin);
    }
}

static void add_cell(Text *text, const Reading *reading)
{
    if (!json_is_number(json_object_get(reading->cell, "value"))) {
        text_add(text, "-");
        return;
    }
    add_amount(text, reading, reading->value);
    if (!json_object_get(reading->cell, "verdict"))
        return;
    text_add(text, " (");
    add_change(text, reading);
    text_add(text, ")");
}

/* Whether any variant has the figure, if only as 0. */
static bool has_figure(const json_t *result, const char *path)
{
    bool has = false;
    for (size_t i = 0; i < count_variants(result); i++)
        has |= json_is_number(json_object_get(read_figure(result, path, i).cell, "value"));
    return has;
}

static bool is_ever_above_zero(const json_t *result, const char *path)
{
    bool is = false;
    for (size_t i = 0; i < count_variants(result); i++)
        is |= read_figure(result, path, i).value > 0;
    return is;
}

static bool is_fill(const json_t *result)
{
    return has_figure(result, "fill.allocated");
}

/* A row of nothing but zeros says nothing, unless it is one that a reader looks for. */
static bool is_shown(const json_t *result, const char *path)
{
    Span rest = span_of(path);
    bool has_gpus = figure_number(json_array_get(json_object_get(result, "variants"), 0),
                                  "report.cluster.gpus") > 0;
    if (span_equals(rest, "utilization.cpu"))
        return !has_gpus;
    if (span_take(&rest, "quality."))
        return has_gpus && has_figure(result, path);
    if (span_take(&rest, "wait.by_size.") && !has_gpus)
        return false;
    return is_ever_above_zero(result, path) || strcmp(path, "jobs.rejected") == 0 ||
           (strcmp(path, "wait.mean") == 0 && !is_fill(result));
}

static void tell_figure(Text *text, const Reading *reading, const char *subject)
{
    text_printf(text, "\n  %s ", subject);
    if (has_verdict(reading, "no clear difference")) {
        text_add(text, "shows no clear difference.");
        return;
    }
    if (has_verdict(reading, "same")) {
        text_add(text, "stays at ");
    } else {
        text_add(text, reading->value < reading->base ? "falls from " : "rises from ");
        add_amount(text, reading, reading->base);
        text_add(text, " to ");
    }
    add_amount(text, reading, reading->value);
    if (has_unit(reading, "seconds") && reading->base > 0 &&
        fabs(reading->value / reading->base - 1) >= 0.0005)
        text_printf(text, " (%+.1f%%)", 100 * (reading->value / reading->base - 1));
    text_add(text, ".");
}

static void tell_replay(Text *text, const json_t *result, size_t variant)
{
    static const char *const SUBJECTS[][2] = {
        {"jobs.rejected", "The number of jobs rejected"},
        {"jobs.never_started", "The number that never start"},
        {"wait.mean", "On the jobs that all variants ran, the mean wait"},
        {"placement.misaligned", "The number of misaligned placements"},
        {"quality.linked", "Of the multi-GPU jobs that each ran, the share fully linked"},
        {"round_up.wasted_gpu_hours", "The number of GPU-hours wasted by rounding up"},
    };
    for (size_t i = 0; i < COUNT_OF(SUBJECTS); i++) {
        Reading reading = read_figure(result, SUBJECTS[i][0], variant);
        bool is_wait = has_unit(&reading, "seconds");
        if (is_wait && read_figure(result, "wait.jobs", 0).value <= 0)
            text_add(text, "\n  No job ran under all variants, so waits cannot be compared.");
        else if (is_wait ||
                 (json_object_get(reading.cell, "verdict") && !has_verdict(&reading, "same")))
            tell_figure(text, &reading, SUBJECTS[i][1]);
    }
    if (read_figure(result, "slowdown.gpu_hours", variant).value +
            read_figure(result, "slowdown.gpu_hours", 0).value >
        0)
        text_add(text, "\n  These figures rest on a slowdown that was assumed, not measured.");
    Reading rejected = read_figure(result, "jobs.rejected", variant);
    if (rejected.value > rejected.base)
        text_add(text,
                 "\n  Rejected jobs put no load on the cluster, which shortens the others' waits.");
}

static void tell_variant(Text *text, const json_t *result, size_t variant)
{
    text_add_printable(text, label_of(result, variant));
    text_add(text, ", against ");
    text_add_printable(text, label_of(result, 0));
    text_add(text, ":");
    Reading fill = read_figure(result, "fill.allocated", variant);
    if (json_object_get(fill.cell, "verdict"))
        tell_figure(text, &fill, "The share of the GPUs that the fill allocates");
    else
        tell_replay(text, result, variant);
}

static void tell_method(Text *text, const json_t *result)
{
    size_t seeds = json_array_size(json_object_get(result, "seeds"));
    text_add(text, "In brackets is the difference from the first variant");
    if (seeds > 1)
        text_printf(text, ": the mean over %zu seeds, with its 95%% interval", seeds);
    text_add(text, ".");
    if (string_or_empty(result, "layout")[0] == '\0')
        return;
    text_add(text, "\nAlignment and fragmentation are measured against the chunks in variant ");
    text_add_printable(text, string_or_empty(result, "layout"));
    text_add(text, ".");
}

static void write_table(Page *page, const json_t *result, size_t first, size_t end)
{
    Grid grid = {.alignment = "l"};
    grid_add(&grid, "");
    for (size_t i = 0; i < end; i = i == 0 ? first : i + 1)
        text_add_printable(grid_cell(&grid), label_of(result, i));
    grid_end_row(&grid);
    const char *path = NULL;
    const json_t *figure = NULL;
    json_object_foreach (json_object_get(result, "figures"), path, figure) {
        if (!is_shown(result, path))
            continue;
        grid_add(&grid, string_or_empty(figure, "label"));
        for (size_t i = 0; i < end; i = i == 0 ? first : i + 1) {
            Reading reading = read_cell(figure, i);
            add_cell(grid_cell(&grid), &reading);
        }
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 1);
    text_add(&page->text, "\n");
}

void comparison_write(Page *page, const json_t *result)
{
    size_t count = count_variants(result);
    for (size_t i = 1; i < count; i++) {
        tell_variant(&page->text, result, i);
        text_add(&page->text, "\n\n");
    }
    for (size_t first = 1; first == 1 || first < count; first += VARIANTS_BESIDE_THE_FIRST)
        write_table(page, result, first,
                    first + VARIANTS_BESIDE_THE_FIRST < count ? first + VARIANTS_BESIDE_THE_FIRST
                                                              : count);
    tell_method(&page->text, result);
    text_add(&page->text, "\n");
}

/* Ends the text. */
static json_t *json_of_text(Text *text)
{
    json_t *string = json_text(text_string(text));
    return json_if(string, text_free(text));
}

static json_t *table_json(const json_t *result)
{
    json_t *header = json_pack("[s]", "");
    for (size_t i = 0; i < count_variants(result); i++)
        header = json_append(header, json_text(label_of(result, i)));
    json_t *table = json_append(json_array(), header);
    const char *path = NULL;
    const json_t *figure = NULL;
    json_object_foreach (json_object_get(result, "figures"), path, figure) {
        if (!is_shown(result, path))
            continue;
        json_t *row = json_pack("[s]", string_or_empty(figure, "label"));
        for (size_t i = 0; i < count_variants(result); i++) {
            Text cell = {0};
            Reading reading = read_cell(figure, i);
            add_cell(&cell, &reading);
            row = json_append(row, json_of_text(&cell));
        }
        table = json_append(table, row);
    }
    return table;
}

json_t *comparison_page(const json_t *result, json_t *runs)
{
    json_t *verdict = json_array();
    for (size_t i = 1; i < count_variants(result); i++) {
        Text sentences = {0};
        tell_variant(&sentences, result, i);
        verdict = json_append(verdict, json_of_text(&sentences));
    }
    Text method = {0};
    tell_method(&method, result);
    text_add(&method, "\nThe charts show all the jobs that each variant ran, with the first seed.");
    json_t *notes =
        json_append(json_deep_copy(json_object_get(result, "notes")), json_of_text(&method));
    Text title = {0};
    text_add_counted(&title, (double)count_variants(result), "variant");
    text_add(&title, " compared on ");
    text_add_counted(&title, figure_number(json_array_get(runs, 0), "report.jobs.submitted"),
                     "job");
    return json_pack("{sososososO}", "title", json_of_text(&title), "verdict", verdict, "table",
                     table_json(result), "notes", notes, "runs", runs);
}
