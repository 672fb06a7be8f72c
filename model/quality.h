/* How close together the GPUs of a placement lie. */
#ifndef CHUNKSIM_MODEL_QUALITY_H
#define CHUNKSIM_MODEL_QUALITY_H

#include "model/placement.h"

typedef enum {
    FLAW_UNLINKED,       /* two of its GPUs on one node have no link */
    FLAW_SPLIT_SOCKETS,  /* its GPUs on one node lie on several sockets */
    FLAW_SPLIT_SWITCHES, /* its nodes lie under several leaf switches, or in several base blocks */
    FLAW_COUNT,
} Flaw;

/* As scenarios name them; NULL follows the last. */
extern const char *const FLAW_NAMES[FLAW_COUNT + 1];

typedef enum {
    QUALITY_UNKNOWN, /* it has under two GPUs, or the cluster does not say */
    QUALITY_GOOD,
    QUALITY_FLAWED,
} Quality;

typedef struct {
    const Cluster *cluster;
    bool can_tell[FLAW_COUNT];
    bool is_all_in_units; /* every node is under a leaf switch, or in a base block */
} QualityMap;

/* Finds what a finished cluster says of its wiring. */
QualityMap quality_map_of(const Cluster *cluster);

/* Whether a placement has a flaw. Links count as they are written, chunks or not. */
Quality quality_of(const QualityMap *map, const Placement *placement, Flaw flaw);

#endif
