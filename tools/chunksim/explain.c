/* chunksim explain */
#include "tools/chunksim/command.h"
#include "tools/chunksim/terminal.h"

static bool explain(const Arguments *arguments, chunksim_replay *replay, chunksim_error *error)
{
    if (!chunksim_replay_explain(replay, argument(arguments, "job"), error))
        return false;
    show_replay_notes(replay);
    return chunksim_replay_report(replay, chosen_format(arguments), standard_output(), error);
}

static int run(const Arguments *arguments)
{
    chunksim_error error;
    if (argument(arguments, "job"))
        return with_replay(arguments, explain);
    fail(&error, "say which job to explain: --job NAME");
    return show_error(&error);
}

static const Option OPTIONS[] = {
    {"job", "NAME", "the job to explain", OPTION_LOCAL},
    {0},
};

const Command EXPLAIN_COMMAND = {
    .name = "explain",
    .operands = "[SCENARIO] --job NAME [OPTION...]",
    .summary = "Say why a job was rejected, waited, or landed where it did",
    .example = "chunksim explain --cluster slurm.conf --trace sacct.txt --job 4711",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
