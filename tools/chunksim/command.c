#include "tools/chunksim/command.h"

#include <stdio.h>
#include <string.h>

#include "tools/chunksim/guard.h"
#include "tools/chunksim/terminal.h"

enum { MOST_NOTES_SHOWN = 25 };

/* These say what to simulate. */
static const Option SCENARIO_OPTIONS[] = {
    {"cluster", "FILE", "the cluster; repeat it to add more files", OPTION_FOR_SETUP},
    {"trace", "FILE", "the jobs, gzipped or not; - is standard input", OPTION_FOR_SETUP},
    {"column", "COLUMN=NAME", "what the trace's header calls a column; repeatable",
     OPTION_FOR_SETUP},
    {"skip-bad-rows", NULL, "count the trace's malformed rows and go on", OPTION_FOR_SETUP},
    {"allocator", "NAME", "where jobs go: a built-in one, PATH.so or exec:COMMAND",
     OPTION_FOR_SETUP},
    {"allocator-timeout", "TIME", "for one decision of a plug-in; 10s if not given",
     OPTION_FOR_SETUP},
    {"allow-plugins", NULL, "let a scenario file name an allocator that is code", OPTION_FOR_SETUP},
    {"queue", "NAME", "who goes next: fifo, greedy, easy or backfill", OPTION_FOR_SETUP},
    {"seed", "N", "for all that is random", OPTION_FOR_SETUP},
    {"set", "KEY=VALUE", "any scenario key, such as until=2d; repeatable", OPTION_FOR_SETUP},
    {"json", NULL, "print JSON", OPTION_LOCAL},
    {0},
};

static void print_options(const Option *option)
{
    for (; option->name; option++) {
        char form[64];
        (void)snprintf(form, sizeof form, "--%s %s", option->name,
                       option->value ? option->value : "");
        print_output("  %-26s%s\n", form, option->help);
    }
}

int command_help(const Command *command)
{
    print_output("usage: chunksim %s %s\n\n%s.\n\n", command->name, command->operands,
                 command->summary);
    print_options(command->options);
    if (command->takes_scenario_options)
        print_options(SCENARIO_OPTIONS);
    print_output("\nexample:\n  %s\n", command->example);
    return CHUNKSIM_OK;
}

static const Option *find_in(const Option *option, const char *name, size_t length)
{
    for (; option->name; option++)
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return option;
    return NULL;
}

static const Option *find_option(const Command *command, const char *word)
{
    if (strncmp(word, "--", 2) != 0)
        return NULL;
    size_t length = strcspn(word + 2, "=");
    const Option *option = find_in(command->options, word + 2, length);
    return option || !command->takes_scenario_options ? option
                                                      : find_in(SCENARIO_OPTIONS, word + 2, length);
}

static void set_local(Arguments *arguments, const char *name, const char *value)
{
    size_t i = 0;
    while (i < arguments->local_count && arguments->local_names[i] != name)
        i++;
    arguments->local_count += i == arguments->local_count;
    arguments->local_names[i] = name;
    arguments->local_values[i] = value ? value : "";
}

/* Takes the option at `*word`, and its value, which may be the next word. */
static bool take_option(const Command *command, Arguments *arguments, char ***word,
                        chunksim_error *error)
{
    const Option *option = find_option(command, **word);
    if (!option)
        return fail(error, "'%s' has no option '%s'; see 'chunksim %s --help'", command->name,
                    **word, command->name);
    const char *equals = strchr(**word, '=');
    const char *value = equals ? equals + 1 : NULL;
    const char *next = (*word)[1];
    if (option->value && !value && next && !find_option(command, next))
        value = *++*word;
    if (option->value && (!value || value[0] == '\0'))
        return fail(error, "--%s needs a value: --%s %s", option->name, option->name,
                    option->value);
    if (!option->value && value)
        return fail(error, "--%s takes no value", option->name);
    if (option->kind == OPTION_OUTPUT && value && strcmp(value, "-") == 0)
        return fail(error, "--%s needs a file, not '-'; /dev/stdout will do", option->name);
    if (option->kind == OPTION_FOR_SETUP)
        return chunksim_setup_add(arguments->setup, option->name, value, error);
    set_local(arguments, option->name, value);
    return option->kind == OPTION_LOCAL ||
           chunksim_setup_add(arguments->setup, "output", value, error);
}

static bool parse(const Command *command, Arguments *arguments, char **words, chunksim_error *error)
{
    bool has_options = true;
    for (char **word = words; *word; word++) {
        bool is_option = has_options && (*word)[0] == '-' && (*word)[1] != '\0';

        if (is_option && strcmp(*word, "--") == 0)
            has_options = false;
        else if (!(is_option ? take_option(command, arguments, &word, error)
                             : chunksim_setup_add(arguments->setup, "scenario", *word, error)))
            return false;
    }
    return true;
}

int command_main(const Command *command, int count, char **words)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0)
            return command_help(command);

    chunksim_error error = OUT_OF_MEMORY;
    Arguments arguments = {.setup = chunksim_setup_new(), .words = words};
    if (arguments.setup) {
        chunksim_setup_on_progress(arguments.setup, show_progress, NULL);
        chunksim_setup_watch_plugins(arguments.setup, guard_watch, NULL);
    }
    int status = arguments.setup && parse(command, &arguments, words, &error)
                     ? command->run(&arguments)
                     : show_error(&error);
    chunksim_setup_free(arguments.setup);
    return status;
}

const char *argument(const Arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->local_count; i++)
        if (strcmp(arguments->local_names[i], name) == 0)
            return arguments->local_values[i];
    return NULL;
}

chunksim_format chosen_format(const Arguments *arguments)
{
    if (argument(arguments, "json"))
        return CHUNKSIM_JSON;
    return wants_colour(stdout) ? CHUNKSIM_COLOUR_TEXT : CHUNKSIM_TEXT;
}

void show_numbered_note(size_t index, const char *note)
{
    if (index <= MOST_NOTES_SHOWN)
        show_note(index < MOST_NOTES_SHOWN ? note : "further notes are left out");
}

int with_replay(const Arguments *arguments, ReplayAction *act)
{
    chunksim_error error = OUT_OF_MEMORY;
    chunksim_scenario *scenario = chunksim_scenario_load(arguments->setup, &error);
    for (size_t i = 0; scenario && chunksim_scenario_note(scenario, i); i++)
        show_numbered_note(i, chunksim_scenario_note(scenario, i));
    chunksim_replay *replay = scenario ? chunksim_replay_new(scenario) : NULL;
    terminal_catch_interrupts();
    bool ok = replay && act(arguments, replay, &error);
    chunksim_replay_free(replay);
    chunksim_scenario_free(scenario);
    return ok ? CHUNKSIM_OK : show_error(&error);
}

void show_replay_notes(const chunksim_replay *replay)
{
    for (size_t i = 0; chunksim_replay_note(replay, i); i++)
        show_numbered_note(i, chunksim_replay_note(replay, i));
}
