#include "model/wiring.h"

#include "model/sockets.h"

/* With more sockets than this, only each alone and all together are tried. */
enum { MOST_SOCKETS_COMBINED = 8 };

/* One job on one node. */
typedef struct {
    const Attempt *attempt;
    const Room *room;
    const NodeState *node;
    const PoolUse *use;
    uint32_t kinds, words;
} Fitting;

static Fitting fitting_of(const Attempt *attempt, const Room *room)
{
    const NodeState *node = state_node(attempt->state, room->node);
    return (Fitting){attempt,
                     room,
                     node,
                     shape_use(attempt->shape, node->pool),
                     attempt->shape->demand.gpu_kinds,
                     node->hardware->gpu_words};
}

static const Domain *domain_of(const Fitting *fitting, uint32_t kind)
{
    return &fitting->node->hardware->domains[fitting->use->domains[kind]];
}

static bool takes_chunk(const Fitting *fitting, uint32_t kind)
{
    return fitting->attempt->is_aligned && domain_is_chunked(domain_of(fitting, kind));
}

static bool has_core_for(const Fitting *fitting, uint32_t gpu)
{
    int socket = fitting->node->hardware->gpu_socket[gpu];
    return socket == NO_SOCKET || fitting->node->free_units[socket] > 0;
}

static bool allow_chunks(const Fitting *fitting, uint32_t kind, Word *allowed)
{
    const Domain *domain = domain_of(fitting, kind);
    uint32_t size = fitting->room->gpus[kind];
    bool has_chunk = false;
    for (uint32_t start = 0; start < domain->count; start += size) {
        Word chunk[GPU_WORDS];
        bits_clear(chunk, fitting->words);
        for (uint32_t position = start; position < start + size; position++)
            bits_add(chunk, domain_gpu_at(domain, position));
        bits_intersect(chunk, fitting->node->free_gpus, fitting->words);
        bool is_whole = bits_count(chunk, fitting->words) == size;
        if (is_whole && !sockets_can_serve(fitting->attempt, fitting->room, chunk))
            continue;
        has_chunk |= is_whole;
        FOR_EACH_BIT (gpu, chunk, fitting->words)
            if (has_core_for(fitting, gpu))
                bits_add(allowed, gpu);
    }
    return has_chunk;
}

/* With a count for each socket, only that many of the lowest on each are allowed. */
static bool allow_on_fullest_sockets(const Fitting *fitting, uint32_t kind, Word *allowed)
{
    const Domain *domain = domain_of(fitting, kind);
    uint32_t per_socket = fitting->attempt->shape->request->gpus[kind].per_socket;
    bool is_bound = fitting->use->needs_binding;
    CoreOffer offer;
    if (!sockets_offer(fitting->attempt, fitting->room, true, &offer) &&
        (is_bound || !sockets_offer(fitting->attempt, fitting->room, false, &offer)))
        return false;
    uint32_t taken[MAX_TRACKED_SOCKETS] = {0};
    for (uint32_t gpu = domain->first; gpu < domain->first + domain->count; gpu++) {
        int socket = fitting->node->hardware->gpu_socket[gpu];
        if (bits_has(fitting->node->free_gpus, gpu) &&
            (socket == NO_SOCKET ||
             (has_socket(offer.near, socket) && (!is_bound || has_core_for(fitting, gpu)) &&
              (per_socket == 0 || taken[socket]++ < per_socket))))
            bits_add(allowed, gpu);
    }
    return true;
}

/* Fills `linked` with the room's unchunked GPUs from `among`, if the job needs them linked. */
static bool find_linked(const Fitting *fitting, const Word *among, Word *linked)
{
    GpuQuota quotas[MAX_KINDS];
    uint32_t count = fitting->use->needs_links
                         ? pool_use_link_quotas(fitting->use, &fitting->attempt->shape->demand,
                                                fitting->room->gpus, quotas)
                         : 0;
    bits_clear(linked, fitting->words);
    return count == 0 || links_find_set(fitting->node->hardware, among, quotas, count, linked);
}

/* Whether some of the free GPUs that the job might get are tied to sockets, and some are not. */
static bool mixes_ties(const Fitting *fitting)
{
    bool has[2] = {false, false};
    for (uint32_t kind = 0; kind < fitting->kinds; kind++) {
        const Domain *domain = domain_of(fitting, kind);
        for (uint32_t gpu = domain->first; gpu < domain->first + domain->count; gpu++)
            has[fitting->node->hardware->gpu_socket[gpu] == NO_SOCKET] |=
                bits_has(fitting->node->free_gpus, gpu);
    }
    return has[false] && has[true];
}

static bool has_chunked_kind(const Fitting *fitting)
{
    bool has_chunks = false;
    for (uint32_t kind = 0; kind < fitting->kinds; kind++)
        has_chunks |= domain_is_chunked(domain_of(fitting, kind));
    return has_chunks;
}

/* Whether the sockets that a bound job touches cannot be told from each type by itself. */
static bool is_tangled(const Fitting *fitting)
{
    return (fitting->kinds > 1 && fitting->attempt->is_aligned && has_chunked_kind(fitting)) ||
           mixes_ties(fitting);
}

/* Slurm's way: each type by itself. */
static bool narrow(const Fitting *fitting, Word *allowed)
{
    Word linked[GPU_WORDS];
    bits_clear(allowed, fitting->words);
    for (uint32_t kind = 0; kind < fitting->kinds; kind++)
        if (!(takes_chunk(fitting, kind) ? allow_chunks : allow_on_fullest_sockets)(fitting, kind,
                                                                                    allowed))
            return false;
    return find_linked(fitting, allowed, linked);
}

/* Even a job that need not take a chunk gets one here, since that is what it was admitted for. */
static bool add_chunk(const Fitting *fitting, uint32_t kind, const Word *among, Word *set)
{
    const Domain *domain = domain_of(fitting, kind);
    uint32_t size = fitting->room->gpus[kind];
    for (uint32_t start = 0; start + size <= domain->count; start += size) {
        uint32_t end = start;
        while (end < start + size && bits_has(among, domain_gpu_at(domain, end)))
            end++;
        if (end < start + size)
            continue;
        while (end-- > start)
            bits_add(set, domain_gpu_at(domain, end));
        return true;
    }
    return false;
}

static bool add_lowest(const Fitting *fitting, uint32_t kind, const Word *among, Word *set)
{
    const Domain *domain = domain_of(fitting, kind);
    uint32_t per_socket = fitting->attempt->shape->request->gpus[kind].per_socket;
    uint32_t taken[MAX_TRACKED_SOCKETS] = {0};
    uint32_t wanted = fitting->room->gpus[kind];
    for (uint32_t gpu = domain->first; wanted > 0 && gpu < domain->first + domain->count; gpu++) {
        int socket = fitting->node->hardware->gpu_socket[gpu];
        if (bits_has(among, gpu) &&
            (socket == NO_SOCKET || per_socket == 0 || taken[socket]++ < per_socket)) {
            bits_add(set, gpu);
            wanted--;
        }
    }
    return wanted == 0;
}

static bool settle_on(const Fitting *fitting, uint64_t sockets, Word *set)
{
    Word among[GPU_WORDS] = {0};
    FOR_EACH_BIT (gpu, fitting->node->free_gpus, fitting->words) {
        int socket = fitting->node->hardware->gpu_socket[gpu];
        if (socket == NO_SOCKET || (has_socket(sockets, socket) && has_core_for(fitting, gpu)))
            bits_add(among, gpu);
    }
    bool is_found = find_linked(fitting, among, set);
    for (uint32_t kind = 0; is_found && kind < fitting->kinds; kind++) {
        if (domain_is_chunked(domain_of(fitting, kind)))
            is_found = add_chunk(fitting, kind, among, set);
        else if (!fitting->use->needs_links)
            is_found = add_lowest(fitting, kind, among, set);
    }
    return is_found && sockets_can_serve(fitting->attempt, fitting->room, set);
}

/* Looks for one whole set of GPUs on each choice of sockets. */
static bool settle(const Fitting *fitting, Word *set)
{
    uint32_t count = fitting->node->hardware->sockets;
    uint64_t all = word_of_range(0, 0, count);
    for (uint64_t sockets = 1; sockets != 0 && sockets < all;
         sockets = count <= MOST_SOCKETS_COMBINED ? sockets + 1 : sockets << 1U)
        if (settle_on(fitting, sockets, set))
            return true;
    return settle_on(fitting, all, set) || settle_on(fitting, 0, set);
}

/* The first chunk on some sockets may lack the cores that a later one, on more of them, has. */
static bool settle_on_any_chunk(const Fitting *fitting, Word *set)
{
    const Domain *domain = domain_of(fitting, 0);
    Word served[GPU_WORDS] = {0};
    bits_clear(set, fitting->words);
    return fitting->kinds == 1 && domain_level(domain, fitting->room->gpus[0]) != NONE &&
           allow_chunks(fitting, 0, served) && add_chunk(fitting, 0, served, set);
}

Wiring wiring_allow_gpus(const Attempt *attempt, const Room *room, Word *allowed)
{
    Fitting fitting = fitting_of(attempt, room);
    if (!fitting.use->needs_binding || (fitting.kinds == 1 && takes_chunk(&fitting, 0)))
        return narrow(&fitting, allowed) ? WIRING_NARROWED : WIRING_NONE;
    bool is_separable = !is_tangled(&fitting);
    if (is_separable && narrow(&fitting, allowed))
        return WIRING_NARROWED;
    if (is_separable && !fitting.use->needs_links && !has_chunked_kind(&fitting))
        return WIRING_NONE; /* narrow() has passed over nothing that Slurm would take */
    return settle_on_any_chunk(&fitting, allowed) || settle(&fitting, allowed) ? WIRING_SETTLED
                                                                               : WIRING_NONE;
}

bool wiring_suits(const Attempt *attempt, const Room *room)
{
    Fitting fitting = fitting_of(attempt, room);
    Word found[GPU_WORDS];
    return fitting.use->narrows_gpus ? wiring_allow_gpus(attempt, room, found) != WIRING_NONE
                                     : find_linked(&fitting, fitting.node->free_gpus, found);
}
