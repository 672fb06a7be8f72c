/* chunksim run */
#include "tools/chunksim/command.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

static bool record_jobs(chunksim_replay *replay, const chunksim_scenario *scenario,
                        const char *path, OutputFile *file, chunksim_error *error)
{
    if (!path)
        return true;
    if (!output_open(file, path, scenario, error))
        return false;
    bool is_csv = has_extension(path, ".csv");
    if (!is_csv && !has_extension(path, ".jsonl") && file->temporary)
        return fail(error, "%s: --jobs takes a name that ends in .jsonl or .csv", path);
    chunksim_replay_record_jobs(replay, is_csv ? CHUNKSIM_CSV : CHUNKSIM_JSON, output_sink(file));
    return true;
}

static bool open_if_asked(OutputFile *file, const char *path, const chunksim_scenario *scenario,
                          chunksim_error *error)
{
    return !path || output_open(file, path, scenario, error);
}

static bool replay_and_report(const Arguments *arguments, const chunksim_scenario *scenario,
                              chunksim_replay *replay, chunksim_error *error)
{
    OutputFile jobs = {0};
    OutputFile html = {0};
    OutputFile timeline = {0};
    terminal_catch_interrupts();
    bool ok = record_jobs(replay, scenario, argument(arguments, "jobs"), &jobs, error) &&
              open_if_asked(&html, argument(arguments, "html"), scenario, error) &&
              open_if_asked(&timeline, argument(arguments, "timeline"), scenario, error);
    if (html.stream)
        chunksim_replay_record_html(replay, output_sink(&html));
    if (timeline.stream)
        chunksim_replay_record_timeline(replay, output_sink(&timeline));
    ok = ok && chunksim_replay_run(replay, error);
    ok = output_close(&jobs, ok, error);
    ok = output_close(&html, ok, error);
    if (!output_close(&timeline, ok, error))
        return false;
    show_replay_notes(replay);
    if (chunksim_replay_failure(replay, 0))
        show_note("the scenario's expectations do not all hold; 'chunksim test' shows which");
    return chunksim_replay_report(replay, chosen_format(arguments), standard_output(), error);
}

static int run(const Arguments *arguments)
{
    return with_replay(arguments, replay_and_report);
}

static const Option OPTIONS[] = {
    {"jobs", "FILE", "write a record for each job, as .jsonl or .csv", true},
    {"html", "FILE", "write the report as one page with charts", true},
    {"timeline", "FILE", "write a track for each GPU, as Chrome trace JSON for Perfetto", true},
    {0},
};

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "[SCENARIO] [OPTION...]",
    .summary = "Replay a workload, and report waits and fragmentation",
    .example = "chunksim run --cluster cluster.toml --trace jobs.csv --allocator first-fit",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
