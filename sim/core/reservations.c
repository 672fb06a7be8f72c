#include "sim/core/reservations.h"

#include "model/base/hints.h"
#include "sim/core/replay.h"

static void bring_to_life(Replay *replay, uint32_t number)
{
    Reservations *reservations = &replay->reservations;
    const Reservation *added = &replay->cluster->reservations.items[number];
    const Reservation **place = &reservations->live.items[reservations->live.count++];
    for (; place > reservations->live.items && place[-1]->start > added->start; place--)
        *place = place[-1];
    *place = added;
    reservations->exists[number] = true;
}

static void note_if_drawn_in_too_late(void *unused, Replay *replay, Job *job)
{
    const Reservation *own = reservation_of(replay->cluster, job->shape);
    if (own && job->shape->is_drawn_in && !(own->flags & RESERVE_FLEX) &&
        time_after(replay->now, job->time_limit) > own->end)
        replay_require(replay, NOTE(replay, NOWHERE,
                                    "reservation '%s' drew in a job whose limit outlasts it, "
                                    "which Slurm would not do",
                                    own->name));
}

bool reservations_init(Replay *replay)
{
    const Cluster *cluster = replay->cluster;
    Reservations *reservations = &replay->reservations;
    reservations->exists = ARENA_NEW(replay->arena, bool, cluster->reservations.count);
    reservations->barred = cluster_node_set(cluster, replay->arena, NULL);
    if (!reservations->exists || !reservations->barred ||
        !VECTOR_RESERVE(replay->arena, &reservations->live, cluster->reservations.count))
        return false;
    bool has_magnetic = false;
    for (uint32_t i = 0; i < cluster->reservations.count; i++) {
        has_magnetic |= (cluster->reservations.items[i].flags & RESERVE_MAGNETIC) != 0;
        if (!cluster->reservations.items[i].is_from_event)
            bring_to_life(replay, i);
    }
    reservations_update(replay);
    return !has_magnetic || replay_add_hook(replay, JOB_STARTING, note_if_drawn_in_too_late, NULL);
}

void reservations_update(Replay *replay)
{
    Reservations *reservations = &replay->reservations;
    reservations->next_change = reservations->next_start = NEVER;
    size_t kept = 0;
    for (size_t i = 0; i < reservations->live.count; i++) {
        const Reservation *reservation = reservations->live.items[i];
        if (reservation->end <= replay->now)
            continue;
        reservations->live.items[kept++] = reservation;
        Time start = reservation->start > replay->now ? reservation->start : NEVER;
        reservations->next_start = min_i64(reservations->next_start, start);
        reservations->next_change =
            min_i64(reservations->next_change, min_i64(start, reservation->end));
    }
    reservations->live.count = kept;
    reservations->has_future = reservations->next_start != NEVER;
    reservations->updates++;
    reservations->known_unions = 0;
    replay_note_upset(replay);
}

static bool overlaps(const Reservation *reservation, Time start, Time end)
{
    return reservation->start < end && start < reservation->end;
}

static const Reservation *find_clash(const Replay *replay, const Reservation *wanted)
{
    const Cluster *cluster = replay->cluster;
    for (uint32_t i = 0; i < cluster->reservations.count; i++) {
        const Reservation *other = &cluster->reservations.items[i];
        if (reservation_takes_jobs(replay, i) &&
            !((wanted->flags | other->flags) & (RESERVE_MAINT | RESERVE_OVERLAP)) &&
            overlaps(other, wanted->start, wanted->end) &&
            bits_overlap(other->nodes, wanted->nodes, cluster->node_words))
            return other;
    }
    return NULL;
}

static const Job *find_job_in_the_way(const Replay *replay, const Reservation *wanted)
{
    for (const Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_RUNNING));)
        if (time_after(job->start, job->time_limit) > wanted->start &&
            placement_touches(&job->placement, wanted->nodes))
            return job;
    return NULL;
}

void reservations_make(Replay *replay, const Event *event)
{
    const Reservation *wanted = &replay->cluster->reservations.items[event->reservation];
    const Reservation *clash = find_clash(replay, wanted);
    const Job *job =
        wanted->flags & RESERVE_IGNORE_JOBS ? NULL : find_job_in_the_way(replay, wanted);
    if (clash) {
        replay_require(replay, NOTE(replay, event->place,
                                    "reservation '%s' is refused, since it overlaps '%s'",
                                    wanted->name, clash->name));
    } else if (job) {
        replay_require(replay, NOTE(replay, event->place,
                                    "reservation '%s' is refused, since job '%s' runs on its "
                                    "nodes; the flag ignore_jobs allows that",
                                    wanted->name, job->spec.name));
    } else {
        bring_to_life(replay, event->reservation);
        reservations_update(replay);
    }
}

bool reservation_takes_jobs(const Replay *replay, uint32_t reservation)
{
    return replay->reservations.exists[reservation] &&
           replay->now < replay->cluster->reservations.items[reservation].end;
}

Time reservations_next_start(const Replay *replay, const Shape *shape, Time from)
{
    if (shape->reservation == NONE)
        return from;
    if (!replay->reservations.exists[shape->reservation])
        return NEVER;
    const Reservation *own = &replay->cluster->reservations.items[shape->reservation];
    if ((own->flags & RESERVE_FLEX) && !shape->is_drawn_in)
        return from;
    Time start = max_i64(from, own->start);
    return start < own->end ? start : NEVER;
}

/* How many of those that are live a job would last until. They are the first so many. */
static size_t count_reached(const Reservations *reservations, Time start, Time limit)
{
    size_t least = 0;
    for (size_t most = reservations->live.count; least < most;) {
        size_t middle = least + (most - least) / 2;
        if (reservation_is_reached(reservations->live.items[middle], start, limit))
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

/* Makes `unions` right for up to so many reservations. False when memory runs out. */
static bool extend_unions(Replay *replay, size_t count)
{
    Reservations *reservations = &replay->reservations;
    uint32_t words = replay->cluster->node_words;
    while (reservations->unions.count < count) {
        Word *nodes = cluster_node_set(replay->cluster, replay->arena, NULL);
        if (!replay_require(replay,
                            nodes && VECTOR_PUSH(replay->arena, &reservations->unions, nodes)))
            return false;
    }
    Word **unions = reservations->unions.items;
    for (size_t i = reservations->known_unions; i < count; reservations->known_unions = ++i) {
        bits_copy(unions[i], reservations->live.items[i]->nodes, words);
        if (i > 0)
            bits_unite(unions[i], unions[i - 1], words);
    }
    return true;
}

/* Adds nodes to those that are barred so far, which may be NULL. */
static const Word *bar(Replay *replay, const Word *barred, const Word *nodes)
{
    Word *both = replay->reservations.barred;
    if (!barred)
        return nodes;
    if (barred != both)
        bits_copy(both, barred, replay->cluster->node_words);
    bits_unite(both, nodes, replay->cluster->node_words);
    return both;
}

APART static const Word *find_barred(Replay *replay, const Shape *shape, Time start, Time limit,
                                     const Word *barred)
{
    const Cluster *cluster = replay->cluster;
    const Reservations *reservations = &replay->reservations;
    size_t reached = count_reached(reservations, start, limit);
    bool are_all_barring = shape->reservation == NONE && start < reservations->next_change;
    if (reached > 1 && are_all_barring && !cluster->takes_no_shortcuts &&
        extend_unions(replay, reached))
        return bar(replay, barred, reservations->unions.items[reached - 1]);
    for (size_t i = 0; i < reached; i++) {
        const Reservation *other = reservations->live.items[i];
        if (start < other->end && reservation_bars(other, reservation_of(cluster, shape)))
            barred = bar(replay, barred, other->nodes);
    }
    return barred;
}

const Word *reservations_barring(Replay *replay, const Shape *shape, Time start, Time limit,
                                 const Word *more)
{
    return LIKELY(replay->reservations.live.count == 0)
               ? more
               : find_barred(replay, shape, start, limit, more);
}

void reservations_note_late_boot(Replay *replay, const Job *job)
{
    const Word *barred =
        reservations_barring(replay, job->shape, job->start, job->time_limit, NULL);
    if (barred && placement_touches(&job->placement, barred))
        replay_require(replay, NOTE(replay, NOWHERE,
                                    "a job's boot let its limit reach a reservation; as in Slurm, "
                                    "no time is allowed for a boot"));
}

Time reservations_shortest_alike(const Replay *replay, const Shape *shape, Time limit)
{
    for (size_t i = count_reached(&replay->reservations, replay->now, limit); i-- > 0;) {
        const Reservation *other = replay->reservations.live.items[i];
        if (reservation_bars(other, reservation_of(replay->cluster, shape)))
            return other->start > replay->now ? other->start - replay->now + 1 : 0;
    }
    return 0;
}

Time reservations_next_reached(const Replay *replay, Time limit)
{
    const Reservations *reservations = &replay->reservations;
    size_t reached = count_reached(reservations, replay->now, limit);
    return reached < reservations->live.count ? reservations->live.items[reached]->start - limit + 1
                                              : NEVER;
}

bool reservations_are_in_reach(const Replay *replay, Time start)
{
    const Waiting *waiting = &replay->waiting;
    for (size_t i = 0; replay->reservations.has_future && i < waiting->busy.count; i++)
        if (waiting->busy.items[i]->longest_limit > replay->reservations.next_start - start)
            return true;
    return false;
}
