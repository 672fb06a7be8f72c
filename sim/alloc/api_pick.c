/* The public allocator interface: choosing GPUs. */
#include "sim/core/placer.h"

uint32_t chunksim_pick_node(const chunksim_pick *pick)
{
    return pick->pick->share->node;
}

uint32_t chunksim_pick_count(const chunksim_pick *pick)
{
    return pick->pick->count;
}

uint32_t chunksim_pick_positions(const chunksim_pick *pick)
{
    return pick->pick->domain->count;
}

uint32_t chunksim_pick_gpu_at(const chunksim_pick *pick, uint32_t position)
{
    const Domain *domain = pick->pick->domain;
    return position < domain->count ? domain_gpu_at(domain, position) : CHUNKSIM_NONE;
}

uint32_t chunksim_pick_chunk_size(const chunksim_pick *pick, uint32_t level)
{
    const Domain *domain = pick->pick->domain;
    return level < domain->layout.sizes.count ? domain->levels[level].size : 0;
}

uint32_t chunksim_pick_free_in(const chunksim_pick *pick, uint32_t first, uint32_t count)
{
    const Domain *domain = pick->pick->domain;
    if (first >= domain->count)
        return 0;
    uint32_t end = first + min_u32(count, domain->count - first);
    bool is_chunked = domain_is_chunked(domain);
    const Word *set = is_chunked ? pick->pick->positions : pick->pick->allowed;
    uint32_t offset = is_chunked ? 0 : domain->first;
    return count == 1 ? bits_has(set, offset + first)
                      : bits_count_range(set, offset + first, offset + end);
}

void chunksim_pick_take(chunksim_pick *pick, uint32_t gpu)
{
    pick_gpu(pick->pick, gpu);
}

void chunksim_pick_lowest(chunksim_pick *pick)
{
    pick_lowest(pick->pick);
}

void chunksim_pick_first_chunk(chunksim_pick *pick)
{
    pick_aligned(pick->pick, CHUNK_FIRST_FIT);
}

void chunksim_pick_best_chunk(chunksim_pick *pick)
{
    pick_aligned(pick->pick, CHUNK_BEST_FIT);
}

void chunksim_pick_prefer(chunksim_pick *pick, const uint16_t *gpus, uint32_t count)
{
    Word set[GPU_WORDS];
    const Hardware *hardware = pick->pick->node->hardware;
    bits_clear(set, hardware->gpu_words);
    for (uint32_t i = 0; i < count; i++)
        if (gpus[i] < hardware->gpu_count)
            bits_add(set, gpus[i]);
    pick_set(pick->pick, set);
}

uint32_t chunksim_pick_cores(const chunksim_pick *pick, int socket)
{
    bool is_counted =
        socket >= 0 && (uint32_t)socket < hardware_tracked_sockets(pick->pick->node->hardware);
    return is_counted ? (uint32_t)pick->pick->cores[socket] : 0;
}

bool chunksim_pick_follows_links(const chunksim_pick *pick)
{
    return pick_follows_links(pick->pick);
}

bool chunksim_pick_is_per_job(const chunksim_pick *pick)
{
    const Request *request = pick->pick->attempt->shape->request;
    const GpuAsk *ask = &request->gpus[pick->pick->kind];
    return !(request->flags & ASK_AS_TOTALS) &&
           ask->per_node + ask->per_task + ask->per_socket == 0;
}
