/* What a kind of node is made of. Nodes that are alike share one Hardware. */
#ifndef CHUNKSIM_MODEL_HARDWARE_H
#define CHUNKSIM_MODEL_HARDWARE_H

#include "model/domain.h"

enum {
    MAX_DOMAINS = 32,
    MAX_COUNTED = 64,
    MAX_TRACKED_SOCKETS = 64, /* on a node whose GPUs are tied to sockets */
    MAX_LINKED_GPUS = 256,    /* on a node with links */
    GPU_WORDS = MAX_NODE_GPUS / WORD_BITS,
    NO_SOCKET = -1,
};

#define MEMORY_NOT_COUNTED ((int64_t)-1)

/* A generic resource that is only counted, such as "nvme" or "mps". */
typedef struct {
    const char *name;
    int64_t count;
    Numbers chunk_sizes; /* as written for mps or shard, where they are a layout fault */
} Counted;

typedef struct {
    uint32_t sockets, cores_per_socket, threads_per_core;
    uint32_t cpus;  /* that jobs can use */
    int64_t memory; /* MiB, or MEMORY_NOT_COUNTED */

    uint32_t gpu_count;
    uint32_t domain_count;
    Domain *domains;     /* in index order, back to back */
    int16_t *gpu_socket; /* by GPU, a socket or NO_SOCKET; NULL if no GPU is tied to one */
    int16_t *links;      /* gpu_count rows of gpu_count link counts, -1 for itself; or NULL */

    uint32_t counted_count;
    Counted *counted;

    /*
     * From hardware_intern(). domains[any_domain] holds all the node's GPUs: it is the only domain
     * if there is just one, and otherwise an unchunked extra one that follows the others.
     */
    uint32_t any_domain;
    uint32_t gpu_words;
    bool has_chunks;
    const Word *socket_gpus;  /* with `gpu_socket`; see hardware_gpus_on() */
    int16_t *written_links;   /* `links` before those of chunked devices were dropped */
    const char *layout_fault; /* why Slurm would drain such a node, or NULL */
} Hardware;

/* Hardware being described, with room for all that it may have. It must not move. */
typedef struct {
    Hardware hardware;
    Domain domains[MAX_DOMAINS];
    Counted counted[MAX_COUNTED];
} HardwareDraft;

/* Zeroed, it is empty. */
typedef struct {
    Interner keys;
    VECTOR(const Hardware *) kinds;
} HardwareTable;

/*
 * Returns the table's own, prepared copy of `draft`. A chunk layout that does not fit is set aside
 * as a fault, and the links of chunked devices are dropped. NULL when memory runs out.
 */
const Hardware *hardware_intern(HardwareTable *table, Arena *arena, const Hardware *draft);

/* Whether any hardware in the table has a counted resource of this name. */
bool hardware_table_counts(const HardwareTable *table, const char *name);

/* Begins an empty draft, or one of `model` as it was written, sharing its sockets and links. */
void hardware_draft_begin(HardwareDraft *draft, const Hardware *model);

/* Adds to a counted resource, whose name must outlive the draft. Fails on a bad name or count. */
bool hardware_draft_count(HardwareDraft *draft, Loader *loader, Place place, const char *name,
                          int64_t count);

/* Gives a draft whose GPUs are counted its `gpu_socket`, if it has none. False without memory. */
bool hardware_draft_sockets(Hardware *draft, Arena *arena);

/* The same for `links`. Too many GPUs for links is an error. */
bool hardware_draft_links(Hardware *draft, Loader *loader, Place place);

/* The domain that serves a type, one of several ("a100|h100"), or any type (NULL). Else NONE. */
uint32_t hardware_find_domain(const Hardware *hardware, const char *type);

/* The index of a counted resource, or NONE. */
uint32_t hardware_find_counted(const Hardware *hardware, const char *name);

/* Whether a name or a type can be written in a request: it has no space and none of , : = | ; */
bool gres_name_is_plain(const char *name);

/* Whether it is "mps" or "shard", which hand out parts of GPUs and so rule out chunks. */
bool counted_shares_gpus(const Counted *counted);

/* The first such resource, or NULL. */
const Counted *hardware_sharing(const Hardware *hardware);

/* The thousandths of a GPU that so much shard or mps is, rounded down; 0 if one GPU has less. */
uint32_t hardware_sharing_milli(const Hardware *hardware, const Counted *asked);

/* Appends the chunked domains as Slurm's GresChunks shows them. */
void hardware_describe_chunks(const Hardware *hardware, Text *out);

/* The domain that a GPU belongs to. */
static inline const Domain *hardware_domain_of(const Hardware *hardware, uint32_t gpu)
{
    const Domain *domain = hardware->domains;
    while (!domain_has(domain, gpu))
        domain++;
    return domain;
}

/* The links from one GPU to another; 0 without link data. */
static inline uint32_t hardware_links(const Hardware *hardware, uint32_t from, uint32_t to)
{
    int count = hardware->links ? hardware->links[from * hardware->gpu_count + to] : 0;
    return count > 0 ? (uint32_t)count : 0;
}

/* The GPUs that are tied to a tracked socket, or to NO_SOCKET. */
static inline const Word *hardware_gpus_on(const Hardware *hardware, int socket)
{
    return &hardware->socket_gpus[(size_t)(socket - NO_SOCKET) * hardware->gpu_words];
}

/* The sockets whose cores are counted apart. They matter only where GPUs are tied to them. */
static inline uint32_t hardware_tracked_sockets(const Hardware *hardware)
{
    return hardware->gpu_socket ? hardware->sockets : 0;
}

#endif
