#include <string.h>

#include "model/base/units.h"
#include "model/node_classes.h"
#include "sim/core/node_life.h"
#include "sim/metrics/figures.h"
#include "sim/report/cluster/info.h"
#include "sim/report/text/grid.h"
#include "sim/report/text/picture.h"

static void write_totals(Page *page, const json_t *info)
{
    static const char *const NOUNS[][2] = {
        {"nodes", "node"}, {"cpus", "CPU"}, {"gpus", "GPU"}, {"partitions", "partition"}};
    Text title = {0};
    for (size_t i = 0; i < COUNT_OF(NOUNS); i++) {
        text_add(&title, i > 0 ? ", " : "");
        text_add_counted(&title, figure_number(figure_find(info, "totals"), NOUNS[i][0]),
                         NOUNS[i][1]);
    }
    if (figure_number(info, "at") > 0) {
        text_add(&title, "; at ");
        text_add_time(&title, figure_number(info, "at"));
    }
    page_add(page, TONE_STRONG, text_string(&title));
    text_add(&page->text, "\n\n");
    page->text.failed |= !text_free(&title);
}

static void add_free_of_total(Grid *grid, const json_t *row, const char *free, const char *total)
{
    text_printf(grid_cell(grid), "%.10g/%.10g", figure_number(row, free),
                figure_number(row, total));
}

static void add_free_chunks(Text *text, const json_t *row)
{
    const char *separator = "";
    const char *size = NULL;
    const json_t *count = NULL;
    json_object_foreach (figure_find(row, "free_chunks"), size, count) {
        text_printf(text, "%s%s:%.0f", separator, size, json_number_value(count));
        separator = " ";
    }
    text_add(text, separator[0] == '\0' ? "-" : "");
}

static void add_memory(Text *text, int64_t mebibytes)
{
    bool is_large = mebibytes >= 1024;
    if (mebibytes == MEMORY_NOT_COUNTED)
        text_add(text, "-");
    else
        text_printf(text, is_large ? "%.4gG" : "%.0fM", (double)mebibytes / (is_large ? 1024 : 1));
}

static void add_limits(Grid *grid, const json_t *row)
{
    Text *text = grid_cell(grid);
    text_printf(text, "%.0f-", figure_number(row, "min_nodes"));
    if (!json_is_null(figure_find(row, "max_nodes")))
        text_printf(text, "%.0f", figure_number(row, "max_nodes"));
    if (json_is_null(figure_find(row, "max_time")))
        grid_add(grid, "-");
    else
        text_add_time(grid_cell(grid), figure_number(row, "max_time"));
    text_printf(grid_cell(grid), "%.0f", figure_number(row, "max_node_cpus"));
    add_memory(grid_cell(grid), json_is_null(figure_find(row, "max_node_memory"))
                                    ? MEMORY_NOT_COUNTED
                                    : (int64_t)figure_number(row, "max_node_memory"));
}

static void write_partitions(Page *page, const json_t *info)
{
    Grid grid = {.alignment = "lrrrlr"};
    grid_add(&grid, "\tfree\t\t\t\tpending\t\t\tlimits");
    grid_end_row(&grid);
    grid_add(&grid,
             "partition\tnodes\tCPUs\tGPUs\tchunks\tjobs\tGPUs\tCPUs\tnodes\ttime\tCPUs\tmemory");
    grid_end_row(&grid);
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach (figure_find(info, "partitions"), index, row) {
        Text *name = grid_cell(&grid);
        const char *feature = figure_string(row, "feature");
        text_add_printable(name, figure_string(row, "name"));
        text_add(name, feature ? ":" : "");
        text_add_printable(name, feature ? feature : "");
        text_add(name, json_is_true(figure_find(row, "default")) ? " *" : "");
        const char *state = figure_string(row, "state");
        if (strcmp(state, "up") != 0)
            text_printf(name, " (%s)", state);
        add_free_of_total(&grid, row, "free_nodes", "total_nodes");
        add_free_of_total(&grid, row, "free_cpus", "total_cpus");
        add_free_of_total(&grid, row, "free_gpus", "total_gpus");
        add_free_chunks(grid_cell(&grid), row);
        text_printf(grid_cell(&grid), "%.0f\t%.0f\t%.10g", figure_number(row, "pending_jobs"),
                    figure_number(row, "pending_gpus"), figure_number(row, "pending_cpus"));
        if (figure_number(row, "pending_other_cpus") > 0)
            text_printf(&grid.cells, "+%.10g", figure_number(row, "pending_other_cpus"));
        add_limits(&grid, row);
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 2);
}

static void describe_gpus(Text *text, const Hardware *hardware)
{
    for (uint32_t i = 0; i < hardware->domain_count; i++) {
        const Domain *domain = &hardware->domains[i];
        text_printf(text, "%s%u%s", i > 0 ? ", " : "", domain->count,
                    domain->type[0] != '\0' ? " " : "");
        text_add_printable(text, domain->type);
        for (size_t level = 0; level < domain->layout.sizes.count; level++)
            text_printf(text, "%s%u", level == 0 ? " in chunks of " : "/",
                        domain->levels[level].size);
        text_add(text, domain->device_at ? " (reordered)" : "");
    }
    text_add(text, hardware->domain_count == 0 ? "-" : "");
}

static void add_state(Text *text, const Replay *replay, uint32_t node)
{
    const char *power = power_state(replay, node);
    text_add(text, NODE_STATE_NAMES[node_condition(replay, node)]);
    if (strcmp(power, "on") != 0)
        text_printf(text, ", %s", power);
}

/* The cells that nodes must agree in to share a row. */
static void describe_node(Text *text, const Replay *replay, const json_t *info, uint32_t index)
{
    const Hardware *hardware = replay->cluster->nodes.items[index].hardware;
    const char *reason = figure_string(json_array_get(figure_find(info, "nodes"), index), "reason");
    add_state(text, replay, index);
    text_printf(text, "\t%u\t", hardware->cpus);

    add_memory(text, hardware->memory);
    text_add(text, "\t");
    describe_gpus(text, hardware);
    text_add(text, "\t");
    text_add_printable(text, reason ? reason : "");
}

static bool sort_nodes(const Replay *replay, const json_t *info, Arena *scratch,
                       NodeClasses *classes)
{
    Text cells = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < cluster_node_count(replay->cluster); node++) {
        text_clear(&cells);
        describe_node(&cells, replay, info, node);
        ok = node_classes_add(classes, scratch, text_string(&cells), node);
    }
    return text_free(&cells) && ok;
}

static void write_node_classes(Page *page, const json_t *info, const Replay *replay, Arena *scratch)
{
    enum { LONGEST_LIST = 44 };
    NodeClasses classes = {0};
    page->text.failed |= !sort_nodes(replay, info, scratch, &classes);
    Grid grid = {.alignment = "lrlrrl"};
    grid_add(&grid, "nodes\tcount\tstate\tCPUs\tmemory\tGPUs");
    grid_end_row(&grid);
    for (uint32_t i = 0; !page->text.failed && i < classes.members.count; i++) {
        Text names = {0};
        node_list_describe(&classes.members.items[i], replay->cluster, &names);
        if (!names.failed)
            string_make_printable(names.bytes);
        text_printf(grid_cell(&grid), "%.*s%s\t%zu", LONGEST_LIST, text_string(&names),
                    names.length > LONGEST_LIST ? "..." : "", classes.members.items[i].count);
        grid_add(&grid, interner_string(&classes.names, i));
        grid_end_row(&grid);
        page->text.failed |= !text_free(&names);
    }
    grid_finish(&grid, page, 1);
}

static void write_node_pictures(Page *page, const Replay *replay, Arena *scratch)
{
    Holders holders;
    page->text.failed |= !holders_find(&holders, replay, scratch);
    Grid grid = {.alignment = "llrl"};
    grid_add(&grid, "node\tstate\tfree CPUs\tGPU:job, with . for free and | between chunks");
    grid_end_row(&grid);
    for (uint32_t node = 0; !page->text.failed && node < cluster_node_count(replay->cluster);
         node++) {
        const NodeState *state = state_node(&replay->state, node);
        text_add_printable(grid_cell(&grid), replay->cluster->nodes.items[node].name);
        add_state(grid_cell(&grid), replay, node);
        text_printf(grid_cell(&grid), "%.10g/%u", node_free_cpus(state), state->hardware->cpus);
        picture_node(grid_cell(&grid), &holders, node, NULL);
        grid_end_row(&grid);
    }
    grid_finish(&grid, page, 1);
}

void info_write(Page *page, const json_t *info, const Replay *replay, const InfoOptions *options)
{
    Arena scratch = {0};
    write_totals(page, info);
    write_partitions(page, info);
    text_add(&page->text, "\n");
    if (options->draws_nodes)
        write_node_pictures(page, replay, &scratch);
    else
        write_node_classes(page, info, replay, &scratch);
    arena_free(&scratch);
}
