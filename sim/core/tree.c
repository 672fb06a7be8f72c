#include "sim/core/tree.h"

#include "model/base/hints.h"
#include "model/base/numbers.h"

/*
 * A walk along a short list is quicker than a descent. The two bounds lie apart so that the changes
 * between them pay for building the treap.
 */
enum { MOST_WITHOUT_TREAP = 32, LEAST_WITH_TREAP = 16 };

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

/*
 * Adds a node of the list to the treap, which must have all the others, or just those before it.
 * Of two neighbours, one always has no child towards the other.
 */
APART static void add_to_treap(Tree *tree, TreeNode *node)
{
    TreeNode *before = node->next[BEFORE];
    Side side = before && !before->child[AFTER] ? AFTER : BEFORE;
    node->parent = tree->root ? node->next[!side] : NULL;
    node->child[BEFORE] = node->child[AFTER] = NULL;
    /* A hash of the key stands in for the random rank that keeps a treap shallow. */
    node->rank = hash_mix(hash_mix(0, node->key.minor), node->key.minor);
    *(node->parent ? &node->parent->child[side] : &tree->root) = node;
    while (node->parent && node->rank > node->parent->rank)
        rotate_up(tree, node);
}

APART static void remove_from_treap(Tree *tree, TreeNode *node)
{
    while (node->child[BEFORE] && node->child[AFTER])
        rotate_up(tree, node->child[node->child[AFTER]->rank > node->child[BEFORE]->rank]);
    TreeNode *heir = node->child[node->child[AFTER] != NULL];
    *link_to(tree, node) = heir;
    if (heir)
        heir->parent = node->parent;
}

/* The pointer that leads from a node to one side. From NULL it leads to the other side's end. */
static inline TreeNode **link_from(Tree *tree, TreeNode *node, Side side)
{
    return node ? &node->next[side] : &tree->end[!side];
}

void tree_insert(Tree *tree, TreeNode *node)
{
    TreeNode *after = tree_seek(tree, node->key);
    TreeNode *before = *link_from(tree, after, BEFORE);
    node->next[BEFORE] = before;
    node->next[AFTER] = after;
    *link_from(tree, before, AFTER) = *link_from(tree, after, BEFORE) = node;
    tree->count++;
    if (tree->root)
        add_to_treap(tree, node);
    else if (UNLIKELY(tree->count > MOST_WITHOUT_TREAP))
        for (TreeNode *each = tree->end[BEFORE]; each; each = each->next[AFTER])
            add_to_treap(tree, each);
}

void tree_remove(Tree *tree, TreeNode *node)
{
    *link_from(tree, node->next[BEFORE], AFTER) = node->next[AFTER];
    *link_from(tree, node->next[AFTER], BEFORE) = node->next[BEFORE];
    if (--tree->count < LEAST_WITH_TREAP)
        tree->root = NULL;
    if (tree->root)
        remove_from_treap(tree, node);
}

static inline TreeNode *seek_in_list(TreeNode *first, SortKey key)
{
    while (first && !key_precedes(key, first->key))
        first = first->next[AFTER];
    return first;
}

static TreeNode *seek_in_treap(TreeNode *root, SortKey key)
{
    TreeNode *first = NULL;
    for (TreeNode *at = root; at;) {
        bool is_after = key_precedes(key, at->key);
        first = is_after ? at : first;
        at = at->child[is_after ? BEFORE : AFTER];
    }
    return first;
}

TreeNode *tree_seek(const Tree *tree, SortKey key)
{
    if (!tree->root)
        return seek_in_list(tree->end[BEFORE], key);
    /* Jobs of one time limit join at the end. */
    return key_precedes(key, tree->end[AFTER]->key) ? seek_in_treap(tree->root, key) : NULL;
}

TreeNode *tree_find(const Tree *tree, SortKey key)
{
    const TreeNode *after = tree_seek(tree, key);
    TreeNode *found = after ? after->next[BEFORE] : tree->end[AFTER];
    return found && !key_precedes(found->key, key) ? found : NULL;
}
