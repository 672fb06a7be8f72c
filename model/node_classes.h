/* Nodes sorted under names, so that what holds for thousands of them is said once. */
#ifndef CHUNKSIM_MODEL_NODE_CLASSES_H
#define CHUNKSIM_MODEL_NODE_CLASSES_H

#include "model/cluster.h"

/* Zeroed, it is empty. The classes are in order of first appearance. */
typedef struct {
    Interner names;
    VECTOR(NodeList) members;
} NodeClasses;

/* The class with this name, or NULL. */
const NodeList *node_classes_find(const NodeClasses *classes, Span name);

/* The same, but made if it is new, and valid until the next is. NULL when memory runs out. */
NodeList *node_classes_open(NodeClasses *classes, Arena *arena, const char *name);

/* Adds a node to a class. False when memory runs out. */
bool node_classes_add(NodeClasses *classes, Arena *arena, const char *name, uint32_t node);

/* Adds a note for each class: its hostlist, `prefix` and its name. False when memory runs out. */
bool node_classes_note(const NodeClasses *classes, const Cluster *cluster, Loader *loader,
                       Place place, const char *prefix);

/* Appends a list of nodes as a hostlist. */
void node_list_describe(const NodeList *nodes, const Cluster *cluster, Text *out);

#endif
