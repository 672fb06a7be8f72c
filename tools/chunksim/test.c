/* chunksim test */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/chunksim/command.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

static bool add_junit(chunksim_setup *setup, const char *path, chunksim_error *error)
{
    char *target = output_follow_dangling(path);
    bool ok = target ? output_spares_stdout(path, error) &&
                           chunksim_setup_add(setup, "junit", target, error)
                     : fail(error, "%s: cannot write it: %s", path, strerror(errno));
    free(target);
    return ok;
}

static int run(const Arguments *arguments)
{
    chunksim_error error = OUT_OF_MEMORY;
    terminal_catch_interrupts();
    const char *junit = argument(arguments, "junit");
    if (!junit || add_junit(arguments->setup, junit, &error))
        chunksim_test(arguments->setup, chosen_format(arguments), standard_output(), &error);
    return show_error(&error);
}

static const Option OPTIONS[] = {
    {"update", NULL, "record each NAME.toml in NAME.baseline.json", OPTION_FOR_SETUP},
    {"filter", "TEXT", "only paths with this text or glob; repeatable", OPTION_FOR_SETUP},
    {"junit", "FILE", "also write the results as JUnit XML", OPTION_OUTPUT},
    {"watch", NULL, "test again whenever an input or plug-in is saved", OPTION_FOR_SETUP},
    {"threads", "N", "replay at most so many at once", OPTION_FOR_SETUP},
    {0},
};

const Command TEST_COMMAND = {
    .name = "test",
    .operands = "PATH... [OPTION...]",
    .summary = "Replay scenarios, and check their expectations and baselines",
    .example = "chunksim test scenarios/chunks --allocator first-fit",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
