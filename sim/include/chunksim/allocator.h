/*
 * The interface for allocators, built-in ones and plug-ins alike.
 *
 * An allocator proposes, and the simulator decides. It has two halves. choose_nodes() adds nodes to
 * a plan until the plan wants no more; stopping short means "not now". The simulator then divides
 * the job among those nodes, and calls choose_gpus() for each node and type of GPU. Every proposal
 * is checked before it is committed.
 *
 * Nodes are numbered from 0 in the order of the cluster file, and GPUs by their index on the node.
 * Views, plans and picks are valid only during the call that they are passed to. A job is valid
 * until job_ended() returns, and so are its strings. Replays may run side by side, and one may be
 * stopped and begun again, so keep all state in `self`.
 *
 * A plug-in that is built against this file loads in every later libchunksim.so.0. Later versions
 * add functions, traits and values of enums. chunksim_allocator grows only at its end, with a
 * higher ABI number. The structs that are returned by value never grow.
 */
#ifndef CHUNKSIM_ALLOCATOR_H
#define CHUNKSIM_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Tells which fields and traits an allocator knows of. The library takes lower ones too. */
#define CHUNKSIM_ALLOCATOR_ABI 1

/* No node, or no GPU. */
#define CHUNKSIM_NONE UINT32_MAX

/* Milliseconds. */
typedef int64_t chunksim_time;
#define CHUNKSIM_NEVER INT64_MAX

typedef struct chunksim_view chunksim_view; /* the cluster, the clock and the jobs, to read */
typedef struct chunksim_job chunksim_job;
typedef struct chunksim_plan chunksim_plan; /* the nodes chosen for a job so far */
typedef struct chunksim_pick chunksim_pick; /* the GPUs of one type to choose on one node */

/* What an allocator declares about itself. */
enum {
    /* It may take GPUs across chunk boundaries. */
    CHUNKSIM_UNALIGNED = 1U << 0U,
    /* It never refuses a job with a legal placement, so queues skip jobs like a refused one. */
    CHUNKSIM_COMPLETE = 1U << 1U,
    /* It keeps each job inside one region by itself. Otherwise it is offered one at a time. */
    CHUNKSIM_KNOWS_TOPOLOGY = 1U << 2U,
    /* It chooses the GPU of a job that shares one. Otherwise that is the fullest with room. */
    CHUNKSIM_PICKS_SHARED = 1U << 3U,
    /*
     * It goes only by the job's request, by what is free now, and by the nodes' rooms: not by the
     * clock, earlier calls, or the job's name, limit or amount of memory. So queues need not ask it
     * again what it has answered.
     */
    CHUNKSIM_IMPARTIAL = 1U << 4U,
};

typedef struct chunksim_allocator {
    uint32_t abi; /* CHUNKSIM_ALLOCATOR_ABI */
    uint32_t traits;
    const char *name;
    const char *summary; /* one line; may be NULL */
    size_t self_size;    /* each replay gives it this much zeroed memory as `self` */

    void (*choose_nodes)(void *self, const chunksim_view *view, chunksim_plan *plan);
    void (*choose_gpus)(void *self, const chunksim_view *view, chunksim_pick *pick);

    /* The rest may be NULL. start() reads the parameters; stop() follows it even if it failed. */
    void (*start)(void *self, const chunksim_view *view);
    void (*stop)(void *self);
    /* A proposal may be turned down, so these are the only word of what really starts and ends. */
    void (*job_started)(void *self, const chunksim_view *view, const chunksim_job *job);
    void (*job_ended)(void *self, const chunksim_view *view, const chunksim_job *job);
} chunksim_allocator;

/* A plug-in defines this. */
extern const chunksim_allocator chunksim_plugin;

/* ---- The replay ---- */

/* The time; in a trial, the time that is being tried. */
chunksim_time chunksim_now(const chunksim_view *view);

/* Whether a queue is only asking if the job would fit, perhaps at a later time. */
bool chunksim_is_trial(const chunksim_view *view);

/* The scenario's seed. */
uint64_t chunksim_seed(const chunksim_view *view);

/* The value of `key` in "NAME:key=value,...", or NULL. start() must read all that are given. */
const char *chunksim_parameter(const chunksim_view *view, const char *key);

/* Zeroed memory that lasts as long as the replay. NULL, which ends the replay, if there is none. */
void *chunksim_alloc(const chunksim_view *view, size_t count, size_t size);

/* Ends the replay with this message, once the allocator returns. */
void chunksim_fail(const chunksim_view *view, const char *message);

/* ---- Nodes. A number that is no node gives 0, or "". ---- */

/* How many nodes the cluster has. */
uint32_t chunksim_node_count(const chunksim_view *view);

/* The node's name. */
const char *chunksim_node_name(const chunksim_view *view, uint32_t node);

/* The node's weight. Lighter nodes are meant to be used first. */
uint32_t chunksim_node_weight(const chunksim_view *view, uint32_t node);

/* The node's pool, from 0. Its nodes have the same hardware, weight and partitions. */
uint32_t chunksim_node_pool(const chunksim_view *view, uint32_t node);

/* The node's CPUs, busy or not. */
uint32_t chunksim_node_cpus(const chunksim_view *view, uint32_t node);

/* The node's GPUs of all types, busy or not. */
uint32_t chunksim_node_gpus(const chunksim_view *view, uint32_t node);

/* The node's memory in MiB, held or not; a huge amount if it is not counted. */
int64_t chunksim_node_memory(const chunksim_view *view, uint32_t node);

/* The node's free CPUs. */
double chunksim_node_free_cpus(const chunksim_view *view, uint32_t node);

/* The node's free memory in MiB; a huge amount if its memory is not counted. */
int64_t chunksim_node_free_memory(const chunksim_view *view, uint32_t node);

/* The node's free GPUs: of the type that the job being placed asks for, or else of all types. */
uint32_t chunksim_node_free_gpus(const chunksim_view *view, uint32_t node);

/* The largest free chunk of those GPUs. Outside a chunk domain it is their count. */
uint32_t chunksim_node_largest_chunk(const chunksim_view *view, uint32_t node);

/* Whether one GPU of a node is free. */
bool chunksim_gpu_is_free(const chunksim_view *view, uint32_t node, uint32_t gpu);

/* The thousandths of one GPU that are free. A GPU that jobs share has some, but is not free. */
uint32_t chunksim_gpu_free_milli(const chunksim_view *view, uint32_t node, uint32_t gpu);

/* What is free on all of a node's GPUs, of any type. */
typedef struct {
    uint32_t whole;        /* the GPUs that are free */
    uint32_t shared_milli; /* the thousandths that are left on those that jobs share */
} chunksim_vacancy;

/* Adds up what chunksim_gpu_free_milli() would say of each GPU, at the cost of one call. */
chunksim_vacancy chunksim_node_vacancy(const chunksim_view *view, uint32_t node);

/* The number of links from one GPU of a node to another. */
uint32_t chunksim_gpu_links(const chunksim_view *view, uint32_t node, uint32_t from, uint32_t to);

/* The node's sockets if its GPUs are tied to sockets, and otherwise 0. */
uint32_t chunksim_node_sockets(const chunksim_view *view, uint32_t node);

/* The socket that a GPU is tied to, or -1. */
int chunksim_gpu_socket(const chunksim_view *view, uint32_t node, uint32_t gpu);

/* ---- The topology. Its units are switches or base blocks, numbered from 0 as written. ---- */

typedef enum { CHUNKSIM_FLAT = 0, CHUNKSIM_TREE = 1, CHUNKSIM_BLOCKS = 2 } chunksim_topology;

/* How the nodes are wired. */
chunksim_topology chunksim_topology_of(const chunksim_view *view);

/* How many units there are. */
uint32_t chunksim_unit_count(const chunksim_view *view);

/* The node's leaf switch or base block, or CHUNKSIM_NONE. */
uint32_t chunksim_node_unit(const chunksim_view *view, uint32_t node);

/* The switch above a switch, or CHUNKSIM_NONE. */
uint32_t chunksim_unit_parent(const chunksim_view *view, uint32_t unit);

/* ---- Jobs. Nothing here tells how long a job will really run. ---- */

/* The job being placed; NULL outside the two halves. */
const chunksim_job *chunksim_current_job(const chunksim_view *view);

/*
 * The running job after `job`, or the first for NULL, in no special order. NULL after the last.
 * A trial of a later time lists those that will have ended by then too, and hold nothing.
 */
const chunksim_job *chunksim_next_running(const chunksim_view *view, const chunksim_job *job);

/* The same for the jobs in the queue. */
const chunksim_job *chunksim_next_waiting(const chunksim_view *view, const chunksim_job *job);

/* Counts jobs from 0 in order of arrival. */
uint64_t chunksim_job_id(const chunksim_job *job);

/* The job's name. */
const char *chunksim_job_name(const chunksim_job *job);

/* Who submitted the job, or "" if that is not known. */
const char *chunksim_job_user(const chunksim_job *job);

/* When the job arrived. */
chunksim_time chunksim_job_submit(const chunksim_job *job);

/* When the job started, or CHUNKSIM_NEVER. While its nodes boot, when it will. */
chunksim_time chunksim_job_start(const chunksim_job *job);

/* How long the job may run, or CHUNKSIM_NEVER. */
chunksim_time chunksim_job_time_limit(const chunksim_job *job);

/* The GPUs that the job holds, or else the fewest that it could start with. */
uint32_t chunksim_job_gpus(const chunksim_job *job);

/* The nodes that the job holds, or else the fewest that it could start with. */
uint32_t chunksim_job_node_count(const chunksim_job *job);

/* A started job's node number `index`, or CHUNKSIM_NONE. */
uint32_t chunksim_job_node(const chunksim_job *job, uint32_t index);

/* Whether a started job holds this GPU on its node number `index`. */
bool chunksim_job_has_gpu(const chunksim_job *job, uint32_t index, uint32_t gpu);

/* The MiB of memory that a started job holds on its node number `index`, or else 0. */
int64_t chunksim_job_memory(const chunksim_job *job, uint32_t index);

/* ---- What jobs ask for. Requests are numbered from 0 as they first arrive. ---- */

/* The least that a job needs, on average, on each of its nodes. */
typedef struct {
    uint32_t millicpus;
    uint32_t gpus;
    uint32_t gpu_milli; /* of each of those: 1000 unless it shares one */
} chunksim_ask;

/* What the job asks for. */
chunksim_ask chunksim_job_ask(const chunksim_job *job);

/* How many jobs have arrived. */
uint64_t chunksim_arrivals(const chunksim_view *view);

/* How many different requests they have made, apart from amounts of memory and time. */
uint32_t chunksim_request_count(const chunksim_view *view);

/* What a request asks for; all zero if there is no such request. */
chunksim_ask chunksim_request_ask(const chunksim_view *view, uint32_t request);

/* How many jobs have made it, not counting the copies that workload.fill adds. */
uint64_t chunksim_request_jobs(const chunksim_view *view, uint32_t request);

/* Whether it could use a node that was idle. */
bool chunksim_request_allows(const chunksim_view *view, uint32_t request, uint32_t node);

/* ---- Choosing nodes ---- */

/* Lighter nodes come first in either order. */
typedef enum {
    CHUNKSIM_NODE_ORDER = 0,
    CHUNKSIM_TIGHTEST_FIRST = 1, /* by largest free chunk, then by free GPUs, then in node order */
} chunksim_order;

/* Whether another node would be of use. */
bool chunksim_plan_wants_more(const chunksim_plan *plan);

/* The first node that could be added, found through the free index. Or CHUNKSIM_NONE. */
uint32_t chunksim_plan_first(chunksim_plan *plan, chunksim_order order);

/* The next such node, or CHUNKSIM_NONE. Nodes may be added between calls. */
uint32_t chunksim_plan_next(chunksim_plan *plan);

/* Whether this node could be added: the job may use it, and it has room. */
bool chunksim_plan_accepts(const chunksim_plan *plan, uint32_t node);

/*
 * Adds a node that the plan accepts, while it wants more; anything else breaks a rule. A plan that
 * has as many nodes as the job allows, with too little room among them, swaps out its poorest.
 */
void chunksim_plan_add(chunksim_plan *plan, uint32_t node);

/* Adds nodes in this order for as long as the plan wants more. */
void chunksim_plan_fill(chunksim_plan *plan, chunksim_order order);

/* What it would cost to put the current job on a node. */
typedef double chunksim_cost(void *self, const chunksim_view *view, uint32_t node);

/* Like chunksim_plan_fill(): lightest nodes first, then cheapest, then in node order. */
void chunksim_plan_fill_cheapest(chunksim_plan *plan, const chunksim_view *view,
                                 chunksim_cost *cost);

/*
 * The same by `cost` plus `bias`, and then by `bias`, but far faster where many nodes are alike.
 * A node's bias may be asked for once and kept, so it must be the same in every call of the replay.
 * Like nodes must cost the same, since one may be asked for all. That one is a node that the job
 * may use, but it may lack the room. Nodes are alike if they are of one pool and have as many free
 * CPUs, as many free GPUs and as large a free chunk of each type, and the same parts left of shared
 * GPUs. Their free memory, and which GPUs are free, may differ. With a NULL `bias`, each node is
 * asked.
 */
void chunksim_plan_fill_cheapest_alike(chunksim_plan *plan, const chunksim_view *view,
                                       chunksim_cost *cost, chunksim_cost *bias);

/* ---- Choosing nodes, in finer detail ---- */

/* What the nodes still to be added must make up. */
typedef struct {
    uint32_t nodes, wanted_nodes, most_nodes;
    uint32_t tasks, gpus; /* 0 unless they are to be divided among the nodes */
} chunksim_lack;

/* The most that one node could take of the job. */
typedef struct {
    uint32_t tasks, gpus;
    uint32_t cpus;      /* that it could put to use, even beyond what it needs */
    uint32_t near_gpus; /* of those that it wants, how many are free beside a free core */
} chunksim_room;

/* Nodes with consecutive numbers, each of which has this weight and this room. */
typedef struct {
    uint32_t first, count;
    uint32_t weight;
    chunksim_room room;
} chunksim_stretch;

/* How cores are chosen on nodes whose GPUs are tied to sockets. */
typedef enum {
    CHUNKSIM_CORES_FOLLOW_GPUS = 0,     /* the default: after the GPUs, and near them if possible */
    CHUNKSIM_CORES_FIRST = 1,           /* before the GPUs, as Slurm does */
    CHUNKSIM_CORES_FIRST_NEAR_GPUS = 2, /* the same, and only cores beside GPUs give room */
} chunksim_cores;

/* What the plan lacks. */
chunksim_lack chunksim_plan_lack(const chunksim_plan *plan);

/* The plan accepts no node that has fewer whole GPUs free than this. */
uint32_t chunksim_plan_least_gpus(const chunksim_plan *plan);

/* Nor does it accept one that has fewer thousandths of a CPU free than this. */
uint32_t chunksim_plan_least_millicpus(const chunksim_plan *plan);

/*
 * Nor one whose jobs leave fewer MiB of chunksim_node_memory() than this; in a trial, the jobs that
 * still run then. Its free memory can be less, if it has reported less than it is configured with.
 */
int64_t chunksim_plan_least_memory(const chunksim_plan *plan);

/* A node's room; all zero if the plan does not accept it. */
chunksim_room chunksim_plan_room(const chunksim_plan *plan, uint32_t node);

/*
 * Lists all the nodes that could be added, in CHUNKSIM_NODE_ORDER, far faster than asking for each
 * one's room. `stretches` needs space for one a node. Returns how many there are; equal neighbours
 * are not always joined.
 */
uint32_t chunksim_plan_list(chunksim_plan *plan, const chunksim_view *view,
                            chunksim_stretch *stretches);

/* Whether the plan has enough, though it might take more. */
bool chunksim_plan_is_done(const chunksim_plan *plan);

/* Removes the nodes that were added during this call of choose_nodes(). */
void chunksim_plan_take_back(chunksim_plan *plan);

/* Whether a node is in the plan. */
bool chunksim_plan_has(const chunksim_plan *plan, uint32_t node);

/* Node number `index` of those that -w or a constraint gave the job, or CHUNKSIM_NONE. */
uint32_t chunksim_plan_given(const chunksim_plan *plan, uint32_t index);

/* Sets how cores are chosen. Call it before adding nodes. */
void chunksim_plan_set_cores(chunksim_plan *plan, chunksim_cores cores);

/* Whether the job's options or its partition hold it to one node, as -N1 and -n1 do. */
bool chunksim_plan_is_one_node(const chunksim_plan *plan);

/* Whether the job's partition asks for the least loaded nodes (Slurm's LLN). */
bool chunksim_plan_spreads(const chunksim_plan *plan);

/*
 * The connected tree or aligned block that a node lies in, for this job. The nodes added during one
 * call must share a region with each other and with those given. It is below nodes plus units.
 */
uint32_t chunksim_plan_region(const chunksim_plan *plan, uint32_t node);

/* ---- Choosing GPUs ---- */

/* The node that they are chosen on. */
uint32_t chunksim_pick_node(const chunksim_pick *pick);

/* How many to take. */
uint32_t chunksim_pick_count(const chunksim_pick *pick);

/* How many the domain has. Its chunks of size k cover the positions from i * k to i * k + k - 1. */
uint32_t chunksim_pick_positions(const chunksim_pick *pick);

/* The GPU at a position, or CHUNKSIM_NONE past the last. */
uint32_t chunksim_pick_gpu_at(const chunksim_pick *pick, uint32_t position);

/* The domain's chunk sizes, smallest first. 0 past the last, and outside a chunk domain. */
uint32_t chunksim_pick_chunk_size(const chunksim_pick *pick, uint32_t level);

/* How many GPUs that may be taken lie at `count` positions from `first` on. */
uint32_t chunksim_pick_free_in(const chunksim_pick *pick, uint32_t first, uint32_t count);

/* The job's cores on a socket, if they were chosen first. */
uint32_t chunksim_pick_cores(const chunksim_pick *pick, int socket);

/* Whether the node has link data, and the job does not ask to ignore it. */
bool chunksim_pick_follows_links(const chunksim_pick *pick);

/* Whether the job counts these GPUs per job, with --gpus. */
bool chunksim_pick_is_per_job(const chunksim_pick *pick);

/* Takes one GPU. */
void chunksim_pick_take(chunksim_pick *pick, uint32_t gpu);

/* Each of the rest takes all the GPUs, and obeys enforce-links. */

/* Takes these, unless they are not linked as the job demands. */
void chunksim_pick_prefer(chunksim_pick *pick, const uint16_t *gpus, uint32_t count);

/* Takes the lowest indexes, across chunk boundaries too. */
void chunksim_pick_lowest(chunksim_pick *pick);

/* Takes the lowest free chunk; outside a chunk domain, the best linked GPUs. */
void chunksim_pick_first_chunk(chunksim_pick *pick);

/* Takes a chunk by Slurm's best fit; outside a chunk domain, the best linked GPUs. */
void chunksim_pick_best_chunk(chunksim_pick *pick);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
