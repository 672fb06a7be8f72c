/*
 * Finds free chunks with shifts and masks. `free` always holds a chunked domain's free devices by
 * chunk position, so a chunk is a run of bits that begins at a multiple of its size.
 */
#ifndef CHUNKSIM_MODEL_CHUNK_SEARCH_H
#define CHUNKSIM_MODEL_CHUNK_SEARCH_H

#include "model/domain.h"

/* Fills `counts` with the wholly free chunks at each level. Returns how many levels have any. */
uint32_t chunk_census(const Domain *domain, const Word *free, uint16_t *counts);

/* The position of the lowest free chunk of a level, or NONE. */
uint32_t chunk_first_fit(const Domain *domain, const Word *free, uint32_t level);

/*
 * The position of the free chunk whose enclosing chunk, of the next configured size, has the fewest
 * free devices; the lowest on a tie or if there is no larger size. NONE if no chunk is free.
 */
uint32_t chunk_best_fit(const Domain *domain, const Word *free, uint32_t level);

/* Converts a set of a node's GPUs into the domain's positions. */
void chunk_positions(const Domain *domain, const Word *gpus, Word *positions);

#endif
