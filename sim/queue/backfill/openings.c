#include "sim/queue/backfill/openings.h"

bool openings_init(Openings *openings, Agenda *agenda)
{
    Arena *arena = agenda->replay->arena;
    size_t nodes = agenda->replay->cluster->nodes.count;
    openings->candidates = ARENA_NEW(arena, Candidate, nodes + SURPLUS_NODES + 1);
    openings->starts = ARENA_NEW(arena, Time, nodes);
    if (!openings->candidates || !openings->starts ||
        !VECTOR_RESERVE(arena, &openings->listed, nodes + SURPLUS_NODES))
        return false;
    openings->agenda = agenda;
    return true;
}

static size_t fewest_nodes(const Shape *shape)
{
    int64_t widest = 1;
    for (size_t i = 0; !shape->demand.is_uniform && i < shape->uses.count; i++)
        widest = max_i64(widest, shape->uses.items[i].hardware->cpus);
    return (size_t)max_i64(shape->demand.min_nodes, divide_up(shape->demand.tasks, widest));
}

/*
 * Moves `from` to the first time at which enough nodes could start: of a region, or of the cluster
 * if that is NULL. False if there is none.
 */
INLINED bool find_start(Quest *quest, const NodeBatches *region)
{
    Time last = quest->last;
    /* A node that could start sooner than the others may be booked by the time that they can. */
    do {
        quest->last = last;
        if (region)
            quest_list_among(quest, *region, quest->wanted);
        else
            quest_list(quest);
        if (quest->count < quest->wanted)
            return false;
        quest->from = quest->candidates[0].start;
    } while (!quest_start_together(quest));
    return true;
}

/* Whether the nodes found must lie in one region, and do not. */
static bool is_split(const Quest *quest)
{
    const Cluster *cluster = quest->attempt->state->cluster;
    const RegionRule *rule = &quest->attempt->shape->regions;
    for (size_t i = 1; rule->is_bound && rule->segment == 0 && i < quest->wanted; i++)
        if (region_of(rule, cluster, quest->candidates[i].node) !=
            region_of(rule, cluster, quest->candidates[0].node))
            return true;
    return false;
}

/* Goes on to the first time, up to `last`, at which any one region has enough. */
APART static bool find_start_in_a_region(Openings *openings, Time last)
{
    Quest *quest = &openings->quest;
    const Cluster *cluster = quest->attempt->state->cluster;
    const RegionRule *rule = &quest->attempt->shape->regions;
    Time from = quest->from;
    Time best = NEVER;
    for (uint32_t unit = 0; unit < cluster->topology.units.count; unit += rule->blocks) {
        NodeBatches region = region_from_unit(rule, cluster, unit);
        quest->from = from;
        quest->last = min_i64(last, best);
        if (!find_start(quest, &region))
            continue;
        if (quest->from < best)
            openings->regions.count = 0;
        best = quest->from;
        openings->regions.items[openings->regions.count++] = region;
        if (best == from && openings->regions.count * quest->wanted > quest->wanted + SURPLUS_NODES)
            break; /* none could be sooner, and these are too many to list */
    }
    quest->from = best;
    return best != NEVER;
}

/* Whether more nodes than are wanted could start at the time found. */
static bool has_tie(const Quest *quest)
{
    return quest->count > quest->wanted && quest->candidates[quest->wanted].start == quest->from;
}

static bool is_only_choice(const Quest *quest)
{
    const State *state = quest->attempt->state;
    const Shape *shape = quest->attempt->shape;
    if (!shape->has_plain_room || !shape->demand.is_uniform || state->short_nodes > 0 ||
        state->claims > 0 || has_tie(quest))
        return false;
    for (size_t i = 0; i < quest->wanted; i++)
        if (!agenda_is_evident(quest->agenda, quest->candidates[i].node))
            return false;
    return true;
}

static bool begin_quest(Openings *openings, const Entry *entry, Time from, Time last)
{
    const Agenda *agenda = openings->agenda;
    const Attempt *attempt = &openings->attempt;
    openings->attempt =
        placer_attempt(&agenda->replay->placer, entry, &agenda->replay->state, NULL);
    size_t wanted = fewest_nodes(attempt->shape);
    Column *column = column_of_room(&openings->rooms, agenda, entry);
    const Column *amount =
        attempt->memory > 0 ? column_of_amount(&openings->amounts, agenda, attempt) : column;
    if (!column || !amount)
        return false;
    openings->regions.count = 0;
    /* With any field left out, gcc would first clear them all, which is slow. */
    openings->quest =
        (Quest){.agenda = agenda,
                .column = column,
                .amount = amount,
                .needs_more_cpus = attempt->shape->most_node_millicpus > column->key.amount,
                .attempt = attempt,
                .reservation = reservation_of(agenda->replay->cluster, attempt->shape),
                .limit = min_i64(entry->limit, ENDLESS),
                .wanted = wanted,
                .from = reservations_next_start(agenda->replay, attempt->shape, from),
                .last = last,
                .candidates = openings->candidates,
                .count = 0,
                .starts = openings->starts};
    return true;
}

bool openings_find(Openings *openings, const Entry *entry, Time from, Time last, Opening *opening)
{
    const Replay *replay = openings->agenda->replay;
    const Shape *shape = entry->lane->shape;
    Quest *quest = &openings->quest;
    *opening = (Opening){.start = NEVER};
    if (!begin_quest(openings, entry, from, last))
        return false;
    if (!find_start(quest, NULL))
        return true;
    bool is_by_region = is_split(quest);
    if (is_by_region &&
        !VECTOR_RESERVE(replay->arena, &openings->regions, replay->cluster->topology.units.count))
        return false;
    if ((!is_by_region || find_start_in_a_region(openings, last)) &&
        reservations_allow_start(replay, shape, quest->from))
        *opening = (Opening){quest->from, !is_by_region && is_only_choice(quest)};
    return true;
}

/* Appends the first candidates to the list. False if that would make it `too_long`. */
static bool list_candidates(Openings *openings, size_t count, size_t too_long)
{
    NodeList *nodes = &openings->listed;
    if (nodes->count + count >= too_long)
        return false;
    for (size_t i = 0; i < count; i++)
        nodes->items[nodes->count++] = openings->quest.candidates[i].node;
    return true;
}

/* Lists the nodes of the regions found, or else of the cluster. False if they are too many. */
static bool list_options(Openings *openings)
{
    Quest *quest = &openings->quest;
    size_t too_long = quest->wanted + SURPLUS_NODES;
    if (openings->regions.count == 0 && !has_tie(quest))
        return list_candidates(openings, quest->wanted, too_long);
    quest->wanted = too_long;
    quest->last = quest->from;
    if (openings->regions.count == 0) {
        quest_list(quest);
        return list_candidates(openings, quest->count, too_long);
    }
    for (size_t i = 0; i < openings->regions.count; i++) {
        quest_list_among(quest, openings->regions.items[i], 0);
        if (!list_candidates(openings, quest->count, too_long))
            return false;
    }
    return true;
}

const NodeList *openings_list(Openings *openings)
{
    openings->listed.count = 0;
    if (!list_options(openings))
        openings->listed.count = 0;
    return &openings->listed;
}
