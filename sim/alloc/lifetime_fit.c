/*
 * lifetime-fit: puts a job beside those that will probably outlast it, so that other nodes empty.
 * How long jobs last is learned from those that have ended.
 */
#include <chunksim/allocator.h>

#include <math.h>

enum {
    OCTAVES = 64,  /* of a time in milliseconds */
    HORIZONS = 12, /* the times ahead at which nodes are compared: 4 s, 16 s and so on to 194 d */
    HORIZON_BITS = 2,
};
#define FARTHEST_HORIZON ((chunksim_time)1000 << (HORIZONS * HORIZON_BITS))

/* Small, so that it only parts nodes that all outlast a job: the longest stay for longer jobs. */
#define OUTLASTING_WEIGHT 0.01

/* Of the ended jobs whose limits lie in one octave, how many lasted for at least 2^i ms. */
typedef struct {
    double lasting[OCTAVES];
} History;

/* A job on one node. */
typedef struct Tenant {
    struct Tenant *next;
    const chunksim_job *job;
    History *history;
    chunksim_time start, limit;
    double lasting_now; /* lasting() at its age; set anew for each decision */
} Tenant;

typedef struct {
    Tenant **tenants; /* a list for each node */
    Tenant *spare;
    History histories[OCTAVES];
} LifetimeFit;

static unsigned octave_of(chunksim_time time)
{
    return time > 1 ? OCTAVES - 1U - (unsigned)__builtin_clzll((uint64_t)time) : 0;
}

static Tenant tenant_of(LifetimeFit *fit, const chunksim_job *job, chunksim_time start)
{
    chunksim_time limit = chunksim_job_time_limit(job);
    return (Tenant){
        .job = job, .history = &fit->histories[octave_of(limit)], .start = start, .limit = limit};
}

/* One more than were seen, so that with no history a job is taken to run until its limit. */
static double lasting(const History *history, chunksim_time age)
{
    unsigned octave = octave_of(age);
    double part = age > 1 ? (double)age / (double)((chunksim_time)1 << octave) - 1 : 0;
    const double *counts = &history->lasting[octave];
    return 1 + counts[0] + part * (counts[1] - counts[0]);
}

static double chance_to_run_at(const Tenant *tenant, chunksim_time time)
{
    chunksim_time age = time - tenant->start;
    return age < tenant->limit ? lasting(tenant->history, age) / tenant->lasting_now : 0;
}

/*
 * The time for which the new job alone is expected to keep a node busy, plus a little of the time
 * for which the node outlasts its limit. The sum stops once it reaches `enough`.
 */
static double cost_beside(Tenant *tenants, const double *chances, chunksim_time now, double enough)
{
    for (Tenant *tenant = tenants; tenant; tenant = tenant->next)
        tenant->lasting_now = lasting(tenant->history, now - tenant->start);
    double cost = 0;
    for (unsigned i = 0; i < HORIZONS && cost < enough; i++) {
        chunksim_time horizon = FARTHEST_HORIZON >> (i * HORIZON_BITS);
        double empty = 1;
        for (const Tenant *tenant = tenants; tenant; tenant = tenant->next)
            empty *= 1 - chance_to_run_at(tenant, now + horizon);
        cost += (double)horizon *
                (chances[i] > 0 ? chances[i] * empty : OUTLASTING_WEIGHT * (1 - empty));
    }
    return cost;
}

/* Looks no further than the first idle node, which is taken only if no busy one came before it. */
static uint32_t cheapest_node(LifetimeFit *fit, const chunksim_view *view, chunksim_plan *plan)
{
    uint32_t best = chunksim_plan_first(plan, CHUNKSIM_TIGHTEST_FIRST);
    if (best == CHUNKSIM_NONE || !fit->tenants[best])
        return best;
    chunksim_time now = chunksim_now(view);
    Tenant job = tenant_of(fit, chunksim_current_job(view), now);
    job.lasting_now = lasting(job.history, 0);
    double chances[HORIZONS];
    for (unsigned i = 0; i < HORIZONS; i++)
        chances[i] = chance_to_run_at(&job, now + (FARTHEST_HORIZON >> (i * HORIZON_BITS)));

    uint32_t weight = chunksim_node_weight(view, best);
    double least = INFINITY;
    for (uint32_t node = best;
         node != CHUNKSIM_NONE && fit->tenants[node] && chunksim_node_weight(view, node) == weight;
         node = chunksim_plan_next(plan)) {
        double cost = cost_beside(fit->tenants[node], chances, now, least);
        if (cost < least) {
            least = cost;
            best = node;
        }
    }
    return best;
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
    chunksim_plan_fill(plan, CHUNKSIM_TIGHTEST_FIRST);
}

static void choose_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    chunksim_pick_best_chunk(pick);
}

static void start(void *self, const chunksim_view *view)
{
    LifetimeFit *fit = self;
    fit->tenants = chunksim_alloc(view, chunksim_node_count(view), sizeof(Tenant *));
}

static void job_started(void *self, const chunksim_view *view, const chunksim_job *job)
{
    LifetimeFit *fit = self;
    Tenant started = tenant_of(fit, job, chunksim_job_start(job));
    for (uint32_t i = 0, node; (node = chunksim_job_node(job, i)) != CHUNKSIM_NONE; i++) {
        Tenant *tenant = fit->spare ? fit->spare : chunksim_alloc(view, 1, sizeof *tenant);
        if (!tenant)
            return;
        fit->spare = tenant->next;
        *tenant = started;
        tenant->next = fit->tenants[node];
        fit->tenants[node] = tenant;
    }
}

static void evict(LifetimeFit *fit, uint32_t node, const chunksim_job *job)
{
    for (Tenant **link = &fit->tenants[node]; *link; link = &(*link)->next) {
        Tenant *tenant = *link;
        if (tenant->job == job) {
            *link = tenant->next;
            tenant->next = fit->spare;
            fit->spare = tenant;
            return;
        }
    }
}

static void job_ended(void *self, const chunksim_view *view, const chunksim_job *job)
{
    LifetimeFit *fit = self;
    Tenant ended = tenant_of(fit, job, chunksim_job_start(job));
    chunksim_time age = chunksim_now(view) - ended.start;
    for (unsigned octave = 0; octave <= octave_of(age); octave++)
        ended.history->lasting[octave]++;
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
