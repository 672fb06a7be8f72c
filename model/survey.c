#include "model/survey.h"

typedef struct {
    const Cluster *cluster;
    const Request *request;
    const Word *eligible;
} Survey;

/* The eligible nodes that have so many of the job's GPUs, and the most on any node with fewer. */
static uint32_t count_nodes_with(const Survey *survey, int64_t gpus, uint32_t *next_width)
{
    uint32_t nodes = 0;
    *next_width = 0;
    for (size_t i = 0; i < survey->cluster->pools.count; i++) {
        const Pool *pool = &survey->cluster->pools.items[i];
        uint32_t domain = hardware_find_domain(pool->hardware, survey->request->gpus[0].type);
        uint32_t members = domain == NONE ? 0 : pool_count_in(pool, survey->eligible);
        if (members > 0 && pool->hardware->domains[domain].count >= gpus)
            nodes += members;
        else if (members > 0)
            *next_width = max_u32(*next_width, pool->hardware->domains[domain].count);
    }
    return nodes;
}

/* The widest nodes may be too few. If no width will do, the job is judged by the widest. */
static uint32_t find_even_nodes(const Survey *survey, uint32_t widest)
{
    uint32_t gpus = survey->request->gpus[0].per_job;
    for (uint32_t width = widest; width > 0;) {
        int64_t nodes = divide_up(gpus, width);
        if (count_nodes_with(survey, divide_up(gpus, nodes), &width) >= nodes)
            return (uint32_t)nodes;
    }
    return widest > 0 ? (uint32_t)divide_up(gpus, widest) : 0;
}

uint32_t survey_sharing_milli(const Cluster *cluster, const Request *request, const Word *eligible)
{
    const Counted *sharing = request_sharing(request);
    uint32_t least = 0;
    for (size_t i = 0; sharing && i < cluster->pools.count; i++) {
        const Pool *pool = &cluster->pools.items[i];
        uint32_t milli = hardware_sharing_milli(pool->hardware, sharing);
        if (milli > 0 && (least == 0 || milli < least) &&
            (!eligible || pool_count_in(pool, eligible) > 0))
            least = milli;
    }
    return least;
}

DemandContext survey_nodes(const Cluster *cluster, const Request *request, const Word *eligible)
{
    Survey survey = {cluster, request, eligible};
    DemandContext context = {0};
    for (size_t i = 0; i < cluster->pools.count; i++) {
        const Hardware *hardware = cluster->pools.items[i].hardware;
        uint32_t domain = hardware_find_domain(hardware, request->gpus[0].type);
        if (domain == NONE || pool_count_in(&cluster->pools.items[i], eligible) == 0)
            continue;
        context.widest_gpus = max_u32(context.widest_gpus, hardware->domains[domain].count);
        context.widest_cpus = max_u32(context.widest_cpus, hardware->cpus);
    }
    if ((request->flags & ASK_AS_TOTALS) && request->gpus[0].per_job > 0)
        context.even_nodes = find_even_nodes(&survey, context.widest_gpus);
    context.sharing_milli = survey_sharing_milli(cluster, request, eligible);
    return context;
}
