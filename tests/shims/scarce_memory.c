/*
 * Preloaded into a program, this fails its allocation number SCARCE_FIRST, counting from 1, and
 * those after it up to SCARCE_LAST. With SCARCE_TALLY it writes their count to that file instead.
 */
#define _GNU_SOURCE /* NOLINT: the only way to ask for RTLD_NEXT */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long count;
static long first, last;
static bool is_counting;
static const char *tally;

static long number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

/* What the loader allocates is not the program's to check, and nor is what its children do. */
__attribute__((constructor)) static void start(void)
{
    first = number_in("SCARCE_FIRST");
    last = number_in("SCARCE_LAST");
    tally = getenv("SCARCE_TALLY");
    is_counting = unsetenv("LD_PRELOAD") == 0;
}

__attribute__((destructor)) static void finish(void)
{
    is_counting = false;
    FILE *file = tally ? fopen(tally, "w") : NULL;
    if (file && (fprintf(file, "%ld\n", count) < 0 || fclose(file) != 0))
        abort();
}

static bool is_refused(void)
{
    long number = is_counting ? ++count : -1;
    if (number < first || number > last)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "malloc");
    return is_refused() ? NULL : next(size);
}

void *calloc(size_t nmemb, size_t size)
{
    static void *(*next)(size_t, size_t);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "calloc");
    return is_refused() ? NULL : next(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    static void *(*next)(void *, size_t);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "realloc");
    return is_refused() ? NULL : next(ptr, size);
}
