/* Which tree or block a job goes in, under topology/tree and topology/block. */
#include "sim/alloc/slurm/slurm.h"

/* The region of the job's given nodes, or CHUNKSIM_NONE. Clears `*agrees` if it has several. */
static uint32_t given_region(const Choice *choice, bool *agrees)
{
    uint32_t region = CHUNKSIM_NONE;
    for (uint32_t i = 0, node; (node = chunksim_plan_given(choice->plan, i)) != CHUNKSIM_NONE;
         i++) {
        *agrees &= i == 0 || region == chunksim_plan_region(choice->plan, node);
        region = chunksim_plan_region(choice->plan, node);
    }
    return region;
}

/* The slots are never cleared, so one counts only if the region there bears it out. */
static Region *find_region(const Choice *choice, uint32_t number)
{
    uint32_t slot = choice->region_slots[number];
    bool is_listed = slot < choice->region_count && choice->regions[slot].sum.region == number;
    return is_listed ? &choice->regions[slot] : NULL;
}

/* Adds a piece to its region, and those that follow it there. */
static void extend_region(const Choice *choice, Region *region, Usable *piece)
{
    Usable gain = {0};
    do
        usable_add(&gain, piece++);
    while (piece < choice->pieces + choice->count && piece->region == region->sum.region);
    usable_add(&region->sum, &gain);
    region->end = piece;
}

static void list_regions(Choice *choice)
{
    choice->region_count = 0;
    for (Usable *piece = choice->pieces; piece < choice->pieces + choice->count;) {
        Region *region = find_region(choice, piece->region);
        if (region) {
            extend_region(choice, region, piece);
        } else {
            choice->region_slots[piece->region] = choice->region_count;
            region = &choice->regions[choice->region_count++];
            *region = (Region){*piece, piece, piece + 1};
        }
        piece = region->end;
    }
}

static bool is_better_region(const Usable *region, const Usable *best, bool wants_fewest)
{
    if (region->rank != best->rank)
        return region->rank < best->rank;
    return wants_fewest && region->count != best->count ? region->count < best->count
                                                        : region->region > best->region;
}

/* Of the regions that can finish the job: the lightest, for blocks the fullest, then the last. */
static Region *best_region(const Choice *choice)
{
    bool wants_fewest = chunksim_topology_of(choice->view) == CHUNKSIM_BLOCKS;
    Region *best = NULL;
    for (Region *region = choice->regions; region < choice->regions + choice->region_count;
         region++)
        if (!region->sum.is_spent && choice_can_finish(choice, &region->sum) &&
            (!best || is_better_region(&region->sum, &best->sum, wants_fewest)))
            best = region;
    return best;
}

/* A region fails if its room is spread over more nodes than the job may have. The next is tried. */
void choose_in_a_region(Choice *choice)
{
    bool agrees = true;
    uint32_t given = given_region(choice, &agrees);
    list_regions(choice);
    if (given != CHUNKSIM_NONE) {
        const Region *region = find_region(choice, given);
        if (agrees && region)
            fill_region(choice, region);
        return;
    }
    for (Region *region; (region = best_region(choice));) {
        fill_region(choice, region);
        if (chunksim_plan_is_done(choice->plan))
            return;
        choice_take_back(choice);
        region->sum.is_spent = true;
    }
}
