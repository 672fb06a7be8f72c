/* Books a job out of turn: it makes a draft, and only those who could change that go first. */
#include "sim/queue/backfill/turns.h"
#include "sim/queue/serving.h"

/* A draft costs about as much as looking at so many tickets. */
enum { TICKETS_PER_DRAFT = 64 };

/* A jump that so many others wait for books in order, which keeps the stack small. */
enum { DEEPEST_JUMP = 8 };

/* So many tickets of a line book before a job behind them drafts again. */
enum { BATCH_OF_TICKETS = 12 };

/* A ticket's attempt to book out of turn. */
typedef struct {
    size_t position;
    Time deadline; /* it need not book if it could not start before this */
    size_t depth;  /* how many other jumps wait for it */

    /* No ticket before `cleared` is a rival of a draft with this start and first option. */
    size_t cleared;
    Time start;
    uint32_t node;
} Jump;

/* Tickets of one line that must have their turns before a job drafts again. */
typedef struct {
    size_t first; /* its position */
    size_t most;  /* 0 if nothing is in the way */
    Time deadline;
} Obstacle;

/*
 * With one line, a plan may be kept for a newcomer that has no steady fit. Whether that fits then
 * depends on which bookings have been made.
 */
bool turns_allow_jumps(const Replay *replay)
{
    const Waiting *waiting = &replay->waiting;
    if (waiting->lines.count == 1 || waiting->has_had_split_jobs || !serving_choices_last(replay) ||
        !replay->placer.is_complete)
        return false;
    for (size_t i = 0; i < waiting->busy.count; i++) {
        const Lane *lane = waiting->busy.items[i];
        if (lane->line->is_drawn_in || !can_have_stake(replay, lane_head(lane)))
            return false;
    }
    return true;
}

/* The position of a line's first ticket that has not booked, but at most `end`. */
static size_t next_in_line(Turns *turns, uint32_t line, size_t end)
{
    const Ticket *tickets = turns->front.tickets.items;
    size_t from = max_u64(turns->line_booked.items[line], turns->booked);
    size_t position = from;
    while (position < end &&
           (tickets[position].line != line || turns_has_jumped(turns, &tickets[position])))
        position++;
    turns->overhead += position - from;
    turns->line_booked.items[line] = position;
    return min_u64(position, end);
}

static bool has_any_of(const Partition *partition, const NodeList *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (bits_has(partition->nodes, nodes->items[i]))
            return true;
    return false;
}

/*
 * The next ticket to book in some line whose partition has one of a draft's options, or else the
 * draft's own. Without a list, all of its job's eligible nodes are options.
 */
static size_t find_contender(Turns *turns, const Replay *replay, size_t position,
                             const NodeList *options)
{
    const Ticket *ticket = &turns->front.tickets.items[position];
    const Word *eligible = ticket->entry->lane->shape->eligible;
    if (options && options->count == 0)
        return position;
    /* Its own line goes first: that needs no test, and contends wherever the job goes. */
    size_t next = next_in_line(turns, ticket->line, position);
    for (uint32_t line = 0; next == position && line < turns->line_booked.count; line++) {
        const Partition *partition = replay->waiting.lines.items[line]->partition;
        if (options ? has_any_of(partition, options)
                    : bits_overlap(partition->nodes, eligible, replay->cluster->node_words))
            next = next_in_line(turns, line, position);
    }
    return next;
}

/* The position of the next rival of the draft that is at stake, or else the jump's own. */
static size_t next_rival(Turns *turns, Jump *jump)
{
    Stake *stake = &turns->stake;
    const Ticket *tickets = turns->front.tickets.items;
    /* Gaps only shrink, so a search for the same draft goes on where it left off. */
    bool is_same = jump->start == stake->period.start && jump->node == stake->nodes.items[0];
    size_t from = max_u64(is_same ? jump->cleared : 0, turns->booked);
    size_t position = from;
    while (position < jump->position && !turns_is_rival(turns, stake, &tickets[position]))
        position++;
    turns->overhead += position - from;
    jump->cleared = position + 1;
    jump->start = stake->period.start;
    jump->node = stake->nodes.items[0];
    return position;
}

/*
 * Few jobs are short enough for a gap between bookings, so those are picked out. After a node's
 * last booking nearly all are rivals, and picking them would cost a draft each. It would also miss
 * those that the window has yet to reach, and will while the plan is kept.
 */
static Obstacle find_obstacle(Turns *turns, Replay *replay, Jump *jump, const Draft *draft)
{
    Bookings *bookings = &turns->bookings;
    const Entry *entry = turns->front.tickets.items[jump->position].entry;
    Period period = {draft->booking.start, draft->booking.end};
    NodeList options;
    bool is_listed = bookings_list_options(bookings, replay, entry, draft, &options);
    size_t contender = find_contender(turns, replay, jump->position, is_listed ? &options : NULL);
    if (contender == jump->position)
        return (Obstacle){0};
    if (is_listed && stake_copy(&turns->stake, bookings->openings.agenda, &options, period) &&
        turns->stake.longest != NEVER) {
        size_t rival = next_rival(turns, jump);
        return (Obstacle){.first = rival, .most = rival < jump->position, .deadline = period.end};
    }
    return (Obstacle){.first = contender, .most = BATCH_OF_TICKETS, .deadline = NEVER};
}

/* Not once the plan's jumps have cost as much as booking in order up to this ticket would. */
static bool is_worthwhile(const Turns *turns, const Jump *jump)
{
    return jump->position > turns->booked && jump->depth < DEEPEST_JUMP &&
           turns->overhead < TICKETS_PER_DRAFT * jump->position;
}

static void discard(Turns *turns, const Draft *draft)
{
    bookings_discard(&turns->bookings, draft);
    turns->overhead += TICKETS_PER_DRAFT;
}

static bool take_turn(Turns *turns, Replay *replay, Jump jump);

static bool clear_obstacle(Turns *turns, Replay *replay, const Jump *jump, Obstacle obstacle)
{
    uint32_t line = turns->front.tickets.items[obstacle.first].line;
    Jump next = {
        .position = obstacle.first, .deadline = obstacle.deadline, .depth = jump->depth + 1};
    while (take_turn(turns, replay, next)) {
        if (--obstacle.most == 0)
            return true;
        next.position = next_in_line(turns, line, jump->position);
        if (next.position == jump->position)
            return true;
    }
    return false;
}

/* Drafts until nothing ahead could change the draft, or it begins too late. False on failure. */
static bool take_turn(Turns *turns, Replay *replay, Jump jump)
{
    Bookings *bookings = &turns->bookings;
    Ticket *ticket = &turns->front.tickets.items[jump.position];
    while (is_worthwhile(turns, &jump)) {
        Draft draft;
        if (!bookings_draft(bookings, replay, ticket->entry, &draft))
            return false;
        /* The bookings that are still to come can only put it off. */
        if (draft.booking.start >= jump.deadline) {
            discard(turns, &draft);
            return true;
        }
        Obstacle obstacle = find_obstacle(turns, replay, &jump, &draft);
        if (obstacle.most == 0) {
            ticket->jumped_in = turns->plan;
            return bookings_confirm(bookings, replay, &draft);
        }
        discard(turns, &draft);
        if (!clear_obstacle(turns, replay, &jump, obstacle))
            return false;
    }
    return turns_book_through(turns, replay, jump.position) != NULL;
}

const Booking *turns_jump(Turns *turns, Replay *replay, size_t position, Time deadline)
{
    const Ticket *tickets = turns->front.tickets.items;
    while (turns->line_booked.count < replay->waiting.lines.count)
        if (!replay_require(replay, VECTOR_PUSH(replay->arena, &turns->line_booked, 0)))
            return NULL;
    if (!take_turn(turns, replay, (Jump){.position = position, .deadline = deadline}))
        return NULL;
    while (turns->booked <= position && turns_has_jumped(turns, &tickets[turns->booked]))
        turns->booked++;
    bool has_booked = position < turns->booked || turns_has_jumped(turns, &tickets[position]);
    return has_booked ? bookings_last(&turns->bookings) : NULL;
}
