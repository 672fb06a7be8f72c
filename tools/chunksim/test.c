/* chunksim test */
#include "tools/chunksim/command.h"
#include "tools/chunksim/terminal.h"

static int run(const Arguments *arguments)
{
    chunksim_error error = OUT_OF_MEMORY;
    chunksim_test(arguments->setup, chosen_format(arguments), standard_output(), &error);
    return show_error(&error);
}

static const Option OPTIONS[] = {
    {"threads", "N", "replay at most so many at once", false},
    {0},
};

const Command TEST_COMMAND = {
    .name = "test",
    .operands = "PATH... [OPTION...]",
    .summary = "Replay scenarios, and check what they expect",
    .example = "chunksim test scenarios/chunks --allocator first-fit",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
