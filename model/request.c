#include "model/request.h"

#include <assert.h>

static_assert(offsetof(Request, refusal) + sizeof(Rule) == sizeof(Request),
              "Request must have an even number of 32-bit fields, or it ends in padding");

const Counted *request_sharing(const Request *request)
{
    for (uint32_t kind = 0; kind < request->counted_kinds; kind++)
        if (counted_shares_gpus(&request->counted[kind]))
            return &request->counted[kind];
    return NULL;
}

bool request_set_string(RequestTable *table, const char **field, Span text)
{
    *field =
        text.length > 0 ? intern(&table->strings, table->arena, text.start, text.length) : NULL;
    return *field || text.length == 0;
}

const Request *request_intern(RequestTable *table, const Request *request)
{
    return intern(&table->requests, table->arena, request, sizeof *request);
}

void plain_set_millicpus(PlainRequest *plain, int64_t millicpus)
{
    plain->cpus = (uint32_t)divide_up(millicpus, MILLI);
    plain->unused_millicpus = (uint32_t)((int64_t)plain->cpus * MILLI - millicpus);
}

const char *plain_settle_gpu_milli(PlainRequest *plain)
{
    if (plain->gpu_milli == 0)
        return NULL;
    plain->gpus = max_u32(plain->gpus, 1);
    plain->gpu_milli %= MILLI;
    if (plain->gpu_milli == 0)
        return NULL;
    if (plain->gpus > 1 || plain->nodes > 1)
        return "1000 for a job with several GPUs or nodes";
    plain->nodes = 1;
    return NULL;
}

static Request expand_plain(const PlainRequest *plain)
{
    return (Request){
        .partition = plain->partition,
        .constraint = plain->constraint,
        .reservation = plain->reservation,
        .gpus[0] = {.type = plain->gpus > 0 ? plain->gpu_type : NULL, .per_job = plain->gpus},
        .gpu_kinds = plain->gpus > 0,
        .min_nodes = plain->nodes,
        .max_nodes = plain->nodes,
        .tasks = plain->tasks,
        .total_cpus = plain->cpus,
        .unused_millicpus = plain->unused_millicpus,
        .gpu_milli = plain->gpu_milli,
        .flags = plain->tasks > 0 ? 0 : ASK_AS_TOTALS,
        .memory_basis = plain->has_memory ? MEMORY_PER_JOB : MEMORY_UNSET,
    };
}

const Request *request_from_plain(RequestTable *table, const PlainRequest *plain)
{
    uint32_t number = interner_add(&table->plain_keys, table->arena, plain, sizeof *plain);
    if (number == table->plain_requests.count) {
        Request request = expand_plain(plain);
        const Request *shared = request_intern(table, &request);
        if (!shared || !VECTOR_PUSH(table->arena, &table->plain_requests, shared))
            return NULL;
    }
    return number == NONE ? NULL : table->plain_requests.items[number];
}

static int64_t gpus_of_kind(const Request *request, const GpuAsk *ask)
{
    int64_t nodes = max_u32(request->min_nodes, 1);
    if (ask->per_job > 0 || ask->per_node > 0)
        return ask->per_job > 0 ? ask->per_job : ask->per_node * nodes;
    if (ask->per_socket > 0)
        return ask->per_socket * min_i64(request->sockets_per_node * nodes, MAX_COUNT);
    return ask->per_task * min_i64(request_tasks_on(request, nodes), MAX_COUNT);
}

int64_t request_asked_gpus(const Request *request)
{
    int64_t gpus = 0;
    for (uint32_t kind = 0; kind < request->gpu_kinds; kind++)
        gpus += gpus_of_kind(request, &request->gpus[kind]);
    return gpus;
}
