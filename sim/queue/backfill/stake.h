/*
 * The nodes on which a job could run for a period: from now, or from when it would book. Whether
 * it does, and where, depends only on the jobs ahead of it that could book one of them within the
 * period. Those are its rivals. The others need not book yet, even if it starts or books: they
 * would book just the same afterwards.
 */
#ifndef CHUNKSIM_SIM_QUEUE_BACKFILL_STAKE_H
#define CHUNKSIM_SIM_QUEUE_BACKFILL_STAKE_H

#include "sim/queue/backfill/agenda.h"
#include "sim/queue/backfill/front.h"

/* No job of a lane is a rival if its limit is longer than this. */
typedef struct {
    Time longest;
    uint64_t use; /* of the stake, for which that was worked out */
} LaneBound;

/* Zeroed, it is ready. */
typedef struct {
    const Agenda *agenda;
    NodeList nodes;
    Period period;
    Time last_start; /* of a booking that would bear on it */
    Time longest;    /* no job with a longer limit is a rival */
    uint64_t uses;   /* counts the times that the nodes were listed */
    VECTOR(LaneBound) lanes;
} Stake;

/* Whether a job, once started, bears only on its own nodes, and only until its limit is up. */
static inline bool keeps_to_itself(const Replay *replay, const Entry *entry)
{
    return !replay->power.nodes && !entry->lane->shape->claims_blocks;
}

/*
 * Whether the nodes that have no room for a job have no bearing on where it is placed. Where
 * regions interleave, even those decide the order in which they are tried.
 */
static inline bool minds_only_roomy_nodes(const Replay *replay, const Shape *shape)
{
    return replay->placer.is_nearsighted &&
           (!shape->regions.is_bound || replay->cluster->topology.is_in_node_order);
}

/* Whether a job bears on others, and they on it, only through the nodes that have room for it. */
static inline bool can_have_stake(const Replay *replay, const Entry *entry)
{
    return keeps_to_itself(replay, entry) && minds_only_roomy_nodes(replay, entry->lane->shape);
}

/* Booking other nodes leaves the best one best, unless it was chosen for its neighbours. */
static inline bool stakes_only_its_choice(const Shape *shape)
{
    return shape->demand.is_one_node && !(shape->request->flags & ASK_CONTIGUOUS);
}

/*
 * Lists the nodes for a job that has just been given a placement, behind so many jobs that have not
 * booked, at least one. False if that would not pay or could change a result, and on failure.
 */
bool stake_out(Stake *stake, const Agenda *agenda, const Entry *entry, size_t unbooked);

/* Takes a draft's nodes from a list instead. None is booked within the period. False on failure. */
bool stake_copy(Stake *stake, const Agenda *agenda, const NodeList *nodes, Period period);

/* Whether one of the nodes has been booked within the period. */
bool stake_is_lost(const Stake *stake);

/* For stake_has_rival(): the answer, node by node. */
bool stake_examine(Stake *stake, const Ticket *ticket);

/* Whether the job and a blocked one ahead of it could bear on each other. In doubt, they could. */
static inline bool stake_has_rival(Stake *stake, const Ticket *ticket)
{
    if (ticket->claims_blocks) /* it needs the other nodes of its blocks idle, too */
        return true;
    const LaneBound *bound = &stake->lanes.items[ticket->lane];
    return ticket->limit <= (bound->use == stake->uses ? bound->longest : stake->longest) &&
           (stake->nodes.count != 1 || bits_has(ticket->eligible, stake->nodes.items[0])) &&
           stake_examine(stake, ticket);
}

#endif
