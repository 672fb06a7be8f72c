/* Which switches or base blocks of its region a job gets its nodes from. */
#include "sim/alloc/slurm/slurm.h"

/* Takes each rank of the region's nodes that cannot finish the job whole. Returns the next. */
static uint64_t take_lighter_ranks(Choice *choice, const Region *region)
{
    for (Usable *first = region->first, *end = first; first < region->end; first = end) {
        Usable sum = {0};
        for (; end < region->end && end->rank == first->rank; end++)
            if (end->region == region->sum.region)
                usable_add(&sum, end);
        if (choice_can_finish(choice, &sum))
            return first->rank;
        for (Usable *piece = first; piece < end; piece++)
            if (piece->region == region->sum.region)
                choice_take(choice, piece);
    }
    return UINT64_MAX;
}

/* The part of the choice that lies in one region and has one rank. */
typedef struct {
    Choice *choice;
    const Region *region;
    uint64_t rank;
    uint32_t first_unit, end_unit; /* no other unit holds any of it */
} Stage;

static bool is_open(const Stage *stage, const Usable *piece)
{
    return !piece->is_spent && piece->region == stage->region->sum.region &&
           piece->rank == stage->rank;
}

/* A region's blocks are neighbours, but its switches may be numbered anyhow. */
static void bound_units(Stage *stage)
{
    const chunksim_view *view = stage->choice->view;
    stage->end_unit = chunksim_unit_count(view);
    if (chunksim_topology_of(view) == CHUNKSIM_TREE)
        return;
    stage->first_unit = stage->end_unit;
    stage->end_unit = 0;
    for (const Usable *piece = stage->region->first; piece < stage->region->end; piece++) {
        if (!is_open(stage, piece) || piece->unit == CHUNKSIM_NONE)
            continue;
        stage->first_unit = piece->unit < stage->first_unit ? piece->unit : stage->first_unit;
        stage->end_unit = piece->unit < stage->end_unit ? stage->end_unit : piece->unit + 1;
    }
}

/* Leaves in `groups` what is still to be had under each switch or in each block. */
static void sum_units(const Stage *stage)
{
    const Choice *choice = stage->choice;
    for (uint32_t unit = stage->first_unit; unit < stage->end_unit; unit++) {
        choice->groups[unit] = (Usable){.node = unit, .is_spent = true};
        choice->distances[unit] = 0;
    }
    for (const Usable *piece = stage->region->first; piece < stage->region->end; piece++) {
        uint32_t unit = is_open(stage, piece) ? piece->unit : CHUNKSIM_NONE;
        if (unit != CHUNKSIM_NONE)
            choice->groups[unit].is_spent = false;
        for (; unit != CHUNKSIM_NONE; unit = chunksim_unit_parent(choice->view, unit))
            usable_add(&choice->groups[unit], piece);
    }
}

static void take_from_unit(const Stage *stage, uint32_t unit)
{
    for (Usable *piece = stage->region->first; piece < stage->region->end; piece++)
        if (piece->unit == unit && is_open(stage, piece))
            choice_take(stage->choice, piece);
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

static uint32_t next_block(const Stage *stage)
{
    const Choice *choice = stage->choice;
    const Usable *best = NULL;
    for (const Usable *block = choice->groups + stage->first_unit;
         block < choice->groups + stage->end_unit; block++)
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

static uint32_t next_leaf(const Stage *stage)
{
    const Choice *choice = stage->choice;
    uint32_t best = CHUNKSIM_NONE;
    for (uint32_t leaf = stage->first_unit; leaf < stage->end_unit; leaf++)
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
    if (used >= stage->first_unit && used < stage->end_unit)
        strike_unit(choice, used);
    if (chunksim_topology_of(choice->view) == CHUNKSIM_TREE)
        add_distances_from(choice, used);
}

/* Lets richer nodes displace poor ones. */
static void take_the_rest(Choice *choice, const Region *region)
{
    for (const Usable *piece = region->first;
         piece < region->end && chunksim_plan_wants_more(choice->plan); piece++) {
        if (piece->region != region->sum.region)
            continue;
        for (uint32_t node = piece->node;
             node < piece->node + piece->count && chunksim_plan_wants_more(choice->plan); node++)
            if (chunksim_plan_accepts(choice->plan, node))
                choice_add(choice, node);
    }
}

/* Units that the job already has nodes in come first. */
void fill_region(Choice *choice, const Region *region)
{
    bool is_tree = chunksim_topology_of(choice->view) == CHUNKSIM_TREE;
    Stage stage = {.choice = choice, .region = region, .rank = take_lighter_ranks(choice, region)};
    bound_units(&stage);
    sum_units(&stage);
    for (uint32_t i = 0, node; (node = chunksim_plan_given(choice->plan, i)) != CHUNKSIM_NONE; i++)
        use_unit(&stage, chunksim_node_unit(choice->view, node));
    while (chunksim_plan_wants_more(choice->plan)) {
        uint32_t unit = is_tree ? next_leaf(&stage) : next_block(&stage);
        if (unit == CHUNKSIM_NONE)
            break;
        use_unit(&stage, unit);
    }
    take_the_rest(choice, region);
}
