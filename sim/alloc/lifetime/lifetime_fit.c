/*
 * lifetime-fit: puts a job beside those that will probably outlast it, so that other nodes empty.
 * How long jobs last is learned from those that have ended.
 */
#include "sim/alloc/lifetime/undercut.h"

enum {
    OCTAVES = 64,     /* of a time in milliseconds */
    SIZE_OCTAVES = 8, /* of a number of GPUs; the last has all from 128 on */
    NEAREST_HORIZON = 4000,
    HORIZON_BITS = 2,
    WHOLE_GPU = 1000,
    WHOLE_CPU = 1000,
};

/* Of the ended jobs in one octave of limits and one of sizes, how many lasted 2^i ms or more. */
typedef struct {
    double lasting[OCTAVES];
} History;

/* A job on one node. */
typedef struct {
    const chunksim_job *job;
    const History *history;
    chunksim_time start, limit;
    int64_t memory;
    uint32_t gpus, millicpus; /* it holds at least so many; the GPUs are whole */
} Tenant;

/* A node. Its tenants lie side by side, since a large cluster's are seldom in the caches. */
typedef struct {
    Tenant *tenants; /* the oldest first */
    uint32_t count, capacity;
    int64_t memory;
    uint32_t weight;
    uint16_t gpus, cpus;
} House;

typedef struct {
    House *houses;
    Outlooks outlooks; /* the open nodes are kept since pricing a node is cheaper than measuring */
    Lead *leads;
    /* The nodes whose chances the last proposal worked out anew, and the job that it was for. */
    uint32_t *refreshed, refreshed_count;
    uint64_t proposed_job;
    History histories[OCTAVES][SIZE_OCTAVES];
} LifetimeFit;

static chunksim_time horizon(unsigned index)
{
    return (chunksim_time)NEAREST_HORIZON << (index * HORIZON_BITS);
}

static chunksim_time shorter(chunksim_time a, chunksim_time b)
{
    return a < b ? a : b;
}

/* A job starts only once its nodes have booted, and may be stopped before that. */
static chunksim_time age_at(chunksim_time now, chunksim_time start)
{
    return now - shorter(start, now);
}

static unsigned octave_of(int64_t number)
{
    return OCTAVES - 1U - (unsigned)__builtin_clzll((uint64_t)number | 1U);
}

static History *history_of(LifetimeFit *fit, const chunksim_job *job)
{
    unsigned size = octave_of(chunksim_job_gpus(job));
    return &fit->histories[octave_of(chunksim_job_time_limit(job))]
                          [size < SIZE_OCTAVES ? size : SIZE_OCTAVES - 1];
}

/* One more than were seen, so that with no history a job is taken to run until its limit. */
static double lasting(const History *history, chunksim_time age)
{
    unsigned octave = octave_of(age);
    /* The part of its octave that the age has passed: age / 2^octave - 1, with no division. */
    uint64_t below_top_bit = (uint64_t)(age | 1) << (OCTAVES - 1 - octave) & INT64_MAX;
    double part = (double)(int64_t)below_top_bit * 0x1p-63;
    const double *counts = &history->lasting[octave];
    return 1 + counts[0] + part * (counts[1] - counts[0]);
}

/*
 * The result stands until a tenant comes or goes, or else until just after one's age has doubled or
 * its time left has halved. The delay spares the work while a burst of jobs arrives.
 */
static void foresee(LifetimeFit *fit, uint32_t node, chunksim_time now)
{
    Prospect prospect;
    double *empty = prospect.empty;
    chunksim_time fresh_for = CHUNKSIM_NEVER;
    const House *house = &fit->houses[node];
    uint32_t gpus = house->gpus;
    int64_t millicpus = (int64_t)house->cpus * WHOLE_CPU;
    int64_t memory = house->memory;
    for (unsigned i = 0; i < HORIZONS; i++)
        empty[i] = 1;
    for (uint32_t place = house->count; place-- > 0;) {
        const Tenant *tenant = &house->tenants[place];
        chunksim_time age = age_at(now, tenant->start);
        chunksim_time left = tenant->limit - age;
        double peers = lasting(tenant->history, age);
        for (unsigned i = 0; i < HORIZONS && horizon(i) < left; i++)
            empty[i] *= 1 - lasting(tenant->history, age + horizon(i)) / peers;
        gpus -= tenant->gpus;
        millicpus -= tenant->millicpus;
        memory -= tenant->memory;
        fresh_for = shorter(fresh_for, shorter(age, left / 2));
    }
    prospect.free = (Headroom){{gpus, (double)millicpus, (double)memory}};
    outlooks_set(&fit->outlooks, node, &prospect, now + fresh_for + NEAREST_HORIZON);
}

/*
 * A node's cost is the sum of two shares: of the job's expected life, the part for which it alone
 * keeps the node busy; and of all horizons, those past its limit at which the node is still busy.
 * But for a constant, that is these prices times the node's chances of being empty.
 */
static void price_horizons(LifetimeFit *fit, const chunksim_job *job, double *prices)
{
    const History *history = history_of(fit, job);
    chunksim_time limit = chunksim_job_time_limit(job);
    double life = 0;
    unsigned within = 0;
    for (; within < HORIZONS && horizon(within) < limit; within++) {
        prices[within] = (double)horizon(within) * lasting(history, horizon(within));
        life += prices[within];
    }
    for (unsigned i = 0; i < HORIZONS; i++)
        prices[i] = i < within ? prices[i] / life : -1 / (double)HORIZONS;
}

/* A proposal that starts no job must leave no trace, since a queue is free to skip it. */
static void forget_proposal(LifetimeFit *fit)
{
    while (fit->refreshed_count > 0)
        outlooks_void(&fit->outlooks, fit->refreshed[--fit->refreshed_count]);
}

/* Refreshes what is stale among the open nodes and one other. */
static void refresh_rivals(LifetimeFit *fit, uint32_t other, chunksim_time now)
{
    fit->refreshed_count = outlooks_list_stale(&fit->outlooks, other, now, fit->refreshed);
    for (uint32_t i = 0; i < fit->refreshed_count; i++)
        foresee(fit, fit->refreshed[i], now);
}

/* What a node must do to stand in for best fit's. */
typedef struct {
    const House *houses;
    const chunksim_plan *plan;
    uint32_t weight;
} Terms;

static bool meets_terms(const void *context, uint32_t node)
{
    const Terms *terms = context;
    return chunksim_plan_accepts(terms->plan, node) && terms->houses[node].weight == terms->weight;
}

/* Best fit's node, unless that is busy and an open node of its weight is cheaper. */
static uint32_t cheapest_node(LifetimeFit *fit, const chunksim_view *view, chunksim_plan *plan)
{
    forget_proposal(fit);
    uint32_t best = chunksim_plan_first(plan, CHUNKSIM_TIGHTEST_FIRST);
    if (best == CHUNKSIM_NONE || fit->houses[best].count == 0)
        return best;
    const chunksim_job *job = chunksim_current_job(view);
    fit->proposed_job = chunksim_job_id(job);
    Tariff tariff;
    tariff.least = (Headroom){{chunksim_plan_least_gpus(plan), chunksim_plan_least_millicpus(plan),
                               (double)chunksim_plan_least_memory(plan)}};
    price_horizons(fit, job, tariff.prices);
    refresh_rivals(fit, best, chunksim_now(view));
    Terms terms = {fit->houses, plan, fit->houses[best].weight};
    return undercut(&(Tender){&fit->outlooks, fit->leads, &tariff, meets_terms, &terms}, best);
}

static void choose_nodes(void *self, const chunksim_view *view, chunksim_plan *plan)
{
    /* The tenants are those of the present, and a trial may be of a later time. */
    if (!chunksim_is_trial(view) && chunksim_plan_wants_more(plan)) {
        uint32_t node = cheapest_node(self, view, plan);
        if (node == CHUNKSIM_NONE)
            return;
        chunksim_plan_add(plan, node);
    }
    if (chunksim_plan_wants_more(plan))
        chunksim_plan_fill(plan, CHUNKSIM_TIGHTEST_FIRST);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_best_chunk(pick);
}

static void start(void *self, const chunksim_view *view)
{
    LifetimeFit *fit = self;
    fit->houses = chunksim_alloc(view, chunksim_node_count(view), sizeof(House));
    for (uint32_t node = 0; fit->houses && node < chunksim_node_count(view); node++)
        fit->houses[node] = (House){.memory = chunksim_node_memory(view, node),
                                    .weight = chunksim_node_weight(view, node),
                                    .gpus = (uint16_t)chunksim_node_gpus(view, node),
                                    .cpus = (uint16_t)chunksim_node_cpus(view, node)};
    outlooks_init(&fit->outlooks, chunksim_node_count(view), view);
    fit->leads = chunksim_alloc(view, bins_needed(chunksim_node_count(view)), sizeof(Lead));
    fit->refreshed = chunksim_alloc(view, chunksim_node_count(view), sizeof(uint32_t));
}

static bool may_have_room(const chunksim_view *view, uint32_t node, const chunksim_job *newest)
{
    if (chunksim_node_free_gpus(view, node) > 0)
        return true;
    chunksim_ask ask = chunksim_job_ask(newest);
    return (ask.gpus == 0 || ask.gpu_milli < WHOLE_GPU) && chunksim_node_free_cpus(view, node) > 0;
}

/* How a job of several nodes divides its GPUs and CPUs is not worth asking. */
static Tenant tenant_of(LifetimeFit *fit, const chunksim_job *job)
{
    chunksim_ask ask =
        chunksim_job_node_count(job) == 1 ? chunksim_job_ask(job) : (chunksim_ask){0};
    return (Tenant){.job = job,
                    .history = history_of(fit, job),
                    .start = chunksim_job_start(job),
                    .limit = chunksim_job_time_limit(job),
                    .gpus = ask.gpu_milli == WHOLE_GPU ? chunksim_job_gpus(job) : 0,
                    .millicpus = ask.millicpus};
}

/* False when memory runs out. */
static bool move_in(House *house, const chunksim_view *view, const Tenant *tenant)
{
    if (house->count == house->capacity) {
        uint32_t capacity = house->count > 0 ? 2 * house->count : 2;
        Tenant *wider = chunksim_alloc(view, capacity, sizeof *wider);
        if (!wider)
            return false;
        for (uint32_t i = 0; i < house->count; i++)
            wider[i] = house->tenants[i];
        house->tenants = wider;
        house->capacity = capacity;
    }
    house->tenants[house->count++] = *tenant;
    return true;
}

static void job_started(void *self, const chunksim_view *view, const chunksim_job *job)
{
    LifetimeFit *fit = self;
    if (chunksim_job_id(job) == fit->proposed_job)
        fit->refreshed_count = 0;
    Tenant started = tenant_of(fit, job);
    for (uint32_t i = 0, node; (node = chunksim_job_node(job, i)) != CHUNKSIM_NONE; i++) {
        started.memory = chunksim_job_memory(job, i);
        if (!move_in(&fit->houses[node], view, &started))
            return;
        outlooks_note_change(&fit->outlooks, node, may_have_room(view, node, job));
    }
}

static void evict(LifetimeFit *fit, uint32_t node, const chunksim_job *job)
{
    House *house = &fit->houses[node];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < house->count; i++) {
        bool stays = house->tenants[i].job != job;
        house->tenants[kept] = house->tenants[i];
        kept += stays;
    }
    house->count = kept;
    outlooks_note_change(&fit->outlooks, node, kept > 0);
}

static void job_ended(void *self, const chunksim_view *view, const chunksim_job *job)
{
    LifetimeFit *fit = self;
    History *history = history_of(fit, job);
    unsigned reached = octave_of(age_at(chunksim_now(view), chunksim_job_start(job)));
    for (unsigned octave = 0; octave <= reached; octave++)
        history->lasting[octave]++;
    for (uint32_t i = 0, node; (node = chunksim_job_node(job, i)) != CHUNKSIM_NONE; i++)
        evict(fit, node, job);
}

const chunksim_allocator LIFETIME_FIT = {
    .abi = CHUNKSIM_ALLOCATOR_ABI,
    .traits = CHUNKSIM_COMPLETE,
    .name = "lifetime-fit",
    .summary = "the node whose jobs will probably outlast the new one, and the best fit on it",
    .self_size = sizeof(LifetimeFit),
    .choose_nodes = choose_nodes,
    .choose_gpus = choose_gpus,
    .start = start,
    .job_started = job_started,
    .job_ended = job_ended,
};
