/* Counts free chunks, for chunk_count() and chunk_census(). */
#ifndef CHUNKSIM_MODEL_CHUNK_SEARCH_CENSUS_H
#define CHUNKSIM_MODEL_CHUNK_SEARCH_CENSUS_H

#include "model/domain.h"

/* Gives a domain its census; `by_popcount` only if HAS_POPCOUNT. False when memory runs out. */
bool chunk_choose_census(Domain *domain, Arena *arena, bool by_popcount);

#endif
