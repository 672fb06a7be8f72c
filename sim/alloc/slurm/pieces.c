/*
 * The usable nodes, cut to the topology. Most of a large cluster's are in idle leaves, of which
 * only the first few can be chosen, so a row of those stays one piece.
 */
#include <stdlib.h>

#include "sim/alloc/slurm/slurm.h"

static uint32_t size_of(const Berth *berth)
{
    return berth->end - berth->first;
}

static bool is_whole_leaf(const Berth *berth, const uint32_t *unit_sizes)
{
    return berth->parent != CHUNKSIM_NONE && size_of(berth) == unit_sizes[berth->unit];
}

static void count_followers(Berth *berths, uint32_t count, const uint32_t *unit_sizes)
{
    for (uint32_t i = count; i-- > 1;) {
        const Berth *next = &berths[i];
        Berth *berth = &berths[i - 1];
        if (is_whole_leaf(berth, unit_sizes) && is_whole_leaf(next, unit_sizes) &&
            next->unit == berth->unit + 1 && next->parent == berth->parent &&
            size_of(next) == size_of(berth))
            berth->followers = next->followers + 1;
    }
}

void find_berths(Choice *choice, const chunksim_view *view)
{
    uint32_t nodes = chunksim_node_count(view);
    Berth *berths = choice->berths = chunksim_alloc(view, nodes, sizeof(Berth));
    choice->berth_of = chunksim_alloc(view, nodes, sizeof(uint32_t));
    uint32_t *unit_sizes = chunksim_alloc(view, chunksim_unit_count(view), sizeof(uint32_t));
    if (!berths || !choice->berth_of || !unit_sizes)
        return;
    uint32_t count = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        uint32_t unit = chunksim_node_unit(view, node);
        if (count == 0 || unit == CHUNKSIM_NONE || unit != berths[count - 1].unit)
            berths[count++] =
                (Berth){.unit = unit, .parent = chunksim_unit_parent(view, unit), .first = node};
        berths[count - 1].end = node + 1;
        choice->berth_of[node] = count - 1;
        if (unit != CHUNKSIM_NONE)
            unit_sizes[unit]++;
    }
    count_followers(berths, count, unit_sizes);
}

/* How many of a berth's followers lie with it, whole, in the nodes from `first` to `end`. */
static uint32_t followers_within(const Berth *berth, uint32_t first, uint32_t end)
{
    if (berth->followers == 0 || end < berth[1].end || first != berth->first)
        return 0;
    uint32_t fitting = (end - berth->end) / size_of(berth);
    return fitting < berth->followers ? fitting : berth->followers;
}

static int compare_ranks(const void *left, const void *right)
{
    const Usable *a = left;
    const Usable *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

void list_pieces(Choice *choice)
{
    Usable *next = choice->pieces;
    bool is_sorted = true;
    uint32_t last_parent = CHUNKSIM_NONE;
    for (uint32_t i = 0; i < choice->stretch_count; i++) {
        const chunksim_stretch *stretch = &choice->stretches[i];
        uint32_t end = stretch->first + stretch->count;
        is_sorted &= i == 0 || rank_of(stretch - 1) <= rank_of(stretch);
        const Berth *berth = &choice->berths[choice->berth_of[stretch->first]];
        for (uint32_t node = stretch->first; node < end; next++) {
            uint32_t followers = followers_within(berth, node, end);
            uint32_t count = (berth[followers].end < end ? berth[followers].end : end) - node;
            usable_set(next, stretch, count);
            next->node = node;
            next->unit = berth->unit;
            next->followers = followers;
            bool is_sibling = berth->parent != CHUNKSIM_NONE && berth->parent == last_parent;
            next->region = is_sibling ? next[-1].region : chunksim_plan_region(choice->plan, node);
            last_parent = berth->parent;
            node += count;
            berth += followers + 1;
        }
    }
    choice->count = (uint32_t)(next - choice->pieces);
    if (!is_sorted)
        qsort(choice->pieces, choice->count, sizeof(Usable), compare_ranks);
}

Usable piece_part(const Usable *piece, uint32_t index)
{
    Usable part = *piece;
    if (piece->followers == 0)
        return part;
    uint32_t units = piece->followers + 1;
    part.count /= units;
    part.tasks /= units;
    part.gpus /= units;
    part.cpus /= units;
    part.node += index * part.count;
    part.unit += index;
    part.followers = 0;
    return part;
}
