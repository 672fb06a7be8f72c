#include "sim/queue/backfill/stake.h"

/* Watching so many nodes costs less than a booking does. */
enum { NODES_PER_BOOKING = 4 };

/* The gap in a node's bookings that holds the period. It begins too late if there is none. */
static Period gap_on(const Stake *stake, uint32_t node)
{
    return page_gap_until(&stake->agenda->pages[node], stake->period.end);
}

/* The longest limit with which a job that has room `from` a time on could book a gap in time. */
INLINED Time longest_in(const Stake *stake, Period gap, Time from)
{
    from = max_i64(max_i64(from, gap.start), stake->agenda->replay->now);
    if (from > stake->last_start)
        return -1;
    return gap.end - from >= ENDLESS ? NEVER : gap.end - from;
}

static bool begin(Stake *stake, const Agenda *agenda, Period period, size_t most_nodes)
{
    Replay *replay = agenda->replay;
    stake->agenda = agenda;
    stake->period = period;
    stake->last_start = period.end - 1;
    stake->nodes.count = 0;
    stake->uses++;
    while (stake->lanes.count < replay->waiting.lanes.count)
        if (!replay_require(replay, VECTOR_PUSH(replay->arena, &stake->lanes, (LaneBound){0})))
            return false;
    return replay_require(replay, VECTOR_RESERVE(replay->arena, &stake->nodes, most_nodes));
}

static void bound_limits(Stake *stake)
{
    stake->longest = -1;
    for (size_t i = 0; i < stake->nodes.count; i++)
        stake->longest =
            max_i64(stake->longest, longest_in(stake, gap_on(stake, stake->nodes.items[i]), 0));
}

/* False if there are more than `most`. */
static bool list_roomy_nodes(Stake *stake, const Entry *entry, size_t most)
{
    Replay *replay = stake->agenda->replay;
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, NULL);
    Walk *walk = &replay->placer.search.plan.walk;
    walk_start(walk, &attempt, attempt.shape->eligible, WALK_IN_NODE_ORDER);
    for (uint32_t node; (node = walk_next(walk)) != NONE;) {
        if (gap_on(stake, node).start > replay->now || !room_measure(&attempt, node, &(Room){0}))
            continue;
        if (stake->nodes.count == most)
            return false;
        stake->nodes.items[stake->nodes.count++] = node;
    }
    return true;
}

bool stake_out(Stake *stake, const Agenda *agenda, const Entry *entry, size_t unbooked)
{
    const Replay *replay = agenda->replay;
    size_t most = NODES_PER_BOOKING * unbooked;
    Period run = {replay->now, deadline_of(replay->now, entry->limit)};
    if (!can_have_stake(replay, entry) || !begin(stake, agenda, run, most))
        return false;
    /* A draft has no such bound, since the window moves on while the plan is kept. */
    stake->last_start =
        min_i64(stake->last_start, replay->now + replay->setup.policy.backfill_window);
    if (stakes_only_its_choice(entry->lane->shape))
        stake->nodes.items[stake->nodes.count++] = placement_share(&entry->job->placement, 0)->node;
    else if (!list_roomy_nodes(stake, entry, most))
        return false;
    bound_limits(stake);
    return true;
}

bool stake_copy(Stake *stake, const Agenda *agenda, const NodeList *nodes, Period period)
{
    if (!begin(stake, agenda, period, nodes->count))
        return false;
    for (size_t i = 0; i < nodes->count; i++)
        stake->nodes.items[stake->nodes.count++] = nodes->items[i];
    bound_limits(stake);
    return true;
}

bool stake_is_lost(const Stake *stake)
{
    for (size_t i = 0; i < stake->nodes.count; i++)
        if (gap_on(stake, stake->nodes.items[i]).start > stake->period.start)
            return true;
    return false;
}

bool stake_examine(Stake *stake, const Ticket *ticket)
{
    const Agenda *agenda = stake->agenda;
    const Replay *replay = agenda->replay;
    Attempt attempt = placer_attempt(&replay->placer, ticket->entry, &replay->state, NULL);
    Time longest = -1;
    for (size_t i = 0; i < stake->nodes.count; i++) {
        uint32_t node = stake->nodes.items[i];
        Period gap = gap_on(stake, node);
        if (gap.start > stake->period.start || !bits_has(ticket->eligible, node))
            continue;
        Time has_room =
            agenda_find_room(agenda, attempt.shape, millicpus_needed_on(&attempt, node), node);
        Time with_room = longest_in(stake, gap, has_room);
        longest = max_i64(longest, with_room);
        if (with_room < ticket->limit)
            continue;
        Time has_memory = agenda_find_memory(agenda, memory_needed_on(&attempt, node), node);
        if (longest_in(stake, gap, has_memory) >= ticket->limit)
            return true;
    }
    stake->lanes.items[ticket->lane] = (LaneBound){longest, stake->uses};
    return false;
}
