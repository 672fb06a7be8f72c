/*
 * Finds free chunks a word at a time. `free` always holds a chunked domain's free devices by
 * chunk position, so a chunk is a run of bits that begins at a multiple of its size.
 */
#ifndef CHUNKSIM_MODEL_CHUNK_SEARCH_H
#define CHUNKSIM_MODEL_CHUNK_SEARCH_H

#include "model/domain.h"

/* Which instructions a search may use. The answers are the same. */
typedef enum {
    CHUNK_PORTABLE, /* those that the compiler assumes */
    CHUNK_NATIVE,   /* any that this processor has */
} ChunkInstructions;

/* Gives a chunked domain the searches that suit it, with their tables. False if memory runs out. */
bool chunk_choose_searches(Domain *domain, Arena *arena, ChunkInstructions instructions);

/* How many levels have a wholly free chunk. They are the lowest ones. */
uint32_t chunk_levels(const Domain *domain, const Word *free);

/* The same, and counts each level's wholly free chunks. `counts` has room for MAX_CHUNK_LEVELS. */
static inline uint32_t chunk_census(const Domain *domain, const Word *free, uint16_t *counts)
{
    return domain->census(domain, free, counts);
}

/* How many chunks of a level are wholly free. */
uint32_t chunk_count(const Domain *domain, const Word *free, uint32_t level);

/* The position of the lowest free chunk of a level, or NONE. */
uint32_t chunk_first_fit(const Domain *domain, const Word *free, uint32_t level);

/*
 * The position of the free chunk whose enclosing chunk, of the next configured size, has the fewest
 * free devices; the lowest on a tie or if there is no larger size. NONE if no chunk is free.
 */
static inline uint32_t chunk_best_fit(const Domain *domain, const Word *free, uint32_t level)
{
    if (!domain->patterns)
        return domain->levels[level].best_fit(domain, free, &domain->levels[level]);
    const Pattern *pattern = &domain->patterns[free[0]];
    return level < pattern->levels ? pattern->best_fit[level] : NONE;
}

/* Converts a set of a node's GPUs into the domain's positions. */
void chunk_positions(const Domain *domain, const Word *gpus, Word *positions);

#endif
