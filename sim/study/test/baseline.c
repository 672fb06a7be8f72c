#include "sim/study/test/baseline.h"

#include "sim/input/values.h"
#include "sim/study/fingerprint.h"
#include "sim/study/test/baseline_file.h"

bool baseline_open(Baseline *baseline, const Scenario *scenario, const char *path, bool updates,
                   Error *error)
{
    *baseline = (Baseline){0};
    Notes notes = {0};
    bool ok =
        baseline_rules_read(&baseline->rules, &(Loader){&baseline->arena, &notes, error, NULL},
                            value_get(scenario->document, "baseline"));
    if (!ok ||
        !(updates ? baseline_may_replace(path, error) : baseline_read(&baseline->old, path, error)))
        return false;
    if (!updates && !baseline->old)
        return true;
    baseline->input = fingerprint_take(scenario, error);
    baseline->decisions.old_listed = json_object_get(baseline->old, "decisions");
    baseline->decisions.old_checkpoints = json_object_get(baseline->old, "checkpoints");
    baseline->needs_decisions = updates || baseline->rules.holds_decisions;
    return baseline->input != NULL;
}

static bool has_same_input(const Baseline *baseline, Text *out)
{
    const json_t *old = json_object_get(baseline->old, "input");
    json_t *now = baseline->input;
    size_t changes = 0;
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at)) {
        const char *part = json_object_iter_key(at);
        if (!json_equal(json_object_iter_value(at), json_object_get(old, part)))
            text_printf(out, "%s%s",
                        changes++ > 0 ? ", " : "the input has changed since the baseline: ", part);
    }
    if (changes > 0)
        text_add(out, "\nso it cannot judge the allocator; undo the change, or use --update\n");
    return changes == 0;
}

static bool figures_hold(const Baseline *baseline, const json_t *report, bool tells_of_no_move,
                         Text *out)
{
    Text moves = {0};
    json_t *figures = baseline_figures(report);
    bool holds = baseline_figures_compare(&moves, json_object_get(baseline->old, "figures"),
                                          figures, &baseline->rules);
    if (moves.length > 0)
        text_printf(out, "figures moved%s\n%s",
                    baseline->rules.holds_decisions ? ""
                    : holds                         ? ", as far as [baseline] allows"
                                                    : ", further than [baseline] allows",
                    text_string(&moves));
    else if (tells_of_no_move)
        text_add(out, "no figure moved\n");
    out->failed |= !text_free(&moves) || !figures;
    json_decref(figures);
    return holds;
}

bool baseline_holds(Baseline *baseline, const json_t *report, Text *out)
{
    if (!baseline->old) {
        if (baseline->rules.is_required)
            text_add(out, "there is a [baseline] table, but no baseline; make it with --update\n");
        return !baseline->rules.is_required;
    }
    if (!has_same_input(baseline, out))
        return false;
    bool is_same = !baseline->needs_decisions || decisions_compare(&baseline->decisions, out);
    if (figures_hold(baseline, report, !is_same, out) && is_same)
        return true;
    text_add(out, "the baseline was made with ");
    text_add_printable(out, json_string_value(json_object_get(baseline->old, "allocator")));
    text_add(out, "; if the change is meant, use --update\n");
    return false;
}

void baseline_record(const Baseline *baseline, const json_t *report, Text *out)
{
    json_t *json = json_pack("{sisOsOso}", "version", BASELINE_VERSION, "allocator",
                             json_object_get(report, "allocator"), "input", baseline->input,
                             "figures", baseline_figures(report));
    if (json && decisions_store(&baseline->decisions, json))
        baseline_write(out, json);
    else
        out->failed = true;
    json_decref(json);
}

void baseline_close(Baseline *baseline)
{
    decisions_free(&baseline->decisions);
    json_decref(baseline->old);
    json_decref(baseline->input);
    arena_free(&baseline->arena);
}
