#define _DEFAULT_SOURCE /* NOLINT: the C library's own name, for madvise() */
#include "model/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "model/base/hints.h"

struct ArenaBlock {
    ArenaBlock *next;
    ArenaBlock **link; /* the pointer that points here, so that a block can be reallocated */
    alignas(max_align_t) unsigned char bytes[];
};

/* Requests from LARGE up get a block of their own. The sanitizers see overruns only of those. */
#ifdef CHUNKSIM_SANITIZE
enum { LARGE = 1 };
#else
enum { LARGE = 4096 };
#endif
enum { SHARED_BLOCK = 32768, ALIGNMENT = alignof(max_align_t) };

/* Most arenas are scratch for a few small things, and need not clear a whole block for them. */
enum { FIRST_SHARED_BLOCK = sizeof(ArenaBlock) + LARGE + ALIGNMENT };

/* An arena of many small things, such as a long queue's jobs, goes on in huge pages. */
enum { HUGE_BLOCK = 2 << 20, SHARED_BLOCKS_BEFORE_HUGE = 64 };

static bool is_too_large(size_t count, size_t size)
{
    return size != 0 && count > SIZE_MAX / 4 / size;
}

static void link_block(ArenaBlock *block)
{
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
}

/* Takes over a new block, which may be NULL. */
static unsigned char *add_block(Arena *arena, ArenaBlock *block)
{
    if (!block)
        return NULL;
    block->next = arena->blocks;
    block->link = &arena->blocks;
    link_block(block);
    return block->bytes;
}

static ArenaBlock *new_huge_block(void)
{
    void *block = aligned_alloc(HUGE_BLOCK, HUGE_BLOCK);
    if (!block)
        return NULL;
#ifdef MADV_HUGEPAGE
    (void)madvise(block, HUGE_BLOCK, MADV_HUGEPAGE); /* without them it is only slower */
#endif
    return memset(block, 0, HUGE_BLOCK);
}

static bool add_shared_block(Arena *arena)
{
    size_t before = arena->shared_blocks++;
    bool is_huge = before >= SHARED_BLOCKS_BEFORE_HUGE;
    size_t bytes = is_huge ? HUGE_BLOCK : before > 0 ? SHARED_BLOCK : FIRST_SHARED_BLOCK;
    arena->spare = add_block(arena, is_huge ? new_huge_block() : calloc(1, bytes));
    arena->spare_size = arena->spare ? bytes - sizeof(ArenaBlock) : 0;
    return arena->spare != NULL;
}

/* Pages that a growing array never reaches are then never touched. */
static void *new_uncleared_block(Arena *arena, size_t bytes)
{
    return add_block(arena, malloc(sizeof(ArenaBlock) + bytes));
}

static void *resize_block(void *items, size_t bytes)
{
    void *old = (unsigned char *)items - offsetof(ArenaBlock, bytes);
    ArenaBlock *block = realloc(old, sizeof *block + bytes);
    if (!block)
        return NULL;
    link_block(block);
    return block->bytes;
}

APART void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (is_too_large(count, size))
        return NULL;
    size_t bytes = count * size > 0 ? count * size : 1;
    if (bytes >= LARGE)
        return add_block(arena, calloc(1, sizeof(ArenaBlock) + bytes));

    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->spare_size && !add_shared_block(arena))
        return NULL;
    void *items = arena->spare;
    arena->spare += bytes;
    arena->spare_size -= bytes;
    return items;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

char *arena_strdup(Arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

APART bool arena_grow(Arena *arena, void *items_address, size_t *capacity, size_t wanted,
                      size_t size)
{
    size_t grown = *capacity * 2 > wanted ? *capacity * 2 : wanted;
    if (is_too_large(grown, size))
        return false;

    void *old = NULL;
    memcpy(&old, items_address, sizeof old);
    size_t old_bytes = *capacity * size;
    bool has_own_block = old_bytes >= LARGE;
    size_t bytes = grown * size;
    void *items = has_own_block    ? resize_block(old, bytes)
                  : bytes >= LARGE ? new_uncleared_block(arena, bytes)
                                   : arena_alloc(arena, grown, size);
    if (!items)
        return false;
    if (!has_own_block && old)
        memcpy(items, old, old_bytes);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void arena_free(Arena *arena)
{
    for (ArenaBlock *block = arena->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
