#include "model/placement.h"

#include <assert.h>
#include <string.h>

#include "model/hostlist.h"

static_assert(sizeof(Share) % sizeof(Word) == 0, "shares are laid out in words");

bool placement_reset(Placement *placement, const Cluster *cluster, Arena *arena, uint32_t count)
{
    placement->share_words = (uint32_t)(sizeof(Share) / sizeof(Word)) + cluster->most_gpu_words +
                             cluster->most_tracked_sockets;
    placement->gpu_words = cluster->most_gpu_words;
    size_t words = (size_t)count * placement->share_words;
    if (!VECTOR_RESERVE(arena, &placement->words, words))
        return false;
    placement->count = count;
    if (words > 0)
        memset(placement->words.items, 0, words * sizeof(Word));
    return true;
}

bool placement_copy(Placement *to, const Placement *from, Arena *arena)
{
    size_t words = (size_t)from->count * from->share_words;
    if (!VECTOR_RESERVE(arena, &to->words, words))
        return false;
    Placement copy = *from;
    copy.words = to->words;
    *to = copy;
    if (words > 0)
        memcpy(to->words.items, from->words.items, words * sizeof(Word));
    return true;
}

uint32_t placement_gpus(const Placement *placement)
{
    uint32_t gpus = 0;
    for (uint32_t i = 0; i < placement->count; i++)
        gpus += placement_share(placement, i)->gpu_count;
    return gpus;
}

int64_t placement_gpu_milli(const Placement *placement)
{
    int64_t milli = 0;
    for (uint32_t i = 0; i < placement->count; i++)
        milli += share_gpu_milli(placement_share(placement, i));
    return milli;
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
