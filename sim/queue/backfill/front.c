#include "sim/queue/backfill/front.h"

#include <string.h>

static Ticket ticket_of(Entry *entry)
{
    return (Ticket){.entry = entry,
                    .lane = entry->lane->number,
                    .claims_blocks = entry->lane->shape->claims_blocks,
                    .eligible = entry->lane->shape->eligible,
                    .memory = entry->memory,
                    .limit = entry->limit};
}

bool front_extend(Front *front, Arena *arena, Waiting *waiting, size_t count)
{
    count += waiting->busy.count; /* each call searches every lane, so it should last a while */
    pass_rewind(waiting);
    if (front->tickets.count > 0)
        pass_resume_after(waiting, front->tickets.items[front->tickets.count - 1].entry->key);
    for (Entry *entry; front->tickets.count < count && (entry = pass_peek(waiting));
         pass_skip(waiting, entry))
        if (!VECTOR_PUSH(arena, &front->tickets, ticket_of(entry)))
            return false;
    return true;
}

size_t front_count_before(const Front *front, SortKey key)
{
    size_t least = 0;
    for (size_t most = front->tickets.count; least < most;) {
        size_t middle = least + (most - least) / 2;
        if (key_precedes(front->tickets.items[middle].entry->key, key))
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

size_t front_run_start(const Front *front, size_t least, size_t position)
{
    const Ticket *tickets = front->tickets.items;
    while (position > least && tickets[position - 1].entry->job == tickets[position].entry->job)
        position--;
    return position;
}

/* An entry that goes ahead of others pushes the last one out, so the array need not grow. */
void front_add(Front *front, const Job *job)
{
    for (size_t i = 0; i < job->entries.count; i++) {
        size_t place = front_count_before(front, job->entries.items[i].key);
        if (place == front->tickets.count)
            continue;
        Ticket *ticket = &front->tickets.items[place];
        memmove(ticket + 1, ticket, (front->tickets.count - 1 - place) * sizeof *ticket);
        *ticket = ticket_of(&job->entries.items[i]);
    }
}

void front_remove(Front *front, const Job *job)
{
    for (size_t i = 0; i < job->entries.count; i++) {
        size_t place = front_count_before(front, job->entries.items[i].key);
        if (place == front->tickets.count)
            continue;
        Ticket *ticket = &front->tickets.items[place];
        memmove(ticket, ticket + 1, (--front->tickets.count - place) * sizeof *ticket);
    }
}
