#include "tools/chunksim/array_script.h"

#include <stdlib.h>
#include <string.h>

#include "tools/chunksim/terminal.h"

enum { MOST_TASKS = 100000 };

/* What a terminal would obey is spelt in octal, as is a carriage return, which sbatch refuses. */
static void print_quoted(const char *word, char *scratch)
{
    chunksim_make_printable(memcpy(scratch, word, strlen(word) + 1));
    print_output(" '");
    for (size_t i = 0; word[i] != '\0'; i++)
        if (word[i] == '\'')
            print_output("'\\''");
        else if (word[i] != scratch[i] && word[i] != '\n')
            print_output("'\"$(printf '\\%03o')\"'", (unsigned char)word[i]);
        else
            print_output("%c", word[i]);
    print_output("'");
}

static size_t longest_of(char *const *words)
{
    size_t longest = 0;
    for (; *words; words++)
        longest = strlen(*words) > longest ? strlen(*words) : longest;
    return longest;
}

static bool is_option(const char *word, const char *name)
{
    return strncmp(word, name, strlen(name)) == 0 && strcspn(word, "=") == strlen(name);
}

static bool has_only_study_options(const Arguments *arguments, chunksim_error *error)
{
    static const char *const REFUSED[] = {"--shard", "--merge", "--html", "--out", "--json"};
    for (char **word = arguments->words; *word; word++)
        for (size_t i = 0; i < sizeof REFUSED / sizeof *REFUSED; i++)
            if (is_option(*word, REFUSED[i]))
                return fail(error,
                            "--sbatch does not go with %s; the script writes parts, and 'compare "
                            "--merge' makes the report",
                            REFUSED[i]);
    return true;
}

bool array_script_print(const Arguments *arguments, chunksim_error *error)
{
    char *end = NULL;
    long tasks = strtol(argument(arguments, "sbatch"), &end, 10);
    if (*end != '\0' || tasks < 1 || tasks > MOST_TASKS)
        return fail(error, "--sbatch takes a number of shards from 1 to %d", MOST_TASKS);
    char *scratch =
        has_only_study_options(arguments, error) ? malloc(longest_of(arguments->words) + 1) : NULL;
    if (!scratch)
        return false;
    print_output(
        "#!/bin/sh\n"
        "#SBATCH --job-name=chunksim\n"
        "#SBATCH --array=1-%ld\n"
        "# Submit this from the folder in which it was made. When all its tasks have ended:\n"
        "#     chunksim compare --merge part-*-of-%ld.json\n"
        "exec \"${CHUNKSIM:-chunksim}\" compare --threads \"${SLURM_CPUS_PER_TASK:-1}\" \\\n"
        "    --shard \"$SLURM_ARRAY_TASK_ID/%ld\" --out \"part-$SLURM_ARRAY_TASK_ID-of-%ld.json\" "
        "\\\n   ",
        tasks, tasks, tasks, tasks);
    for (char **word = arguments->words; *word; word++)
        if (!is_option(*word, "--sbatch"))
            print_quoted(*word, scratch);
        else if (!strchr(*word, '=') && word[1])
            word++;
    print_output("\n");
    free(scratch);
    return true;
}
