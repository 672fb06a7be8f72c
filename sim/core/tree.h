/* An ordered set of nodes that live inside other objects: a list, with a treap while long. */
#ifndef CHUNKSIM_SIM_CORE_TREE_H
#define CHUNKSIM_SIM_CORE_TREE_H

#include <stddef.h>

#include "sim/core/sort_key.h"

/* Set `key` before inserting. Keys must be distinct. */
typedef struct TreeNode {
    SortKey key;
    struct TreeNode *next[2]; /* by Side: its neighbours, or NULL */

    /* Only while there is a treap. */
    struct TreeNode *parent, *child[2];
    uint64_t rank; /* no child's is higher */
} TreeNode;

typedef enum { BEFORE, AFTER } Side;

/* Zeroed, it is empty. */
typedef struct {
    TreeNode *root;   /* NULL while there is no treap */
    TreeNode *end[2]; /* by Side: the first and the last */
    size_t count;
} Tree;

/* Adds a node. */
void tree_insert(Tree *tree, TreeNode *node);

/* Takes a node out. */
void tree_remove(Tree *tree, TreeNode *node);

/* The first node after `key`, or NULL. */
TreeNode *tree_seek(const Tree *tree, SortKey key);

/* The node that has `key`, or NULL. */
TreeNode *tree_find(const Tree *tree, SortKey key);

#endif
