#include "model/placement.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "model/hostlist.h"

static_assert(sizeof(Share) % sizeof(Word) == 0, "shares are laid out in words");

APART void placement_write_shares(const Placement *placement)
{
    *placement_complete_mark(placement) = true;
    const Share each = *(const Share *)placement->words;
    Word *words = placement->words;
    for (uint32_t i = 0; i < placement->batch_count; i++) {
        const NodeBatch batch = placement_batches(placement)[i];
        for (Word left = batch.bits; left != 0; left &= left - 1, words += LEAST_SHARE_WORDS) {
            Share *share = (Share *)words;
            *share = each;
            share->node = batch.word * WORD_BITS + word_lowest(left);
            share->gpus[0] = 0;
        }
    }
}

bool placement_copy(Placement *to, const Placement *from, ShareStores *stores)
{
    placement_complete(from);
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
    placement_complete(placement);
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
