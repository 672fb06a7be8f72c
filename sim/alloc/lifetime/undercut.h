/* The search for an open node that is cheaper than a rival. */
#ifndef CHUNKSIM_SIM_ALLOC_LIFETIME_UNDERCUT_H
#define CHUNKSIM_SIM_ALLOC_LIFETIME_UNDERCUT_H

#include "sim/alloc/lifetime/outlooks.h"

/* A bin, and the least that a node in it could cost. */
typedef struct {
    double bound;
    uint32_t bin;
} Lead;

typedef struct {
    Outlooks *outlooks; /* neither the rival's prospect nor an open node's may be stale */
    Lead *leads;        /* scratch, with bins_needed() places */
    const Tariff *tariff;
    bool (*suits)(const void *context, uint32_t node);
    const void *context;
} Tender;

/*
 * The cheapest open node that has the headroom and suits, and of equals the one in the first slot.
 * But the rival, unless that costs more. It may tighten the bounds of the bins that it visits.
 */
uint32_t undercut(const Tender *tender, uint32_t rival);

#endif
