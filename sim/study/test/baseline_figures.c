#include "sim/study/test/baseline_figures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/base/suggest.h"
#include "sim/input/values.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

static const FigureSpec HELD[] = {
    {"jobs.started", .better = BETTER_HIGHER},
    {"jobs.rejected", .better = BETTER_LOWER},
    {"jobs.never_started", .better = BETTER_LOWER},
    {"makespan", .better = BETTER_LOWER},
    {"utilization.gpu", .better = BETTER_HIGHER},
    {"utilization.cpu", .better = BETTER_HIGHER},
    {"wait.waited", .better = BETTER_LOWER},
    {"wait.mean", .better = BETTER_LOWER},
    {"wait.p50", .better = BETTER_LOWER},
    {"wait.p95", .better = BETTER_LOWER},
    {"wait.p99", .better = BETTER_LOWER},
    {"wait.max", .better = BETTER_LOWER},
    {"wait.causes.fragmentation", .better = BETTER_LOWER},
    {"fragmentation.mean", .better = BETTER_LOWER},
    {"placement.misaligned", .better = BETTER_LOWER},
};

static bool is_held(const FigureSpec *figure)
{
    return !figure->is_only_compared && figure->better != BETTER_NEITHER;
}

/* The held figure number `index`, or NULL past the last. */
static const FigureSpec *held(size_t index)
{
    return index < COUNT_OF(HELD) ? &HELD[index] : metrics_figure(index - COUNT_OF(HELD), is_held);
}

static bool read_amount(Loader *loader, const Value *value, double *amount)
{
    Time time = 0;
    if (!value || value->kind != TOML_STRING)
        return read_real(loader, value, 0, 1e18, amount);
    bool ok = read_time(loader, value, &time);
    *amount = time_seconds(time);
    return ok;
}

/* A share above 1 is far more likely a percentage than meant. */
static bool read_share(Loader *loader, const Value *value, double *share)
{
    bool is_number = value && (value->kind == TOML_INTEGER || value->kind == TOML_REAL);
    if (value && !(is_number && value->real >= 0 && value->real <= 1))
        return value_must_be(loader, value, "a share from 0 to 1, such as 0.05 for 5%");
    return read_real(loader, value, 0, 1, share);
}

static bool read_tolerance(Loader *loader, const Value *value, Tolerance *tolerance)
{
    *tolerance = (Tolerance){0};
    if (value->kind != TOML_TABLE)
        return read_share(loader, value, &tolerance->relative);
    return read_keys(loader, value, KEYS("relative", "absolute"), NULL) &&
           read_share(loader, value_get(value, "relative"), &tolerance->relative) &&
           read_amount(loader, value_get(value, "absolute"), &tolerance->absolute);
}

/* A path may be one quoted key, or tables inside each other, as wait.p95 is without quotes. */
static bool read_by_figure(BaselineRules *rules, Loader *loader, const Value *value,
                           const char *prefix)
{
    char path[128];
    int length = snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", value->key);
    Suggestion suggestion = {.typed = span_of(path)};
    for (size_t i = 0; held(i); i++) {
        if (strcmp(path, held(i)->path) == 0)
            return read_tolerance(loader, value, &rules->tolerances.items[i]);
        suggestion_consider(&suggestion, held(i)->path);
    }
    if (value->kind != TOML_TABLE || value->children.count == 0 || length >= (int)sizeof path)
        return FAIL(loader->error, value->place, "a baseline holds no figure '%s'%s", path,
                    suggestion_phrase(&suggestion));
    for (size_t i = 0; i < value->children.count; i++)
        if (!read_by_figure(rules, loader, value->children.items[i], path))
            return false;
    return true;
}

bool baseline_rules_read(BaselineRules *rules, Loader *loader, const Value *table)
{
    *rules = (BaselineRules){.is_required = table != NULL, .holds_decisions = true};
    for (size_t i = 0; held(i); i++)
        if (!VECTOR_PUSH(loader->arena, &rules->tolerances, (Tolerance){0}))
            return false;
    if (!table)
        return true;
    Tolerance usual = {0};
    const Value *decisions = value_get(table, "decisions");
    const Value *overall = value_get(table, "tolerance");
    const Value *by_figure = value_get(table, "tolerances");
    if (!read_keys(loader, table, KEYS("decisions", "allow_better", "tolerance", "tolerances"),
                   NULL) ||
        !read_boolean(loader, decisions, &rules->holds_decisions) ||
        !read_boolean(loader, value_get(table, "allow_better"), &rules->allows_better) ||
        (overall && !read_tolerance(loader, overall, &usual)))
        return false;
    if (by_figure && by_figure->kind != TOML_TABLE)
        return value_must_be(loader, by_figure, "a table, such as { wait.p95 = 0.1 }");
    for (size_t i = 0; held(i); i++)
        rules->tolerances.items[i] = usual;
    for (size_t i = 0; by_figure && i < by_figure->children.count; i++)
        if (!read_by_figure(rules, loader, by_figure->children.items[i], ""))
            return false;
    return decisions || table->children.count == 0 ||
           FAIL(loader->error, table->children.items[0]->place,
                "figures cannot move while every decision is held; add decisions = false");
}

json_t *baseline_figures(const json_t *report)
{
    json_t *figures = json_object();
    for (size_t i = 0; figures && held(i); i++) {
        json_t *figure = figure_find(report, held(i)->path);
        if (json_is_number(figure))
            figures = json_if(figures, json_object_set(figures, held(i)->path, figure) == 0);
    }
    return figures;
}

static bool compare_figure(Text *out, size_t index, double old, double now,
                           const BaselineRules *rules)
{
    double move = fabs(now - old);
    double rounding = fabs(old) * 1e-13; /* the file has 15 digits */
    if (move <= rounding)
        return true;
    const Tolerance *tolerance = &rules->tolerances.items[index];
    double allowed = fmax(tolerance->absolute, tolerance->relative * fabs(old));
    bool is_better = held(index)->better == (now > old ? BETTER_HIGHER : BETTER_LOWER);
    bool holds = move <= allowed + rounding || (is_better && rules->allows_better);
    text_printf(out, "  %-25s  %.8g -> %.8g  %s", held(index)->path, old, now,
                is_better ? "better" : "worse");
    if (old > 0)
        text_printf(out, " by %.4g%%", move / old * 100);
    if (!holds && !rules->holds_decisions)
        text_printf(out, "; it may move by %.8g", allowed);
    text_add(out, "\n");
    return holds;
}

bool baseline_figures_compare(Text *out, const json_t *old, const json_t *now,
                              const BaselineRules *rules)
{
    bool holds = true;
    for (size_t i = 0; held(i); i++) {
        const json_t *before = json_object_get(old, held(i)->path);
        const json_t *after = json_object_get(now, held(i)->path);
        if (before && after) {
            holds &=
                compare_figure(out, i, json_number_value(before), json_number_value(after), rules);
        } else if (before || (after && i < COUNT_OF(HELD))) { /* others may be newer than it */
            text_printf(out, "  %-25s  is only in %s\n", held(i)->path,
                        before ? "the baseline" : "this run");
            holds = false;
        }
    }
    return holds;
}
