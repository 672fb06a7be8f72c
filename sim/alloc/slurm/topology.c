/* Node choice under topology/tree and topology/block. */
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

static void sum_regions(Choice *choice)
{
    for (uint32_t i = 0; i < choice->count; i++)
        choice->groups[choice->pieces[i].region] =
            (Usable){.rank = UINT64_MAX, .region = choice->pieces[i].region};
    for (uint32_t i = 0; i < choice->count; i++) {
        Usable *region = &choice->groups[choice->pieces[i].region];
        usable_add(region, &choice->pieces[i]);
        region->rank =
            choice->pieces[i].rank < region->rank ? choice->pieces[i].rank : region->rank;
    }
}

/* Of the regions that can finish the job: the lightest, for blocks the fullest, then the last. */
static uint32_t best_region(Choice *choice, bool wants_fewest)
{
    const Usable *best = NULL;
    sum_regions(choice);
    for (const Usable *piece = choice->pieces; piece < choice->pieces + choice->count; piece++) {
        const Usable *region = &choice->groups[piece->region];
        if (piece->is_spent || (best && region->rank > best->rank) ||
            !choice_can_finish(choice, region))
            continue;
        bool is_tie = best && region->rank == best->rank;
        if (!is_tie ||
            (wants_fewest && region->count != best->count ? region->count < best->count
                                                          : region->region > best->region))
            best = region;
    }
    return best ? best->region : CHUNKSIM_NONE;
}

/* Takes each rank of the region's nodes that cannot finish the job whole. Returns the next. */
static uint64_t take_lighter_ranks(Choice *choice, uint32_t region)
{
    for (uint32_t first = 0, end = 0; first < choice->count; first = end) {
        Usable sum = {0};
        for (; end < choice->count && choice->pieces[end].rank == choice->pieces[first].rank; end++)
            if (choice->pieces[end].region == region)
                usable_add(&sum, &choice->pieces[end]);
        if (choice_can_finish(choice, &sum))
            return choice->pieces[first].rank;
        for (uint32_t i = first; i < end; i++)
            if (choice->pieces[i].region == region)
                choice_take(choice, &choice->pieces[i]);
    }
    return UINT64_MAX;
}

/* The part of the choice that lies in one region and has one rank. */
typedef struct {
    Choice *choice;
    uint32_t region;
    uint64_t rank;
} Stage;

static bool is_open(const Stage *stage, const Usable *piece)
{
    return !piece->is_spent && piece->region == stage->region && piece->rank == stage->rank;
}

/* Leaves in `groups` what is still to be had under each switch or in each block. */
static void sum_units(const Stage *stage)
{
    const Choice *choice = stage->choice;
    for (uint32_t unit = 0; unit < chunksim_unit_count(choice->view); unit++)
        choice->groups[unit] = (Usable){.node = unit, .is_spent = true};
    for (const Usable *piece = choice->pieces; piece < choice->pieces + choice->count; piece++) {
        uint32_t unit = is_open(stage, piece) ? piece->unit : CHUNKSIM_NONE;
        if (unit != CHUNKSIM_NONE)
            choice->groups[unit].is_spent = false;
        for (; unit != CHUNKSIM_NONE; unit = chunksim_unit_parent(choice->view, unit))
            usable_add(&choice->groups[unit], piece);
    }
}

static void take_from_unit(const Stage *stage, uint32_t unit)
{
    Choice *choice = stage->choice;
    for (Usable *piece = choice->pieces; piece < choice->pieces + choice->count; piece++)
        if (piece->unit == unit && is_open(stage, piece))
            choice_take(choice, piece);
}

/* Positive if `a` is better: the smaller if both can finish the job, and the larger if neither. */
static int compare_units(const Choice *choice, const Usable *a, const Usable *b)
{
    int a_finishes = choice_can_finish(choice, a);
    int b_finishes = choice_can_finish(choice, b);
    int larger = (a->count > b->count) - (a->count < b->count);
    if (a_finishes != b_finishes)
        return a_finishes - b_finishes;
    return a_finishes ? -larger : larger;
}

static uint32_t next_block(const Choice *choice)
{
    const Usable *best = NULL;
    for (const Usable *block = choice->groups;
         block < choice->groups + chunksim_unit_count(choice->view); block++)
        if (!block->is_spent && (!best || compare_units(choice, block, best) >= 0))
            best = block;
    return best ? best->node : CHUNKSIM_NONE;
}

static bool is_below(const chunksim_view *view, uint32_t unit, uint32_t ancestor)
{
    while (unit != CHUNKSIM_NONE && unit != ancestor)
        unit = chunksim_unit_parent(view, unit);
    return unit != CHUNKSIM_NONE;
}

static uint32_t hops_up_to(const chunksim_view *view, uint32_t from, uint32_t other)
{
    uint32_t hops = 0;
    for (; from != CHUNKSIM_NONE && !is_below(view, other, from); hops++)
        from = chunksim_unit_parent(view, from);
    return hops;
}

/* A leaf that cannot finish the job is judged by its parent. A nearer one wins only if it can. */
static bool is_better_leaf(const Choice *choice, uint32_t leaf, uint32_t best)
{
    const Usable *a = &choice->groups[leaf];
    const Usable *b = &choice->groups[best];
    while (!choice_can_finish(choice, a) && !choice_can_finish(choice, b)) {
        uint32_t above_a = chunksim_unit_parent(choice->view, a->node);
        uint32_t above_b = chunksim_unit_parent(choice->view, b->node);
        if (above_a == above_b || above_a == CHUNKSIM_NONE || above_b == CHUNKSIM_NONE)
            break;
        a = &choice->groups[above_a];
        b = &choice->groups[above_b];
    }
    if (choice->distances[leaf] != choice->distances[best])
        return choice->distances[leaf] < choice->distances[best] && choice_can_finish(choice, a);
    return compare_units(choice, a, b) > 0;
}

static uint32_t next_leaf(const Choice *choice)
{
    uint32_t best = CHUNKSIM_NONE;
    for (uint32_t leaf = 0; leaf < chunksim_unit_count(choice->view); leaf++)
        if (!choice->groups[leaf].is_spent &&
            (best == CHUNKSIM_NONE || is_better_leaf(choice, leaf, best)))
            best = leaf;
    return best;
}

/* Takes a unit that has been used up out of the sums. */
static void strike_unit(const Choice *choice, uint32_t used)
{
    Usable gone = choice->groups[used];
    choice->groups[used].is_spent = true;
    for (uint32_t unit = used; unit != CHUNKSIM_NONE;
         unit = chunksim_unit_parent(choice->view, unit))
        usable_subtract(&choice->groups[unit], &gone);
}

/* Leaves under one switch are equally far from another leaf, and are mostly listed together. */
static void add_distances_from(const Choice *choice, uint32_t used)
{
    const chunksim_view *view = choice->view;
    uint32_t last_parent = CHUNKSIM_NONE;
    uint32_t hops = 0;
    for (uint32_t unit = 0; unit < chunksim_unit_count(view); unit++) {
        if (choice->groups[unit].is_spent)
            continue;
        uint32_t parent = chunksim_unit_parent(view, unit);
        if (parent != last_parent || hops == 0)
            hops = hops_up_to(view, unit, used) + hops_up_to(view, used, unit);
        last_parent = parent;
        choice->distances[unit] += hops;
    }
}

static void use_unit(const Stage *stage, uint32_t used)
{
    const Choice *choice = stage->choice;
    take_from_unit(stage, used);
    if (!chunksim_plan_wants_more(choice->plan))
        return;
    if (used != CHUNKSIM_NONE)
        strike_unit(choice, used);
    if (chunksim_topology_of(choice->view) == CHUNKSIM_TREE)
        add_distances_from(choice, used);
}

/* Units that the job already has nodes in come first. */
static void fill_region(Choice *choice, uint32_t region, uint32_t (*next_unit)(const Choice *))
{
    Stage stage = {choice, region, take_lighter_ranks(choice, region)};
    for (uint32_t unit = 0; unit < chunksim_unit_count(choice->view); unit++)
        choice->distances[unit] = 0;
    sum_units(&stage);
    for (uint32_t i = 0, node; (node = chunksim_plan_given(choice->plan, i)) != CHUNKSIM_NONE; i++)
        use_unit(&stage, chunksim_node_unit(choice->view, node));
    while (chunksim_plan_wants_more(choice->plan)) {
        uint32_t unit = next_unit(choice);
        if (unit == CHUNKSIM_NONE)
            break;
        use_unit(&stage, unit);
    }
    for (Usable *piece = choice->pieces; piece < choice->pieces + choice->count; piece++) {
        if (piece->region != region)
            continue;
        for (uint32_t node = piece->node;
             node < piece->node + piece->count && chunksim_plan_wants_more(choice->plan); node++)
            if (chunksim_plan_accepts(choice->plan, node))
                choice_add(choice, node);
        piece->is_spent = true;
    }
}

/* A region fails if its room is spread over more nodes than the job may have. The next is tried. */
static void choose_in_a_region(Choice *choice, bool wants_fewest,
                               uint32_t (*next_unit)(const Choice *))
{
    bool agrees = true;
    uint32_t region = given_region(choice, &agrees);
    if (region != CHUNKSIM_NONE) {
        if (agrees)
            fill_region(choice, region, next_unit);
        return;
    }
    while ((region = best_region(choice, wants_fewest)) != CHUNKSIM_NONE) {
        fill_region(choice, region, next_unit);
        if (chunksim_plan_is_done(choice->plan))
            return;
        choice_take_back(choice);
    }
}

void choose_by_switches(Choice *choice)
{
    choose_in_a_region(choice, false, next_leaf);
}

void choose_by_blocks(Choice *choice)
{
    choose_in_a_region(choice, true, next_block);
}
