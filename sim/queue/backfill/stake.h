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

/* Zeroed, it is ready. */
typedef struct {
    const Agenda *agenda;
    NodeList nodes;
    Period period;
    Time longest;              /* that fits a gap at stake; NEVER if no booking follows one */
    VECTOR(Time) lane_longest; /* by lane: no job with a longer limit is a rival */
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

/* Takes the nodes from a list instead. None is booked within the period. False on failure. */
bool stake_copy(Stake *stake, const Agenda *agenda, const NodeList *nodes, Period period);

/* For stake_has_rival(): the answer, node by node. */
bool stake_examine(Stake *stake, const Ticket *ticket);

/* Whether the job and a blocked one ahead of it could bear on each other. In doubt, they could. */
static inline bool stake_has_rival(Stake *stake, const Ticket *ticket)
{
    return ticket->limit <= stake->lane_longest.items[ticket->lane] && stake_examine(stake, ticket);
}

#endif
