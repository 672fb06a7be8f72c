#include "sim/queue/backfill/stake.h"

/* Watching so many nodes costs less than a booking does. */
enum { NODES_PER_BOOKING = 4 };

/*
 * Whether an allocator goes by nothing but the job and the nodes with room for it, and for a job of
 * one node ranks each by itself. One that is not built in may look at anything.
 */
static bool is_nearsighted(const chunksim_allocator *allocator)
{
    size_t i = 0;
    while (chunksim_built_in_allocator(i) && chunksim_built_in_allocator(i) != allocator)
        i++;
    return chunksim_built_in_allocator(i) && !allocator->job_started;
}

/* Where regions interleave, even nodes without room decide the order in which they are tried. */
bool minds_only_roomy_nodes(const Replay *replay, const Shape *shape)
{
    return (!shape->regions.is_bound || replay->cluster->topology.is_in_node_order) &&
           is_nearsighted(replay->placer.allocator);
}

static bool can_have_stake(const Replay *replay, const Entry *entry)
{
    return keeps_to_itself(replay, entry) && minds_only_roomy_nodes(replay, entry->lane->shape);
}

static Time booked_from(const Stake *stake, uint32_t node)
{
    return page_booked_from(&stake->agenda->pages[node]);
}

bool stake_out(Stake *stake, const Agenda *agenda, const Entry *entry, size_t unbooked)
{
    Replay *replay = agenda->replay;
    const Waiting *waiting = &replay->waiting;
    size_t most = NODES_PER_BOOKING * unbooked;
    if (!can_have_stake(replay, entry) ||
        !replay_require(replay,
                        VECTOR_RESERVE(replay->arena, &stake->nodes, most) &&
                            VECTOR_RESERVE(replay->arena, &stake->longest, waiting->lanes.count)))
        return false;
    stake->agenda = agenda;
    stake->deadline = deadline_of(replay->now, entry->limit);
    stake->nodes.count = 0;
    for (size_t i = 0; i < waiting->busy.count; i++)
        stake->longest.items[waiting->busy.items[i]->number] = NEVER;
    /* Booking other nodes leaves the best one best, unless it was chosen for its neighbours. */
    const Shape *shape = entry->lane->shape;
    if (shape->demand.is_one_node && !(shape->request->flags & ASK_CONTIGUOUS)) {
        stake->nodes.items[stake->nodes.count++] = placement_share(&entry->job->placement, 0)->node;
        return true;
    }

    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL);
    Walk *walk = &replay->placer.search.plan.walk;
    walk_start(walk, &attempt, shape->eligible, WALK_IN_NODE_ORDER);
    for (uint32_t node; (node = walk_next(walk)) != NONE;) {
        if (booked_from(stake, node) < stake->deadline || !room_measure(&attempt, node, &(Room){0}))
            continue;
        if (stake->nodes.count == most)
            return false;
        stake->nodes.items[stake->nodes.count++] = node;
    }
    return true;
}

/* The longest limit with which a job that has room `from` a time on could book a node in time. */
INLINED Time longest_from(const Stake *stake, uint32_t node, Time from)
{
    const Replay *replay = stake->agenda->replay;
    Time until = booked_from(stake, node);
    from = max_i64(from, replay->now);
    if (from >= stake->deadline || from - replay->now > replay->setup.policy.backfill_window)
        return -1;
    return until - from >= ENDLESS ? NEVER : until - from;
}

bool stake_examine(Stake *stake, const Ticket *ticket)
{
    const Agenda *agenda = stake->agenda;
    const Replay *replay = agenda->replay;
    Attempt attempt = placer_attempt(&replay->placer, ticket->entry, &replay->state, NULL);
    if (attempt.shape->claims_blocks) /* it needs the other nodes of its blocks idle, too */
        return true;
    Time longest = -1;
    for (size_t i = 0; i < stake->nodes.count; i++) {
        uint32_t node = stake->nodes.items[i];
        if (booked_from(stake, node) < stake->deadline)
            continue;
        Time gap = longest_from(stake, node, agenda_find_room(agenda, attempt.shape, node));
        longest = max_i64(longest, gap);
        if (gap < ticket->limit)
            continue;
        Time has_memory = agenda_find_memory(agenda, memory_needed_on(&attempt, node), node);
        if (longest_from(stake, node, has_memory) >= ticket->limit)
            return true;
    }
    stake->longest.items[ticket->lane] = longest;
    return false;
}
