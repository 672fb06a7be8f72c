/* Reads the table of links between a node's GPUs that nvidia-smi or rocm-smi prints. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_LINK_TABLE_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_LINK_TABLE_H

#include "model/chunk_tuning.h"
#include "sim/input/file.h"

typedef struct {
    LinkMatrix matrix;
    bool is_amd;
} LinkTable;

/*
 * Reads the output of `nvidia-smi topo -m`, `rocm-smi --shownodesbw` or `rocm-smi --showtopo`, from
 * a whole file. Text around the table is passed over. Two tables of one kind are an error.
 */
bool link_table_read(LinkTable *table, Loader *loader, const InputFile *file);

#endif
