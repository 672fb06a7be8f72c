/*
 * Keeps an input from reading files outside the scratch folder, and from loading code. The linker
 * sends the library's calls here; see fuzz.mk. Commands are stopped in target_protocol.c.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

#include "tests/fuzz/harness.h"

gzFile real_gzopen(const char *path, const char *mode) __asm__("__real_gzopen");
gzFile confined_gzopen(const char *path, const char *mode) __asm__("__wrap_gzopen");
int real_stat(const char *path, struct stat *status) __asm__("__real_stat");
int confined_stat(const char *path, struct stat *status) __asm__("__wrap_stat");
int forbidden_dlopen(const char *path, void *library) __asm__("__wrap_uv_dlopen");

static char folder[PATH_MAX];
static bool is_confined;

static void remove_folder(void)
{
    (void)remove(folder);
}

const char *scratch_folder(void)
{
    if (folder[0] != '\0')
        return folder;
    const char *parent = getenv("TMPDIR");
    int length = snprintf(folder, sizeof folder, "%s/fuzz-XXXXXX", parent ? parent : "/tmp");
    HOLDS_FOR(length > 0 && length + 1 < PATH_MAX && mkdtemp(folder), folder);
    folder[length] = '/';
    HOLDS(atexit(remove_folder) == 0);
    return folder;
}

void confine(bool is_on)
{
    is_confined = is_on;
}

/* The folder holds neither folders nor links, so a name without a slash stays in it. */
static bool may_reach(const char *path)
{
    if (!is_confined)
        return true;
    size_t length = strlen(scratch_folder());
    if (strncmp(path, folder, length) == 0 && !strchr(path + length, '/') &&
        strcmp(path + length, "..") != 0)
        return true;
    errno = ENOENT;
    return false;
}

gzFile confined_gzopen(const char *path, const char *mode)
{
    return may_reach(path) ? real_gzopen(path, mode) : NULL;
}

int confined_stat(const char *path, struct stat *status)
{
    return may_reach(path) ? real_stat(path, status) : -1;
}

int forbidden_dlopen(const char *path, void *library)
{
    fuzz_abort((Place){__FILE__, __LINE__}, "a file alone loads no plug-in", path);
}
