/* Compares what a job needs with what its nodes have free in total, wherever that lies. */
#ifndef CHUNKSIM_MODEL_SUPPLY_H
#define CHUNKSIM_MODEL_SUPPLY_H

#include "model/room.h"
#include "model/stocktakes.h"

typedef enum {
    SUPPLY_ENOUGH,
    SUPPLY_UNAVAILABLE, /* enough only with the nodes that are out of service or barred */
    SUPPLY_SHORT,
    SUPPLY_UNKNOWN, /* the simulator has run out of memory */
} Supply;

/* Weighs the GPUs, CPUs and memory that are free on the nodes which the attempt's job may use. */
Supply supply_weigh(const Attempt *attempt, Stocktakes *stocktakes);

#endif
