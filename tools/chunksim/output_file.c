#include "tools/chunksim/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/chunksim/guard.h"
#include "tools/chunksim/terminal.h"

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool output_spares(const char *path, const char *input, chunksim_error *error)
{
    struct stat written;
    struct stat read;
    if (stat(path, &written) == 0 && S_ISREG(written.st_mode) && stat(input, &read) == 0 &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino)
        return fail(error, "%s: this is one of the inputs; write the output somewhere else", path);
    return true;
}

static FILE *open_temporary(OutputFile *file, bool exists)
{
    file->target = exists ? realpath(file->path, NULL) : strdup(file->path);
    size_t size = file->target ? strlen(file->target) + 32 : 0;
    file->temporary = file->target ? malloc(size) : NULL;
    if (!file->temporary)
        return NULL;
    (void)snprintf(file->temporary, size, "%s.%ld.part", file->target, (long)getpid());
    guard_remove_on_crash(file->temporary);
    return fopen(file->temporary, "wxe");
}

static void forget(OutputFile *file)
{
    guard_forget(file->temporary);
    free(file->target);
    free(file->temporary);
    *file = (OutputFile){0};
}

bool output_open(OutputFile *file, const char *path, const chunksim_scenario *scenario,
                 chunksim_error *error)
{
    *file = (OutputFile){.path = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    for (size_t i = 0; scenario && chunksim_scenario_file(scenario, i); i++)
        if (!output_spares(path, chunksim_scenario_file(scenario, i), error))
            return false;
    file->stream =
        exists && !S_ISREG(status.st_mode) ? fopen(path, "we") : open_temporary(file, exists);
    if (file->stream)
        return true;
    if (errno == EEXIST)
        fail(error, "%s: another output has this name; give each its own", path);
    else
        fail(error, "%s: cannot write it: %s", path, strerror(errno));
    forget(file);
    return false;
}

static bool check(OutputFile *file, bool succeeded)
{
    if (!succeeded && file->error_number == 0)
        file->error_number = errno != 0 ? errno : EIO;
    return succeeded;
}

static bool write_bytes(void *context, const char *bytes, size_t length)
{
    OutputFile *file = context;
    return check(file, fwrite(bytes, 1, length, file->stream) == length);
}

chunksim_sink output_sink(OutputFile *file)
{
    return (chunksim_sink){write_bytes, file};
}

bool output_close(OutputFile *file, bool keeps, chunksim_error *error)
{
    if (!file->stream)
        return keeps;
    bool is_closed = fclose(file->stream) == 0;
    keeps = keeps && check(file, is_closed) && file->error_number == 0 &&
            (!file->temporary || check(file, rename(file->temporary, file->target) == 0));
    if (!keeps && file->temporary)
        (void)remove(file->temporary);
    if (file->error_number != 0)
        fail(error, "%s: cannot write it: %s", file->path, strerror(file->error_number));
    forget(file);
    return keeps;
}
