/* The keys that describe a kind of node in TOML. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_HARDWARE_TOML_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_HARDWARE_TOML_H

#include "sim/input/cluster/cluster_file.h"

/* The last is NULL. */
extern const char *const NODE_KEYS[];

/* Reads a table's hardware, weight and features into `node`. */
bool node_toml_read(ClusterReading *reading, const Value *table, Node *node);

#endif
