#include "model/domain.h"

#include <inttypes.h>

#include "model/chunk_search.h"

void numbers_describe(const Numbers *numbers, const char *separator, Text *out)
{
    for (size_t i = 0; i < numbers->count; i++)
        text_printf(out, "%s%" PRId64, i > 0 ? separator : "", numbers->items[i]);
}

bool chunk_sizes_check(const Numbers *sizes, Place place, Error *error)
{
    for (size_t i = 0; i < sizes->count; i++) {
        int64_t size = sizes->items[i];
        int64_t before = i > 0 ? sizes->items[i - 1] : 0;
        if (size < 1 || size > MAX_CHUNKED_DEVICES)
            return FAIL(error, place, "chunk size %" PRId64 " is not between 1 and %d", size,
                        MAX_CHUNKED_DEVICES);
        if (size <= before)
            return FAIL(error, place,
                        "chunk size %" PRId64 " is not above the %" PRId64
                        " before it; list each size once, smallest first",
                        size, before);
        if (before > 0 && size % before != 0)
            return FAIL(error, place,
                        "chunk size %" PRId64 " is not a multiple of the %" PRId64
                        " before it; chunks nest, as in 1,2,4,8 or 1,2,6",
                        size, before);
    }
    return true;
}

bool chunk_order_check(const ChunkLayout *layout, Place place, Error *error)
{
    const Numbers *order = &layout->order;
    if (order->count > 0 && layout->sizes.count == 0)
        return FAIL(error, place, "a chunk order needs chunk sizes; add them or remove the order");
    if (order->count > MAX_CHUNKED_DEVICES)
        return FAIL(error, place, "the chunk order has %zu entries; the most is %d", order->count,
                    MAX_CHUNKED_DEVICES);
    Word seen[CHUNK_WORDS] = {0};
    for (size_t i = 0; i < order->count; i++) {
        int64_t device = order->items[i];
        if (device < 0 || device >= (int64_t)order->count)
            return FAIL(error, place,
                        "the chunk order names device %" PRId64
                        "; number the type's devices from 0 to %zu",
                        device, order->count - 1);
        if (bits_has(seen, (uint32_t)device))
            return FAIL(error, place, "the chunk order repeats device %" PRId64 "; name each once",
                        device);
        bits_add(seen, (uint32_t)device);
    }
    return true;
}

bool chunk_layout_fits(const ChunkLayout *layout, uint32_t devices, Place place, Error *error)
{
    if (layout->sizes.count == 0)
        return true;
    int64_t largest = layout->sizes.items[layout->sizes.count - 1];
    if (devices > MAX_CHUNKED_DEVICES)
        return FAIL(error, place, "the device count %u is over the %d that a chunk domain can hold",
                    devices, MAX_CHUNKED_DEVICES);
    if (devices % largest != 0)
        return FAIL(error, place,
                    "the device count %u is not a multiple of the largest chunk size %" PRId64,
                    devices, largest);
    if (layout->order.count > 0 && layout->order.count != devices)
        return FAIL(error, place, "the chunk order has %zu entries but the device count is %u",
                    layout->order.count, devices);
    return true;
}

static bool add_level(Domain *domain, Arena *arena, uint32_t size)
{
    Word *starts = ARENA_NEW(arena, Word, bits_words(domain->count));
    Word *ends = ARENA_NEW(arena, Word, bits_words(domain->count));
    if (!starts || !ends)
        return false;
    for (uint32_t position = 0; position < domain->count; position += size) {
        bits_add(starts, position);
        bits_add(ends, position + size - 1);
    }
    uint32_t level = domain->level_count++;
    domain->levels[level] = (ChunkLevel){
        .size = size,
        .parent = (uint8_t)(level + 1 < domain->layout.sizes.count ? level + 1 : level),
        .straddles_words = domain->count > WORD_BITS && WORD_BITS % size != 0,
        .fields = {starts[0], ends[0]},
        .starts = starts,
        .ends = ends,
    };
    return true;
}

static bool prepare_order(Domain *domain, Arena *arena)
{
    const Numbers *order = &domain->layout.order;
    size_t in_place = 0;
    while (in_place < order->count && order->items[in_place] == (int64_t)in_place)
        in_place++;
    if (in_place == order->count)
        return true;

    uint16_t *device_at = ARENA_NEW(arena, uint16_t, order->count);
    uint16_t *position_of = ARENA_NEW(arena, uint16_t, order->count);
    if (!device_at || !position_of)
        return false;
    for (size_t position = 0; position < order->count; position++) {
        device_at[position] = (uint16_t)order->items[position];
        position_of[device_at[position]] = (uint16_t)position;
    }
    domain->device_at = device_at;
    domain->position_of = position_of;
    return true;
}

static bool prepare_patterns(Domain *domain, Arena *arena)
{
    if (domain->count > MAX_TABLED_DEVICES)
        return true;
    Pattern *patterns = ARENA_NEW(arena, Pattern, (size_t)1 << domain->count);
    for (Word positions = 0; patterns && positions >> domain->count == 0; positions++) {
        uint32_t free = word_count(positions);
        uint32_t levels = chunk_levels(domain, &positions);
        patterns[positions] = (Pattern){.free = (uint8_t)free,
                                        .largest = (uint8_t)domain_largest(domain, levels, free),
                                        .levels = (uint8_t)levels,
                                        .bucket = (uint8_t)domain_bucket(domain, levels, free)};
        for (uint32_t level = 0; level < levels; level++)
            patterns[positions].best_fit[level] =
                (uint8_t)chunk_best_fit(domain, &positions, level);
    }
    domain->patterns = patterns;
    return patterns != NULL;
}

bool domain_prepare(Domain *domain, Arena *arena)
{
    const Numbers *sizes = &domain->layout.sizes;
    domain->level_count = 0;
    domain->device_at = domain->position_of = NULL;
    domain->patterns = NULL;
    if (sizes->count == 0)
        return prepare_patterns(domain, arena);
    for (size_t i = 0; i < sizes->count; i++)
        if (!add_level(domain, arena, (uint32_t)sizes->items[i]))
            return false;
    if (sizes->items[sizes->count - 1] < domain->count && !add_level(domain, arena, domain->count))
        return false;
    return prepare_order(domain, arena) && chunk_choose_searches(domain, arena, CHUNK_NATIVE) &&
           prepare_patterns(domain, arena);
}

uint32_t domain_level(const Domain *domain, uint32_t size)
{
    for (uint32_t level = 0; level < domain->level_count; level++)
        if (domain->levels[level].size == size)
            return level;
    return NONE;
}

void domain_describe(const Domain *domain, Text *out)
{
    text_printf(out, "gpu:%s%ssizes=", domain->type, domain->type[0] != '\0' ? ":" : "");
    numbers_describe(&domain->layout.sizes, "/", out);
    text_add(out, ";order=");
    for (uint32_t position = 0; position < domain->count; position++)
        text_printf(out, "%s%u", position > 0 ? "/" : "",
                    domain_gpu_at(domain, position) - domain->first);
}
