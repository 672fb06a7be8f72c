/* The chunksim program. */
#include <string.h>

#include "tools/chunksim/abandon.h"
#include "tools/chunksim/command.h"
#include "tools/chunksim/terminal.h"

static const Command *const COMMANDS[] = {&RUN_COMMAND,     &TEST_COMMAND, &COMPARE_COMMAND,
                                          &EXPLAIN_COMMAND, &INFO_COMMAND, &HUNT_COMMAND,
                                          &TUNE_COMMAND,    NULL};

static int print_help(void)
{
    print_output("usage: chunksim COMMAND [OPTION...]\n\nSimulates how a cluster hands out its "
                 "GPUs.\n\ncommands:\n");
    for (const Command *const *command = COMMANDS; *command; command++)
        print_output("  %-20s%s\n", (*command)->name, (*command)->summary);
    print_output("\nallocators:\n");
    for (size_t i = 0; chunksim_built_in_allocator(i); i++)
        print_output("  %-20s%s\n", chunksim_built_in_allocator(i)->name,
                     chunksim_built_in_allocator(i)->summary);
    print_output("\nexample:\n  %s\n", RUN_COMMAND.example);
    print_output("\n'chunksim COMMAND --help' gives a command's options and an example.\n");
    return CHUNKSIM_OK;
}

static int dispatch(int count, char **words)
{
    chunksim_error error;
    if (count < 2) {
        fail(&error, "usage: chunksim COMMAND [OPTION...]; 'chunksim --help' lists the commands");
        return show_error(&error);
    }
    bool is_help = strcmp(words[1], "help") == 0;
    if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0 || (is_help && count == 2))
        return print_help();
    if (strcmp(words[1], "--version") == 0) {
        print_output("chunksim %s\n", chunksim_version());
        return CHUNKSIM_OK;
    }
    const char *name = words[is_help ? 2 : 1];
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            return is_help ? command_help(*command) : command_main(*command, count - 2, words + 2);
    fail(&error, "unknown command '%s'; 'chunksim --help' lists the commands", name);
    return show_error(&error);
}

int main(int count, char **words)
{
    terminal_start();
    abandon_when_out_of_memory();
    return terminal_finish(dispatch(count, words));
}
