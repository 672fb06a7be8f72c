/* The public allocator interface: the replay, its nodes and its jobs. */
#include <string.h>

#include "sim/core/replay.h"

chunksim_time chunksim_now(const chunksim_view *view)
{
    return view->now;
}

bool chunksim_is_trial(const chunksim_view *view)
{
    return view->is_trial;
}

uint64_t chunksim_seed(const chunksim_view *view)
{
    return view->replay->setup.seed;
}

const char *chunksim_parameter(const chunksim_view *view, const char *key)
{
    const AllocatorChoice *choice = view->replay->setup.allocator;
    const char *value = NULL;
    for (size_t i = 0; i < choice->parameters.count; i++) {
        if (strcmp(choice->parameters.items[i].key, key) == 0) {
            view->replay->placer.is_parameter_read[i] = true;
            value = choice->parameters.items[i].value;
        }
    }
    return value;
}

void *chunksim_alloc(const chunksim_view *view, size_t count, size_t size)
{
    void *memory = arena_alloc(view->replay->arena, count, size);
    replay_require(view->replay, memory != NULL);
    return memory;
}

void chunksim_fail(const chunksim_view *view, const char *message)
{
    Replay *replay = view->replay;
    const char *name = replay->setup.allocator->allocator->name;
    if (replay->has_failed)
        return;
    if (view->job)
        error_set(replay->error, FAULT_ALLOCATOR, NOWHERE, "allocator '%s' failed on job '%s': %s",
                  name, view->job->spec.name, message);
    else
        error_set(replay->error, FAULT_ALLOCATOR, NOWHERE, "allocator '%s' failed: %s", name,
                  message);
    replay->has_failed = true;
}

uint32_t chunksim_node_count(const chunksim_view *view)
{
    return cluster_node_count(view->state->cluster);
}

static const NodeState *find_node(const chunksim_view *view, uint32_t node)
{
    return node < chunksim_node_count(view) ? state_node(view->state, node) : NULL;
}

static const Node *find_configured(const chunksim_view *view, uint32_t node)
{
    return node < chunksim_node_count(view) ? &view->state->cluster->nodes.items[node] : NULL;
}

const char *chunksim_node_name(const chunksim_view *view, uint32_t node)
{
    const Node *configured = find_configured(view, node);
    return configured ? configured->name : "";
}

uint32_t chunksim_node_weight(const chunksim_view *view, uint32_t node)
{
    const Node *configured = find_configured(view, node);
    return configured ? configured->weight : 0;
}

uint32_t chunksim_node_pool(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? state->pool : 0;
}

uint32_t chunksim_node_cpus(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? state->hardware->cpus : 0;
}

uint32_t chunksim_node_gpus(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? state->hardware->gpu_count : 0;
}

int64_t chunksim_node_memory(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? idle_memory(state->hardware) : 0;
}

double chunksim_node_free_cpus(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? node_free_cpus(state) : 0;
}

int64_t chunksim_node_free_memory(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? state->free_memory : 0;
}

static const DomainState *asked_domain(const chunksim_view *view, uint32_t node)
{
    static const DomainState NOTHING = {0};
    const NodeState *state = find_node(view, node);
    if (!state)
        return &NOTHING;
    const Shape *shape = view->attempt ? view->attempt->shape : NULL;
    if (shape && bits_has(shape->eligible, node))
        return &state->domains[shape_use(shape, state->pool)->index_domain];
    uint32_t domain =
        hardware_find_domain(state->hardware, shape ? shape->demand.gpus[0].type : NULL);
    return domain == NONE ? &NOTHING : &state->domains[domain];
}

uint32_t chunksim_node_free_gpus(const chunksim_view *view, uint32_t node)
{
    return asked_domain(view, node)->free;
}

uint32_t chunksim_node_largest_chunk(const chunksim_view *view, uint32_t node)
{
    return asked_domain(view, node)->largest;
}

bool chunksim_gpu_is_free(const chunksim_view *view, uint32_t node, uint32_t gpu)
{
    return gpu < chunksim_node_gpus(view, node) &&
           bits_has(state_node(view->state, node)->free_gpus, gpu);
}

uint32_t chunksim_gpu_free_milli(const chunksim_view *view, uint32_t node, uint32_t gpu)
{
    return gpu < chunksim_node_gpus(view, node)
               ? node_free_milli(state_node(view->state, node), gpu)
               : 0;
}

chunksim_vacancy chunksim_node_vacancy(const chunksim_view *view, uint32_t node)
{
    if (node >= chunksim_node_count(view))
        return (chunksim_vacancy){0};
    const NodeState *state = state_peek(view->state, node);
    const DomainState *all = &state->domains[state->hardware->any_domain];
    chunksim_vacancy vacancy = {all->free, all->spare_milli};
    /* What is left on a shared GPU that has gone missing is of no use. */
    const uint16_t *end = state->shared_milli + state->hardware->gpu_count;
    for (const uint16_t *held = end - state->shortfall.gpus; held < end; held++)
        vacancy.shared_milli -= (MILLI - (uint32_t)*held) % MILLI;
    return vacancy;
}

uint32_t chunksim_gpu_links(const chunksim_view *view, uint32_t node, uint32_t from, uint32_t to)
{
    bool exist = max_u32(from, to) < chunksim_node_gpus(view, node);
    return exist ? hardware_links(state_node(view->state, node)->hardware, from, to) : 0;
}

uint32_t chunksim_node_sockets(const chunksim_view *view, uint32_t node)
{
    const NodeState *state = find_node(view, node);
    return state ? hardware_tracked_sockets(state->hardware) : 0;
}

int chunksim_gpu_socket(const chunksim_view *view, uint32_t node, uint32_t gpu)
{
    bool is_tied = gpu < chunksim_node_gpus(view, node) && chunksim_node_sockets(view, node) > 0;
    return is_tied ? state_node(view->state, node)->hardware->gpu_socket[gpu] : NO_SOCKET;
}

chunksim_topology chunksim_topology_of(const chunksim_view *view)
{
    static const chunksim_topology KINDS[] = {[TOPOLOGY_FLAT] = CHUNKSIM_FLAT,
                                              [TOPOLOGY_TREE] = CHUNKSIM_TREE,
                                              [TOPOLOGY_BLOCKS] = CHUNKSIM_BLOCKS};
    return KINDS[view->state->cluster->topology.kind];
}

uint32_t chunksim_unit_count(const chunksim_view *view)
{
    return (uint32_t)view->state->cluster->topology.units.count;
}

uint32_t chunksim_node_unit(const chunksim_view *view, uint32_t node)
{
    return find_node(view, node) ? view->state->cluster->nodes.items[node].unit : CHUNKSIM_NONE;
}

uint32_t chunksim_unit_parent(const chunksim_view *view, uint32_t unit)
{
    bool is_switch =
        chunksim_topology_of(view) == CHUNKSIM_TREE && unit < chunksim_unit_count(view);
    return is_switch ? view->state->cluster->topology.units.items[unit].parent : CHUNKSIM_NONE;
}

const chunksim_job *chunksim_current_job(const chunksim_view *view)
{
    return view->job;
}

const chunksim_job *chunksim_next_running(const chunksim_view *view, const chunksim_job *job)
{
    return jobs_next(&view->replay->jobs, job, JOB_RUNNING);
}

const chunksim_job *chunksim_next_waiting(const chunksim_view *view, const chunksim_job *job)
{
    do
        job = jobs_next(&view->replay->jobs, job, JOB_PENDING);
    while (job && job->entries.count == 0);
    return job;
}

uint64_t chunksim_job_id(const chunksim_job *job)
{
    return job->id;
}

const char *chunksim_job_name(const chunksim_job *job)
{
    return job->spec.name;
}

const char *chunksim_job_user(const chunksim_job *job)
{
    return job->spec.user ? job->spec.user : "";
}

chunksim_time chunksim_job_submit(const chunksim_job *job)
{
    return job->spec.submit;
}

chunksim_time chunksim_job_start(const chunksim_job *job)
{
    return job->start;
}

chunksim_time chunksim_job_time_limit(const chunksim_job *job)
{
    return job->time_limit;
}

uint32_t chunksim_job_gpus(const chunksim_job *job)
{
    return job_is_placed(job) ? job->placement.gpus
                              : (uint32_t)demand_total_gpus(&job->shape->demand);
}

uint32_t chunksim_job_node_count(const chunksim_job *job)
{
    return job_is_placed(job) ? job->placement.count : job->shape->demand.min_nodes;
}

uint32_t chunksim_job_node(const chunksim_job *job, uint32_t index)
{
    bool exists = job_is_placed(job) && index < job->placement.count;
    return exists ? placement_share(&job->placement, index)->node : CHUNKSIM_NONE;
}

bool chunksim_job_has_gpu(const chunksim_job *job, uint32_t index, uint32_t gpu)
{
    return chunksim_job_node(job, index) != CHUNKSIM_NONE &&
           gpu / WORD_BITS < job->placement.gpu_words &&
           bits_has(placement_share(&job->placement, index)->gpus, gpu);
}

int64_t chunksim_job_memory(const chunksim_job *job, uint32_t index)
{
    bool exists = chunksim_job_node(job, index) != CHUNKSIM_NONE;
    return exists ? placement_share(&job->placement, index)->memory : 0;
}
