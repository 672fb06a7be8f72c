/* The part of a comparison that one shard ran, and the parts put together again. */
#ifndef CHUNKSIM_SIM_STUDY_COMPARE_PARTS_H
#define CHUNKSIM_SIM_STUDY_COMPARE_PARTS_H

#include "sim/study/compare/tally.h"

/* Shard `index` of `count`, from 1, runs every trial whose number leaves `index` - 1 over. */
static inline bool shard_has(const Shard *shard, size_t trial)
{
    return trial % shard->count == shard->index - 1;
}

/* A part to whose "trials" array the shard's are still to be appended. NULL on failure. */
json_t *part_begin(const Design *design, const Shard *shard, Error *error);

/* Reads the parts of one comparison, in any order, into a zeroed tally. Names those that are
 * missing. */
bool parts_merge(Tally *tally, const Strings *paths, Error *error);

#endif
