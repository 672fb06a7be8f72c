/* chunksim info */
#include "tools/chunksim/command.h"
#include "tools/chunksim/terminal.h"

static bool inspect(const Arguments *arguments, chunksim_replay *replay, chunksim_error *error)
{
    if (!chunksim_replay_inspect(replay, error))
        return false;
    show_replay_notes(replay);
    return chunksim_replay_report(replay, chosen_format(arguments), standard_output(), error);
}

static int run(const Arguments *arguments)
{
    return with_replay(arguments, inspect);
}

static const Option OPTIONS[] = {
    {"at", "TIME", "replay up to this time first", OPTION_FOR_SETUP},
    {"nodes", NULL, "draw each node's GPUs, with the job on each", OPTION_FOR_SETUP},
    {"by-feature", "A,B", "give each of these features a row of its own", OPTION_FOR_SETUP},
    {"emit", "FORMAT", "print the cluster as toml or gres.conf instead", OPTION_FOR_SETUP},
    {0},
};

const Command INFO_COMMAND = {
    .name = "info",
    .operands = "[SCENARIO] [OPTION...]",
    .summary = "Check a cluster, and show its partitions and nodes",
    .example = "chunksim info scenario.toml --at 1h --nodes",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
