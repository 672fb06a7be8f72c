/* chunksim tune */
#include "tools/chunksim/command.h"
#include "tools/chunksim/terminal.h"

static void take_note(void *unused, size_t index, const char *note)
{
    show_numbered_note(index, note);
}

static int run(const Arguments *arguments)
{
    chunksim_error error = OUT_OF_MEMORY;
    terminal_catch_interrupts();
    chunksim_setup_on_note(arguments->setup, take_note, NULL);
    chunksim_status status =
        chunksim_tune(arguments->setup, chosen_format(arguments), standard_output(), &error);
    return status == CHUNKSIM_OK ? CHUNKSIM_OK : show_error(&error);
}

static const Option OPTIONS[] = {
    {"topo", "FILE", "output of 'nvidia-smi topo -m' or 'rocm-smi --shownodesbw'",
     OPTION_FOR_SETUP},
    {"chunk-sizes", "LIST", "find the order for these sizes, such as 1,2,8", OPTION_FOR_SETUP},
    {"threads", "N", "replay at most so many at once", OPTION_FOR_SETUP},
    {0},
};

const Command TUNE_COMMAND = {
    .name = "tune",
    .operands = "[SCENARIO] [OPTION...]",
    .summary = "Propose ChunkSizes and ChunkOrder from a node's links",
    .example = "nvidia-smi topo -m | chunksim tune --topo -",
    .options = OPTIONS,
    .takes_scenario_options = true,
    .run = run,
};
