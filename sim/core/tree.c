#include "sim/core/tree.h"

#include "model/base/hints.h"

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

/* Returns whether the node's summary changed. */
INLINED bool summarise(TreeNode *node)
{
    int64_t memory = node->memory;
    Time limit = node->limit;
    for (int side = BEFORE; side <= AFTER; side++) {
        if (node->child[side]) {
            memory = min_i64(memory, node->child[side]->least_memory);
            limit = min_i64(limit, node->child[side]->least_limit);
        }
    }
    bool changed = memory != node->least_memory || limit != node->least_limit;
    node->least_memory = memory;
    node->least_limit = limit;
    return changed;
}

static void summarise_upwards(TreeNode *node)
{
    while (node && summarise(node))
        node = node->parent;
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
    node->least_memory = parent->least_memory;
    node->least_limit = parent->least_limit;
    summarise(parent);
}

/* A new node can only lower the summaries above it, so unlike summarise() this reads no child. */
static inline bool lowers_summary(const TreeNode *node, const TreeNode *above)
{
    return (node->memory < above->least_memory) | (node->limit < above->least_limit);
}

APART static void add_to_others(Tree *tree, TreeNode *node)
{
    /* Jobs mostly join at the back. */
    bool is_last = tree_key_precedes(tree->end[AFTER]->key, node->key);
    TreeNode **link = NULL;
    for (TreeNode *at = is_last ? tree->end[AFTER] : tree->root; at; at = *link) {
        node->parent = at;
        link = &at->child[tree_key_precedes(at->key, node->key)];
    }
    *link = node;
    if (is_last)
        tree->end[AFTER] = node;
    else if (tree_key_precedes(node->key, tree->end[BEFORE]->key))
        tree->end[BEFORE] = node;
    for (TreeNode *at = node->parent; at && lowers_summary(node, at); at = at->parent) {
        at->least_memory = min_i64(at->least_memory, node->memory);
        at->least_limit = min_i64(at->least_limit, node->limit);
    }
    while (node->parent && node->rank > node->parent->rank)
        rotate_up(tree, node);
}

void tree_insert(Tree *tree, TreeNode *node)
{
    node->child[BEFORE] = node->child[AFTER] = node->parent = NULL;
    node->least_memory = node->memory;
    node->least_limit = node->limit;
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
    summarise_upwards(node->parent);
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

static bool passes(const TreeFilter *filter, int64_t memory, Time limit)
{
    return memory < filter->below && (limit <= filter->short_limit || memory < filter->long_below);
}

static TreeNode *first_passing(TreeNode *subtree, const TreeFilter *filter)
{
    for (; subtree && passes(filter, subtree->least_memory, subtree->least_limit);
         subtree = subtree->child[AFTER]) {
        prefetch(subtree->child[AFTER], sizeof(TreeNode)); /* a long queue outgrows the caches */
        TreeNode *earlier = first_passing(subtree->child[BEFORE], filter);
        if (earlier)
            return earlier;
        if (passes(filter, subtree->memory, subtree->limit))
            return subtree;
    }
    return NULL;
}

TreeNode *tree_next_passing(const TreeNode *node, const TreeFilter *filter)
{
    for (;;) {
        TreeNode *below = first_passing(node->child[AFTER], filter);
        if (below)
            return below;
        while (node->parent && side_of(node) == AFTER)
            node = node->parent;
        TreeNode *above = node->parent;
        if (!above || passes(filter, above->memory, above->limit))
            return above;
        node = above;
    }
}

TreeNode *tree_seek(const Tree *tree, TreeKey key, const TreeFilter *filter)
{
    TreeNode *first = NULL;
    for (TreeNode *at = tree->root; at;) {
        bool is_after = tree_key_precedes(key, at->key);
        first = is_after ? at : first;
        at = at->child[is_after ? BEFORE : AFTER];
    }
    return !first || passes(filter, first->memory, first->limit) ? first
                                                                 : tree_next_passing(first, filter);
}
