/* The readers of a cluster's TOML tables. Each takes the whole document. */
#ifndef CHUNKSIM_SIM_INPUT_CLUSTER_PARTS_H
#define CHUNKSIM_SIM_INPUT_CLUSTER_PARTS_H

#include "sim/input/cluster/cluster_file.h"

/* Adds the [[partitions]]. */
bool partitions_toml_read(ClusterReading *reading, const Value *document);

/* Adds the [[switches]], or the [[blocks]] and their sizes. */
bool topology_toml_read(ClusterReading *reading, const Value *document);

/* As read_nodes(), but an empty array stands for no nodes. */
static inline bool read_members(Loader *loader, const Value *value, const Cluster *cluster,
                                NodeList *nodes)
{
    return (value && value->kind == TOML_ARRAY && value->children.count == 0) ||
           read_nodes(loader, value, cluster, nodes);
}

/* Reads a document's [[compute_resources]]. */
bool compute_resources_read(ClusterReading *reading, const Value *document);

#endif
