/* The public allocator interface: what jobs ask for. */
#include "sim/core/replay.h"

static chunksim_ask ask_of(const Shape *shape)
{
    int64_t nodes = max_u32(shape->demand.min_nodes, 1);
    return (chunksim_ask){
        .millicpus = (uint32_t)min_i64(shape->least_millicpus / nodes, UINT32_MAX),
        .gpus = (uint32_t)min_i64(divide_up(shape->least_gpus, nodes), UINT32_MAX),
        .gpu_milli = demand_gpu_milli(&shape->demand),
    };
}

chunksim_ask chunksim_job_ask(const chunksim_job *job)
{
    return ask_of(job->shape);
}

uint64_t chunksim_arrivals(const chunksim_view *view)
{
    return view->replay->submitted;
}

uint32_t chunksim_request_count(const chunksim_view *view)
{
    return (uint32_t)view->replay->admission.routes.count;
}

static const Route *first_route(const chunksim_view *view, uint32_t request)
{
    return request < chunksim_request_count(view)
               ? view->replay->admission.routes.items[request].items[0]
               : NULL;
}

chunksim_ask chunksim_request_ask(const chunksim_view *view, uint32_t request)
{
    const Route *route = first_route(view, request);
    return route ? ask_of(&route->shape) : (chunksim_ask){0};
}

uint64_t chunksim_request_jobs(const chunksim_view *view, uint32_t request)
{
    const Route *route = first_route(view, request);
    return route ? route->arrivals : 0;
}

bool chunksim_request_allows(const chunksim_view *view, uint32_t request, uint32_t node)
{
    const Route *route = first_route(view, request);
    return route && route->shape.refusal == RULE_NONE && route->shape.eligible &&
           node < chunksim_node_count(view) && bits_has(route->shape.eligible, node);
}
