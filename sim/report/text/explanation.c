#include "sim/report/text/explanation.h"

#include <limits.h>
#include <string.h>

#include "model/base/units.h"
#include "sim/metrics/figures.h"
#include "sim/report/text/grid.h"

enum { MOST_NODES_LISTED = 16, MOST_RUNS_LISTED = 10, NAMES_WIDTH = 32 };

static bool has(const json_t *object, const char *path)
{
    const json_t *value = figure_find(object, path);
    return value && !json_is_null(value);
}

static void add_string(Text *text, const json_t *object, const char *path)
{
    const char *string = figure_string(object, path);
    text_add_printable(text, string ? string : "");
}

static void add_time(Text *text, const char *words, const json_t *object, const char *path)
{
    text_add(text, words);
    text_add_time(text, figure_number(object, path));
}

/* The rule is the one that came closest, which need not be what its owner must change. */
static void write_obstacle(Text *text, const json_t *account)
{
    add_time(text, " was rejected at ", account, "submit");
    if (has(account, "obstacle")) {
        text_add(text, ": it needs more ");
        add_string(text, account, "obstacle");
        text_add(text, " than any node that could take it has.\nIt is counted under");
    } else {
        text_add(text, " by");
    }
    text_add(text, " the rule ");
    add_string(text, account, "rule");
    text_add(text, ": it ");
    add_string(text, account, "meaning");
    text_add(text, ".\n\n");
}

/* Scattered nodes have a long hostlist, which would make every row as wide. */
static void add_some_nodes(Text *text, const json_t *group)
{
    const char *names = figure_string(group, "nodes");
    const char *cut =
        names && strlen(names) > NAMES_WIDTH ? strchr(names + NAMES_WIDTH, ',') : NULL;
    Text shown = {0};
    text_printf(&shown, "%.*s%s", cut ? (int)(cut - names) : INT_MAX, names ? names : "",
                cut ? ",..." : "");
    text_add_printable(text, text_string(&shown));
    text->failed |= !text_free(&shown);
}

static void write_rejection(Page *page, const json_t *account)
{
    Text *text = &page->text;
    write_obstacle(text, account);
    const json_t *groups = json_object_get(account, "nodes");
    Grid grid = {.alignment = "l"};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        add_some_nodes(grid_cell(&grid), json_array_get(groups, i));
        add_string(grid_cell(&grid), json_array_get(groups, i), "gpus");
        add_string(grid_cell(&grid), json_array_get(groups, i), "rule");
        grid_add(&grid, "it ");
        add_string(&grid.cells, json_array_get(groups, i), "meaning");
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 0);
    text_add(text, json_array_size(groups) > 0 ? "\n" : "");
    text_add(text, has(account, "mend")
                       ? "To be admitted: "
                       : "No small change to its options was found that gets it admitted");
    add_string(text, account, "mend");
    text_add(text, ".\n");
}

static size_t count_lost_runs(const json_t *account)
{
    return json_array_size(json_object_get(account, "lost_runs"));
}

static void write_outcome(Text *text, const json_t *account)
{
    double wait = figure_number(account, "start") - figure_number(account, "submit");
    add_time(text, " arrived at ", account, "submit");
    if (!has(account, "start")) {
        text_add(text, count_lost_runs(account) > 0 ? " and lost every run" : " and never started");
    } else if (wait > 0) {
        text_add(text, " and waited ");
        text_add_time(text, wait);
    } else {
        text_add(text, " and started at once");
    }
    text_add(text, has(account, "end") ? ". It ended as " : ". At the end it is ");
    add_string(text, account, "state");
    if (has(account, "end"))
        add_time(text, " at ", account, "end");
    text_add(text, has(account, "reason") ? ", for " : "");
    add_string(text, account, "reason");
    text_add(text, ".\n");
    const json_t *others = json_object_get(account, "depends_on");
    for (size_t i = 0; i < json_array_size(others); i++) {
        text_add(text, i == 0 ? "It depends on " : ", ");
        text_add_printable(text, json_string_value(json_array_get(others, i)));
        text_add(text, i + 1 == json_array_size(others) ? ".\n" : "");
    }
    if (has(account, "rounded_up_from"))
        text_printf(text, "It asked for %.0f GPUs, and was rounded up.\n",
                    figure_number(account, "rounded_up_from"));
}

static void end_hold(Text *text, const json_t *account, const char *path)
{
    if (figure_number(account, path) > 0)
        add_time(text, ", which held it back for ", account, path);
    text_add(text, ".\n");
}

static void write_holds(Text *text, const json_t *account)
{
    if (figure_number(account, "held.dependency") > 0) {
        add_time(text, "Its dependencies held it back for ", account, "held.dependency");
        text_add(text, ".\n");
    }
    if (has(account, "begin")) {
        add_time(text, "Its --begin is at ", account, "begin");
        end_hold(text, account, "held.begin");
    }
    if (has(account, "array_limit")) {
        text_add(text, "Its array may run ");
        text_add_counted(text, figure_number(account, "array_limit"), "task");
        text_add(text, " at a time");
        end_hold(text, account, "held.array_limit");
    }
}

static void write_lost_runs(Page *page, const json_t *account)
{
    size_t count = count_lost_runs(account);
    if (count > 0)
        page_add_heading(page, "Runs that it lost with a node");
    Grid grid = {.alignment = "l"};
    for (size_t i = 0; i < count && i < MOST_RUNS_LISTED; i++) {
        const json_t *run = json_array_get(json_object_get(account, "lost_runs"), i);
        if (has(run, "start"))
            add_time(grid_cell(&grid), "from ", run, "start");
        else
            grid_add(&grid, "booting");
        add_time(grid_cell(&grid), "until ", run, "end");
        grid_add(&grid, "when ");
        add_string(&grid.cells, run, "node");
        text_add(&grid.cells, " went down");
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 0);
    if (count > MOST_RUNS_LISTED)
        text_printf(&page->text, "  and %zu more\n", count - MOST_RUNS_LISTED);
}

static void write_causes(Page *page, const json_t *account)
{
    Grid grid = {.alignment = "lr"};
    const char *cause = NULL;
    const json_t *seconds = NULL;
    json_object_foreach (json_object_get(account, "wait_causes"), cause, seconds) {
        if (json_number_value(seconds) <= 0)
            continue;
        grid_add(&grid, cause);
        text_add_time(grid_cell(&grid), json_number_value(seconds));
        grid_end_row(&grid);
    }
    if (grid.cells.length > 0)
        page_add_heading(page, "Its wait by cause");
    grid_finish(&grid, page, 0);
}

static void write_scene(Page *page, const json_t *scene)
{
    Text *text = &page->text;
    page_add_heading(page, "While it waited");
    add_time(text, "  At ", scene, "at");
    if (figure_number(scene, "jobs_ahead") > 0) {
        text_add(text, " it was behind ");
        text_add_counted(text, figure_number(scene, "jobs_ahead"), "job");
        text_add(text, ", with ");
        add_string(text, scene, "first_in_line");
        text_add(text, " first in line");
    } else {
        text_add(text, " it was first in line");
    }
    text_add(text, ", and waited for ");
    add_string(text, scene, "reason");
    text_add(text, ".\n");
    const json_t *pictures = json_object_get(scene, "pictures");
    if (json_array_size(pictures) == 0)
        return;
    text_add(text, "  It could not use ");
    text_add_counted(text, figure_number(scene, "free_gpus"), "free GPU");
    text_add(text, " on ");
    text_add_counted(text, figure_number(scene, "nodes_with_free_gpus"), "node");
    text_add(text, " (GPU:job; . is free):\n");
    Grid grid = {.alignment = "lrl"};
    for (size_t i = 0; i < json_array_size(pictures); i++) {
        add_string(grid_cell(&grid), json_array_get(pictures, i), "node");
        text_printf(grid_cell(&grid), "%g CPUs free",
                    figure_number(json_array_get(pictures, i), "free_cpus"));
        add_string(grid_cell(&grid), json_array_get(pictures, i), "gpus");
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 0);
    text_add(text, figure_number(scene, "nodes_with_free_gpus") > (double)json_array_size(pictures)
                       ? "  ...\n"
                       : "");
}

static void write_blockers(Page *page, const json_t *blockers)
{
    Grid grid = {.alignment = "l"};
    for (size_t i = 0; i < json_array_size(blockers); i++) {
        const json_t *blocker = json_array_get(blockers, i);
        add_string(grid_cell(&grid), blocker, "job");
        grid_add(&grid, "on ");
        add_string(&grid.cells, blocker, "node");
        if (has(blocker, "end"))
            add_time(grid_cell(&grid), "until ", blocker, "end");
        grid_end_row(&grid);
    }
    if (json_array_size(blockers) > 0)
        page_add_heading(page, "Jobs in its way");
    grid_finish(&grid, page, 0);
}

static void write_placement(Page *page, const json_t *account)
{
    const json_t *shares = json_object_get(account, "placement");
    page_add_heading(page, "Where it ran");
    Grid grid = {.alignment = "l"};
    for (size_t i = 0; i < json_array_size(shares) && i < MOST_NODES_LISTED; i++) {
        const json_t *gpus = json_object_get(json_array_get(shares, i), "gpus");
        add_string(grid_cell(&grid), json_array_get(shares, i), "node");
        text_printf(grid_cell(&grid), "CPUs: %g", figure_number(json_array_get(shares, i), "cpus"));
        grid_add(&grid, json_array_size(gpus) > 0 ? "GPUs: " : "");
        for (size_t j = 0; j < json_array_size(gpus); j++)
            text_printf(&grid.cells, "%s%.0f", j > 0 ? "," : "",
                        json_number_value(json_array_get(gpus, j)));
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 0);
    text_add(&page->text,
             json_array_size(shares) > MOST_NODES_LISTED ? "  ...\n  Chosen by " : "  Chosen by ");
    add_string(&page->text, account, "allocator");
    text_add(&page->text, has(account, "allocator_rule") ? ": " : "");
    add_string(&page->text, account, "allocator_rule");
    text_add(&page->text, "\n");
}

void explanation_write(Page *page, const json_t *account)
{
    text_add(&page->text, "Job ");
    add_string(&page->text, account, "job");
    if (has(account, "rule")) {
        write_rejection(page, account);
        return;
    }
    write_outcome(&page->text, account);
    write_holds(&page->text, account);
    write_lost_runs(page, account);
    write_causes(page, account);
    if (has(account, "scene"))
        write_scene(page, json_object_get(account, "scene"));
    write_blockers(page, json_object_get(account, "in_the_way"));
    if (has(account, "placement"))
        write_placement(page, account);
}
