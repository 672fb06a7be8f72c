#include "model/placement.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "model/hostlist.h"

static_assert(sizeof(Share) % sizeof(Word) == 0, "shares are laid out in words");

bool placement_copy(Placement *to, const Placement *from, ShareStores *stores)
{
    size_t words = (size_t)from->count * from->share_words;
    Placement copy = *from;
    copy.far = to->far;
    copy.batch_count = 0;
    *to = copy;
    if (!placement_reserve(to, stores))
        return false;
    if (words > 0)
        memcpy(to->words, from->words, words * sizeof(Word));
    return true;
}

static int compare_to_share(const void *node, const void *share)
{
    return compare_i64(*(const uint32_t *)node, ((const Share *)share)->node);
}

bool placement_has_node(const Placement *placement, uint32_t node)
{
    return bsearch(&node, placement->words, placement->count, placement->share_words * sizeof(Word),
                   compare_to_share) != NULL;
}

void placement_mark_nodes(const Placement *placement, Word *nodes)
{
    for (uint32_t i = 0; i < placement->count; i++)
        bits_add(nodes, placement_share(placement, i)->node);
}

void placement_describe_nodes(const Placement *placement, const Cluster *cluster, Text *out)
{
    HostlistWriter writer = {.out = out};
    for (uint32_t i = 0; i < placement->count; i++)
        hostlist_add(&writer, cluster->nodes.items[placement_share(placement, i)->node].name);
    hostlist_finish(&writer);
}
