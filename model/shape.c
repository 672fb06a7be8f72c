#include "model/shape.h"

#include "model/hostlist.h"
#include "model/survey.h"

/* Each step returns false when memory runs out, and does nothing once the shape has a refusal. */
typedef struct {
    Shape *shape;
    ShapeMaker *maker;
    const Cluster *cluster;
    const Partition *partition;
    Arena scratch;
    Word *eligible;
    Word *listed; /* by -w, or NULL */
    Constraint constraint, preference;
} Draft;

static bool refuse(Draft *draft, Rule rule)
{
    draft->shape->refusal = rule;
    return true;
}

static const Word *keep_set(Draft *draft, const Word *nodes)
{
    return intern(&draft->maker->node_sets, draft->maker->arena, nodes,
                  draft->cluster->node_words * sizeof *nodes);
}

typedef struct {
    const Cluster *cluster;
    Word *nodes;
} Marker;

static bool mark_node(void *context, const char *name)
{
    const Marker *marker = context;
    uint32_t node = cluster_find_node(marker->cluster, name);
    if (node != NONE)
        bits_add(marker->nodes, node);
    return node != NONE;
}

static bool resolve_hostlist(Draft *draft, const char *hostlist, Word **nodes)
{
    if (!hostlist)
        return true;
    *nodes = cluster_node_set(draft->cluster, &draft->scratch, NULL);
    return *nodes && (hostlist_each(hostlist, mark_node, &(Marker){draft->cluster, *nodes}) ||
                      refuse(draft, RULE_INVALID_NODE));
}

static bool apply_node_lists(Draft *draft)
{
    const Request *request = draft->shape->request;
    uint32_t words = draft->cluster->node_words;
    Word *excluded = NULL;
    if (!resolve_hostlist(draft, request->nodelist, &draft->listed) ||
        !resolve_hostlist(draft, request->exclude, &excluded))
        return false;
    if (excluded)
        bits_subtract(draft->eligible, excluded, words);
    if (excluded && draft->listed && bits_overlap(excluded, draft->listed, words))
        return refuse(draft, RULE_INVALID_NODE);
    return true;
}

static bool resolve_constraint(Draft *draft, const char *text, Constraint *constraint)
{
    return !text || (constraint_resolve(constraint, draft->cluster, &draft->scratch, text) &&
                     (constraint->is_valid || refuse(draft, RULE_INVALID_FEATURE)));
}

static bool names_one_required_feature(const Draft *draft)
{
    const Strings *features = &draft->partition->required_features;
    size_t named = 0;
    for (size_t i = 0; i < features->count; i++)
        named += constraint_names(draft->shape->request->constraint, features->items[i]);
    return features->count == 0 || named == 1;
}

static bool apply_constraints(Draft *draft)
{
    const Request *request = draft->shape->request;
    if (!names_one_required_feature(draft))
        return refuse(draft, RULE_FEATURE_REQUIRED);
    if (!resolve_constraint(draft, request->constraint, &draft->constraint) ||
        !resolve_constraint(draft, request->prefer, &draft->preference))
        return false;
    if (draft->constraint.is_valid)
        bits_intersect(draft->eligible, draft->constraint.nodes, draft->cluster->node_words);
    return true;
}

static const Reservation *reservation_of(const Draft *draft)
{
    return draft->shape->reservation == NONE
               ? NULL
               : &draft->cluster->reservations.items[draft->shape->reservation];
}

static bool may_leave_reservation(const Draft *draft)
{
    return (reservation_of(draft)->flags & RESERVE_FLEX) && !draft->shape->is_drawn_in;
}

static bool apply_site_rules(Draft *draft)
{
    Shape *shape = draft->shape;
    const Cluster *cluster = draft->cluster;
    if (draft->partition->state > PARTITION_DOWN)
        return refuse(draft, RULE_PARTITION_CLOSED);
    if (shape->request->reservation && !reservation_of(draft))
        return refuse(draft, RULE_INVALID_RESERVATION);
    if (reservation_of(draft) && !may_leave_reservation(draft))
        bits_intersect(draft->eligible, reservation_of(draft)->nodes, cluster->node_words);
    bits_subtract(draft->eligible, cluster->future_nodes, cluster->node_words);

    uint32_t implied = cluster->gives_whole_cores_to_tasks ? ASK_ONE_TASK_A_CORE : 0;
    if (cluster->honours_special_cores && (shape->request->flags & ASK_SPECIAL_CORES))
        implied |= ASK_EXCLUSIVE;
    Request *request =
        implied != 0 ? arena_copy(draft->maker->arena, shape->request, 1, sizeof *request) : NULL;
    if (request) {
        request->flags |= implied;
        shape->request = request;
    }
    return request || implied == 0;
}

static bool check_counted_names(Draft *draft)
{
    const Request *request = draft->shape->request;
    for (uint32_t kind = 0; kind < request->counted_kinds; kind++)
        if (!hardware_table_counts(&draft->cluster->hardware, request->counted[kind].name))
            return refuse(draft, RULE_INVALID_GRES);
    return true;
}

static DemandContext context_of(const Draft *draft)
{
    DemandContext context = survey_nodes(draft->cluster, draft->shape->request, draft->eligible);
    if (draft->listed)
        context.listed_nodes = bits_count(draft->listed, draft->cluster->node_words);
    for (size_t i = 0; i < draft->constraint.quotas.count; i++)
        context.counted_nodes += draft->constraint.quotas.items[i].count;
    return context;
}

static Rule limit_exceeded(const Draft *draft)
{
    const Partition *partition = draft->partition;
    const Request *request = draft->shape->request;
    const Demand *demand = &draft->shape->demand;
    if (demand->min_nodes > min_u32(partition->max_nodes, partition->node_count) ||
        demand->min_nodes < partition->min_nodes || request->max_nodes > partition->max_nodes)
        return RULE_NODE_COUNT;

    int64_t cpus = 0;
    int64_t widest = 1;
    for (size_t i = 0; i < draft->cluster->pools.count; i++) {
        const Pool *pool = &draft->cluster->pools.items[i];
        uint32_t members = pool_count_in(pool, partition->nodes);
        cpus += (int64_t)members * pool->hardware->cpus;
        widest = max_i64(widest, members > 0 ? pool->hardware->cpus : 0);
    }
    int64_t wanted = (int64_t)request->tasks * demand->cpus_per_task;
    if (request->max_nodes == 0 && request->tasks > 1 &&
        divide_up(wanted, widest) > partition->max_nodes)
        return RULE_NODE_COUNT;
    return wanted > cpus ? RULE_CPU_COUNT : RULE_NONE;
}

/* A job in segments has a fixed node count, and can name all its nodes or none. */
static bool settle_regions(Draft *draft)
{
    Shape *shape = draft->shape;
    Demand *demand = &shape->demand;
    DemandContext context = context_of(draft);
    int64_t nodes =
        max_i64(demand->min_nodes, divide_up(shape->least_gpus, max_u32(context.widest_gpus, 1)));
    nodes = max_i64(nodes, divide_up(demand_total_cpus(demand), max_u32(context.widest_cpus, 1)));
    Rule rule = region_rule_settle(&shape->regions, draft->cluster, shape->request, demand,
                                   (uint32_t)min_i64(nodes, MAX_NODES));
    shape->claims_blocks = draft->cluster->topology.kind == TOPOLOGY_BLOCKS &&
                           (shape->request->flags & ASK_EXCLUSIVE_BLOCK);
    if (shape->regions.segment > 0) {
        demand->max_nodes = demand->min_nodes;
        if (shape->required)
            bits_intersect(draft->eligible, shape->required, draft->cluster->node_words);
        if ((shape->required && shape->required_count < demand->min_nodes) ||
            draft->constraint.quotas.count > 0)
            rule = RULE_NODE_CONFIGURATION;
    }
    return rule == RULE_NONE || refuse(draft, rule);
}

/* A node list longer than the job only offers candidates. Any other is required. */
static bool settle_demand(Draft *draft)
{
    Shape *shape = draft->shape;
    DemandContext context = context_of(draft);
    Rule rule = demand_settle(&shape->demand, shape->request, draft->partition, &context);
    if (rule != RULE_NONE)
        return refuse(draft, rule);
    shape->over_limit = limit_exceeded(draft);
    shape->least_gpus = demand_total_gpus(&shape->demand);
    shape->least_millicpus = min_i64(demand_total_cpus(&shape->demand), INT64_MAX / MILLI) * MILLI;
    shape->least_millicpus -= (int64_t)shape->demand.unused_millicpus * shape->demand.min_nodes;
    if (!draft->listed)
        return true;
    if (context.listed_nodes >= shape->demand.max_nodes)
        bits_intersect(draft->eligible, draft->listed, draft->cluster->node_words);
    if (context.listed_nodes > shape->demand.max_nodes)
        return true;
    shape->required_count = context.listed_nodes;
    shape->required = keep_set(draft, draft->listed);
    return shape->required != NULL;
}

/* Where the job must have some node of a pool, that pool's rule is the one to report. */
static void turn_down(Draft *draft, const Pool *pool, Rule rule)
{
    Shape *shape = draft->shape;
    bits_subtract(draft->eligible + pool->first_word, pool->nodes, pool->words);
    if (shape->refusal == RULE_NONE && shape->required && pool_count_in(pool, shape->required) > 0)
        shape->refusal = rule;
    if (rule > shape->nearest_rule)
        shape->nearest_rule = rule;
}

static bool judge_pools(Draft *draft)
{
    Shape *shape = draft->shape;
    const Cluster *cluster = draft->cluster;
    uint32_t *use_of = ARENA_NEW(draft->maker->arena, uint32_t, cluster->pools.count);
    shape->use_of = use_of;
    for (uint32_t i = 0; use_of && i < cluster->pools.count; i++) {
        const Pool *pool = &cluster->pools.items[i];
        uint32_t eligible = pool_count_in(pool, draft->eligible);
        if (eligible == 0)
            continue;
        PoolUse use;
        Rule rule = pool_use_settle(&use, pool, shape->request, &shape->demand);
        if (rule != RULE_NONE) {
            turn_down(draft, pool, rule);
            continue;
        }
        use.pool = i;
        use.is_all_eligible = eligible == pool->node_count;
        use_of[i] = (uint32_t)shape->uses.count;
        shape->least_node_millicpus = min_i64(shape->least_node_millicpus, use.least_millicpus);
        shape->most_node_millicpus = max_i64(shape->most_node_millicpus, use.least_millicpus);
        if (!VECTOR_PUSH(draft->maker->arena, &shape->uses, use))
            return false;
    }
    return use_of != NULL;
}

static bool widen_regions(Draft *draft)
{
    Shape *shape = draft->shape;
    uint32_t words = draft->cluster->node_words;
    RegionNeed need = {&shape->demand, draft->eligible,
                       shape->required ? bits_next(shape->required, words, 0) : NONE};
    region_rule_widen(&shape->regions, draft->cluster, &need);
    return true;
}

static bool keep_quotas(Draft *draft, const NodeQuotas *quotas, NodeQuotas *kept)
{
    for (size_t i = 0; i < quotas->count; i++) {
        NodeQuota quota = {keep_set(draft, quotas->items[i].nodes), quotas->items[i].count};
        if (!quota.nodes || !VECTOR_PUSH(draft->maker->arena, kept, quota))
            return false;
    }
    return true;
}

static bool keep_eligible(Draft *draft)
{
    Shape *shape = draft->shape;
    if (shape->uses.count == 0)
        return refuse(draft, shape->nearest_rule);
    if (shape->required &&
        !bits_is_subset(shape->required, draft->eligible, draft->cluster->node_words))
        return refuse(draft, RULE_NODE_CONFIGURATION);
    shape->eligible = keep_set(draft, draft->eligible);
    return shape->eligible && keep_quotas(draft, &draft->constraint.quotas, &shape->quotas) &&
           keep_quotas(draft, &draft->constraint.group_quotas, &shape->group_quotas);
}

/* Adds the eligible nodes within `favoured`, once for each alternative of the constraint. */
static bool add_scopes(Draft *draft, const Word *favoured)
{
    uint32_t words = draft->cluster->node_words;
    const NodeSets *alternatives = &draft->constraint.alternatives;
    Word *nodes = cluster_node_set(draft->cluster, &draft->scratch, NULL);
    for (size_t i = 0; nodes && (i == 0 || i < alternatives->count); i++) {
        bits_copy(nodes, draft->eligible, words);
        bits_intersect(nodes, favoured, words);
        if (alternatives->count > 0)
            bits_intersect(nodes, alternatives->items[i], words);
        const Word *scope = keep_set(draft, nodes);
        if (!scope || !VECTOR_PUSH(draft->maker->arena, &draft->shape->scopes, scope))
            return false;
    }
    return nodes != NULL;
}

static bool list_scopes(Draft *draft)
{
    const Constraint *preference = &draft->preference;
    if (reservation_of(draft) && may_leave_reservation(draft) &&
        !add_scopes(draft, reservation_of(draft)->nodes))
        return false;
    for (size_t i = 0; i < preference->alternatives.count; i++)
        if (!add_scopes(draft, preference->alternatives.items[i]))
            return false;
    if (preference->is_valid && preference->alternatives.count == 0 &&
        !add_scopes(draft, preference->nodes))
        return false;
    return add_scopes(draft, draft->eligible);
}

int64_t shape_asked_gpus(const Shape *shape)
{
    int64_t gpus = request_asked_gpus(shape->request);
    return gpus > 0 && (shape->request->flags & ASK_AS_TOTALS) ? gpus
                                                               : max_i64(gpus, shape->least_gpus);
}

bool shape_make(Shape *shape, ShapeMaker *maker, const Request *request, uint32_t partition,
                uint32_t reservation)
{
    static bool (*const STEPS[])(Draft *) = {
        apply_site_rules, apply_node_lists, apply_constraints, check_counted_names, settle_demand,
        settle_regions,   judge_pools,      widen_regions,     keep_eligible,       list_scopes,
    };
    const Cluster *cluster = maker->cluster;
    *shape = (Shape){.request = request,
                     .partition = partition,
                     .reservation = reservation,
                     .is_drawn_in = reservation != NONE && !request->reservation,
                     .least_node_millicpus = INT64_MAX,
                     .extent.words = cluster->node_words,
                     .refusal = request->refusal,
                     .nearest_rule = RULE_NODE_CONFIGURATION};
    Draft draft = {.shape = shape,
                   .maker = maker,
                   .cluster = cluster,
                   .partition = &cluster->partitions.items[partition]};
    draft.eligible =
        arena_copy(&draft.scratch, draft.partition->nodes, cluster->node_words, sizeof(Word));
    bool has_memory = draft.eligible != NULL;
    for (size_t i = 0; has_memory && shape->refusal == RULE_NONE && i < COUNT_OF(STEPS); i++)
        has_memory = STEPS[i](&draft);
    arena_free(&draft.scratch);
    if (has_memory && shape->refusal == RULE_NONE && !cluster->takes_no_shortcuts)
        return shape_find_shortcuts(shape, cluster, maker->arena);
    return has_memory;
}
