/*
 * Draws a node's GPUs, chunk by chunk, with the job on each: "h100 [0:a 1:a | 2:. 3:.]". In a very
 * large domain, neighbours that look alike are one range: "[0-511:a 512-1023:.]".
 */
#ifndef CHUNKSIM_SIM_REPORT_TEXT_PICTURE_H
#define CHUNKSIM_SIM_REPORT_TEXT_PICTURE_H

#include "sim/core/replay.h"

/* Which job holds each GPU of the cluster. */
typedef struct {
    const Replay *replay;
    size_t *first_gpu; /* by node, into `jobs` */
    const Job **jobs;  /* one of them, on a GPU that is shared */
    uint32_t *counts;  /* of the jobs on each GPU */
} Holders;

/* Finds the holders at this moment of a replay. False when memory runs out. */
bool holders_find(Holders *holders, const Replay *replay, Arena *arena);

/* Appends a node's picture on one line, with a star on the GPUs of `marked` unless that is NULL. */
void picture_node(Text *out, const Holders *holders, uint32_t node, const Word *marked);

/* Appends the lines that show where the allocator of a failed replay broke a rule, if it did. */
void picture_breach(Text *out, const Replay *replay);

#endif
