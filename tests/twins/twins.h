/*
 * A plain twin for each indexed allocator and for the chunk search. They look at every node and
 * every device in turn, and are the tests' oracle and the benchmark's baseline.
 */
#ifndef CHUNKSIM_TESTS_TWINS_TWINS_H
#define CHUNKSIM_TESTS_TWINS_TWINS_H

#include <chunksim/allocator.h>

#include "model/domain.h"

/* These do not declare CHUNKSIM_COMPLETE, so the queues take no short cuts with them either. */
extern const chunksim_allocator SCANNING_FIRST_FIT, SCANNING_ALIGNED_FIRST_FIT,
    SCANNING_ALIGNED_BEST_FIT;

/* The position of the first or the best free chunk of `size` among a node's free GPUs, or NONE. */
uint32_t scan_for_chunk(const Domain *domain, const Word *free_gpus, uint32_t size,
                        bool wants_best);

#endif
