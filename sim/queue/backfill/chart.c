#include "sim/queue/backfill/chart.h"

#include <string.h>

#include "sim/queue/serving.h"

/* Drawing costs by the running jobs. It pays up to so many for each node of the widest to wait. */
enum { MOST_RUNNING_PER_NODE = 16 };

/* Each booking is held against all the others, so a pass must not look at too many jobs. */
enum { MOST_DEPTH = 2000 };

static uint32_t need_of(const Lane *lane)
{
    return (uint32_t)(lane->shape->least_millicpus / MILLI);
}

bool chart_suits(const Replay *replay, const Outlook *outlook)
{
    if (!serving_goes_by_cpus(replay) || !replay->placer.is_nearsighted ||
        replay->cluster->total_cpus != cluster_node_count(replay->cluster) ||
        replay->setup.policy.backfill_depth > MOST_DEPTH)
        return false;
    size_t widest = 0;
    for (size_t i = 0; i < replay->waiting.busy.count; i++) {
        const Lane *lane = replay->waiting.busy.items[i];
        if (lane->entries.least.limit == 0) /* such a job has no spell to claim */
            return false;
        widest = max_u64(widest, need_of(lane));
    }
    return outlook->running.count + outlook->unfiled.count <= MOST_RUNNING_PER_NODE * widest;
}

/* Moves `running` forward or back in time. */
static void release_up_to(Chart *chart, uint32_t released)
{
    const NodeBatch *batches = chart->batches.items;
    const uint32_t end = max_u32(chart->released, released);
    for (uint32_t i = min_u32(chart->released, released); i < end; i++)
        chart->running[batches[i].word] ^= batches[i].bits;
    chart->released = released;
}

bool chart_draw(Chart *chart, Replay *replay, const Outlook *outlook)
{
    const Cluster *cluster = replay->cluster;
    if (!chart->barred) {
        chart->running = cluster_node_set(cluster, replay->arena, NULL);
        chart->barred = cluster_node_set(cluster, replay->arena, NULL);
    }
    if (!chart->running || !chart->barred ||
        !VECTOR_RESERVE(replay->arena, &chart->spells, outlook->running.count + 1))
        return false;
    int64_t idle = cluster->total_cpus - outlook->running_millicpus / MILLI;
    Spell *spell = chart->spells.items;
    *spell = (Spell){.start = replay->now, .room = (uint32_t)idle};
    for (const TreeNode *node = outlook->running.end[BEFORE]; node; node = node->next[AFTER]) {
        const Placement *placement = &outlook_job(node)->placement;
        if (!batches_add_placement(&chart->batches, replay->arena, placement))
            return false;
        uint32_t room = spell->room + placement->count;
        spell += node->key.major > spell->start;
        *spell = (Spell){node->key.major, room, (uint32_t)chart->batches.count};
    }
    chart->spells.count = (size_t)(spell + 1 - chart->spells.items);
    bits_clear(chart->running, cluster->node_words);
    chart->released = spell->released;
    return true;
}

static bool begins_before(const Chart *chart, size_t place, Time time)
{
    return place < chart->spells.count && chart->spells.items[place].start < time;
}

/* The first spell, from `from` on, that begins too late for a job or has too few nodes for it. */
static size_t end_of_room(const Chart *chart, size_t from, Time deadline, uint32_t need)
{
    while (begins_before(chart, from, deadline) && chart->spells.items[from].room >= need)
        from++;
    return from;
}

/* Bars the nodes that are taken at any time from a spell's start on, and counts the others. */
static uint32_t bar_taken(Chart *chart, const Cluster *cluster, const Spell *spell, Time deadline)
{
    release_up_to(chart, spell->released);
    Word *barred = chart->barred;
    bits_copy(barred, chart->running, cluster->node_words);
    const Time start = spell->start;
    for (size_t i = 0, count = chart->claims.count; i < count; i++) {
        const Claim *claim = &chart->claims.items[i];
        if ((claim->start < deadline) & (claim->end > start))
            batches_mark(&chart->batches, claim->first_batch, claim->end_batch, barred);
    }
    chart->unbarred = cluster_node_count(cluster) - bits_count(barred, cluster->node_words);
    return chart->unbarred;
}

/* Adds a claim to so many nodes, which begins with a spell. False when memory runs out. */
static bool add_claim(Chart *chart, Arena *arena, size_t place, const Claim *claim, uint32_t count)
{
    if (!VECTOR_RESERVE(arena, &chart->spells, chart->spells.count + 1))
        return false;
    Spell *spells = chart->spells.items;
    for (; begins_before(chart, place, claim->end); place++)
        spells[place].room -= count;
    if (!begins_before(chart, place, claim->end + 1)) {
        memmove(&spells[place + 1], &spells[place],
                (chart->spells.count++ - place) * sizeof *spells);
        spells[place] =
            (Spell){claim->end, spells[place - 1].room + count, spells[place - 1].released};
    }
    return VECTOR_PUSH(arena, &chart->claims, *claim);
}

/* The first spell from the job's floor on, and before a time, in which it could start. Or NULL. */
static const Spell *sweep(Chart *chart, const Replay *replay, const Floor *job, Time before)
{
    size_t first = 0;
    while (begins_before(chart, first, job->start))
        first++;
    for (size_t end = first; begins_before(chart, first, before); first++) {
        const Spell *spell = &chart->spells.items[first];
        Time deadline = deadline_of(max_i64(spell->start, replay->now), job->limit);
        end = end_of_room(chart, max_u64(first, end), deadline, job->need);
        if (begins_before(chart, end, deadline))
            first = end;
        else if (bar_taken(chart, replay->cluster, spell, deadline) >= job->need)
            return spell;
    }
    return NULL;
}

/* The same within the window, which leaves `barred` for it. NULL on failure too. */
static const Spell *find_start(Chart *chart, Replay *replay, const Entry *entry, Time before)
{
    before = min_i64(before, replay->now + replay->setup.policy.backfill_window + 1);
    Floor job = {.need = need_of(entry->lane), .limit = entry->limit};
    Time known = job.start = floors_under(&chart->floors, &job);
    if (known >= before)
        return NULL;
    const Spell *spell = sweep(chart, replay, &job, before);
    job.start = spell ? spell->start : before;
    if (job.start > known &&
        !replay_require(replay, floors_add(&chart->floors, replay->arena, &job)))
        return NULL;
    return spell;
}

bool chart_has_room_before(Chart *chart, Replay *replay, const Entry *entry, Time before)
{
    return find_start(chart, replay, entry, before) != NULL;
}

/* With all that is taken barred, the empty cluster stands for the cluster at that time. */
static bool choose_nodes(Chart *chart, Replay *replay, const Entry *entry, Claim *claim)
{
    Attempt attempt =
        placer_attempt(&replay->placer, entry, &replay->admission.empty, chart->barred);
    claim->first_batch = (uint32_t)chart->batches.count;
    bool is_chosen = placer_try(replay, entry, &attempt, claim->start) &&
                     batches_add_plan(&chart->batches, replay->arena, &replay->placer.search.plan);
    claim->end_batch = (uint32_t)chart->batches.count;
    return is_chosen;
}

Claim chart_book(Chart *chart, Replay *replay, const Entry *entry)
{
    const Spell *spell = find_start(chart, replay, entry, NEVER);
    if (!spell)
        return (Claim){.start = NEVER};
    Claim claim = {.start = spell->start,
                   .end = deadline_of(spell->start, entry->limit),
                   .had_choice = chart->unbarred > need_of(entry->lane)};
    replay_require(replay,
                   choose_nodes(chart, replay, entry, &claim) &&
                       add_claim(chart, replay->arena, (size_t)(spell - chart->spells.items),
                                 &claim, replay->placer.search.plan.count));
    return claim;
}

bool chart_add_job(Chart *chart, Arena *arena, const Job *job)
{
    Claim claim = {.start = job->start,
                   .end = deadline_of(job->start, job->time_limit),
                   .first_batch = (uint32_t)chart->batches.count};
    if (!batches_add_placement(&chart->batches, arena, &job->placement))
        return false;
    claim.end_batch = (uint32_t)chart->batches.count;
    return add_claim(chart, arena, 0, &claim, job->placement.count);
}
