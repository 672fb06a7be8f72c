/* A node's Gres= and GresChunks=. */
#ifndef CHUNKSIM_SIM_INPUT_SLURM_NODE_GRES_H
#define CHUNKSIM_SIM_INPUT_SLURM_NODE_GRES_H

#include "sim/input/slurm/site.h"

/* Gives a draft whose CPUs are read its GPUs, their chunks and its counted resources. */
bool node_gres_read(Site *site, const Record *record, HardwareDraft *draft);

/* Reads sizes and an order, each of which may be NULL. Some domain must be able to have them. */
bool chunk_layout_read(Loader *loader, const Field *sizes, const Field *order, ChunkLayout *layout);

#endif
