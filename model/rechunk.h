/* Changes the chunks of nodes that are already in a cluster, before it is finished. */
#ifndef CHUNKSIM_MODEL_RECHUNK_H
#define CHUNKSIM_MODEL_RECHUNK_H

#include "model/cluster.h"

/*
 * Gives a node new hardware. A node that is up is drained if the hardware has a layout fault, and
 * one that only such a fault had drained is up again if it has none.
 */
void node_set_hardware(Node *node, const Hardware *hardware);

/*
 * Gives every GPU type those of the `sizes` that divide its device count, and notes the nodes that
 * cannot take them all. No sizes turn chunks off. Sizes that no domain could have are an error.
 */
bool cluster_rechunk(Cluster *cluster, Loader *loader, Place place, const Numbers *sizes);

/* The smallest chunk on any node of a finished cluster that has more than `gpus`, or NONE. */
uint32_t cluster_next_chunk_size(const Cluster *cluster, uint32_t gpus);

#endif
