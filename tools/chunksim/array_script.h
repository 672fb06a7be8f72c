/* The sbatch script that runs a comparison's shards as a job array. */
#ifndef CHUNKSIM_TOOLS_CHUNKSIM_ARRAY_SCRIPT_H
#define CHUNKSIM_TOOLS_CHUNKSIM_ARRAY_SCRIPT_H

#include "tools/chunksim/command.h"

/* Prints the script for these arguments of compare, which include --sbatch. */
bool array_script_print(const Arguments *arguments, chunksim_error *error);

#endif
