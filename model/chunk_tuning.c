#include "model/chunk_tuning.h"

#include <assert.h>

static bool is_prime(int64_t number)
{
    for (int64_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return number > 1;
}

typedef struct {
    SizeLists *lists;
    Arena *arena;
    int64_t devices;
    bool only_full;
    int64_t sizes[MAX_CHUNK_LEVELS];
} Listing;

/* Adds the lists that begin with the listing's first `count` sizes. */
static bool extend_list(Listing *listing, size_t count)
{
    int64_t last = count > 0 ? listing->sizes[count - 1] : 0;
    if (last == listing->devices) {
        Numbers sizes = {arena_copy(listing->arena, listing->sizes, count, sizeof last), count,
                         count};
        return sizes.items && VECTOR_PUSH(listing->arena, listing->lists, sizes);
    }
    int64_t step = max_i64(last, 1);
    for (int64_t size = last + step; size <= listing->devices; size += step) {
        bool leaves_gap = count == 0 ? size > 1 : !is_prime(size / step);
        if (listing->devices % size != 0 || (listing->only_full && leaves_gap))
            continue;
        listing->sizes[count] = size;
        if (!extend_list(listing, count + 1))
            return false;
    }
    return true;
}

bool size_lists_add(SizeLists *lists, Arena *arena, uint32_t devices, bool only_full)
{
    return extend_list(&(Listing){lists, arena, devices, only_full, {0}}, 0);
}

int64_t links_among(const LinkMatrix *matrix, const int64_t *devices, size_t size)
{
    int64_t links = 0;
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            links += links_between(matrix, devices[i], devices[j]);
    return links;
}

int64_t links_kept(const LinkMatrix *matrix, const ChunkLayout *layout)
{
    int64_t links = 0;
    for (size_t level = 0; level < layout->sizes.count; level++) {
        size_t size = (size_t)layout->sizes.items[level];
        for (size_t first = 0; first < matrix->count; first += size)
            links += links_among(matrix, layout->order.items + first, size);
    }
    return links;
}

enum { DEVICE_BITS = 4 };
static_assert(MAX_EXACT_DEVICES <= 1U << DEVICE_BITS && MAX_EXACT_DEVICES * DEVICE_BITS <= 64,
              "an order is packed into one number");

/* The best way to line up one set of devices. */
typedef struct {
    uint64_t order; /* the first device in the highest digit, so less is nearer device order */
    int64_t links;
    bool is_known;
} Lineup;

typedef struct {
    const LinkMatrix *matrix;
    const Numbers *sizes;
    Lineup *by_set;
} Search;

static int64_t links_in_set(const LinkMatrix *matrix, Word set)
{
    int64_t devices[MAX_EXACT_DEVICES];
    size_t count = 0;
    FOR_EACH_BIT (device, &set, 1)
        devices[count++] = device;
    return links_among(matrix, devices, count);
}

/*
 * A set is a row of chunks of the largest size below its count. Their order does not change the
 * links, so the one with the lowest device goes first; what remains is a smaller case of the same.
 */
static const Lineup *line_up(const Search *search, Word set)
{
    Lineup *best = &search->by_set[set];
    if (best->is_known)
        return best;
    uint32_t count = word_count(set);
    uint32_t part = 1;
    bool is_chunk = false;
    for (size_t i = 0; i < search->sizes->count && search->sizes->items[i] <= count; i++) {
        is_chunk = search->sizes->items[i] == count;
        part = is_chunk ? part : (uint32_t)search->sizes->items[i];
    }
    *best = (Lineup){.order = word_lowest(set), .links = count == 1 ? 0 : -1, .is_known = true};
    Word others = set & (set - 1);
    for (Word rest = others; rest != 0; rest = (rest - 1) & others) {
        if (word_count(rest) != count - part)
            continue;
        const Lineup *head = line_up(search, set ^ rest);
        const Lineup *tail = line_up(search, rest);
        Lineup both = {head->order << DEVICE_BITS * (count - part) | tail->order,
                       head->links + tail->links, true};
        if (both.links > best->links || (both.links == best->links && both.order < best->order))
            *best = both;
    }
    best->links += is_chunk ? links_in_set(search->matrix, set) : 0;
    return best;
}

bool chunk_order_tune(ChunkLayout *layout, Arena *arena, const LinkMatrix *matrix)
{
    uint32_t count = matrix->count;
    if (count > MAX_EXACT_DEVICES)
        return chunk_order_estimate(layout, arena, matrix);
    Arena scratch = {0};
    Word all = ((Word)1 << count) - 1;
    Search search = {matrix, &layout->sizes, ARENA_NEW(&scratch, Lineup, all + 1)};
    layout->order = (Numbers){ARENA_NEW(arena, int64_t, count), count, count};
    bool ok = search.by_set && layout->order.items;
    uint64_t order = ok ? line_up(&search, all)->order : 0;
    for (uint32_t position = count; ok && position-- > 0; order >>= DEVICE_BITS)
        layout->order.items[position] = (int64_t)(order % (1U << DEVICE_BITS));
    arena_free(&scratch);
    return ok;
}

bool chunk_layout_tune(ChunkLayout *layout, Arena *arena, const LinkMatrix *matrix)
{
    /* Full lists are equally long, so none wins by having more levels to count. */
    SizeLists lists = {0};
    if (!size_lists_add(&lists, arena, matrix->count, true))
        return false;
    for (size_t i = 0; i < lists.count; i++) {
        ChunkLayout tried = {.sizes = lists.items[i]};
        if (!chunk_order_tune(&tried, arena, matrix))
            return false;
        if (i == 0 || links_kept(matrix, &tried) > links_kept(matrix, layout))
            *layout = tried;
    }
    return true;
}
