#include "sim/queue/backfill/turns.h"

void turns_restart(Turns *turns, const Replay *replay)
{
    turns->is_charted = chart_suits(replay, &turns->bookings.outlook);
    chart_clear(&turns->chart);
    bookings_clear(&turns->bookings);
    turns->plan++;
    turns->booked = turns->overhead = 0;
    turns->has_split_booker = false;
    turns->last_jumper = NULL;
}

/* Whether the job also waits in a lower tier, where other jobs may stand in between. */
static bool comes_again(const Entry *entry)
{
    for (size_t i = 0; i < entry->job->entries.count; i++)
        if (entry->job->entries.items[i].key.major > entry->key.major)
            return true;
    return false;
}

const Booking *turns_book_through(Turns *turns, Replay *replay, size_t position)
{
    while (turns->booked <= position) {
        const Ticket *ticket = &turns->front.tickets.items[turns->booked++];
        Draft draft;
        if (ticket->entry->lane->shape->is_drawn_in || turns_has_jumped(turns, ticket))
            continue;
        turns->has_split_booker |= comes_again(ticket->entry);
        if (!bookings_draft(&turns->bookings, replay, ticket->entry, NEVER, &draft) ||
            !bookings_confirm(&turns->bookings, replay, &draft))
            return NULL;
    }
    return bookings_last(&turns->bookings);
}
