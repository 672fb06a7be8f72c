#include "sim/queue/backfill/bookings.h"

#include "sim/queue/backfill/stake.h"

/* Trying one time costs about as much as putting so many nodes on an agenda. */
enum { NODES_PER_TRY = 256 };

/* A job of several nodes first consults so many of the last bookings, which may spare a search. */
enum { RECENT_BOOKINGS = 8 };

void bookings_job_stopping(void *self, Replay *replay, Job *job)
{
    Bookings *bookings = self;
    outlook_job_stopping(&bookings->outlook, replay, job);
    if (bookings->openings.agenda && outlook_has_filed(job))
        agenda_remove_job(bookings->openings.agenda, job);
}

void bookings_node_changed(void *self, Replay *replay, uint32_t node)
{
    Bookings *bookings = self;
    outlook_node_changed(&bookings->outlook, replay, node);
    if (bookings->openings.agenda)
        agenda_touch_node(bookings->openings.agenda, node);
}

void bookings_clear(Bookings *bookings)
{
    if (bookings->openings.agenda)
        agenda_clear_bookings(bookings->openings.agenda);
    bookings->made.count = bookings->nodes.count = bookings->batches.count = 0;
    bookings->firm_until = NEVER;
    bookings->has_chosen = false;
}

void bookings_note_start(Bookings *bookings, const Replay *replay, const Entry *started)
{
    if (bookings->has_chosen || !keeps_to_itself(replay, started))
        bookings->firm_until = replay->now;
}

const Word *bookings_during(Bookings *bookings, const Replay *replay, Period period,
                            const Job *except)
{
    bool has_any = false;
    for (size_t number = 0; number < bookings->made.count; number++) {
        const Booking *booking = &bookings->made.items[number];
        if (booking->start >= period.end || booking->end <= period.start || booking->job == except)
            continue;
        if (!has_any)
            bits_clear(bookings->barred, replay->cluster->node_words);
        has_any = true;
        batches_mark(&bookings->batches, booking->first_batch, booking->end_batch,
                     bookings->barred);
    }
    return has_any ? bookings->barred : NULL;
}

/* The next time at which a job ends, a booking ends, or a reservation begins or ends. */
static Time next_chance(const Bookings *bookings, const Replay *replay, Time after)
{
    Time next = outlook_next_deadline(&bookings->outlook, after);
    for (size_t i = 0; i < bookings->made.count; i++)
        if (bookings->made.items[i].end > after)
            next = min_i64(next, bookings->made.items[i].end);
    for (size_t i = 0; i < replay->reservations.live.count; i++) {
        const Reservation *reservation = replay->reservations.live.items[i];
        if (reservation->end > after)
            next =
                min_i64(next, reservation->start > after ? reservation->start : reservation->end);
    }
    return next;
}

/* If the job fits, its nodes are in the search's plan. */
static bool fits_at(Bookings *bookings, Replay *replay, const Entry *entry, Time start)
{
    if (!bookings->forecast)
        bookings->forecast =
            outlook_add_forecast(&bookings->outlook, replay, FORECAST_OF_NODES, NULL);
    if (!replay_require(replay, bookings->forecast != NULL))
        return false;
    bookings->times_tried++;
    forecast_move(bookings->forecast, &bookings->outlook, start);
    Attempt attempt = placer_attempt(&replay->placer, entry, &bookings->forecast->state, NULL);
    if (!reservations_allow_start(replay, attempt.shape, start) || !walk_could_succeed(&attempt))
        return false;
    const Word *booked =
        bookings_during(bookings, replay, (Period){start, deadline_of(start, entry->limit)}, NULL);
    attempt.barred = reservations_barring(replay, attempt.shape, start, entry->limit, booked);
    return placer_try(replay, entry, &attempt, start);
}

/*
 * Room only shrinks in a pass, so a job starts no sooner than a like one that asked no more. Looks
 * at no more than `most` of the last bookings, and only until the result lies beyond the period.
 */
INLINED Time soonest_start(const Bookings *bookings, const Entry *entry, Period period, size_t most)
{
    for (size_t i = bookings->made.count; period.start <= period.end && most-- > 0 && i-- > 0;) {
        const Booking *booking = &bookings->made.items[i];
        bool is_like = (booking->lane == entry->lane) & (booking->memory <= entry->memory) &
                       (booking->end <= deadline_of(booking->start, entry->limit));
        period.start = max_i64(period.start, is_like ? booking->start : 0);
    }
    return period.start;
}

static bool put_on_agenda(Bookings *bookings, const Booking *booking)
{
    for (size_t i = booking->first_node; i < booking->end_node; i++)
        if (!agenda_book(bookings->openings.agenda, bookings->nodes.items[i], booking->start,
                         booking->end))
            return false;
    return true;
}

static bool start_agenda(Bookings *bookings, Replay *replay)
{
    Agenda *agenda = agenda_new(replay, &bookings->outlook);
    bool is_sound = agenda && openings_init(&bookings->openings, agenda);
    for (size_t i = 0; is_sound && i < bookings->made.count; i++)
        is_sound = put_on_agenda(bookings, &bookings->made.items[i]);
    return is_sound;
}

const Agenda *bookings_agenda(Bookings *bookings, Replay *replay)
{
    Agenda *agenda = bookings->openings.agenda;
    for (const Job *job; (job = outlook_file_job(&bookings->outlook));)
        replay_require(replay, !agenda || agenda_add_job(agenda, job));
    replay_require(replay, !agenda || agenda_follow_reservations(agenda));
    return agenda;
}

/* Passes over the times at which the job cannot fit, once trying has cost as much as an agenda. */
INLINED Opening next_opening(Bookings *bookings, Replay *replay, const Entry *entry, Time from,
                             Time last)
{
    Opening opening = {.start = from};
    if (from <= last && !replay->cluster->takes_no_shortcuts &&
        bookings->times_tried >= cluster_node_count(replay->cluster) / NODES_PER_TRY)
        replay_require(replay, (bookings->openings.agenda || start_agenda(bookings, replay)) &&
                                   openings_find(&bookings->openings, entry, from, last, &opening));
    return opening;
}

static void add_nodes_of_plan(Bookings *bookings, Replay *replay)
{
    const Plan *plan = &replay->placer.search.plan;
    NodeList *nodes = &bookings->nodes;
    if (!replay_require(replay, VECTOR_RESERVE(replay->arena, nodes, nodes->count + plan->count)))
        return;
    plan_copy_nodes(plan, nodes->items + nodes->count);
    nodes->count += plan->count;
}

/* Asks the allocator from an opening on. Appends the nodes, and returns the start. */
static Time try_openings(Bookings *bookings, Replay *replay, const Entry *entry, Opening opening,
                         Time last)
{
    Openings *openings = &bookings->openings;
    Time soonest = -1; /* by all the bookings, which a first glimpse mostly spares going through */
    while (opening.start <= last && !replay->has_failed) {
        const NodeList *few = openings->agenda ? glimpse_nodes(openings, entry) : NULL;
        if (few && glimpse_fits(&bookings->glimpse, openings->agenda, entry, few, opening.start))
            break;
        if (soonest < 0)
            soonest = soonest_start(bookings, entry, (Period){opening.start, last}, SIZE_MAX);
        bool is_early = soonest > opening.start;
        if (!is_early && !few && fits_at(bookings, replay, entry, opening.start))
            break;
        opening =
            next_opening(bookings, replay, entry,
                         is_early ? soonest : next_chance(bookings, replay, opening.start), last);
    }
    if (opening.start <= last && !replay->has_failed)
        add_nodes_of_plan(bookings, replay);
    return opening.start;
}

/* Appends the job's nodes, and returns its opening; that is after `last`, if it has none. */
static Opening find_nodes(Bookings *bookings, Replay *replay, const Entry *entry, Time last)
{
    bool is_narrow = entry->lane->shape->demand.is_one_node;
    size_t recent = is_narrow || replay->cluster->takes_no_shortcuts ? 0 : RECENT_BOOKINGS;
    Time from = soonest_start(bookings, entry, (Period){replay->now, last}, recent);
    Opening opening = next_opening(bookings, replay, entry, from, last);
    if (!replay->placer.is_complete || !opening.is_sure)
        return (Opening){.start = try_openings(bookings, replay, entry, opening, last)};
    const NodeList *only = openings_list(&bookings->openings);
    for (size_t i = 0; i < only->count; i++)
        replay_require(replay, VECTOR_PUSH(replay->arena, &bookings->nodes, only->items[i]));
    return opening;
}

/* The window moves with the clock, so a job that has no room within it may soon have. */
void bookings_limit_firmness(Bookings *bookings, const Replay *replay, Time start, bool had_choice)
{
    bookings->firm_until = min_i64(bookings->firm_until, start != NEVER ? start : replay->now);
    bookings->has_chosen |= had_choice;
}

bool bookings_draft(Bookings *bookings, Replay *replay, const Entry *entry, Time deadline,
                    Draft *draft)
{
    if (!bookings->barred)
        bookings->barred = cluster_node_set(replay->cluster, replay->arena, NULL);
    bookings_agenda(bookings, replay);
    if (!replay_require(replay, bookings->barred != NULL))
        return false;
    Time last = min_i64(replay->now + replay->setup.policy.backfill_window, deadline - 1);
    size_t first_node = bookings->nodes.count;
    Opening opening = find_nodes(bookings, replay, entry, last);
    Time start = min_i64(opening.start, last + 1);
    draft->booking = (Booking){.start = start,
                               .end = deadline_of(start, entry->limit),
                               .first_node = first_node,
                               .end_node = bookings->nodes.count,
                               .job = entry->job,
                               .lane = entry->lane,
                               .memory = entry->memory};
    draft->had_choice = !opening.is_sure;
    if (start < deadline)
        bookings_limit_firmness(bookings, replay,
                                bookings->nodes.count > first_node ? start : NEVER,
                                draft->had_choice);
    return !replay->has_failed;
}

bool bookings_list_options(Bookings *bookings, Replay *replay, const Entry *entry,
                           const Draft *draft, NodeList *options)
{
    const Booking *booking = &draft->booking;
    *options = (NodeList){.count = booking->end_node - booking->first_node};
    if (options->count == 0)
        return true;
    options->items = &bookings->nodes.items[booking->first_node];
    if (!draft->had_choice || stakes_only_its_choice(entry->lane->shape))
        return true;
    Opening again;
    bool is_found =
        openings_find(&bookings->openings, entry, booking->start, booking->start, &again);
    if (!replay_require(replay, is_found) || again.start != booking->start)
        return false;
    *options = *openings_list(&bookings->openings);
    return options->count > 0;
}

bool bookings_confirm(Bookings *bookings, Replay *replay, const Draft *draft)
{
    Booking booking = draft->booking;
    booking.first_batch = bookings->batches.count;
    bool is_listed = batches_add_list(&bookings->batches, replay->arena, &bookings->nodes,
                                      booking.first_node, booking.end_node);
    booking.end_batch = bookings->batches.count;
    return replay_require(
        replay, is_listed && VECTOR_PUSH(replay->arena, &bookings->made, booking) &&
                    (!bookings->openings.agenda || put_on_agenda(bookings, &draft->booking)));
}
