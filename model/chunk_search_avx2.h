/* First fit and best fit a vector at a time, for processors with AVX2. */
#ifndef CHUNKSIM_MODEL_CHUNK_SEARCH_AVX2_H
#define CHUNKSIM_MODEL_CHUNK_SEARCH_AVX2_H

#include "model/domain.h"

/*
 * Replaces those of a domain's searches that have a vector form for its layout, if this processor
 * can run them. False when memory runs out.
 */
bool chunk_prefer_avx2_fits(Domain *domain, Arena *arena);

#endif
