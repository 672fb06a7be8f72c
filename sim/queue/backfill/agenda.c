#include "sim/queue/backfill/agenda.h"

/* Following one change costs about as much as looking at so many nodes afresh. */
enum { NODES_PER_TOUCH = 2 };

void agenda_touch_node(Agenda *agenda, uint32_t node)
{
    *agenda_touched(agenda, agenda->touches++) = node;
}

bool agenda_add_job(Agenda *agenda, const Job *job)
{
    agenda->job_count++;
    FOR_EACH_SHARE (share, &job->placement) {
        Page *page = &agenda->pages[share->node];
        Tenancy tenancy = {job->by_deadline.key.major,
                           state_held_millicpus(&agenda->replay->state, &job->placement, share),
                           share->memory, share, &job->placement};
        if (!VECTOR_PUSH(agenda->replay->arena, &page->tenancies, tenancy))
            return false;
        Tenancy *place = &page->tenancies.items[page->tenancies.count - 1];
        for (; place > page->tenancies.items && place[-1].until > tenancy.until; place--)
            *place = place[-1];
        *place = tenancy;
        agenda_touch_node(agenda, share->node);
    }
    return true;
}

void agenda_remove_job(Agenda *agenda, const Job *job)
{
    agenda->job_count--;
    FOR_EACH_SHARE (share, &job->placement) {
        Page *page = &agenda->pages[share->node];
        size_t kept = 0;
        for (size_t i = 0; i < page->tenancies.count; i++)
            if (page->tenancies.items[i].share != share)
                page->tenancies.items[kept++] = page->tenancies.items[i];
        page->tenancies.count = kept;
        agenda_touch_node(agenda, share->node);
    }
}

/* Visiting so many reserved nodes in each search would cost more than further columns do. */
static size_t nodes_worth_a_milestone(const Cluster *cluster, size_t before)
{
    enum { MANY_NODES = 64, PARTS = 4 };
    size_t many = min_u64(MANY_NODES, (size_t)divide_up(cluster_node_count(cluster), PARTS));
    return max_u64(many, before / PARTS);
}

static bool find_milestones(Agenda *agenda)
{
    const Replay *replay = agenda->replay;
    size_t before = 0; /* the nodes of the reservations up to the last milestone */
    size_t since = 0;
    agenda->milestones.count = 0;
    for (size_t i = 0; i < replay->reservations.live.count; i++) {
        const Reservation *reservation = replay->reservations.live.items[i];
        since += reservation->start > replay->now ? reservation->members.count : 0;
        if (since < nodes_worth_a_milestone(replay->cluster, before))
            continue;
        if (!VECTOR_PUSH(replay->arena, &agenda->milestones, reservation))
            return false;
        before += since;
        since = 0;
    }
    return true;
}

static bool add_reservation(Agenda *agenda, const Reservation *reservation)
{
    const Replay *replay = agenda->replay;
    FOR_EACH_BIT (node, reservation->nodes, replay->cluster->node_words)
        if (!VECTOR_PUSH(replay->arena, &agenda->pages[node].reservations, reservation))
            return false;
    return true;
}

bool agenda_follow_reservations(Agenda *agenda)
{
    const Replay *replay = agenda->replay;
    if (agenda->reservation_updates == replay->reservations.updates)
        return true;
    agenda->reservation_updates = replay->reservations.updates;
    agenda->touches += agenda->ring_size + 1; /* which laps every reader */
    for (size_t node = 0; node < replay->cluster->nodes.count; node++)
        agenda->pages[node].reservations.count = 0;
    for (size_t i = 0; i < replay->reservations.live.count; i++)
        if (!add_reservation(agenda, replay->reservations.live.items[i]))
            return false;
    return find_milestones(agenda);
}

Agenda *agenda_new(Replay *replay, const Outlook *outlook)
{
    Agenda *agenda = ARENA_NEW(replay->arena, Agenda, 1);
    Page *pages = ARENA_NEW(replay->arena, Page, replay->cluster->nodes.count);
    size_t ring_size =
        (size_t)1 << word_highest(replay->cluster->nodes.count / NODES_PER_TOUCH + 1);
    uint32_t *touched = ARENA_NEW(replay->arena, uint32_t, ring_size);
    if (!agenda || !pages || !touched)
        return NULL;
    *agenda = (Agenda){
        .replay = replay, .pages = pages, .edition = 1, .touched = touched, .ring_size = ring_size};
    for (size_t node = 0; node < replay->cluster->nodes.count; node++) {
        const Hardware *hardware = replay->cluster->nodes.items[node].hardware;
        pages[node].is_evident = hardware->any_domain == 0 && hardware->gpu_words == 1;
    }
    for (TreeNode *node = outlook->running.end[BEFORE]; node; node = node->next[AFTER])
        if (!agenda_add_job(agenda, outlook_job(node)))
            return NULL;
    return agenda_follow_reservations(agenda) ? agenda : NULL;
}

bool agenda_book(Agenda *agenda, uint32_t node, Time start, Time end)
{
    Arena *arena = agenda->replay->arena;
    Page *page = &agenda->pages[node];
    if ((page->bookings.count == 0 && !VECTOR_PUSH(arena, &agenda->booked, node)) ||
        !VECTOR_RESERVE(arena, &page->bookings, page->bookings.count + 1))
        return false;
    Period *place = &page->bookings.items[page->bookings.count++];
    for (; place > page->bookings.items && place[-1].end > start; place--)
        *place = place[-1];
    *place = (Period){start, end};
    return true;
}

void agenda_clear_bookings(Agenda *agenda)
{
    while (agenda->booked.count > 0)
        agenda->pages[agenda->booked.items[--agenda->booked.count]].bookings.count = 0;
    agenda->edition++;
}
