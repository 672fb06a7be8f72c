#include "sim/metrics/inquest.h"

#include "model/base/hints.h"
#include "model/supply.h"

/* A job with a placement may still wait, for another line's sake or by its allocator's choice. */
static bool has_placement(Replay *replay, const Attempt *attempt)
{
    if (replay->waiting.lines.count == 1 && replay->placer.is_complete)
        return false;
    return search_nodes(&replay->placer.search, attempt, &FIRST_CHOOSER) == FIT_FOUND;
}

static void drop_node(void *self, Replay *replay, uint32_t node)
{
    stocktakes_drop_node(self, &replay->state, node);
}

static void drop_nodes_of_job(void *self, Replay *replay, Job *job)
{
    FOR_EACH_SHARE (share, &job->placement)
        drop_node(self, replay, share->node);
}

static const Observer NODE_CHANGES = {
    .at = {[JOB_STARTING] = drop_nodes_of_job, [JOB_STOPPING] = drop_nodes_of_job},
    .node_changing = drop_node,
};

static Supply weigh(Inquest *inquest, Replay *replay, const Attempt *attempt)
{
    Supply supply = supply_weigh(attempt, &inquest->stocktakes);
    if (UNLIKELY(inquest->stocktakes.made > 0) && !inquest->is_observing)
        inquest->is_observing =
            replay_require(replay, replay_observe(replay, &NODE_CHANGES, &inquest->stocktakes));
    replay_require(replay, supply != SUPPLY_UNKNOWN);
    return supply;
}

Cause inquest_find_cause(Inquest *inquest, Replay *replay, const Entry *head)
{
    const Shape *shape = head->lane->shape;
    if (!reservations_allow_start(replay, shape, replay->now))
        return CAUSE_UNAVAILABLE;
    Attempt attempt =
        placer_attempt(&replay->placer, head, &replay->state,
                       reservations_barring(replay, shape, replay->now, head->limit, NULL));
    Supply supply = weigh(inquest, replay, &attempt);
    if (supply == SUPPLY_UNAVAILABLE)
        return CAUSE_UNAVAILABLE;
    return supply == SUPPLY_ENOUGH && !has_placement(replay, &attempt) ? CAUSE_FRAGMENTATION
                                                                       : CAUSE_CAPACITY;
}
