/* Memory that is freed all at once, and arrays that grow in it. */
#ifndef CHUNKSIM_MODEL_BASE_ARENA_H
#define CHUNKSIM_MODEL_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#include "model/base/hints.h"

typedef struct ArenaBlock ArenaBlock;

/* A zeroed Arena is empty and ready. It must not move once it is in use. */
typedef struct {
    ArenaBlock *blocks;
    unsigned char *spare;
    size_t spare_size;
    size_t shared_blocks;
} Arena;

/* Returns `count` zeroed items of `size` bytes, or NULL when memory runs out. */
void *arena_alloc(Arena *arena, size_t count, size_t size);

/* Returns a copy of `count` items, or NULL when memory runs out. */
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);

/* Returns a terminated copy of `length` bytes of `text`, or NULL when memory runs out. */
char *arena_strndup(Arena *arena, const char *text, size_t length);

/* Returns a copy of `text`, or NULL when memory runs out. */
char *arena_strdup(Arena *arena, const char *text);

/* Frees everything that came from the arena, which is then empty again. */
void arena_free(Arena *arena);

/*
 * Makes the array whose pointer is at `items_address` hold at least `wanted` items. New items are
 * not cleared. Returns false, with the array as it was, when memory runs out.
 */
bool arena_grow(Arena *arena, void *items_address, size_t *capacity, size_t wanted, size_t size);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array. Zeroed, it is empty. Growth moves the items. */
#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `wanted` items in all; false when memory runs out. */
#define VECTOR_RESERVE(arena, vector, wanted)                             \
    (LIKELY((wanted) <= (vector)->capacity) ||                            \
     arena_grow((arena), &(vector)->items, &(vector)->capacity, (wanted), \
                sizeof *(vector)->items))

/* Appends an item; false when memory runs out. */
#define VECTOR_PUSH(arena, vector, ...)                        \
    (VECTOR_RESERVE((arena), (vector), (vector)->count + 1) && \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))

#endif
