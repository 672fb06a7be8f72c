/* Chooses GPUs by the links between them. Sets hold a node's GPUs by index. */
#ifndef CHUNKSIM_MODEL_LINKS_H
#define CHUNKSIM_MODEL_LINKS_H

#include "model/hardware.h"

/* So many GPUs of one domain. */
typedef struct {
    const Domain *domain;
    uint32_t count;
} GpuQuota;

/* Whether the unchunked GPUs of `set` are pairwise linked. */
bool links_join_all(const Hardware *hardware, const Word *set);

/* Finds the lowest pairwise linked subset of `allowed` that meets the quotas. False if none. */
bool links_find_set(const Hardware *hardware, const Word *allowed, const GpuQuota *quotas,
                    uint32_t quota_count, Word *found);

/* Grows a set of `count` from each GPU of `allowed` in turn, and gives the best linked one. */
void links_best_set(const Hardware *hardware, const Word *allowed, uint32_t count, Word *best);

#endif
