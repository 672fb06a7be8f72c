/* The first half of a search: the nodes. */
#include "model/search.h"

static void choose_first_nodes(void *context, Plan *plan)
{
    (void)context;
    plan_fill(plan, WALK_IN_NODE_ORDER);
}

static void choose_first_gpus(void *context, Pick *pick)
{
    (void)context;
    pick_aligned(pick, CHUNK_FIRST_FIT);
}

const Chooser FIRST_CHOOSER = {NULL, choose_first_nodes, choose_first_gpus};

bool search_init(Search *search, const Cluster *cluster, Arena *arena)
{
    search->arena = arena;
    search->open = cluster_node_set(cluster, arena, NULL);
    search->part = cluster_node_set(cluster, arena, NULL);
    return search->open && search->part && plan_init(&search->plan, cluster, arena);
}

static bool add_required(Plan *plan)
{
    const Attempt *attempt = plan->attempt;
    FOR_EACH_BIT (node, attempt->shape->required, attempt->state->cluster->node_words) {
        if (!plan_measure(plan, node, &plan->offered))
            return false;
        plan_add(plan, node);
    }
    plan->settled = plan->count;
    return true;
}

/* Required nodes count towards a quota. Those chosen for another quota do not. */
static bool fill_quota(Search *search, const Chooser *chooser, const NodeQuota *quota)
{
    Plan *plan = &search->plan;
    const Shape *shape = plan->attempt->shape;
    uint32_t words = plan->attempt->state->cluster->node_words;
    uint32_t met = shape->required ? bits_count_common(shape->required, quota->nodes, words) : 0;
    if (met >= quota->count)
        return true;
    uint32_t goal = plan->count + quota->count - met;
    if (goal > shape->demand.max_nodes)
        return false;

    const Word *scope = plan->scope;
    bits_copy(search->part, scope, words);
    bits_intersect(search->part, quota->nodes, words);
    plan->scope = search->part;
    plan->goal = goal;
    chooser->choose_nodes(chooser->context, plan);
    plan->scope = scope;
    plan->goal = 0;
    plan->offered.node = NONE;
    plan->settled = plan->count;
    return plan->count == goal;
}

static bool search_scope(Search *search, const Attempt *attempt, const Chooser *chooser,
                         const Word *scope)
{
    Plan *plan = &search->plan;
    const Shape *shape = attempt->shape;
    plan_reset(plan, attempt, scope);
    if (shape->required && !add_required(plan))
        return false;
    for (size_t i = 0; i < shape->quotas.count; i++)
        if (!fill_quota(search, chooser, &shape->quotas.items[i]))
            return false;
    if (plan_wants_more(plan))
        chooser->choose_nodes(chooser->context, plan);
    return plan_is_enough(plan);
}

Fit search_nodes(Search *search, const Attempt *attempt, const Chooser *chooser)
{
    if (!walk_could_succeed(attempt))
        return FIT_NONE;
    const NodeSets *scopes = &attempt->shape->scopes;
    for (size_t i = 0; i < scopes->count; i++) {
        const Word *scope = scopes->items[i];
        if (attempt->barred) {
            bits_copy(search->open, scope, attempt->state->cluster->node_words);
            bits_subtract(search->open, attempt->barred, attempt->state->cluster->node_words);
            scope = search->open;
        }
        bool is_enough = search_scope(search, attempt, chooser, scope);
        if (search->plan.breach.rule)
            return FIT_BREACH;
        if (is_enough)
            return FIT_FOUND;
    }
    return FIT_NONE;
}
