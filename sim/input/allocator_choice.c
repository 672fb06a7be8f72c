#include "sim/input/allocator_choice.h"

#include <dlfcn.h>
#include <string.h>
#include <uv.h>

#include "model/base/suggest.h"
#include "sim/alloc/registry.h"
#include "sim/input/file.h"

static bool find_built_in(AllocatorChoice *choice, Loader *loader, Span name)
{
    choice->allocator = built_in_named(name);
    if (choice->allocator)
        return true;
    Suggestion suggestion = {.typed = name};
    Text names = {0};
    for (size_t i = 0; chunksim_built_in_allocator(i); i++) {
        const chunksim_allocator *known = chunksim_built_in_allocator(i);
        suggestion_consider(&suggestion, known->name);
        text_printf(&names, "%s, ", known->name);
    }
    error_set(loader->error, FAULT_INPUT, choice->place,
              "unknown allocator '%.*s' (there are %sPATH.so and exec:COMMAND)%s", SPAN_ARGS(name),
              text_string(&names), suggestion_phrase(&suggestion));
    text_free(&names);
    return false;
}

static bool read_parameters(AllocatorChoice *choice, Loader *loader, Span rest)
{
    for (Span value; span_next_word(&rest, ",:", &value);) {
        Span key = {0};
        span_split(&value, "=", &key);
        if (!value.start)
            return FAIL(loader->error, choice->place,
                        "the allocator's parameter '%.*s' has no value; write key=value",
                        SPAN_ARGS(key));
        Parameter parameter = {arena_strndup(loader->arena, key.start, key.length),
                               arena_strndup(loader->arena, value.start, value.length)};
        if (!parameter.key || !parameter.value ||
            !VECTOR_PUSH(loader->arena, &choice->parameters, parameter))
            return false;
    }
    return true;
}

static bool may_run_code(const AllocatorChoice *choice, Loader *loader, const char *text)
{
    return choice->place.line == 0 || choice->terms.trusts_files ||
           FAIL(
               loader->error, choice->place,
               "the allocator '%.200s' would run code; if you trust this file, add --allow-plugins",
               text);
}

static bool has_library_suffix(Span name)
{
    return name.length > 3 && span_equals(span_after(name, name.length - 3), ".so");
}

static bool program_shows(const char *symbol)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    bool does = program && dlsym(program, symbol);
    if (program)
        (void)dlclose(program);
    return does;
}

/*
 * A plug-in in C++ that was linked without its runtime looks for it in the program, which may have
 * only a hidden copy. If there is none to load, only such a plug-in fails.
 */
static void share_cxx_runtime(void)
{
    if (program_shows("__cxa_throw"))
        return;
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL | RTLD_NODELETE);
    if (runtime)
        (void)dlclose(runtime);
}

static bool load_plugin(AllocatorChoice *choice, Loader *loader, Span name)
{
    /* Without a slash, the system's library folders would be searched instead. */
    Text local = {0};
    text_printf(&local, "%s%.*s", memchr(name.start, '/', name.length) ? "" : "./",
                (int)name.length, name.start);
    const char *path =
        local.failed ? NULL : file_resolve(loader->arena, choice->place, text_string(&local));
    text_free(&local);
    uv_lib_t *library = ARENA_NEW(loader->arena, uv_lib_t, 1);
    if (!path || !library || !VECTOR_PUSH(loader->arena, &choice->files, path))
        return false;
    choice->library = library;
    void *symbol = NULL;
    share_cxx_runtime();
    if (uv_dlopen(path, library) != 0)
        return FAIL(loader->error, choice->place, "cannot load the plug-in: %s%s",
                    uv_dlerror(library),
                    has_library_suffix(name)
                        ? ""
                        : "; build C with 'cc -shared -fPIC', or run a program with exec:COMMAND");
    if (uv_dlsym(library, "chunksim_plugin", &symbol) != 0 || !symbol)
        return FAIL(loader->error, (Place){path, 0},
                    "this is no plug-in; define 'const chunksim_allocator chunksim_plugin' in it");
    choice->allocator = symbol;
    return allocator_check(choice->allocator, (Place){path, 0}, loader->error);
}

/* Near enough to a shell's words to find the files that a command names. */
static bool next_command_word(Span *rest, Span *word)
{
    if (span_take(rest, "'"))
        return span_split(rest, "'", word);
    if (span_take(rest, "\""))
        return span_split(rest, "\"", word);
    return span_split(rest, " \t\n;&|<()", word);
}

/* The bridge is copied so that it can bear the command's name. */
static bool use_command(AllocatorChoice *choice, Loader *loader, const char *text, Span command)
{
    chunksim_allocator *bridge = arena_copy(loader->arena, &EXEC_BRIDGE, 1, sizeof *bridge);
    if (span_trim(command).length == 0)
        return FAIL(loader->error, choice->place, "exec: needs a command after it");
    if (!bridge)
        return false;
    bridge->name = text;
    choice->allocator = bridge;
    choice->command = command.start;
    choice->folder = file_resolve(loader->arena, choice->place, ".");
    for (Span word; command.start && next_command_word(&command, &word);) {
        const char *name = arena_strndup(loader->arena, word.start, word.length);
        const char *path = name ? file_resolve(loader->arena, choice->place, name) : NULL;
        if (!path || (file_exists(path) && !VECTOR_PUSH(loader->arena, &choice->files, path)))
            return false;
    }
    return choice->folder != NULL;
}

bool allocator_find(AllocatorChoice *choice, Loader *loader, const char *text)
{
    Span rest = span_of(text);
    if (span_take(&rest, "exec:"))
        return may_run_code(choice, loader, text) && use_command(choice, loader, text, rest);
    Span name = {0};
    span_split(&rest, ":", &name);
    bool is_path = memchr(name.start, '/', name.length) || has_library_suffix(name);
    return (is_path ? may_run_code(choice, loader, text) && load_plugin(choice, loader, name)
                    : find_built_in(choice, loader, name)) &&
           read_parameters(choice, loader, rest);
}

void allocator_release(AllocatorChoice *choice)
{
    if (choice->library)
        uv_dlclose(choice->library);
    choice->library = NULL;
}
