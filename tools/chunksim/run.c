/* chunksim run */
#include "tools/chunksim/command.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

enum { JOBS, HTML, TIMELINE, FILE_COUNT };

static bool record_jobs(chunksim_replay *replay, OutputFile *file, chunksim_error *error)
{
    bool is_csv = has_extension(file->path, ".csv");
    if (!is_csv && !has_extension(file->path, ".jsonl") && file->temporary)
        return fail(error, "%s: --jobs takes a name that ends in .jsonl or .csv", file->path);
    chunksim_replay_record_jobs(replay, is_csv ? CHUNKSIM_CSV : CHUNKSIM_JSON, output_sink(file));
    return true;
}

static bool rewind_files(void *context)
{
    OutputFile *files = context;
    return output_rewind(&files[JOBS]) && output_rewind(&files[TIMELINE]);
}

static bool replay_and_report(const Arguments *arguments, chunksim_replay *replay,
                              chunksim_error *error)
{
    OutputFile files[FILE_COUNT] = {[JOBS].path = argument(arguments, "jobs"),
                                    [HTML].path = argument(arguments, "html"),
                                    [TIMELINE].path = argument(arguments, "timeline")};
    bool ok = outputs_open(files, FILE_COUNT, error) &&
              (!files[JOBS].path || record_jobs(replay, &files[JOBS], error));
    if (files[HTML].stream)
        chunksim_replay_record_html(replay, output_sink(&files[HTML]));
    if (files[TIMELINE].stream)
        chunksim_replay_record_timeline(replay, output_sink(&files[TIMELINE]));
    if (output_can_rewind(&files[JOBS]) && output_can_rewind(&files[TIMELINE]))
        chunksim_replay_on_rewind(replay, rewind_files, files);
    if (!outputs_close(files, FILE_COUNT, ok && chunksim_replay_run(replay, error), error))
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
    {"jobs", "FILE", "write a record for each job, as .jsonl or .csv", OPTION_OUTPUT},
    {"html", "FILE", "write the report as one page with charts", OPTION_OUTPUT},
    {"timeline", "FILE", "write a track for each GPU, as Chrome trace JSON for Perfetto",
     OPTION_OUTPUT},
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
