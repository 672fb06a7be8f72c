/* Nodes sorted under names, so that what holds for thousands of them is said once. */
#ifndef CHUNKSIM_MODEL_NODE_GROUPS_H
#define CHUNKSIM_MODEL_NODE_GROUPS_H

#include "model/cluster.h"

/* Zeroed, it is empty. The groups are in order of first appearance. */
typedef struct {
    Interner names;
    VECTOR(NodeList) members;
} NodeGroups;

/* The group with this name, or NULL. */
const NodeList *node_groups_find(const NodeGroups *groups, Span name);

/* The same, but made if it is new, and valid until the next is. NULL when memory runs out. */
NodeList *node_groups_open(NodeGroups *groups, Arena *arena, const char *name);

/* Adds a node to a group. False when memory runs out. */
bool node_groups_add(NodeGroups *groups, Arena *arena, const char *name, uint32_t node);

/* Adds a note for each group: its hostlist, `prefix` and its name. False when memory runs out. */
bool node_groups_note(const NodeGroups *groups, const Cluster *cluster, Loader *loader, Place place,
                      const char *prefix);

/* Appends a list of nodes as a hostlist. */
void node_list_describe(const NodeList *nodes, const Cluster *cluster, Text *out);

#endif
