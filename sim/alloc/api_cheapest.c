/* The public allocator interface: choosing nodes by their costs. */
#include "sim/core/replay.h"

/* With fewer nodes in all, or to choose from, pricing each is quicker than keeping cohorts. */
enum { LEAST_NODES_FOR_COHORTS = 128, LEAST_CHOICE_FOR_COHORTS = 16 };

/* One call of either function. */
typedef struct {
    Plan *plan;
    const chunksim_view *view;
    void *self;
    chunksim_cost *cost, *bias; /* `bias` may be NULL */
    Bid *bids;                  /* room for one a node */
    size_t count;
    int64_t memory; /* that the job needs on any node, once cohorts bid */
} Auction;

static inline bool is_cheaper(const Bid *a, const Bid *b)
{
    if (a->weight != b->weight)
        return a->weight < b->weight;
    double own = a->cost + a->bias;
    double other = b->cost + b->bias;
    if (own < other || own > other)
        return own < other;
    return a->bias != b->bias ? a->bias < b->bias : a->node < b->node;
}

/* Moves a bid down to its place in a heap that has the cheapest on top. */
static void sift_down(Bid *heap, size_t count, size_t hole)
{
    Bid bid = heap[hole];
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count && is_cheaper(&heap[child + 1], &heap[child]);
        if (!is_cheaper(&heap[child], &bid))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = bid;
}

static void make_heap(const Auction *auction)
{
    for (size_t parent = auction->count / 2; parent-- > 0;)
        sift_down(auction->bids, auction->count, parent);
}

static void add_bid(Auction *auction, Bid bid)
{
    Bid *heap = auction->bids;
    size_t hole = auction->count++;
    for (; hole > 0 && is_cheaper(&bid, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = bid;
}

static Bid withdraw_cheapest(Auction *auction)
{
    Bid cheapest = *auction->bids;
    *auction->bids = auction->bids[--auction->count];
    sift_down(auction->bids, auction->count, 0);
    return cheapest;
}

/* Takes a bid from every node with room, and returns how many there are. */
static size_t collect_all_bids(Auction auction)
{
    const Node *configured = auction.view->state->cluster->nodes.items;
    Bid *end = auction.bids;
    plan_walk(auction.plan, WALK_IN_NODE_ORDER);
    for (Word roomy; (roomy = plan_next_word(auction.plan)) != 0;) {
        for (uint32_t first = walk_word_start(&auction.plan->walk); roomy != 0;
             roomy &= roomy - 1) {
            uint32_t node = first + word_lowest(roomy);
            *end++ =
                (Bid){.cost = auction.cost(auction.self, auction.view, node),
                      .bias = auction.bias ? auction.bias(auction.self, auction.view, node) : 0,
                      .weight = configured[node].weight,
                      .node = node};
        }
    }
    return (size_t)(end - auction.bids);
}

/* It keeps a copy, since reading through a pointer would make each comparison wait for the last. */
static uint32_t cheapest_node(const Auction *auction)
{
    Bid cheapest = auction->bids[0];
    for (size_t i = 1; i < auction->count; i++)
        if (UNLIKELY(is_cheaper(&auction->bids[i], &cheapest)))
            cheapest = auction->bids[i];
    return cheapest.node;
}

/* Adds the cheapest node. Most jobs want no other, and are spared making a heap of the bids. */
static void open_bids(const Auction *auction)
{
    if (auction->count > 0 && plan_wants_more(auction->plan))
        plan_add_if_usable(auction->plan, cheapest_node(auction));
    if (plan_wants_more(auction->plan))
        make_heap(auction);
}

static void fill_node_by_node(Auction *auction)
{
    Plan *plan = auction->plan;
    auction->count = collect_all_bids(*auction);
    open_bids(auction);
    while (auction->count > 0 && plan_wants_more(plan))
        plan_add_if_usable(plan, withdraw_cheapest(auction).node);
}

static bool has_wide_choice(Plan *plan)
{
    uint32_t nodes = 0;
    plan_walk(plan, WALK_IN_NODE_ORDER);
    for (; nodes < LEAST_CHOICE_FOR_COHORTS && walk_has_pending(&plan->walk);
         plan->walk.pending = 0) {
        nodes += word_count(plan->walk.pending);
        walk_found_room(&plan->walk);
    }
    return nodes >= LEAST_CHOICE_FOR_COHORTS;
}

/* False when memory runs out. */
static bool update_cohorts(Auction *auction, Cohorts *cohorts)
{
    Replay *replay = auction->view->replay;
    if (!cohorts->of_node) {
        if (!cohorts_init(cohorts, replay->cluster, replay->arena))
            return false;
        for (uint32_t node = 0; node < cluster_node_count(replay->cluster); node++)
            cohorts_set_bias(cohorts, node, auction->bias(auction->self, auction->view, node));
    }
    auction->memory = attempt_least_memory_anywhere(auction->plan->attempt);
    return cohorts_follow(cohorts, &replay->state);
}

/* What holds for one member holds for its whole cohort. */
static bool may_have_room(const Attempt *attempt, const PoolUse *use, uint32_t number)
{
    const NodeState *node = state_node(attempt->state, number);
    return node->free_millicpus >= use->least_millicpus && walk_has_gpus(attempt, number) &&
           (use->gpu_milli == 0 || node_largest_free_part(node) >= use->gpu_milli);
}

/*
 * Cohorts are slow where most of their members cannot take the job. So each member that is passed
 * over costs a step of the walk that has_wide_choice() began. False once that has ended, since
 * pricing every node with room is then the shorter way.
 */
static bool may_pass_over(Plan *plan)
{
    return plan_next(plan) != NONE;
}

/* A cohort's first member bids the cost of any that is in scope, if one is. False on giving up. */
static bool collect_bid(Auction *auction, const Cohorts *cohorts, const Cohort *cohort,
                        uint32_t weight)
{
    for (size_t place = 0; place < cohort->members.count; place++) {
        uint32_t node = cohort_member(cohort, place);
        if (bits_has(auction->plan->scope, node)) {
            uint32_t first = cohort_member(cohort, 0);
            double cost = auction->cost(auction->self, auction->view, node);
            auction->bids[auction->count++] =
                (Bid){cost, cohorts->of_node[first].bias, weight, first};
            break;
        }
        if (!may_pass_over(auction->plan))
            return false;
    }
    return true;
}

/* False on giving up. */
static bool collect_bids(Auction *auction, const Cohorts *cohorts)
{
    const Attempt *attempt = auction->plan->attempt;
    for (size_t i = 0; i < attempt->shape->uses.count; i++) {
        const PoolUse *use = &attempt->shape->uses.items[i];
        for (const Cohort *cohort = cohorts_first(cohorts, use->pool); cohort;
             cohort = cohort_next(cohort)) {
            if (cohort_may_have(cohorts, cohort, 0, auction->memory) &&
                may_have_room(attempt, use, cohort_member(cohort, 0)) &&
                !collect_bid(auction, cohorts, cohort, use->weight))
                return false;
        }
    }
    return true;
}

/* The cheapest bid, as made by the member at a place in a cohort. */
static Bid bid_by(const Auction *auction, const Cohorts *cohorts, const Cohort *cohort,
                  size_t place)
{
    uint32_t node = cohort_member(cohort, place);
    return (Bid){auction->bids->cost, cohorts->of_node[node].bias, auction->bids->weight, node};
}

/* Hands the cheapest bid on to the members that follow its node, or else withdraws it. */
static void pass_on(Auction *auction, const Cohorts *cohorts)
{
    const Cohort *cohort = cohorts->of_node[auction->bids->node].cohort;
    size_t below = cohort_below(cohorts->of_node[auction->bids->node].place);
    bool has_left = cohort_may_have(cohorts, cohort, below, auction->memory);
    bool has_right = cohort_may_have(cohorts, cohort, below + 1, auction->memory);
    if (!has_left && !has_right) {
        withdraw_cheapest(auction);
        return;
    }
    if (has_left && has_right)
        add_bid(auction, bid_by(auction, cohorts, cohort, below + 1));
    *auction->bids = bid_by(auction, cohorts, cohort, has_left ? below : below + 1);
    sift_down(auction->bids, auction->count, 0);
}

/* Adds the cheapest bid's node, or passes over it. False on giving up. */
static bool take_bid(const Auction *auction, Cohorts *cohorts)
{
    uint32_t node = auction->bids->node;
    if (cohorts->of_node[node].memory >= auction->memory)
        return plan_add_if_usable(auction->plan, node) || may_pass_over(auction->plan);
    cohorts->shortages++;
    /* If memory is minded, this member is on the way to one that has it. */
    return cohorts->minds_memory || may_pass_over(auction->plan);
}

/* False on giving up. The nodes added by then are the cheapest, so they may stay. */
static bool fill_cohort_by_cohort(Auction *auction, Cohorts *cohorts)
{
    if (!collect_bids(auction, cohorts))
        return false;
    open_bids(auction);
    for (; auction->count > 0 && plan_wants_more(auction->plan); pass_on(auction, cohorts))
        if (!take_bid(auction, cohorts))
            return false;
    return true;
}

/* The cohorts are those of the present, and a trial may be of a later time. */
static bool suits_cohorts(const Auction *auction)
{
    const Replay *replay = auction->view->replay;
    return auction->bias && cluster_node_count(replay->cluster) >= LEAST_NODES_FOR_COHORTS &&
           auction->view->state == &replay->state && !replay->cluster->takes_no_shortcuts &&
           has_wide_choice(auction->plan);
}

void chunksim_plan_fill_cheapest_alike(chunksim_plan *plan, const chunksim_view *view,
                                       chunksim_cost *cost, chunksim_cost *bias)
{
    Replay *replay = view->replay;
    Placer *placer = &replay->placer;
    if (!replay_require(replay,
                        VECTOR_RESERVE(replay->arena, &placer->bids, chunksim_node_count(view))))
        return;
    Auction auction = {plan->plan, view, placer->self, cost, bias, placer->bids.items, 0, 0};
    bool is_filled = suits_cohorts(&auction) &&
                     replay_require(replay, update_cohorts(&auction, &placer->cohorts)) &&
                     fill_cohort_by_cohort(&auction, &placer->cohorts);
    if (!is_filled)
        fill_node_by_node(&auction);
}

void chunksim_plan_fill_cheapest(chunksim_plan *plan, const chunksim_view *view,
                                 chunksim_cost *cost)
{
    chunksim_plan_fill_cheapest_alike(plan, view, cost, NULL);
}
