/* The turns of a plan that is made on a chart. */
#include "sim/queue/backfill/turns.h"

static bool has_chart(Turns *turns, Replay *replay)
{
    if (!chart_is_blank(&turns->chart))
        return true;
    bookings_agenda(&turns->bookings, replay); /* files the jobs that have started */
    return replay_require(replay, chart_draw(&turns->chart, replay, &turns->bookings.outlook));
}

static void book_through(Turns *turns, Replay *replay, size_t position)
{
    while (turns->booked <= position && !replay->has_failed) {
        const Entry *entry = turns->front.tickets.items[turns->booked++].entry;
        Claim claim = chart_book(&turns->chart, replay, entry);
        bookings_limit_firmness(&turns->bookings, replay, claim.start, claim.had_choice);
    }
}

static bool has_room_now(Turns *turns, Replay *replay, const Entry *entry)
{
    return !replay->has_failed &&
           chart_has_room_before(&turns->chart, replay, entry, replay->now + 1);
}

/* The last tickets need not book, even if the job starts, while none could begin before it ends. */
bool turns_have_room_for(Turns *turns, Replay *replay, const Entry *entry, size_t end)
{
    if (!has_chart(turns, replay) || !has_room_now(turns, replay, entry))
        return false;
    Time deadline = deadline_of(replay->now, entry->limit);
    for (size_t position = turns->booked; position < end; position++) {
        const Entry *ahead = turns->front.tickets.items[position].entry;
        if (!chart_has_room_before(&turns->chart, replay, ahead, deadline))
            continue;
        book_through(turns, replay, position);
        if (!has_room_now(turns, replay, entry))
            return false;
    }
    return has_room_now(turns, replay, entry); /* for the sake of `barred` */
}
