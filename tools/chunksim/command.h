/* What the commands have in common. They use only the library's public interface. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_COMMAND_H
#define CHUNKSIM_TOOLS_CHUNKSIM_COMMAND_H

#include <chunksim/chunksim.h>

typedef enum {
    OPTION_FOR_SETUP,
    OPTION_LOCAL,  /* the command reads it itself */
    OPTION_OUTPUT, /* local, and names a file that the command writes */
} OptionKind;

typedef struct {
    const char *name;
    const char *value; /* what help calls it; NULL for a flag */
    const char *help;
    OptionKind kind;
} Option;

enum { MOST_LOCAL_OPTIONS = 16 };

typedef struct {
    chunksim_setup *setup;
    const char *local_names[MOST_LOCAL_OPTIONS], *local_values[MOST_LOCAL_OPTIONS];
    size_t local_count;
    char **words; /* that follow the command's name; NULL follows the last */
} Arguments;

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    const char *example;
    const Option *options; /* its own; the last has no name */
    bool takes_scenario_options;
    int (*run)(const Arguments *arguments); /* returns the exit status */
} Command;

extern const Command RUN_COMMAND, TEST_COMMAND, INFO_COMMAND, HUNT_COMMAND, TUNE_COMMAND,
    COMPARE_COMMAND, EXPLAIN_COMMAND;

/* Prints a command's options and its example. Returns the exit status. */
int command_help(const Command *command);

/* Parses what follows the command's name and runs it. Returns the exit status. */
int command_main(const Command *command, int count, char **words);

/* A local option's value, "" for a flag, or NULL if it was not given. */
const char *argument(const Arguments *arguments, const char *name);

/* JSON if that was asked for; otherwise text, coloured if standard output wants that. */
chunksim_format chosen_format(const Arguments *arguments);

/* What a command does with a replay that has not run. False on failure. */
typedef bool ReplayAction(const Arguments *arguments, chunksim_replay *replay,
                          chunksim_error *error);

/* Loads the scenario, shows its notes, and acts on a replay of it. Returns the exit status. */
int with_replay(const Arguments *arguments, ReplayAction *act);

/* Shows note number `index`, unless too many have come before it. */
void show_numbered_note(size_t index, const char *note);

/* Shows a replay's notes. */
void show_replay_notes(const chunksim_replay *replay);

#endif
