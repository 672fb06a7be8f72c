/* chunksim hunt */
#include "tools/chunksim/command.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

static int run(const Arguments *arguments)
{
    chunksim_error error = OUT_OF_MEMORY;
    const char *path = argument(arguments, "out");
    OutputFile file = {0};
    if (path && !output_open(&file, path, NULL, &error))
        return show_error(&error);
    terminal_catch_interrupts();
    chunksim_status status = chunksim_hunt(arguments->setup, chosen_format(arguments),
                                           path ? output_sink(&file) : standard_output(), &error);
    output_close(&file, status == CHUNKSIM_CHECK_FAILED || status == CHUNKSIM_BAD_ALLOCATOR,
                 &error);
    return show_error(&error);
}

static const Option OPTIONS[] = {
    {"allocator", "NAME", "the one to find fault with", false},
    {"against", "NAME", "also look for a job that waits, but starts under this one", false},
    {"queue", "NAME", "who goes next", false},
    {"seed", "N", "for the scenarios that are tried", false},
    {"tries", "N", "how many to try; 3000 if not given", false},
    {"allocator-timeout", "TIME", "for one decision of a plug-in; 10s if not given", false},
    {"out", "FILE", "write the finding here, not to standard output", true},
    {"json", NULL, "print JSON", true},
    {0},
};

const Command HUNT_COMMAND = {
    .name = "hunt",
    .operands = "[OPTION...]",
    .summary = "Find a small scenario on which an allocator goes wrong",
    .example =
        "chunksim hunt --allocator aligned-first-fit --against aligned-best-fit --out found.toml",
    .options = OPTIONS,
    .run = run,
};
