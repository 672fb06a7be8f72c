/* Books a job out of turn: it makes a draft, and only those who could change that go first. */
#include "sim/queue/backfill/turns.h"
#include "sim/queue/serving.h"

/* A draft costs about as much as looking at so many tickets. */
enum { TICKETS_PER_DRAFT = 64 };

/* A ticket's attempt to book out of turn. */
typedef struct {
    size_t position;
    Time deadline; /* it need not book if it could not start before this */
    size_t depth;  /* how many other jumps wait for it */
} Jump;

static bool hinders_jumps(const Replay *replay, const Entry *entry)
{
    return entry->lane->line->is_drawn_in || !can_have_stake(replay, entry);
}

/* A job that waits in several lines rules out jumps for good, so one entry is enough to ask. */
void turns_note_queued(Turns *turns, const Replay *replay, const Job *job)
{
    turns->has_had_hindrance |= hinders_jumps(replay, job->entries.items);
}

bool turns_allow_jumps(const Turns *turns, const Replay *replay)
{
    const Waiting *waiting = &replay->waiting;
    if (waiting->has_had_split_jobs || !serving_choices_last(replay) || !replay->placer.is_complete)
        return false;
    for (size_t i = 0; turns->has_had_hindrance && i < waiting->busy.count; i++)
        if (hinders_jumps(replay, lane_head(waiting->busy.items[i])))
            return false;
    return true;
}

/* Not once the plan's jumps have cost as much as booking in order up to this ticket would. */
static bool is_worthwhile(const Turns *turns, Jump jump)
{
    return jump.position > turns->booked && jump.depth < DEEPEST_JUMP &&
           turns->overhead < TICKETS_PER_DRAFT * jump.position;
}

/* False if the nodes that bear on the draft are too many to list, and on failure. */
static bool stake_draft(Turns *turns, Replay *replay, Jump jump, const Draft *draft)
{
    const Entry *entry = turns->front.tickets.items[jump.position].entry;
    NodeList options;
    return bookings_list_options(&turns->bookings, replay, entry, draft, &options) &&
           stake_copy(&turns->stakes[jump.depth], turns->bookings.openings.agenda, &options,
                      (Period){draft->booking.start, draft->booking.end});
}

static void take_turn(Turns *turns, Replay *replay, Jump jump);

/* Gives a draft's rivals their turns, until one takes a node from it. Returns whether it stands. */
static bool draft_stands(Turns *turns, Replay *replay, Jump jump)
{
    Stake *stake = &turns->stakes[jump.depth];
    const Ticket *tickets = turns->front.tickets.items;
    size_t first = turns->booked;
    size_t position = first;
    for (; position < jump.position; position++) {
        if (!turns_is_rival(turns, stake, &tickets[position]))
            continue;
        take_turn(turns, replay, (Jump){position, stake->period.end, jump.depth + 1});
        if (replay->has_failed || stake_is_lost(stake))
            break;
    }
    turns->overhead += position - first;
    return position == jump.position;
}

static void book_out_of_turn(Turns *turns, Replay *replay, size_t position, const Draft *draft)
{
    turns->front.tickets.items[position].jumped_in = turns->plan;
    bookings_confirm(&turns->bookings, replay, draft);
}

/* Drafts until nothing ahead could change the draft, or it begins too late. */
static void take_turn(Turns *turns, Replay *replay, Jump jump)
{
    const Ticket *tickets = turns->front.tickets.items;
    while (turns->booked < jump.position && turns_has_jumped(turns, &tickets[turns->booked]))
        turns->booked++;
    for (Draft draft; !replay->has_failed && is_worthwhile(turns, jump);) {
        if (!bookings_draft(&turns->bookings, replay, tickets[jump.position].entry, jump.deadline,
                            &draft))
            return;
        turns->overhead += TICKETS_PER_DRAFT;
        /* The bookings that are still to come can only put it off. */
        if (draft.booking.start >= jump.deadline)
            return;
        if (!stake_draft(turns, replay, jump, &draft))
            break;
        if (draft_stands(turns, replay, jump)) {
            turns->overhead -= TICKETS_PER_DRAFT;
            book_out_of_turn(turns, replay, jump.position, &draft);
            return;
        }
    }
    if (!replay->has_failed)
        turns_book_through(turns, replay, jump.position);
}

const Booking *turns_jump(Turns *turns, Replay *replay, size_t position, Time deadline)
{
    const Entry *entry = turns->front.tickets.items[position].entry;
    if (!turns->last_jumper || key_precedes(turns->last_jumper->key, entry->key))
        turns->last_jumper = entry;
    take_turn(turns, replay, (Jump){.position = position, .deadline = deadline});
    bool has_booked =
        position < turns->booked || turns_has_jumped(turns, &turns->front.tickets.items[position]);
    return has_booked && !replay->has_failed ? bookings_last(&turns->bookings) : NULL;
}

void turns_fill_in_jumps(Turns *turns, Replay *replay)
{
    if (!turns->last_jumper)
        return;
    turns_book_through(turns, replay, front_count_before(&turns->front, turns->last_jumper->key));
}
