/*
 * An ordered set of nodes that live inside other objects (a treap). Each subtree knows its least
 * memory and time limit, so a search can pass over all the jobs that ask for too much.
 */
#ifndef CHUNKSIM_SIM_CORE_TREE_H
#define CHUNKSIM_SIM_CORE_TREE_H

#include <stdbool.h>
#include <stddef.h>

#include "model/base/numbers.h"

typedef struct {
    int64_t major;
    uint64_t minor;
} TreeKey;

/* Set `key`, `memory` and `limit` before inserting. Keys must be distinct. */
typedef struct TreeNode {
    TreeKey key;
    int64_t memory, least_memory;
    Time limit, least_limit;
    struct TreeNode *parent, *child[2];
    uint64_t rank; /* no child's is higher */
} TreeNode;

typedef enum { BEFORE, AFTER } Side;

/* Zeroed, it is empty. */
typedef struct {
    TreeNode *root;
    TreeNode *end[2]; /* by Side: the first and the last */
    size_t count;
} Tree;

/* Passes nodes with less memory than `below`, and past `short_limit` than `long_below` too. */
typedef struct {
    int64_t below;
    Time short_limit;
    int64_t long_below;
} TreeFilter;

#define TREE_FILTER_NONE ((TreeFilter){INT64_MAX, NEVER, INT64_MAX})

static inline bool tree_key_precedes(TreeKey a, TreeKey b)
{
    return (a.major < b.major) | ((a.major == b.major) & (a.minor < b.minor));
}

/* Adds a node. */
void tree_insert(Tree *tree, TreeNode *node);

/* Takes a node out. */
void tree_remove(Tree *tree, TreeNode *node);

/* The neighbour on one side, or NULL. */
TreeNode *tree_step(const TreeNode *node, Side side);

/* The first node after `node` that passes the filter, or NULL. */
TreeNode *tree_next_passing(const TreeNode *node, const TreeFilter *filter);

/* The first node after `key` that passes the filter, or NULL. */
TreeNode *tree_seek(const Tree *tree, TreeKey key, const TreeFilter *filter);

#endif
