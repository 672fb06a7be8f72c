#include "sim/core/tree.h"

#include "model/base/hints.h"
#include "model/base/numbers.h"

/* Balancing fewer nodes than this costs more than it saves. */
enum { FEW_NODES = 16 };

/*
 * A hash of the key stands in for the random rank that keeps a treap shallow. A node that joins few
 * others stays where it lands, and later ones rise above it.
 */
static uint64_t rank_of(const Tree *tree, const TreeNode *node)
{
    return LIKELY(tree->count < FEW_NODES)
               ? 0
               : hash_mix(hash_mix(0, node->key.minor), node->key.minor);
}

static Side side_of(const TreeNode *node)
{
    return node->parent->child[AFTER] == node ? AFTER : BEFORE;
}

static TreeNode **link_to(Tree *tree, const TreeNode *node)
{
    return node->parent ? &node->parent->child[side_of(node)] : &tree->root;
}

/* Swaps a node with its parent, keeping the order. */
static void rotate_up(Tree *tree, TreeNode *node)
{
    TreeNode *parent = node->parent;
    Side side = side_of(node);
    *link_to(tree, parent) = node;
    node->parent = parent->parent;
    parent->child[side] = node->child[!side];
    if (parent->child[side])
        parent->child[side]->parent = parent;
    node->child[!side] = parent;
    parent->parent = node;
}

APART static void add_to_others(Tree *tree, TreeNode *node)
{
    bool is_last = key_precedes(tree->end[AFTER]->key, node->key);
    TreeNode **link = NULL;
    for (TreeNode *at = is_last ? tree->end[AFTER] : tree->root; at; at = *link) {
        node->parent = at;
        link = &at->child[key_precedes(at->key, node->key)];
    }
    *link = node;
    if (is_last)
        tree->end[AFTER] = node;
    else if (key_precedes(node->key, tree->end[BEFORE]->key))
        tree->end[BEFORE] = node;
    while (node->parent && node->rank > node->parent->rank)
        rotate_up(tree, node);
}

void tree_insert(Tree *tree, TreeNode *node)
{
    node->child[BEFORE] = node->child[AFTER] = node->parent = NULL;
    node->rank = rank_of(tree, node);
    tree->count++;
    if (tree->root)
        add_to_others(tree, node);
    else
        tree->root = tree->end[BEFORE] = tree->end[AFTER] = node;
}

APART static void remove_from_several(Tree *tree, TreeNode *node)
{
    if (tree->end[BEFORE] == node)
        tree->end[BEFORE] = tree_step(node, AFTER);
    if (tree->end[AFTER] == node)
        tree->end[AFTER] = tree_step(node, BEFORE);
    while (node->child[BEFORE] && node->child[AFTER])
        rotate_up(tree, node->child[node->child[AFTER]->rank > node->child[BEFORE]->rank]);
    TreeNode *heir = node->child[node->child[AFTER] != NULL];
    *link_to(tree, node) = heir;
    if (heir)
        heir->parent = node->parent;
}

void tree_remove(Tree *tree, TreeNode *node)
{
    if (--tree->count == 0)
        *tree = (Tree){0};
    else
        remove_from_several(tree, node);
}

TreeNode *tree_step(const TreeNode *node, Side side)
{
    TreeNode *next = node->child[side];
    if (next) {
        while (next->child[!side])
            next = next->child[!side];
        return next;
    }
    while (node->parent && side_of(node) == side)
        node = node->parent;
    return node->parent;
}

TreeNode *tree_seek(const Tree *tree, SortKey key)
{
    TreeNode *first = NULL;
    for (TreeNode *at = tree->root; at;) {
        bool is_after = key_precedes(key, at->key);
        first = is_after ? at : first;
        at = at->child[is_after ? BEFORE : AFTER];
    }
    return first;
}
