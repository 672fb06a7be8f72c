/* A chunk order for too many devices to search: built greedily, then improved by swaps. */
#include <string.h>

#include "model/chunk_tuning.h"

enum { MOST_SWEEPS = 16 };

/* Level 0 is single devices, and the last is all of them, whether or not those are chunk sizes. */
typedef struct {
    const LinkMatrix *matrix;
    uint32_t level_count;
    uint32_t sizes[MAX_CHUNK_LEVELS];
    int64_t *order;
} Row;

static void swap_chunks(const Row *row, uint32_t a, uint32_t b, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++) {
        int64_t device = row->order[a + i];
        row->order[a + i] = row->order[b + i];
        row->order[b + i] = device;
    }
}

/* The links from the chunk at position `chunk` to the positions in [first, end). */
static int64_t links_to(const Row *row, uint32_t chunk, uint32_t size, uint32_t first, uint32_t end)
{
    int64_t links = 0;
    for (uint32_t from = chunk; from < chunk + size; from++)
        for (uint32_t to = first; to < end; to++)
            links += links_between(row->matrix, row->order[from], row->order[to]);
    return links;
}

/* Fills each chunk, the smallest first, with the parts that are best linked to what it has. */
static void gather(const Row *row)
{
    for (uint32_t level = 1; level < row->level_count; level++) {
        uint32_t part = row->sizes[level - 1];
        for (uint32_t next = 0; next < row->matrix->count; next += part) {
            uint32_t first = next - next % row->sizes[level];
            uint32_t best = next;
            for (uint32_t other = next + part; other < row->matrix->count; other += part)
                if (links_to(row, other, part, first, next) >
                    links_to(row, best, part, first, next))
                    best = other;
            swap_chunks(row, next, best, part);
        }
    }
}

/* What the chunk of `size` around position `home` gains if `guest` replaces its part there. */
static int64_t gain_from(const Row *row, uint32_t size, uint32_t home, uint32_t guest,
                         uint32_t part)
{
    uint32_t first = home - home % size;
    return links_to(row, guest, part, first, home) - links_to(row, home, part, first, home) +
           links_to(row, guest, part, home + part, first + size) -
           links_to(row, home, part, home + part, first + size);
}

static bool swap_if_better(const Row *row, uint32_t level, uint32_t a, uint32_t b)
{
    uint32_t part = row->sizes[level];
    int64_t gain = 0;
    for (const uint32_t *size = &row->sizes[level + 1]; a / *size != b / *size; size++)
        gain += gain_from(row, *size, a, b, part) + gain_from(row, *size, b, a, part);
    if (gain > 0)
        swap_chunks(row, a, b, part);
    return gain > 0;
}

/* Tries each swap of two equal chunks. Returns whether any helped. */
static bool sweep(const Row *row)
{
    bool has_improved = false;
    for (uint32_t level = 0; level + 1 < row->level_count; level++)
        for (uint32_t a = 0, part = row->sizes[level]; a < row->matrix->count; a += part)
            for (uint32_t b = a + part; b < row->matrix->count; b += part)
                has_improved |= swap_if_better(row, level, a, b);
    return has_improved;
}

/* Sorts the parts of each chunk by their lowest device, which changes no chunk's members. */
static void tidy(const Row *row)
{
    for (uint32_t level = 1; level < row->level_count; level++) {
        uint32_t part = row->sizes[level - 1];
        for (uint32_t a = 0; a < row->matrix->count; a += part)
            for (uint32_t b = a + part; b % row->sizes[level] != 0; b += part)
                if (row->order[b] < row->order[a])
                    swap_chunks(row, a, b, part);
    }
}

static void arrange(const ChunkLayout *layout, const LinkMatrix *matrix, bool gathers)
{
    Row row = {matrix, 1, {1}, layout->order.items};
    for (size_t i = 0; i < layout->sizes.count; i++)
        if (layout->sizes.items[i] > 1 && layout->sizes.items[i] < matrix->count)
            row.sizes[row.level_count++] = (uint32_t)layout->sizes.items[i];
    row.sizes[row.level_count++] = matrix->count;
    for (uint32_t device = 0; device < matrix->count; device++)
        row.order[device] = device;
    if (gathers)
        gather(&row);
    for (int sweeps = 0; sweeps < MOST_SWEEPS && sweep(&row);)
        sweeps++;
    tidy(&row);
}

bool chunk_order_estimate(ChunkLayout *layout, Arena *arena, const LinkMatrix *matrix)
{
    size_t count = matrix->count;
    int64_t order[MAX_LINKED_GPUS];
    ChunkLayout gathered = {layout->sizes, {order, count, count}};
    layout->order = (Numbers){ARENA_NEW(arena, int64_t, count), count, count};
    if (!layout->order.items)
        return false;
    arrange(layout, matrix, false);
    arrange(&gathered, matrix, true);
    if (links_kept(matrix, &gathered) > links_kept(matrix, layout))
        memcpy(layout->order.items, order, count * sizeof *order);
    return true;
}
