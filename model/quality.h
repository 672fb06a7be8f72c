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
    uint32_t
        *unit_of; /* by node, its leaf switch or base block plus 1, or 0; NULL if there are none */
    bool can_tell[FLAW_COUNT];
} QualityMap;

/* Surveys a finished cluster. False when memory runs out. */
bool quality_map_init(QualityMap *map, const Cluster *cluster, Arena *arena);

/* Whether a placement has a flaw. Links count as they are written, chunks or not. */
Quality quality_of(const QualityMap *map, const Placement *placement, Flaw flaw);

#endif
