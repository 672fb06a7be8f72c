/*
 * Which sockets a job's cores come from. This matters only on nodes whose GPUs are tied to sockets,
 * and there only the count on each socket does.
 */
#ifndef CHUNKSIM_MODEL_SOCKETS_H
#define CHUNKSIM_MODEL_SOCKETS_H

#include "model/room.h"

/* The cores of one node that a job may draw on. */
typedef struct {
    uint64_t near; /* the sockets of the GPUs that it would get, as bits */
    int64_t cores[MAX_TRACKED_SOCKETS];
    int64_t total;
} CoreOffer;

/*
 * Visits sockets from most free cores to fewest, and keeps those with free GPUs until the room's
 * are covered. If `stays_near`, offers only their cores, and returns false if those do not do.
 */
bool sockets_offer(const Attempt *attempt, const Room *room, bool stays_near, CoreOffer *offer);

/* The offer for a job that has been given these GPUs. */
void sockets_offer_around(const Attempt *attempt, const Room *room, const Word *gpus,
                          CoreOffer *offer);

/* Withdraws the cores far from the GPUs, except as many as it takes to make up `count`. */
void sockets_narrow_offer(const Attempt *attempt, const Room *room, CoreOffer *offer,
                          int64_t count);

/* Takes `count` of the offered cores as Slurm lays tasks out, and adds them up by socket. */
void sockets_deal(const Attempt *attempt, const Room *room, CoreOffer *offer, int64_t count,
                  Word *dealt);

/* The free GPUs of one kind that lie on sockets with a free core, or on none. */
uint32_t sockets_count_near_gpus(const NodeState *node, const Domain *domain);

/*
 * False if no choice of the room's GPUs could have the job's least cores on their sockets. This is
 * far quicker than trying the choices.
 */
bool sockets_may_suffice(const Attempt *attempt, const Room *room);

/* Whether each socket under these GPUs has a free core, and together they have enough. */
bool sockets_can_serve(const Attempt *attempt, const Room *room, const Word *gpus);

static inline bool has_socket(uint64_t sockets, int socket)
{
    return (sockets >> (unsigned)socket) & 1U;
}

#endif
