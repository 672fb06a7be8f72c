/* A hostlist gives as many names as it was measured to have, and folding them loses nothing. */
#include "model/hostlist.h"
#include "tests/fuzz/harness.h"

enum { MOST_NAMES = 300 };

typedef struct {
    Arena *arena;
    Strings names;
} Names;

static bool keep_name(void *context, const char *name)
{
    Names *kept = context;
    const char *copy = arena_strdup(kept->arena, name);
    HOLDS(copy && VECTOR_PUSH(kept->arena, &kept->names, copy));
    HOLDS_FOR(name[0] != '\0' && strlen(name) <= MAX_HOST_NAME, name);
    return kept->names.count < MOST_NAMES;
}

static Strings expand(Arena *arena, const char *list)
{
    Names kept = {.arena = arena};
    int64_t size = hostlist_size(list);
    bool is_whole = hostlist_each(list, keep_name, &kept);
    HOLDS_FOR((size == 0) == (hostlist_problem(list) != NULL) && size <= MAX_NODES, list);
    HOLDS_FOR(is_whole == (size > 0 && size < MOST_NAMES), list);
    HOLDS_FOR((int64_t)kept.names.count == (size < MOST_NAMES ? size : MOST_NAMES), list);
    return kept.names;
}

void fuzz_hostlist(Fuzz *fuzz)
{
    Strings names = expand(fuzz->loader.arena, fuzz->input.start);
    Text folded = {0};
    HostlistWriter writer = {.out = &folded};
    for (size_t i = 0; i < names.count; i++)
        hostlist_add(&writer, names.items[i]);
    hostlist_finish(&writer);
    Strings again = expand(fuzz->loader.arena, text_string(&folded));
    HOLDS_FOR(again.count == names.count, text_string(&folded));
    for (size_t i = 0; i < names.count; i++)
        HOLDS_FOR(strcmp(names.items[i], again.items[i]) == 0, text_string(&folded));
    text_free(&folded);
}
