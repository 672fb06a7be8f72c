#include "model/pick.h"

#include "model/base/hints.h"
#include "model/chunk_search.h"
#include "model/links.h"

void pick_gpu(Pick *pick, uint32_t gpu)
{
    if (gpu >= pick->node->hardware->gpu_count)
        *pick->breach = (Breach){"unknown-gpu", "the node has no such GPU", pick->share->node};
    else if (bits_has(pick->share->gpus, gpu))
        *pick->breach = (Breach){"double-booked", "a GPU was chosen twice", pick->share->node};
    else
        bits_add(pick->share->gpus, gpu);
}

void pick_candidates(const Pick *pick, Word *set)
{
    uint32_t words = pick->node->hardware->gpu_words;
    bits_clear(set, words);
    bits_add_range(set, pick->domain->first, pick->domain->first + pick->domain->count);
    bits_intersect(set, pick->allowed, words);
}

void pick_set(Pick *pick, const Word *set)
{
    const Hardware *hardware = pick->node->hardware;
    Word linked[GPU_WORDS];
    if (pick->needs_links && !links_join_all(hardware, set) &&
        links_find_set(hardware, pick->allowed, &(GpuQuota){pick->domain, pick->count}, 1, linked))
        set = linked;
    bits_unite(pick->share->gpus, set, hardware->gpu_words);
}

APART static void pick_lowest_as_set(Pick *pick)
{
    Word set[GPU_WORDS];
    pick_candidates(pick, set);
    uint32_t wanted = pick->count;
    for (uint32_t i = 0; i < pick->node->hardware->gpu_words; i++)
        set[i] = word_take_lowest(set[i], &wanted);
    pick_set(pick, set);
}

void pick_lowest(Pick *pick)
{
    const Domain *domain = pick->domain;
    uint32_t end = domain->first + domain->count;
    uint32_t wanted = pick->count;
    if (end < WORD_BITS && !pick->needs_links)
        pick->share->gpus[0] |=
            word_take_lowest(pick->allowed[0] & word_of_range(0, domain->first, end), &wanted);
    else
        pick_lowest_as_set(pick);
}

void pick_fullest(Pick *pick)
{
    Word set[GPU_WORDS];
    uint32_t fullest = NONE;
    pick_candidates(pick, set);
    FOR_EACH_BIT (gpu, set, pick->node->hardware->gpu_words)
        if (fullest == NONE ||
            node_free_milli(pick->node, gpu) < node_free_milli(pick->node, fullest))
            fullest = gpu;
    pick_gpu(pick, fullest);
}

static bool pick_chunk(Pick *pick, ChunkRule rule)
{
    const Domain *domain = pick->domain;
    uint32_t level = pick->level;
    if (level == NONE)
        return false;
    uint32_t start = rule == CHUNK_BEST_FIT ? chunk_best_fit(domain, pick->positions, level)
                                            : chunk_first_fit(domain, pick->positions, level);
    if (start == NONE)
        return false;
    if (!domain->device_at)
        bits_add_range(pick->share->gpus, domain->first + start,
                       domain->first + start + pick->count);
    for (uint32_t i = 0; domain->device_at && i < pick->count; i++)
        bits_add(pick->share->gpus, domain_gpu_at(domain, start + i));
    return true;
}

APART static void pick_best_linked(Pick *pick)
{
    Word candidates[GPU_WORDS];
    Word best[GPU_WORDS];
    pick_candidates(pick, candidates);
    links_best_set(pick->node->hardware, candidates, pick->count, best);
    pick_set(pick, best);
}

void pick_aligned(Pick *pick, ChunkRule rule)
{
    if (pick_chunk(pick, rule))
        return;
    if (pick_follows_links(pick))
        pick_best_linked(pick);
    else
        pick_lowest(pick);
}
