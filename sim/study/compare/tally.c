#include "sim/study/compare/tally.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/units.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"
#include "sim/study/compare/common_jobs.h"

/* Of a run's report, or of common_jobs_json(), whose "wait" replaces the report's. */
static const FigureSpec FIGURES[] = {
    {"jobs.rejected", "Jobs rejected", "count", .better = BETTER_LOWER},
    {"rejections", "Jobs rejected for", "count", BETTER_LOWER, SPLIT_BY_RULE, "jobs",
     .is_zero_if_absent = true},
    {"jobs.never_started", "Jobs never started", "count", .better = BETTER_LOWER},
    {"wait.jobs", "Jobs that all variants ran", "count", .better = BETTER_NEITHER},
    {"wait.mean", "Their mean wait", "seconds", .better = BETTER_LOWER},
    {"wait.p50", "Their median wait", "seconds", .better = BETTER_LOWER},
    {"wait.p95", "Their p95 wait", "seconds", .better = BETTER_LOWER},
    {"wait.p99", "Their p99 wait", "seconds", .better = BETTER_LOWER},
    {"wait.by_size", "Their mean wait at", "seconds", BETTER_LOWER, SPLIT_BY_SIZE, .key = "mean"},
    {"others.jobs", "Other jobs that it ran", "count", .better = BETTER_NEITHER},
    {"others.mean", "Mean wait of those", "seconds", .better = BETTER_NEITHER},
    {"makespan", "Makespan", "seconds", .better = BETTER_NEITHER},
    {"utilization.gpu", "GPU utilisation", "share", .better = BETTER_NEITHER},
    {"utilization.cpu", "CPU utilisation", "share", .better = BETTER_NEITHER},
    {"fragmentation.mean", "Fragmentation", "share", .better = BETTER_LOWER},
    {"placement.misaligned", "Misaligned placements", "count", .better = BETTER_LOWER},
    {"quality.jobs", "Multi-GPU jobs that it ran", "count", .better = BETTER_NEITHER},
    {"quality.linked", "Fully linked", "share", .better = BETTER_HIGHER},
    {"quality.one_socket", "On one socket", "share", .better = BETTER_HIGHER},
    {"quality.one_switch", "In one switch or block", "share", .better = BETTER_HIGHER},
    {"slowdown.gpu_hours", "GPU-hours of assumed slowdown", "count", BETTER_LOWER,
     .is_zero_if_absent = true},
};

static bool has_row(const FigureSpec *figure)
{
    return figure->label != NULL;
}

/* The figure in row number `index`, or NULL past the last. */
static const FigureSpec *compared(size_t index)
{
    return index < COUNT_OF(FIGURES) ? &FIGURES[index]
                                     : metrics_figure(index - COUNT_OF(FIGURES), has_row);
}

bool tally_begin(Tally *tally, const json_t *design)
{
    tally->variant_count = json_array_size(json_object_get(design, "variants"));
    tally->runs = json_array();
    tally->result = json_pack("{sis[]sOsoso}", "version", 1, "seeds", "layout",
                              json_object_get(design, "layout"), "variants",
                              json_deep_copy(json_object_get(design, "variants")), "notes",
                              json_deep_copy(json_object_get(design, "notes")));
    return tally->runs && tally->result;
}

/* The waits of no jobs are not 0; there are none. */
static bool is_wait_of_no_jobs(const json_t *figures, const FigureSpec *figure)
{
    Span path = span_of(figure->path);
    const char *jobs = span_take(&path, "wait.")     ? "wait.jobs"
                       : span_take(&path, "others.") ? "others.jobs"
                                                     : NULL;
    return jobs && strcmp(figure->unit, "seconds") == 0 && figure_number(figures, jobs) <= 0;
}

static const json_t *value_in(const json_t *figures, const FigureSpec *figure, const char *path)
{
    const json_t *value = figure_find(figures, path);
    return !is_wait_of_no_jobs(figures, figure) &&
                   (json_is_number(value) || figure->is_zero_if_absent)
               ? (value ? value : json_null())
               : NULL;
}

static bool add_to_row(Tally *tally, Row row, const json_t *figures)
{
    uint32_t number = interner_add(&tally->paths, &tally->arena, row.path, strlen(row.path));
    if (number == NONE)
        return false;
    row.path = interner_string(&tally->paths, number);
    if (number == tally->rows.count &&
        !((row.cells = ARENA_NEW(&tally->arena, Cell, tally->variant_count)) &&
          VECTOR_PUSH(&tally->arena, &tally->rows, row)))
        return false;
    const json_t *base = value_in(json_array_get(figures, 0), compared(row.figure), row.path);
    for (size_t i = 0; i < tally->variant_count; i++) {
        Cell *cell = &tally->rows.items[number].cells[i];
        const json_t *value = value_in(json_array_get(figures, i), compared(row.figure), row.path);
        if (value)
            moments_add(&cell->values, json_number_value(value));
        if (value && base && i > 0)
            moments_add(&cell->differences, json_number_value(value) - json_number_value(base));
    }
    return true;
}

static bool add_part(Tally *tally, size_t index, uint32_t part, const char *name,
                     const json_t *figures)
{
    Text path = {0};
    text_printf(&path, "%s.%s.%s", compared(index)->path, name, compared(index)->key);
    bool ok = add_to_row(tally, (Row){text_string(&path), index, part, NULL}, figures);
    return text_free(&path) && ok;
}

static bool add_figure(Tally *tally, size_t index, const json_t *figures)
{
    const FigureSpec *figure = compared(index);
    if (figure->split == SPLIT_NONE)
        return add_to_row(tally, (Row){figure->path, index, 0, NULL}, figures);
    bool ok = true;
    if (figure->split == SPLIT_BY_RULE) {
        for (Rule rule = RULE_NONE + 1; ok && rule < RULE_COUNT; rule++)
            ok = add_part(tally, index, rule, rule_name(rule), figures);
        return ok;
    }
    const char *size = NULL;
    const json_t *unused = NULL;
    json_object_foreach (figure_find(json_array_get(figures, 0), figure->path), size, unused) {
        int64_t gpus = 0;
        ok = ok && parse_digits(span_of(size), UINT32_MAX, &gpus) &&
             add_part(tally, index, (uint32_t)gpus, size, figures);
    }
    return ok;
}

static bool add_trial(Tally *tally, size_t index, const Trial *trials)
{
    json_t *variant = json_array_get(json_object_get(tally->result, "variants"), index);
    const json_t *summary = trials[index].summary;
    json_t *report = json_object_get(summary, "report");
    json_t *digest = json_object_get(report, "digest");
    if (!json_object_get(variant, "report") &&
        !(figure_put(variant, json_array(), "digests") &&
          figure_put(variant, json_incref(report), "report") &&
          json_array_append_new(tally->runs,
                                json_pack("{sOsOsO?}", "label", json_object_get(variant, "label"),
                                          "report", report, "history",
                                          json_object_get(summary, "history"))) == 0))
        return false;
    tally->seeds_matter |= !json_equal(digest, figure_find(variant, "report.digest"));
    tally->arrivals_differ |= !json_equal(json_object_get(summary, "arrivals"),
                                          json_object_get(trials[0].summary, "arrivals"));
    return json_array_append(json_object_get(variant, "digests"), digest) == 0 &&
           json_extend_unique(json_object_get(tally->result, "notes"),
                              json_object_get(summary, "notes"));
}

bool tally_add_seed(Tally *tally, const Trial *trials)
{
    json_t *figures = json_array();
    bool ok = json_array_append(json_object_get(tally->result, "seeds"),
                                figure_find(trials[0].summary, "report.seed")) == 0;
    for (size_t i = 0; ok && i < tally->variant_count; i++) {
        json_t *own = common_jobs_json(trials, tally->variant_count, &trials[i]);
        ok = json_object_update_missing(own, json_object_get(trials[i].summary, "report")) == 0;
        figures = json_append(figures, own);
        ok = ok && figures && add_trial(tally, i, trials);
    }
    for (size_t i = 0; ok && compared(i); i++)
        ok = add_figure(tally, i, figures);
    json_decref(figures);
    return ok;
}

static json_t *cell_json(const Cell *cell, const FigureSpec *figure, bool has_seeds)
{
    json_t *json = json_pack("{so}", "value",
                             cell->values.count > 0 ? json_amount(cell->values.mean) : json_null());
    const Moments *differences = &cell->differences;
    if (!json || differences->count == 0)
        return json;
    double margin = moments_margin(differences);
    bool is_lone = has_seeds && differences->count == 1;
    bool ok = figure_put(json, json_amount(differences->mean), "difference") &&
              (differences->count == 1 ||
               (figure_put(json, json_amount(differences->mean - margin), "low") &&
                figure_put(json, json_amount(differences->mean + margin), "high"))) &&
              figure_put(json,
                         json_string(is_lone ? "no clear difference"
                                             : difference_verdict(differences, figure->better)),
                         "verdict");
    return json_if(json, ok);
}

static json_t *label_json(const FigureSpec *figure, uint32_t part)
{
    if (figure->split == SPLIT_BY_SIZE)
        return json_sprintf("%s %u GPU%s", figure->label, part, plural_ending(part));
    return figure->split == SPLIT_BY_RULE
               ? json_sprintf("%s %s", figure->label, rule_name((Rule)part))
               : json_string(figure->label);
}

static json_t *row_json(const Tally *tally, const Row *row)
{
    const FigureSpec *figure = compared(row->figure);
    bool has_seeds = json_array_size(json_object_get(tally->result, "seeds")) > 1;
    json_t *cells = json_array();
    for (size_t i = 0; i < tally->variant_count; i++)
        cells = json_append(cells, cell_json(&row->cells[i], figure, has_seeds));
    return json_pack("{sossso}", "label", label_json(figure, row->part), "unit", figure->unit,
                     "by_variant", cells);
}

/* Rules by which no variant rejected a job are left out. */
static bool is_listed(const Tally *tally, const Row *row)
{
    bool is_listed = compared(row->figure)->split != SPLIT_BY_RULE;
    for (size_t i = 0; i < tally->variant_count; i++)
        is_listed |= row->cells[i].values.mean > 0;
    return is_listed;
}

static int compare_rows(const void *a, const void *b)
{
    const Row *first = a;
    const Row *second = b;
    return first->figure != second->figure
               ? compare_i64((int64_t)first->figure, (int64_t)second->figure)
               : compare_i64(first->part, second->part);
}

static bool note_if(Tally *tally, bool holds, const char *note)
{
    return !holds ||
           json_array_append_new(json_object_get(tally->result, "notes"), json_string(note)) == 0;
}

bool tally_finish(Tally *tally)
{
    qsort(tally->rows.items, tally->rows.count, sizeof(Row), compare_rows);
    json_t *figures = json_object();
    bool ok = figure_put(tally->result, figures, "figures");
    for (size_t i = 0; ok && i < tally->rows.count; i++)
        ok = !is_listed(tally, &tally->rows.items[i]) ||
             json_object_set_new(figures, tally->rows.items[i].path,
                                 row_json(tally, &tally->rows.items[i])) == 0;
    bool has_seeds = json_array_size(json_object_get(tally->result, "seeds")) > 1;
    return ok &&
           note_if(tally, tally->arrivals_differ,
                   "the variants do not all have the same arrivals; their jobs are paired by order "
                   "of arrival") &&
           note_if(tally, has_seeds && !tally->seeds_matter,
                   "nothing here is random, so the seeds all gave one result and the intervals say "
                   "nothing");
}

void tally_free(Tally *tally)
{
    json_decref(tally->result);
    json_decref(tally->runs);
    arena_free(&tally->arena);
}
