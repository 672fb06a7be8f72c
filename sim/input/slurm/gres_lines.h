/* The lines of a gres.conf, and what those that apply to one node make of its hardware. */
#ifndef CHUNKSIM_SIM_INPUT_SLURM_GRES_LINES_H
#define CHUNKSIM_SIM_INPUT_SLURM_GRES_LINES_H

#include "model/hardware.h"
#include "sim/input/slurm/record.h"

typedef struct {
    Place place;
    const char *name, *type; /* "" if absent */
    uint32_t gpus;           /* how many it describes */
    Numbers cores;           /* pairs of first and last */
    Numbers links;           /* of its one GPU; or empty */
    uint32_t column;         /* where `links` has its -1 */
    ChunkLayout layout;
} GresLine;

typedef VECTOR(const GresLine *) GresLines;

/* Reads a record, and checks all that does not depend on the node. */
bool gres_line_read(GresLine *line, Loader *loader, const Record *record);

/*
 * Gives a draft the sockets, links and chunks in a node's lines. `described` is how many of its
 * GPUs they account for.
 */
bool gres_lines_apply(const GresLines *lines, Loader *loader, Hardware *draft, uint32_t *described);

#endif
