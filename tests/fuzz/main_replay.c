/* Gives each target the files of its corpus, without libFuzzer. Usage: fuzz-replay FOLDER */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/input/file.h"
#include "tests/fuzz/harness.h"

enum { PATIENCE = 60 }; /* seconds for one input, against hangs */

static const char *volatile current = "";

static void name_the_input(int number)
{
    if (write(STDERR_FILENO, current, strlen(current)) > 0 &&
        write(STDERR_FILENO, ": this input failed\n", 20) > 0)
        _exit(EXIT_FAILURE);
    _exit(EXIT_FAILURE + 1);
}

/* The input is the path of a real file, which lies outside the scratch folder. */
static void check_confinement(Fuzz *fuzz)
{
    InputFile file;
    HOLDS(!file_exists(fuzz->input.start));
    HOLDS(!file_read(&file, &fuzz->loader, NOWHERE, fuzz->input.start, FILE_WHOLE));
}

static void replay_file(Target *target, const char *path)
{
    static char bytes[1U << 16U];
    FILE *stream = fopen(path, "r");
    HOLDS_FOR(stream, path);
    size_t length = fread(bytes, 1, sizeof bytes, stream);
    HOLDS_FOR(feof(stream) && fclose(stream) == 0, path);
    current = path;
    alarm(PATIENCE);
    fuzz_one(target, (Span){bytes, length});
    alarm(0);
    current = "";
}

static size_t replay_corpus(const NamedTarget *target, const char *folder)
{
    Text pattern = {0};
    glob_t found;
    text_printf(&pattern, "%s/%s/*", folder, target->name);
    HOLDS_FOR(glob(text_string(&pattern), 0, NULL, &found) == 0, text_string(&pattern));
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        replay_file(target->run, found.gl_pathv[i]);
    fuzz_one(check_confinement, span_of(found.gl_pathv[0]));
    globfree(&found);
    text_free(&pattern);
    return count;
}

int main(int count, char **arguments)
{
    struct sigaction action = {.sa_handler = name_the_input};
    HOLDS_FOR(count == 2, "usage: fuzz-replay FOLDER");
    HOLDS(sigaction(SIGABRT, &action, NULL) == 0 && sigaction(SIGALRM, &action, NULL) == 0);
    size_t inputs = 0;
    for (const NamedTarget *target = TARGETS; target->name; target++)
        inputs += replay_corpus(target, arguments[1]);
    return printf("%zu inputs of the fuzz targets passed\n", inputs) > 0 ? EXIT_SUCCESS
                                                                         : EXIT_FAILURE;
}
