/* The syntax that slurm.conf, gres.conf and topology.conf share. */
#ifndef CHUNKSIM_SIM_INPUT_SLURM_CONF_FILE_H
#define CHUNKSIM_SIM_INPUT_SLURM_CONF_FILE_H

#include "sim/input/file.h"
#include "sim/input/slurm/record.h"

/*
 * Appends the records of a file and of those that it includes. `cluster_name` stands for %c in an
 * included path, until the file gives a ClusterName.
 */
bool conf_file_parse(Records *records, Loader *loader, const InputFile *file,
                     const char *cluster_name);

#endif
