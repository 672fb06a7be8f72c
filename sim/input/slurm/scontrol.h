/* What scontrol shows of nodes, partitions and reservations. */
#ifndef CHUNKSIM_SIM_INPUT_SLURM_SCONTROL_H
#define CHUNKSIM_SIM_INPUT_SLURM_SCONTROL_H

#include "sim/input/slurm/site.h"

/* Adds records with the keys of scontrol's text form to the cluster. */
bool scontrol_add(ClusterReading *reading, const InputFile *file, const Records *records);

#endif
