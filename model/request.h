/* What a job asks for, as it was asked. A count of 0 or a NULL string was not given. */
#ifndef CHUNKSIM_MODEL_REQUEST_H
#define CHUNKSIM_MODEL_REQUEST_H

#include "model/cluster.h"
#include "model/rule.h"

enum { MAX_KINDS = 4 }; /* GPU types, or counted resources, in one request */

typedef struct {
    const char *type;
    uint32_t per_node, per_job, per_task, per_socket;
} GpuAsk;

typedef enum {
    ASK_EXCLUSIVE = 1U << 0U,
    ASK_ENFORCE_LINKS = 1U << 1U,
    ASK_IGNORE_LINKS = 1U << 2U,
    ASK_ENFORCE_BINDING = 1U << 3U,
    ASK_DISABLE_BINDING = 1U << 4U,
    ASK_ONE_THREAD_A_CORE = 1U << 5U,
    ASK_ONE_TASK_A_CORE = 1U << 6U,
    ASK_CONTIGUOUS = 1U << 7U,
    ASK_FEWEST_NODES = 1U << 8U,
    ASK_PACK_SOCKETS = 1U << 9U,
    ASK_SPECIAL_CORES = 1U << 10U,
    ASK_EXCLUSIVE_BLOCK = 1U << 11U,
    ASK_REQUEUE = 1U << 12U,
    ASK_NO_REQUEUE = 1U << 16U,
    ASK_UNLIMITED_TIME = 1U << 17U, /* which is beyond any partition's limit */
    ASK_OVERLAP = 1U << 13U,        /* a step that shares GPUs with others */
    ASK_NO_GPUS = 1U << 14U,        /* a step that does not inherit its job's */
    ASK_AS_TOTALS = 1U << 15U, /* gpus[0].per_job and total_cpus are spread evenly over the nodes */
} RequestFlag;

/* Holds no padding, since requests are compared by their bytes. */
typedef struct {
    const char *partition, *reservation;
    const char *constraint, *prefer;
    const char *nodelist, *exclude;
    const char *sharing_type; /* of the GPU that its shard or mps must lie on */
    GpuAsk gpus[MAX_KINDS];
    Counted counted[MAX_KINDS]; /* on each node */
    uint32_t gpu_kinds, counted_kinds;
    uint32_t min_nodes, max_nodes, segment;
    uint32_t tasks, tasks_per_node, tasks_per_gpu;
    uint32_t cpus_per_task, cpus_per_gpu, min_cpus, total_cpus;
    uint32_t unused_millicpus; /* of the last of total_cpus */
    uint32_t gpu_milli;        /* if not 0, it shares its one GPU and takes so many thousandths */
    uint32_t sockets_per_node;
    uint32_t flags;
    MemoryBasis memory_basis;
    Rule refusal; /* found while it was read */
} Request;

/* Its shard or mps, or NULL. */
const Counted *request_sharing(const Request *request);

/* The tasks that it comes to on so many nodes, or 0 if it does not say. */
static inline int64_t request_tasks_on(const Request *request, int64_t nodes)
{
    return request->tasks > 0 ? request->tasks : request->tasks_per_node * nodes;
}

/* The whole GPUs that it asks for, on its fewest nodes. Absurd counts are cut short. */
int64_t request_asked_gpus(const Request *request);

/* The parts of a job's wishes that vary too freely to be shared with other jobs. */
typedef struct {
    int64_t memory;  /* MiB, by the request's memory_basis */
    Time time_limit; /* NEVER if none was given */
    int64_t priority;
} Amounts;

#define AMOUNTS_UNSET ((Amounts){.time_limit = NEVER})

/* Makes equal requests one object. Start with only `arena` set. */
typedef struct {
    Arena *arena;
    Interner strings, requests;
    Interner plain_keys; /* short keys for the requests of a trace, which has many alike */
    VECTOR(const Request *) plain_requests;
} RequestTable;

/* Sets a string of a request to the table's copy, or to NULL if empty. False without memory. */
bool request_set_string(RequestTable *table, const char **field, Span text);

/* The shared copy of a request whose strings came from this table. NULL when memory runs out. */
const Request *request_intern(RequestTable *table, const Request *request);

/* A request as plain keys or a trace's columns give it. Its strings are from the table. */
typedef struct {
    const char *gpu_type, *partition, *constraint, *reservation;
    uint32_t gpus, cpus; /* in all */
    uint32_t nodes;      /* 0 for the fewest possible */
    uint32_t tasks;      /* if not 0, so many CPUs on any nodes instead */
    uint32_t unused_millicpus, gpu_milli;
    uint64_t has_memory;
} PlainRequest;

/* Asks for so many thousandths of a CPU in all. */
void plain_set_millicpus(PlainRequest *plain, int64_t millicpus);

/* Squares `gpu_milli`, from 0 to 1000, with the counts. Returns NULL, or what it must be. */
const char *plain_settle_gpu_milli(PlainRequest *plain);

/* The shared request that means the same. NULL when memory runs out. */
const Request *request_from_plain(RequestTable *table, const PlainRequest *plain);

#endif
