#include "sim/core/job_admit.h"

#include "model/base/hints.h"
#include "model/hostlist.h"
#include "model/rechunk.h"

/* A job that did run was not beyond its partition's limit, nor cut short by its default. */
static Time limit_in(const Partition *partition, const JobSpec *spec)
{
    Time asked = spec->amounts.time_limit;
    if (spec->is_timeless)
        return NEVER;
    if (spec->recording.did_run || spec->is_unlimited)
        return min_i64(asked, partition->max_time);
    return asked != NEVER ? asked : min_i64(partition->default_time, partition->max_time);
}

/* NULL when memory runs out. */
static Lane *lane_of(Replay *replay, const Route *route)
{
    Lane *lane = waiting_lane(&replay->waiting, route);
    if (lane)
        return lane;
    lane = waiting_add_lane(&replay->waiting, replay->arena, replay->cluster, route);
    if (lane)
        lane->gauge = gauge_for(&replay->state, lane->shape, replay->placer.is_aligned);
    return lane;
}

INLINED bool add_entry(Replay *replay, Job *job, const Route *route, Lane *lane)
{
    if (UNLIKELY(job->entries.count == job->entries.capacity) &&
        !job_widen_entries(job, replay->arena))
        return false;
    if (job->entries.count == 0)
        job->shape = &route->shape;
    Entry *entry = &job->entries.items[job->entries.count++];
    entry->job = job;
    entry->lane = lane;
    entry->memory = demand_memory(&route->shape.demand, job->spec.amounts.memory);
    entry->limit = limit_in(lane->line->partition, &job->spec);
    replay->waiting.has_had_particular_jobs |= !route->shape.takes_any_cpus | (entry->memory > 0);
    return true;
}

Amounts job_judged_amounts(const Job *job)
{
    const JobSpec *spec = &job->spec;
    Amounts amounts = spec->amounts;
    bool is_capped = spec->recording.did_run || spec->is_unlimited ||
                     (spec->is_timeless && amounts.time_limit == NEVER);
    if (is_capped)
        amounts.time_limit = spec->request->flags & ASK_UNLIMITED_TIME ? NEVER : 0;
    return amounts;
}

static Verdict judge(Replay *replay, const Job *job, Route *route)
{
    const Shape *shape = &route->shape;
    if (job_is_placed(job) && shape == job->placement.shape)
        return (Verdict){0}; /* a job that is requeued keeps its place, whatever has changed */
    bool is_named = shape->reservation != NONE && !shape->is_drawn_in;
    if (is_named && !reservation_takes_jobs(replay, shape->reservation))
        return (Verdict){.rule = RULE_INVALID_RESERVATION};
    Amounts amounts = job_judged_amounts(job);
    return admission_judge(&replay->admission, route, &amounts);
}

static bool judge_routes(Replay *replay, Job *job, const Routes *routes)
{
    Verdict first = {0};
    for (size_t i = 0; i < routes->count; i++) {
        Verdict verdict = judge(replay, job, routes->items[i]);
        if (verdict.is_over_limit && !job_is_placed(job) &&
            replay->cluster->limit_policy == LIMITS_REJECT_IF_ANY) {
            job->entries.count = 0;
            job->rule = verdict.rule;
            return true;
        }
        if (verdict.rule == RULE_NONE && verdict.hold == REASON_NONE) {
            Lane *lane = lane_of(replay, routes->items[i]);
            if (!lane || !add_entry(replay, job, routes->items[i], lane))
                return false;
        }
        first.rule = first.rule != RULE_NONE ? first.rule : verdict.rule;
        first.hold = first.hold != REASON_NONE ? first.hold : verdict.hold;
    }
    if (job->entries.count == 0) {
        job->hold = first.hold;
        job->rule = first.hold == REASON_NONE ? first.rule : RULE_NONE;
    }
    return true;
}

static inline void note_first_route(Job *job, Route *first)
{
    first->arrivals += !job->shape & !job->spec.is_copy;
    job->shape = &first->shape;
}

/* Admits a job by the long way, and notes in `way` the short one for the next, if there is one. */
APART static bool admit_closely(Replay *replay, Job *job, KnownWay *way)
{
    const Routes *routes = admission_routes(&replay->admission, job->spec.request);
    if (!routes)
        return false;
    Route *first = routes->items[0];
    note_first_route(job, first);
    if (job->rule == RULE_NONE && !judge_routes(replay, job, routes))
        return false;
    Lane *lane = waiting_lane(&replay->waiting, first);
    if (lane && routes->count == 1 && first->shape.reservation == NONE &&
        !replay->cluster->takes_no_shortcuts)
        *way = (KnownWay){job->spec.request, first, lane};
    return true;
}

bool job_admit(Replay *replay, Job *job)
{
    KnownWay *way = &replay->known_ways[hash_mix(0, (uintptr_t)job->spec.request) % KNOWN_WAYS];
    if (UNLIKELY(way->request != job->spec.request || job->rule != RULE_NONE ||
                 !route_is_known_open(way->route, &job->spec.amounts)))
        return admit_closely(replay, job, way);
    note_first_route(job, way->route);
    return add_entry(replay, job, way->route, way->lane);
}

static Request with_gpus_a_node(Request request, uint32_t nodes, uint32_t gpus)
{
    GpuAsk *ask = &request.gpus[0];
    if (ask->per_job > 0) {
        request.min_nodes = request.max_nodes = nodes;
        ask->per_job = (uint32_t)min_i64((int64_t)nodes * gpus, MAX_COUNT);
    }
    if (ask->per_node > 0)
        ask->per_node = gpus;
    return request;
}

APART bool job_round_up(Replay *replay, Job *job)
{
    const Shape *asked = job->shape;
    Rule rule = job->rule;
    if ((rule != RULE_CHUNK_SIZE && rule != RULE_CHUNK_SPANS_NODES) || asked->demand.gpu_kinds != 1)
        return true;
    for (uint32_t gpus = asked->demand.gpus[0].per_node;
         gpus > 0 && (gpus = cluster_next_chunk_size(replay->cluster, gpus)) != NONE;) {
        Request request = with_gpus_a_node(*asked->request, asked->demand.min_nodes, gpus);
        job->spec.request = request_intern(&replay->pinned_requests, &request);
        job->rule = RULE_NONE;
        if (!job->spec.request || !job_admit(replay, job))
            return false;
        if (job->rule == RULE_NONE) {
            job->asked_gpus = shape_asked_gpus(asked);
            return true;
        }
    }
    job->spec.request = asked->request;
    job->shape = asked;
    job->rule = rule;
    return true;
}

typedef struct {
    const Cluster *cluster;
    Word *nodes;
} Excluder;

static bool exclude_node(void *context, const char *name)
{
    const Excluder *excluder = context;
    uint32_t node = cluster_find_node(excluder->cluster, name);
    if (node != NONE)
        bits_remove(excluder->nodes, node);
    return true;
}

/* Groups are picked before admission, which otherwise settles this. */
static Time expected_limit(const Cluster *cluster, const JobSpec *spec)
{
    const char *name = spec->request->partition;
    uint32_t partition =
        name ? cluster_find_partition(cluster, span_of(name)) : cluster->default_partition;
    return partition == NONE ? spec->amounts.time_limit
                             : limit_in(&cluster->partitions.items[partition], spec);
}

/* Inside the job's reservation, or else outside all that would keep it off. */
static void find_qualifying(Replay *replay, const Job *job, Word *nodes)
{
    const Cluster *cluster = replay->cluster;
    const Request *request = job->spec.request;
    const Shape plain = {.reservation = NONE};
    const Word *barred = reservations_barring(replay, &plain, replay->now,
                                              expected_limit(cluster, &job->spec), NULL);
    uint32_t reservation = request->reservation ? interner_find_string(&cluster->reservation_names,
                                                                       request->reservation)
                                                : NONE;
    bits_add_range(nodes, 0, cluster_node_count(cluster));
    if (reservation != NONE)
        bits_intersect(nodes, cluster->reservations.items[reservation].nodes, cluster->node_words);
    else if (barred && !request->reservation)
        bits_subtract(nodes, barred, cluster->node_words);
    if (request->exclude)
        hostlist_each(request->exclude, exclude_node, &(Excluder){cluster, nodes});
}

static bool pin_to(Replay *replay, Job *job, const Word *nodes)
{
    Request request = *job->spec.request;
    Text names = {0};
    cluster_describe_nodes(replay->cluster, nodes, &names);
    request.min_nodes = request.max_nodes = bits_count(nodes, replay->cluster->node_words);
    if (request.tasks > 0) /* or the job would give up the nodes that have no task */
        request.tasks = max_u32(request.tasks, request.min_nodes);
    bool ok = request_set_string(&replay->pinned_requests, &request.nodelist,
                                 span_of(text_string(&names)));
    job->spec.request =
        text_free(&names) && ok ? request_intern(&replay->pinned_requests, &request) : NULL;
    return job->spec.request != NULL;
}

APART bool job_pick_groups(Replay *replay, Job *job)
{
    if (!replay->picks)
        replay->picks = ARENA_NEW(replay->arena, uint32_t, replay->cluster->nodes.count);
    Word *picked = cluster_node_set(replay->cluster, replay->arena, NULL);
    if (!replay->picks || !picked)
        return false;
    find_qualifying(replay, job, replay->scratch_nodes);
    if (!groups_pick(&(GroupPicker){&replay->state, replay->scratch_nodes, replay->picks},
                     job->spec.groups, picked)) {
        job->rule = RULE_GROUP_SIZE;
        return true;
    }
    job->picked = picked;
    FOR_EACH_BIT (node, picked, replay->cluster->node_words)
        replay->picks[node]++;
    return pin_to(replay, job, picked);
}

APART void job_unpick_groups(Replay *replay, Job *job)
{
    FOR_EACH_BIT (node, job->picked, replay->cluster->node_words)
        replay->picks[node]--;
    job->picked = NULL;
}
