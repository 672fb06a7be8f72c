/* Finds the chunk sizes and order that keep the most links between GPUs inside chunks. */
#ifndef CHUNKSIM_MODEL_CHUNK_TUNING_H
#define CHUNKSIM_MODEL_CHUNK_TUNING_H

#include "model/hardware.h"

enum { MAX_EXACT_DEVICES = 16 };

/* The links among 1 to MAX_LINKED_GPUS devices. */
typedef struct {
    uint32_t count;
    uint16_t *links; /* `count` rows of `count`; symmetric, and 0 from a device to itself */
} LinkMatrix;

typedef VECTOR(Numbers) SizeLists;

/*
 * Appends the lists of chunk sizes that end in `devices`, in dictionary order: all of them, or only
 * the full ones, to which no size can be added. False when memory runs out.
 */
bool size_lists_add(SizeLists *lists, Arena *arena, uint32_t devices, bool only_full);

/* The links among the `size` devices at `devices`. */
int64_t links_among(const LinkMatrix *matrix, const int64_t *devices, size_t size);

/* The links inside the chunks of a layout that has an order, added up over its sizes. */
int64_t links_kept(const LinkMatrix *matrix, const ChunkLayout *layout);

/*
 * Gives a layout, whose sizes fit the devices, the order with the most links_kept(). Of equal ones
 * it takes the nearest to device order, which is the first in dictionary order. Above
 * MAX_EXACT_DEVICES this is chunk_order_estimate(). False when memory runs out.
 */
bool chunk_order_tune(ChunkLayout *layout, Arena *arena, const LinkMatrix *matrix);

/* The same by a heuristic, whose order is never worse than device order but may not be the best. */
bool chunk_order_estimate(ChunkLayout *layout, Arena *arena, const LinkMatrix *matrix);

/*
 * Tunes the order for each full list of sizes, and gives the layout that keeps the most links. A
 * tie goes to the smaller sizes. False when memory runs out.
 */
bool chunk_layout_tune(ChunkLayout *layout, Arena *arena, const LinkMatrix *matrix);

static inline int64_t links_between(const LinkMatrix *matrix, int64_t a, int64_t b)
{
    return matrix->links[a * matrix->count + b];
}

#endif
