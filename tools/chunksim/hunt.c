/* chunksim hunt */
#include "tools/chunksim/command.h"
#include "tools/chunksim/output_file.h"
#include "tools/chunksim/terminal.h"

static int run(const Arguments *arguments)
{
    chunksim_error error = OUT_OF_MEMORY;
    OutputFile file = {.path = argument(arguments, "out")};
    terminal_catch_interrupts();
    chunksim_status status = CHUNKSIM_BAD_INPUT;
    if (outputs_open(&file, 1, &error))
        status = chunksim_hunt(arguments->setup, chosen_format(arguments),
                               file.path ? output_sink(&file) : standard_output(), &error);
    outputs_close(&file, 1,
                  file.has_bytes && status != CHUNKSIM_BAD_INPUT && status != CHUNKSIM_STOPPED,
                  &error);
    return show_error(&error);
}

static const Option OPTIONS[] = {
    {"allocator", "NAME", "the one to find fault with", OPTION_FOR_SETUP},
    {"against", "NAME", "also look for a job that waits, but starts under this one",
     OPTION_FOR_SETUP},
    {"queue", "NAME", "who goes next", OPTION_FOR_SETUP},
    {"seed", "N", "for the scenarios that are tried", OPTION_FOR_SETUP},
    {"tries", "N", "how many to try; 3000 if not given", OPTION_FOR_SETUP},
    {"allocator-timeout", "TIME", "for one decision of a plug-in; 10s if not given",
     OPTION_FOR_SETUP},
    {"out", "FILE", "write the finding here, not to standard output", OPTION_OUTPUT},
    {"json", NULL, "print JSON", OPTION_LOCAL},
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
