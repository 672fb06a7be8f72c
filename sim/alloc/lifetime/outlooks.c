#include "sim/alloc/lifetime/outlooks.h"

#include "model/base/hints.h"

void outlooks_init(Outlooks *outlooks, uint32_t count, const chunksim_view *view)
{
    *outlooks = (Outlooks){
        .slots = chunksim_alloc(view, count, sizeof(uint32_t)),
        .nodes = chunksim_alloc(view, count, sizeof(uint32_t)),
        .stale_at = chunksim_alloc(view, count, sizeof(chunksim_time)),
        .first_stale = chunksim_alloc(view, count / GROUP_SLOTS + 1, sizeof(chunksim_time)),
    };
    bins_init(&outlooks->bins, count, view);
    for (uint32_t node = 0; outlooks->slots && outlooks->nodes && node < count; node++)
        outlooks->slots[node] = outlooks->nodes[node] = node;
}

static void set_stale_at(Outlooks *outlooks, uint32_t slot, chunksim_time stale_at)
{
    chunksim_time *first = &outlooks->first_stale[slot / GROUP_SLOTS];
    outlooks->stale_at[slot] = stale_at;
    *first = min_i64(*first, stale_at);
}

void outlooks_set(Outlooks *outlooks, uint32_t node, const Prospect *prospect,
                  chunksim_time stale_at)
{
    uint32_t slot = outlooks->slots[node];
    set_stale_at(outlooks, slot, stale_at);
    Prospect closed;
    if (slot >= outlooks->open_count) {
        closed = *prospect;
        closed.free = NO_HEADROOM;
        prospect = &closed;
    }
    bins_put(&outlooks->bins, node, prospect);
}

void outlooks_void(Outlooks *outlooks, uint32_t node)
{
    set_stale_at(outlooks, outlooks->slots[node], 0);
}

static void seat(Outlooks *outlooks, uint32_t node, uint32_t slot)
{
    outlooks->nodes[slot] = node;
    outlooks->slots[node] = slot;
}

void outlooks_note_change(Outlooks *outlooks, uint32_t node, bool is_open)
{
    uint32_t slot = outlooks->slots[node];
    if (is_open != (slot < outlooks->open_count)) {
        uint32_t border = is_open ? outlooks->open_count++ : --outlooks->open_count;
        set_stale_at(outlooks, slot, outlooks->stale_at[border]);
        seat(outlooks, outlooks->nodes[border], slot);
        seat(outlooks, node, border);
    }
    if (!is_open)
        bins_remove(&outlooks->bins, node);
    outlooks_void(outlooks, node);
}

static uint32_t *list_stale_in_group(Outlooks *outlooks, uint32_t group, chunksim_time now,
                                     uint32_t *list)
{
    chunksim_time first = CHUNKSIM_NEVER;
    uint32_t end = min_u32((group + 1) * GROUP_SLOTS, outlooks->open_count);
#pragma GCC unroll 4
    for (uint32_t slot = group * GROUP_SLOTS; slot < end; slot++) {
        if (UNLIKELY(now >= outlooks->stale_at[slot]))
            *list++ = outlooks->nodes[slot];
        else
            first = min_i64(first, outlooks->stale_at[slot]);
    }
    outlooks->first_stale[group] = first;
    return list;
}

uint32_t outlooks_list_stale(Outlooks *outlooks, uint32_t other, chunksim_time now, uint32_t *list)
{
    uint32_t *end = list;
    uint32_t slot = outlooks->slots[other];
    if (slot >= outlooks->open_count && now >= outlooks->stale_at[slot])
        *end++ = other;
    uint32_t groups = (outlooks->open_count + GROUP_SLOTS - 1) / GROUP_SLOTS;
#pragma GCC unroll 4
    for (uint32_t group = 0; group < groups; group++)
        if (UNLIKELY(now >= outlooks->first_stale[group]))
            end = list_stale_in_group(outlooks, group, now, end);
    return (uint32_t)(end - list);
}
