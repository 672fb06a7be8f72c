#include "tools/chunksim/abandon.h"

#include <jansson.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum { MOST_FILES = 4 };

static _Atomic(const char *) unfinished_files[MOST_FILES];

static void replace_file(const char *old, const char *path)
{
    for (size_t i = 0; i < MOST_FILES; i++) {
        if (unfinished_files[i] == old) {
            unfinished_files[i] = path;
            return;
        }
    }
}

void unfinished_file_add(const char *path)
{
    replace_file(NULL, path);
}

void unfinished_file_forget(const char *path)
{
    replace_file(path, NULL);
}

void say(const char *text)
{
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return; /* there is nowhere left to complain */
}

void abandon(const char *words, chunksim_status status)
{
    for (size_t i = 0; i < MOST_FILES; i++) {
        const char *file = unfinished_files[i];
        if (file)
            unlink(file);
    }
    say(words);
    _exit((int)status);
}

static void *required(void *memory, size_t size)
{
    if (!memory && size > 0)
        abandon("out of memory\n", CHUNKSIM_BAD_INPUT);
    return memory;
}

static void *allocate(size_t size)
{
    return required(malloc(size), size);
}

static void *allocate_zeroed(size_t count, size_t size)
{
    return required(calloc(count, size), count * size);
}

static void *reallocate(void *memory, size_t size)
{
    return required(realloc(memory, size), size);
}

/* Without memory, jansson's parser drops characters from what it reads, and libuv aborts. */
void abandon_when_out_of_memory(void)
{
    json_set_alloc_funcs(allocate, free);
    uv_replace_allocator(allocate, reallocate, allocate_zeroed, free);
}
