/* GPU choice: by chunks, or by sockets and then links. */
#include <string.h>

#include "sim/alloc/slurm/slurm.h"

enum { MOST_GPUS = 4096, ANY_SOCKET = -2 };

typedef struct {
    const chunksim_view *view;
    chunksim_pick *pick;
    uint32_t node;
    uint32_t first, end; /* the domain's GPUs */
    uint32_t wanted;
    bool follows_links;
    uint32_t count;
    uint16_t *chosen;
    bool *is_chosen; /* by position */
} Picking;

static bool is_open(const Picking *picking, uint32_t gpu)
{
    return !picking->is_chosen[gpu - picking->first] &&
           chunksim_pick_free_in(picking->pick, gpu - picking->first, 1) > 0;
}

static void choose(Picking *picking, uint32_t gpu)
{
    picking->is_chosen[gpu - picking->first] = true;
    picking->chosen[picking->count++] = (uint16_t)gpu;
}

static uint32_t links_to_chosen(const Picking *picking, uint32_t gpu)
{
    uint32_t links = 0;
    for (uint32_t i = 0; picking->follows_links && i < picking->count; i++)
        links += chunksim_gpu_links(picking->view, picking->node, picking->chosen[i], gpu);
    return links;
}

/* Takes up to `count` more on a socket: each the best linked to those so far, then the lowest. */
static void take_on_socket(Picking *picking, int socket, uint32_t count)
{
    for (uint32_t from = picking->first; count > 0 && picking->count < picking->wanted; count--) {
        uint32_t best = CHUNKSIM_NONE;
        uint32_t most = 0;
        for (uint32_t gpu = from;
             gpu < picking->end && (picking->follows_links || best == CHUNKSIM_NONE); gpu++) {
            if ((socket != ANY_SOCKET &&
                 chunksim_gpu_socket(picking->view, picking->node, gpu) != socket) ||
                !is_open(picking, gpu))
                continue;
            uint32_t links = links_to_chosen(picking, gpu);
            if (best == CHUNKSIM_NONE || links > most) {
                best = gpu;
                most = links;
            }
        }
        if (best == CHUNKSIM_NONE)
            return;
        choose(picking, best);
        from = picking->follows_links ? from : best + 1;
    }
}

/* Each socket with job cores gives its share. Then come untied GPUs, those sockets, and all. */
static void take_by_sockets(Picking *picking)
{
    int sockets = (int)chunksim_node_sockets(picking->view, picking->node);
    uint64_t cores = 0;
    for (int socket = 0; socket < sockets; socket++)
        cores += chunksim_pick_cores(picking->pick, socket);
    for (int socket = 0; cores > 0 && socket < sockets; socket++)
        take_on_socket(picking, socket,
                       (uint32_t)((uint64_t)picking->wanted *
                                  chunksim_pick_cores(picking->pick, socket) / cores));
    take_on_socket(picking, -1, MOST_GPUS);
    for (int socket = 0; cores > 0 && socket < sockets; socket++)
        if (chunksim_pick_cores(picking->pick, socket) > 0)
            take_on_socket(picking, socket, MOST_GPUS);
    take_on_socket(picking, ANY_SOCKET, MOST_GPUS);
}

static void choose_all_near(Picking *picking)
{
    for (int pass = 0; pass < 2 && picking->count < picking->wanted; pass++) {
        for (uint32_t gpu = picking->first; gpu < picking->end; gpu++) {
            int socket = chunksim_gpu_socket(picking->view, picking->node, gpu);
            bool is_near = socket < 0 || chunksim_pick_cores(picking->pick, socket) > 0;
            if (is_open(picking, gpu) &&
                (is_near || (pass > 0 && picking->count < picking->wanted)))
                choose(picking, gpu);
        }
    }
}

/* The lower member of the first best-linked pair. */
static uint32_t find_anchor(const Picking *picking)
{
    uint32_t anchor = picking->chosen[0];
    uint32_t most = 0;
    for (uint32_t i = 0; i < picking->count; i++) {
        for (uint32_t j = i + 1; j < picking->count; j++) {
            uint32_t links = chunksim_gpu_links(picking->view, picking->node, picking->chosen[i],
                                                picking->chosen[j]);
            anchor = links > most ? picking->chosen[i] : anchor;
            most = links > most ? links : most;
        }
    }
    return anchor;
}

/* For a count per job: start from all that are near, and drop the least linked to the anchor. */
static void take_around_anchor(Picking *picking)
{
    choose_all_near(picking);
    uint32_t anchor = find_anchor(picking);
    while (picking->count > picking->wanted) {
        uint32_t worst = CHUNKSIM_NONE;
        uint32_t fewest = UINT32_MAX;
        for (uint32_t i = 0; i < picking->count; i++) {
            uint32_t links =
                chunksim_gpu_links(picking->view, picking->node, anchor, picking->chosen[i]);
            if (picking->chosen[i] != anchor && links < fewest) {
                worst = i;
                fewest = links;
            }
        }
        for (picking->count--; worst < picking->count; worst++)
            picking->chosen[worst] = picking->chosen[worst + 1];
    }
}

static void choose_by_wiring(const chunksim_view *view, chunksim_pick *pick, bool follows_links)
{
    uint16_t chosen[MOST_GPUS];
    bool is_chosen[MOST_GPUS];
    uint32_t first = chunksim_pick_gpu_at(pick, 0);
    Picking picking = {view,
                       pick,
                       chunksim_pick_node(pick),
                       first,
                       first + chunksim_pick_positions(pick),
                       chunksim_pick_count(pick),
                       follows_links,
                       0,
                       chosen,
                       is_chosen};
    chosen[0] = (uint16_t)first;
    memset(is_chosen, 0, (picking.end - first) * sizeof *is_chosen);
    if (follows_links && chunksim_pick_is_per_job(pick))
        take_around_anchor(&picking);
    else
        take_by_sockets(&picking);
    chunksim_pick_prefer(pick, chosen, picking.count);
}

void choose_slurm_gpus(void *self, const chunksim_view *view, chunksim_pick *pick)
{
    bool follows_links = chunksim_pick_follows_links(pick);
    if (chunksim_pick_chunk_size(pick, 0) > 0)
        chunksim_pick_best_chunk(pick);
    else if (follows_links || chunksim_node_sockets(view, chunksim_pick_node(pick)) > 0)
        choose_by_wiring(view, pick, follows_links);
    else
        chunksim_pick_lowest(pick);
}
