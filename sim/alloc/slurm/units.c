/* Which switches or base blocks of its region a job gets its nodes from. */
#include "sim/alloc/slurm/slurm.h"

/* Takes each rank of the region's nodes that cannot finish the job whole. Returns the next. */
static uint64_t take_lighter_ranks(Choice *choice, const Region *region)
{
    for (Usable *first = region->first, *end = first; first < region->end; first = end) {
        Usable sum = {0};
        for (; end < region->end && end->rank == first->rank; end++) {
            if (end->region == region->sum.region)
                usable_add(&sum, end);
            if (choice_can_finish(choice, &sum))
                return first->rank;
        }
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
    Leaf **leaves; /* that hold any of it and are not used up, by their numbers */
    uint32_t leaf_count;
    bool has_used_a_unit;
} Stage;

static bool is_open(const Stage *stage, const Usable *piece)
{
    return !piece->is_spent && piece->region == stage->region->sum.region &&
           piece->rank == stage->rank;
}

static void sort_leaves(Stage *stage)
{
    const Choice *choice = stage->choice;
    Leaf *leaf = choice->leaves;
    for (uint32_t found = 0; found < stage->leaf_count; leaf++)
        if (leaf->sum.count > 0)
            stage->leaves[found++] = leaf;
}

/* Whether a piece begins a leaf is counted, since a branch would go either way at random. */
static void list_leaves(Stage *stage)
{
    uint32_t count = 0;
    uint32_t last_unit = 0;
    bool is_sorted = true;
    for (const Usable *piece = stage->region->first; piece < stage->region->end; piece++) {
        if (!is_open(stage, piece) || piece->unit == CHUNKSIM_NONE)
            continue;
        Leaf *leaf = stage->leaves[count] = &stage->choice->leaves[piece->unit];
        count += leaf->sum.count == 0;
        usable_add(&leaf->sum, piece);
        if (piece->followers > 0)
            *leaf = (Leaf){piece_part(piece, 0), .followers = piece->followers};
        is_sorted &= last_unit <= piece->unit;
        last_unit = leaf->sum.unit = piece->unit;
    }
    stage->leaf_count = count;
    if (!is_sorted)
        sort_leaves(stage);
}

static void add_with_followers(Usable *sum, const Leaf *leaf)
{
    uint32_t leaves = leaf->followers + 1;
    usable_add(sum, &(Usable){.count = leaf->sum.count * leaves,
                              .tasks = leaf->sum.tasks * leaves,
                              .gpus = leaf->sum.gpus * leaves,
                              .cpus = leaf->sum.cpus * leaves});
}

/* Sums the leaves from `*next` on that have one parent, and returns that. */
static uint32_t sum_siblings(const Stage *stage, uint32_t *next, Usable *sum)
{
    const chunksim_view *view = stage->choice->view;
    uint32_t parent = chunksim_unit_parent(view, stage->leaves[*next]->sum.unit);
    *sum = (Usable){0};
    do
        add_with_followers(sum, stage->leaves[(*next)++]);
    while (*next < stage->leaf_count &&
           chunksim_unit_parent(view, stage->leaves[*next]->sum.unit) == parent);
    return parent;
}

/* Leaves under one switch are mostly listed together, and go up the tree as one. */
static void sum_switches(const Stage *stage)
{
    const chunksim_view *view = stage->choice->view;
    Usable *switches = stage->choice->switches;
    Usable siblings;
    for (uint32_t next = 0; next < stage->leaf_count;)
        for (uint32_t unit = sum_siblings(stage, &next, &siblings); unit != CHUNKSIM_NONE;
             unit = chunksim_unit_parent(view, unit))
            switches[unit] = (Usable){.unit = unit};
    for (uint32_t next = 0; next < stage->leaf_count;)
        for (uint32_t unit = sum_siblings(stage, &next, &siblings); unit != CHUNKSIM_NONE;
             unit = chunksim_unit_parent(view, unit))
            usable_add(&switches[unit], &siblings);
}

/* The pieces are not marked as spent, since no unit is used twice. */
static void take_from_unit(const Stage *stage, uint32_t unit)
{
    for (Usable *piece = stage->region->first; piece < stage->region->end; piece++) {
        if (unit < piece->unit || unit - piece->unit > piece->followers || !is_open(stage, piece))
            continue;
        Usable part = piece_part(piece, unit - piece->unit);
        choice_take(stage->choice, &part);
        if (!chunksim_plan_wants_more(stage->choice->plan))
            return;
    }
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

static const Leaf *next_block(const Stage *stage)
{
    const Leaf *best = stage->leaves[0];
    for (uint32_t i = 1; i < stage->leaf_count; i++)
        if (compare_units(stage->choice, &stage->leaves[i]->sum, &best->sum) >= 0)
            best = stage->leaves[i];
    return best;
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
static bool is_better_leaf(const Choice *choice, const Leaf *leaf, const Leaf *best)
{
    const Usable *a = &leaf->sum;
    const Usable *b = &best->sum;
    while (!choice_can_finish(choice, a) && !choice_can_finish(choice, b)) {
        uint32_t above_a = chunksim_unit_parent(choice->view, a->unit);
        uint32_t above_b = chunksim_unit_parent(choice->view, b->unit);
        if (above_a == above_b || above_a == CHUNKSIM_NONE || above_b == CHUNKSIM_NONE)
            break;
        a = &choice->switches[above_a];
        b = &choice->switches[above_b];
    }
    if (leaf->distance != best->distance)
        return leaf->distance < best->distance && choice_can_finish(choice, a);
    return compare_units(choice, a, b) > 0;
}

/* The first of the smallest leaves that can finish the job, or NULL. */
static const Leaf *smallest_sufficient_leaf(const Stage *stage)
{
    const Leaf *best = NULL;
    for (uint32_t i = 0; i < stage->leaf_count; i++) {
        const Leaf *leaf = stage->leaves[i];
        if ((best && leaf->sum.count >= best->sum.count) ||
            !choice_can_finish(stage->choice, &leaf->sum))
            continue;
        best = leaf;
        if (best->sum.count == stage->choice->lack.nodes)
            break;
    }
    return best;
}

/* While no leaf is nearer than another, the switches above matter only if none will do alone. */
static const Leaf *next_leaf(const Stage *stage)
{
    const Leaf *best = stage->has_used_a_unit ? NULL : smallest_sufficient_leaf(stage);
    if (best)
        return best;
    sum_switches(stage);
    best = stage->leaves[0];
    for (uint32_t i = 1; i < stage->leaf_count; i++)
        if (is_better_leaf(stage->choice, stage->leaves[i], best))
            best = stage->leaves[i];
    return best;
}

/* Clears a leaf. Returns its first follower, which takes its place, or NULL. */
static Leaf *hand_over(Leaf *leaf)
{
    Leaf *heir = leaf->followers > 0 ? leaf + 1 : NULL;
    if (heir) {
        *heir = *leaf;
        heir->sum.unit++;
        heir->followers--;
    }
    *leaf = (Leaf){0};
    return heir;
}

static void strike_unit(Stage *stage, uint32_t used)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < stage->leaf_count; i++) {
        Leaf *leaf = stage->leaves[i];
        if (leaf->sum.unit == used)
            leaf = hand_over(leaf);
        if (leaf)
            stage->leaves[kept++] = leaf;
    }
    stage->leaf_count = kept;
}

/* Leaves under one switch are equally far from another leaf. */
static void add_distances_from(const Stage *stage, uint32_t used)
{
    const chunksim_view *view = stage->choice->view;
    uint32_t last_parent = CHUNKSIM_NONE;
    uint32_t hops = 0;
    for (uint32_t i = 0; i < stage->leaf_count; i++) {
        Leaf *leaf = stage->leaves[i];
        uint32_t unit = leaf->sum.unit;
        uint32_t parent = chunksim_unit_parent(view, unit);
        if (parent != last_parent || hops == 0)
            hops = hops_up_to(view, unit, used) + hops_up_to(view, used, unit);
        last_parent = parent;
        leaf->distance += hops;
    }
}

static void use_unit(Stage *stage, uint32_t used)
{
    const Choice *choice = stage->choice;
    take_from_unit(stage, used);
    if (!chunksim_plan_wants_more(choice->plan))
        return;
    stage->has_used_a_unit = true;
    strike_unit(stage, used);
    if (chunksim_topology_of(choice->view) == CHUNKSIM_TREE)
        add_distances_from(stage, used);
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

/* Marks a node's unit, and the switches above it. Returns how many were not marked before. */
static uint32_t mark_entered(const Choice *choice, uint32_t node)
{
    uint32_t marked = 0;
    for (uint32_t unit = choice->berths[choice->berth_of[node]].unit;
         unit != CHUNKSIM_NONE && !choice->is_entered[unit];
         unit = chunksim_unit_parent(choice->view, unit), marked++)
        choice->is_entered[unit] = true;
    return marked;
}

/* The same for those of a piece's units that have their first node in the plan. */
static uint32_t mark_if_taken(const Choice *choice, const Usable *piece)
{
    uint32_t marked = 0;
    uint32_t unit_size = piece_part(piece, 0).count;
    for (uint32_t node = piece->node; node < piece->node + piece->count; node += unit_size)
        marked += chunksim_plan_has(choice->plan, node) ? mark_entered(choice, node) : 0;
    return marked;
}

/* The units that have the job's given or lighter nodes come first, by their numbers. */
static void use_entered_units(Stage *stage)
{
    const Choice *choice = stage->choice;
    const Region *region = stage->region;
    uint32_t left = 0;
    for (uint32_t i = 0, node; (node = chunksim_plan_given(choice->plan, i)) != CHUNKSIM_NONE; i++)
        left += mark_entered(choice, node);
    for (const Usable *piece = region->first; piece < region->end && piece->rank < stage->rank;
         piece++)
        left += piece->region == region->sum.region ? mark_if_taken(choice, piece) : 0;
    for (uint32_t unit = 0; left > 0; unit++) {
        if (!choice->is_entered[unit])
            continue;
        choice->is_entered[unit] = false;
        left--;
        use_unit(stage, unit);
    }
}

void fill_region(Choice *choice, const Region *region)
{
    bool is_tree = chunksim_topology_of(choice->view) == CHUNKSIM_TREE;
    Stage stage = {.choice = choice,
                   .region = region,
                   .rank = take_lighter_ranks(choice, region),
                   .leaves = choice->open_leaves};
    list_leaves(&stage);
    use_entered_units(&stage);
    while (stage.leaf_count > 0 && chunksim_plan_wants_more(choice->plan))
        use_unit(&stage, (is_tree ? next_leaf(&stage) : next_block(&stage))->sum.unit);
    for (uint32_t i = 0; i < stage.leaf_count; i++)
        *stage.leaves[i] = (Leaf){0};
    take_the_rest(choice, region);
}
