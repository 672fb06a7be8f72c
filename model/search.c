/* The first half of a search: the nodes. */
#include "model/search.h"

#include "model/base/hints.h"
#include "model/contiguous.h"

static void choose_first_nodes(void *context, Plan *plan)
{
    plan_fill(plan, WALK_IN_NODE_ORDER);
}

static void choose_first_gpus(void *context, Pick *pick)
{
    pick_aligned(pick, CHUNK_FIRST_FIT);
}

const Chooser FIRST_CHOOSER = {.choose_nodes = choose_first_nodes,
                               .choose_gpus = choose_first_gpus};

bool search_init(Search *search, const Cluster *cluster, Arena *arena)
{
    search->arena = arena;
    search->open = cluster_node_set(cluster, arena, NULL);
    search->part = cluster_node_set(cluster, arena, NULL);
    search->roomy = cluster_node_set(cluster, arena, NULL);
    return search->open && search->part && search->roomy &&
           region_tour_init(&search->tour, cluster, arena) &&
           roomiest_init(&search->roomiest, arena, cluster_node_count(cluster)) &&
           plan_init(&search->plan, cluster, arena);
}

static const Cluster *cluster_of(const Plan *plan)
{
    return plan->attempt->state->cluster;
}

static bool add_required(Plan *plan)
{
    const Shape *shape = plan->attempt->shape;
    FOR_EACH_BIT (bit, shape->required + shape->extent.first, shape->extent.words)
        if (!plan_add_if_usable(plan, shape->extent.first * WORD_BITS + bit))
            return false;
    plan_settle(plan);
    return true;
}

static bool ask(Plan *plan, const Chooser *chooser, uint32_t goal)
{
    plan->goal = goal;
    plan->offered.node = NONE;
    if (plan_wants_more(plan))
        chooser->choose_nodes(chooser->context, plan);
    bool is_done = plan_is_done(plan);
    plan->goal = 0;
    return is_done;
}

/*
 * Has the chooser fill the plan from `scope`: up to `goal` nodes, or wholly if that is 0. A goal
 * that leaves no node to come must give room for the whole job as well.
 */
static bool fill(Plan *plan, const Chooser *chooser, const Word *scope, uint32_t goal)
{
    const Word *outer = plan->scope;
    plan->scope = scope;
    bool is_last = goal == 0 || goal == plan->attempt->shape->demand.max_nodes;
    bool is_done =
        (!is_last || ask(plan, chooser, 0)) && (plan->count >= goal || ask(plan, chooser, goal));
    plan->scope = outer;
    return is_done;
}

/* Adds so many nodes of a quota for good. */
static bool add_from_quota(Search *search, const Chooser *chooser, const NodeQuota *quota,
                           uint32_t count)
{
    Plan *plan = &search->plan;
    uint32_t words = cluster_of(plan)->node_words;
    uint32_t goal = plan->count + count;
    bits_copy(search->part, plan->scope, words);
    bits_intersect(search->part, quota->nodes, words);
    bool is_met =
        goal <= plan->attempt->shape->demand.max_nodes && fill(plan, chooser, search->part, goal);
    plan_settle(plan);
    return is_met;
}

/* Each term in turn gets the nodes that the required ones leave it short of. */
static bool fill_quotas(Search *search, const Chooser *chooser)
{
    const Shape *shape = search->plan.attempt->shape;
    uint32_t words = cluster_of(&search->plan)->node_words;
    for (size_t i = 0; i < shape->quotas.count; i++) {
        const NodeQuota *term = &shape->quotas.items[i];
        uint32_t met = shape->required ? bits_count_common(shape->required, term->nodes, words) : 0;
        if (met < term->count && !add_from_quota(search, chooser, term, term->count - met))
            return false;
    }
    return true;
}

/*
 * A required node may have been counted for several terms. The chooser's own choice comes first,
 * since a node that is taken for a count cannot give way to one with more room.
 */
static bool fill_rest(Search *search, const Chooser *chooser)
{
    Plan *plan = &search->plan;
    if (!fill(plan, chooser, plan->scope, 0))
        return false;
    if (!plan_neediest_group(plan))
        return true;
    plan_take_back(plan);
    for (const NodeQuota *group; (group = plan_neediest_group(plan));)
        if (!add_from_quota(search, chooser, group, 1))
            return false;
    return fill(plan, chooser, plan->scope, 0);
}

/* Starts the plan afresh, and places the whole job within `scope`. */
static bool place_within(Search *search, const Attempt *attempt, const Chooser *chooser,
                         const Word *scope)
{
    Plan *plan = &search->plan;
    const Shape *shape = attempt->shape;
    plan_reset(plan, attempt, scope);
    if (shape->request->flags & ASK_CONTIGUOUS)
        return contiguous_fill(plan, search->roomy);
    return (!shape->required || add_required(plan)) && fill_quotas(search, chooser) &&
           fill_rest(search, chooser);
}

/* Often no block has enough nodes with room, and counting them is far quicker than weighing. */
static bool is_worth_asking(Search *search, const Attempt *attempt, const Chooser *chooser,
                            const Word *scope)
{
    uint32_t least_nodes = attempt->shape->demand.min_nodes;
    const Cluster *cluster = attempt->state->cluster;
    if (!chooser->keeps_rules || cluster->topology.kind != TOPOLOGY_BLOCKS || least_nodes == 1 ||
        cluster->takes_no_shortcuts)
        return true;
    region_tour_start(&search->tour, attempt, scope, least_nodes);
    return region_tour_next(&search->tour) != NULL;
}

static bool place_in_a_region(Search *search, const Attempt *attempt, const Chooser *chooser,
                              const Word *scope)
{
    const Shape *shape = attempt->shape;
    if (chooser->knows_topology && shape->quotas.count == 0 &&
        !(shape->request->flags & ASK_CONTIGUOUS))
        return is_worth_asking(search, attempt, chooser, scope) &&
               place_within(search, attempt, chooser, scope);
    region_tour_start(&search->tour, attempt, scope, shape->demand.min_nodes);
    for (const Word *region;
         !search->plan.breach.rule && (region = region_tour_next(&search->tour));)
        if (place_within(search, attempt, chooser, region))
            return true;
    return false;
}

static bool place_segment(Search *search, const Chooser *chooser, const Word *scope)
{
    Plan *plan = &search->plan;
    uint32_t segment = plan->attempt->shape->regions.segment;
    uint32_t goal = plan->count + segment;
    if (chooser->knows_topology)
        return fill(plan, chooser, scope, goal);
    region_tour_start(&search->tour, plan->attempt, scope, segment);
    for (const Word *region; !plan->breach.rule && (region = region_tour_next(&search->tour));) {
        if (fill(plan, chooser, region, goal))
            return true;
        plan_take_back(plan);
    }
    return false;
}

static bool place_segments(Search *search, const Attempt *attempt, const Chooser *chooser,
                           const Word *scope)
{
    Plan *plan = &search->plan;
    plan_reset(plan, attempt, scope);
    while (plan->count < attempt->shape->demand.min_nodes) {
        if (!place_segment(search, chooser, scope))
            return false;
        plan_settle(plan);
    }
    return plan_is_enough(plan);
}

/* A job that claims whole blocks can have only those on which nothing runs. */
static void remove_busy_blocks(const State *state, Word *nodes)
{
    const Topology *topology = &state->cluster->topology;
    for (size_t unit = 0; unit < topology->units.count; unit++) {
        const NodeList *members = &topology->units.items[unit].members;
        bool is_busy = false;
        for (size_t i = 0; i < members->count; i++)
            is_busy |= state_node(state, members->items[i])->jobs > 0;
        for (size_t i = 0; is_busy && i < members->count; i++)
            bits_remove(nodes, members->items[i]);
    }
}

APART static const Word *remove_closed(Search *search, const Attempt *attempt, const Word *scope)
{
    const State *state = attempt->state;
    const Word *barred = attempt->barred ? attempt->barred : state->claimed;
    Extent last = search->open_extent;
    Extent extent = search->open_extent = attempt->shape->extent;
    if (last.first != extent.first || last.words != extent.words)
        bits_clear(search->open + last.first, last.words);
    Word *open = search->open + extent.first;
    bits_difference(open, scope + extent.first, barred + extent.first, extent.words);
    if (attempt->barred && state->claims > 0)
        bits_subtract(open, state->claimed + extent.first, extent.words);
    if (attempt->shape->claims_blocks)
        remove_busy_blocks(state, search->open);
    return search->open;
}

static inline const Word *open_part(Search *search, const Attempt *attempt, const Word *scope)
{
    bool is_all_open =
        !attempt->barred && attempt->state->claims == 0 && !attempt->shape->claims_blocks;
    return LIKELY(is_all_open) ? scope : remove_closed(search, attempt, scope);
}

APART static Fit search_scopes(Search *search, const Attempt *attempt, const Chooser *chooser)
{
    const Shape *shape = attempt->shape;
    search->plan.breach.rule = NULL;
    for (size_t i = 0; i < shape->scopes.count; i++) {
        const Word *scope = open_part(search, attempt, shape->scopes.items[i]);
        bool is_placed = false;
        if (shape->regions.segment > 0)
            is_placed = place_segments(search, attempt, chooser, scope);
        else if (shape->regions.is_bound)
            is_placed = place_in_a_region(search, attempt, chooser, scope);
        else
            is_placed = place_within(search, attempt, chooser, scope);
        if (is_placed || search->plan.breach.rule)
            return search->plan.breach.rule ? FIT_BREACH : FIT_FOUND;
    }
    return FIT_NONE;
}

bool search_roomiest(Search *search, const Attempt *attempt, Roomiest *roomiest)
{
    return roomiest_survey(roomiest, &search->plan.walk, attempt,
                           open_part(search, attempt, attempt->shape->eligible));
}

int64_t search_memory_bound(Search *search, const Attempt *attempt)
{
    return search_roomiest(search, attempt, &search->roomiest) ? roomiest_bound(&search->roomiest)
                                                               : attempt->memory;
}

int64_t search_least_alike(Search *search, const Attempt *attempt)
{
    return roomiest_least_alike(&search->plan.walk, attempt,
                                open_part(search, attempt, attempt->shape->eligible));
}

Fit search_nodes(Search *search, const Attempt *attempt, const Chooser *chooser)
{
    if (!walk_could_succeed(attempt))
        return FIT_NONE;
    if (!attempt->shape->is_plain)
        return search_scopes(search, attempt, chooser);
    Plan *plan = &search->plan;
    plan_reset(plan, attempt, open_part(search, attempt, attempt->shape->scopes.items[0]));
    chooser->choose_nodes(chooser->context, plan);
    if (UNLIKELY(plan->breach.rule))
        return FIT_BREACH;
    return plan_is_enough(plan) ? FIT_FOUND : FIT_NONE;
}
