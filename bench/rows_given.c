#include "bench/rows_given.h"

#include <string.h>

static void add_plugin_rows(Lister *lister)
{
    Work base = work_steady(lister, MILLION / 10);
    Work plugin = work_with(base, "allocator", lister->options->allocator);
    lister_add(lister, (Row){"plugin/replay", "against aligned-best-fit", FIGURE_COST,
                             .subject = plugin, .base = base});
    for (int is_tail = 0; is_tail <= 1; is_tail++) {
        base.percentile = plugin.percentile = is_tail ? 99 : 50;
        lister_add(lister, (Row){is_tail ? "plugin/decision-p99" : "plugin/decision-median",
                                 "time for a decision, against aligned-best-fit", FIGURE_COST,
                                 .subject = work_as(time_decisions, plugin),
                                 .base = work_as(time_decisions, base)});
    }
    lister_add(lister,
               (Row){"plugin/clock", "the clock's share of each call; most decisions are two calls",
                     FIGURE_TIME, .subject = {.task = time_clock}});
}

/* `words` end with NULL. */
static Work command(Lister *lister, const char *name, const char *const *words)
{
    size_t count = 1;
    while (words[count - 1])
        count++;
    Work work = {time_command, .command = arena_copy(lister->arena, words, count, sizeof *words),
                 .output = lister_phrase(lister, "%s/output", lister->options->folder),
                 .name = name};
    lister->failed |= !work.command;
    return work;
}

static void add_peer_rows(Lister *lister)
{
    const Options *options = lister->options;
    Work generated =
        work_from_trace(lister, work_as(write_trace, work_steady(lister, 30000)), "peer.swf");
    generated.scenario = WORKLOAD("parallel-jobs");
    const char *trace = options->trace ? options->trace : generated.trace;
    const char *processors = options->processors ? options->processors : "100";
    const char *nodes = lister_phrase(lister, "nodes.0.names='n[1-%s]'", processors);
    const char *records = lister_phrase(lister, "%s/records.csv", options->folder);
    const char *scenario = WORKLOAD("processors");
    const char *queue = options->queue ? options->queue : "easy";
    Work check = work_with(work_with((Work){time_replay, scenario, .trace = trace}, "set", nodes),
                           "queue", queue);
    Work peer =
        command(lister, "the peer",
                (const char *[]){"sh", "-c", lister_phrase(lister, "exec %s \"$@\"", options->peer),
                                 "peer", trace, processors, queue, NULL});
    for (int has_records = 0; has_records <= 1; has_records++) {
        Work ours = command(lister, options->chunksim,
                            (const char *[]){options->chunksim, "run", scenario, "--set", nodes,
                                             "--trace", trace, "--queue", queue,
                                             has_records ? "--jobs" : NULL, records, NULL});
        lister_add(lister,
                   (Row){has_records ? "peer/records" : "peer/report",
                         has_records ? "the same, with a CSV record written for each job"
                                     : "the whole chunksim process against the peer's",
                         FIGURE_GAIN, has_records ? 0 : 30, .subject = ours, .base = peer,
                         .traces = {options->trace ? (Work){0} : generated}, .check = check});
    }
}

static Work run_by(Lister *lister, const char *program, const char *allocator, const char *queue)
{
    const char *scenario = WORKLOAD("steady");
    const char *jobs = lister_phrase(lister, "workload.generate.jobs=%lld",
                                     (long long)lister_scale(lister, MILLION / 2));
    return command(lister, program,
                   (const char *[]){program, "run", scenario, "--set", jobs, "--allocator",
                                    allocator, "--queue", queue, "--json", NULL});
}

static void add_build_rows(Lister *lister, const char *path)
{
    static const struct {
        const char *name, *allocator, *queue;
    } RUNS[] = {{"fifo", "aligned-best-fit", "fifo"},
                {"easy", "aligned-best-fit", "easy"},
                {"slurm", "slurm", "fifo"}};
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < COUNT_OF(RUNS); i++)
        lister_add(
            lister,
            (Row){lister_phrase(lister, "build/%s/%s", slash ? slash + 1 : path, RUNS[i].name),
                  "the whole process against the usual build's", FIGURE_COST, .must_agree = true,
                  .subject = run_by(lister, path, RUNS[i].allocator, RUNS[i].queue),
                  .base =
                      run_by(lister, lister->options->chunksim, RUNS[i].allocator, RUNS[i].queue)});
}

void rows_add_given(Lister *lister)
{
    const Options *options = lister->options;
    if (options->peer)
        add_peer_rows(lister);
    if (options->allocator)
        add_plugin_rows(lister);
    for (size_t i = 0; i < options->builds.count; i++)
        add_build_rows(lister, options->builds.items[i]);
}
