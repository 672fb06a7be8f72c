#include "sim/report/whole_file.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "sim/report/interrupts.h"

/* These return 0, or the number of the error. */
static int write_and_close(FILE *stream, const Text *text, bool syncs)
{
    bool ok = fwrite(text_string(text), 1, text->length, stream) == text->length &&
              fflush(stream) == 0 && (!syncs || fsync(fileno(stream)) == 0);
    int cause = ok ? 0 : errno;
    return fclose(stream) == 0 || !ok ? cause : errno;
}

static int write_directly(const char *path, const Text *text)
{
    FILE *stream = fopen(path, "we");
    return stream ? write_and_close(stream, text, false) : errno;
}

static int write_and_rename(const char *temporary, const char *target, const Text *text)
{
    FILE *stream = fopen(temporary, "wxe");
    if (!stream)
        return errno;
    struct stat old;
    if (stat(target, &old) == 0) /* some file systems have no modes to keep */
        (void)fchmod(fileno(stream), old.st_mode & 0777U);
    int cause = write_and_close(stream, text, true);
    if (cause == 0 && rename(temporary, target) != 0)
        cause = errno;
    if (cause != 0)
        (void)remove(temporary);
    return cause;
}

/* A link is followed, so that it stays a link. */
static int replace(const char *path, const Text *text)
{
    char *resolved = realpath(path, NULL);
    if (!resolved && errno != ENOENT)
        return errno;
    const char *target = resolved ? resolved : path;
    Text temporary = {0};
    text_printf(&temporary, "%s.%ld.part", target, (long)getpid());
    sigset_t before = interrupts_hold(); /* or one could leave the temporary file behind */
    int cause = temporary.failed ? ENOMEM : write_and_rename(temporary.bytes, target, text);
    interrupts_release(&before);
    text_free(&temporary);
    free(resolved);
    return cause;
}

static bool has_no_fault(const char *path, int cause, Error *error)
{
    if (cause == ENOMEM)
        return false;
    return cause == 0 || FAIL_AS(error, FAULT_SYSTEM, (Place){path, 0}, "cannot write it: %s",
                                 uv_strerror(uv_translate_sys_error(cause)));
}

bool whole_file_write(const char *path, const Text *text, Error *error)
{
    if (text->failed)
        return false;
    struct stat status;
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    int cause = is_special ? write_directly(path, text) : replace(path, text);
    return has_no_fault(path, cause, error);
}

bool whole_file_check(const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return has_no_fault(path, S_ISDIR(status.st_mode) ? EISDIR : 0, error);
    char *copy = strdup(path);
    int cause = copy && access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return has_no_fault(path, cause, error);
}

bool whole_file_begins_with(const char *path, Span start)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!stream)
        return false;
    size_t same = 0;
    for (int byte; same < start.length && (byte = getc(stream)) != EOF; same++)
        if (byte != (unsigned char)start.start[same])
            break;
    return fclose(stream) == 0 && same == start.length;
}

bool whole_file_equals(const char *path, const Text *text)
{
    struct stat status;
    return stat(path, &status) == 0 && (size_t)status.st_size == text->length &&
           whole_file_begins_with(path, (Span){text->bytes, text->length});
}

bool whole_file_spares(const char *output, const char *input, Error *error)
{
    struct stat written;
    struct stat read;
    bool is_same =
        stat(output, &written) == 0 && S_ISREG(written.st_mode) &&
        (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino;
    return !is_same || FAIL(error, (Place){output, 0},
                            "this is one of the inputs; write the output somewhere else");
}
