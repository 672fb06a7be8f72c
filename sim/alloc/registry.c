#include "sim/alloc/registry.h"

#include "model/base/suggest.h"

extern const chunksim_allocator FIRST_FIT, ALIGNED_FIRST_FIT, ALIGNED_BEST_FIT, SLURM;

const chunksim_allocator *const BUILT_IN_ALLOCATORS[] = {
    &FIRST_FIT, &ALIGNED_FIRST_FIT, &ALIGNED_BEST_FIT, &SLURM, NULL,
};

static bool find_built_in(AllocatorChoice *choice, Loader *loader, Span name)
{
    Suggestion suggestion = {.typed = name};
    Text names = {0};
    for (const chunksim_allocator *const *known = BUILT_IN_ALLOCATORS; *known; known++) {
        if (span_equals(name, (*known)->name))
            choice->allocator = *known;
        suggestion_consider(&suggestion, (*known)->name);
        text_printf(&names, "%s%s", names.length > 0 ? ", " : "", (*known)->name);
    }
    if (!choice->allocator)
        error_set(loader->error, FAULT_INPUT, choice->place,
                  "unknown allocator '%.*s' (there are %s)%s", SPAN_ARGS(name), text_string(&names),
                  suggestion_phrase(&suggestion));
    text_free(&names);
    return choice->allocator != NULL;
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

bool allocator_find(AllocatorChoice *choice, Loader *loader, Place place, const char *text)
{
    *choice = (AllocatorChoice){.place = place};
    Span parameters = span_of(text);
    Span name = {0};
    span_split(&parameters, ":", &name);
    return find_built_in(choice, loader, name) && read_parameters(choice, loader, parameters);
}
