#include "tools/chunksim/output_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/chunksim/abandon.h"
#include "tools/chunksim/terminal.h"

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

bool output_spares_stdout(const char *path, chunksim_error *error)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) != 0 || !S_ISREG(output.st_mode) ||
           !is_same_file(path, &output) ||
           fail(error, "%s: standard output goes to this file too; give each its own", path);
}

/* Terminals and /dev/null can take any number of outputs. */
static bool is_taken(const char *path, const OutputFile *first, const OutputFile *end)
{
    struct stat file;
    if (!path || stat(path, &file) != 0 || S_ISCHR(file.st_mode))
        return false;
    for (const OutputFile *other = first; other < end; other++)
        if (is_same_file(other->path, &file) || is_same_file(other->temporary, &file))
            return true;
    return false;
}

/* Frees `link`, and returns a path to what it names. NULL, with errno set, on failure. */
static char *follow_link(char *link)
{
    char named[PATH_MAX] = "";
    char *path = NULL;
    if (readlink(link, named, sizeof named - 1) >= 0) {
        const char *slash = named[0] == '/' ? NULL : strrchr(link, '/');
        size_t folder_length = slash ? (size_t)(slash + 1 - link) : 0;
        size_t named_size = strlen(named) + 1;
        path = malloc(folder_length + named_size);
        if (path) {
            memcpy(path, link, folder_length);
            memcpy(path + folder_length, named, named_size);
        }
    }
    free(link);
    return path;
}

/* A link that loops, or that the system will not follow, fails in another way. */
static bool is_dangling_link(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0 && errno == ENOENT && lstat(path, &status) == 0 &&
           S_ISLNK(status.st_mode);
}

char *output_follow_dangling(const char *path)
{
    char *followed = strdup(path);
    while (followed && is_dangling_link(followed))
        followed = follow_link(followed);
    return followed;
}

static bool name_temporary(OutputFile *file, bool exists)
{
    file->target = exists ? realpath(file->path, NULL) : output_follow_dangling(file->path);
    size_t size = file->target ? strlen(file->target) + 32 : 0;
    file->temporary = file->target ? malloc(size) : NULL;
    return file->temporary &&
           snprintf(file->temporary, size, "%s.%ld.part", file->target, (long)getpid()) > 0;
}

/* Two names for a file that is yet to be made show by their temporary files. */
static bool open_one(OutputFile *file, const OutputFile *first, chunksim_error *error)
{
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    if (exists ? S_ISREG(status.st_mode) && !name_temporary(file, true)
               : errno != ENOENT || !name_temporary(file, false))
        return fail(error, "%s: cannot write it: %s", file->path, strerror(errno));
    if (is_taken(file->path, first, file) || is_taken(file->temporary, first, file))
        return fail(error, "%s: another output has this name; give each its own", file->path);
    file->stream = file->temporary ? fopen(file->temporary, "wxe") : fopen(file->path, "we");
    if (!file->stream)
        return fail(error, "%s: cannot write it: %s",
                    errno == EEXIST ? file->temporary : file->path, strerror(errno));
    unfinished_file_add(file->temporary);
    if (exists && file->temporary) /* some file systems have no modes to keep */
        (void)fchmod(fileno(file->stream), status.st_mode & 0777U);
    return true;
}

bool outputs_open(OutputFile *files, size_t count, chunksim_error *error)
{
    for (OutputFile *file = files; file < files + count; file++)
        if (file->path &&
            !(output_spares_stdout(file->path, error) && open_one(file, files, error)))
            return false;
    return true;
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
    file->has_bytes = true;
    return check(file, fwrite(bytes, 1, length, file->stream) == length);
}

chunksim_sink output_sink(OutputFile *file)
{
    return (chunksim_sink){write_bytes, file};
}

bool output_can_rewind(const OutputFile *file)
{
    return !file->stream || file->temporary;
}

bool output_rewind(OutputFile *file)
{
    file->has_bytes = false;
    return !file->stream || check(file, fseek(file->stream, 0, SEEK_SET) == 0 &&
                                            ftruncate(fileno(file->stream), 0) == 0);
}

/* A full disk may show only when the bytes reach it. */
static bool finish(OutputFile *file, bool keeps)
{
    keeps = keeps && check(file, fflush(file->stream) == 0) &&
            check(file, !file->temporary || fsync(fileno(file->stream)) == 0 || errno == EINVAL);
    bool is_closed = fclose(file->stream) == 0;
    return keeps && check(file, is_closed) && file->error_number == 0;
}

bool outputs_close(OutputFile *files, size_t count, bool keeps, chunksim_error *error)
{
    for (OutputFile *file = files; file < files + count; file++)
        keeps = file->stream ? finish(file, keeps) : keeps;
    for (OutputFile *file = files; file < files + count; file++) {
        if (file->stream && file->temporary) {
            keeps = keeps && check(file, rename(file->temporary, file->target) == 0);
            if (!keeps)
                (void)remove(file->temporary);
            unfinished_file_forget(file->temporary);
        }
        if (file->error_number != 0)
            fail(error, "%s: cannot write it: %s", file->path, strerror(file->error_number));
        free(file->target);
        free(file->temporary);
        *file = (OutputFile){0};
    }
    return keeps;
}
