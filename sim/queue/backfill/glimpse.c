#include "sim/queue/backfill/glimpse.h"

#include "sim/queue/backfill/stake.h"

bool glimpse_will_do(const Replay *replay, const Entry *entry)
{
    const Shape *shape = entry->lane->shape;
    return replay->placer.is_complete && minds_only_roomy_nodes(replay, shape) &&
           !shape->claims_blocks && replay->state.claims == 0;
}

/* Frees what the jobs that end by the opening hold on its nodes, and opens those. Or undoes that.
 */
static void shift(Glimpse *glimpse, const Agenda *agenda, const Opening *opening, bool is_ahead)
{
    State *state = &agenda->replay->state;
    for (size_t i = 0; i < opening->nodes.count; i++) {
        uint32_t node = opening->nodes.items[i];
        const Page *page = &agenda->pages[node];
        (is_ahead ? bits_remove : bits_add)(glimpse->others, node);
        for (size_t j = 0; j < page->tenancies.count; j++) {
            const Tenancy *tenancy = &page->tenancies.items[j];
            if (tenancy->until > opening->start)
                break;
            (is_ahead ? state_release_share : state_take_share)(state, tenancy->placement,
                                                                tenancy->share);
        }
    }
}

bool glimpse_fits(Glimpse *glimpse, const Agenda *agenda, const Entry *entry,
                  const Opening *opening)
{
    Replay *replay = agenda->replay;
    if (!glimpse->others) {
        glimpse->others = cluster_node_set(replay->cluster, replay->arena, NULL);
        if (!replay_require(replay, glimpse->others != NULL))
            return false;
        bits_add_range(glimpse->others, 0, cluster_node_count(replay->cluster));
    }
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, glimpse->others);
    shift(glimpse, agenda, opening, true);
    bool fits = placer_try(replay, entry, &attempt, opening->start);
    shift(glimpse, agenda, opening, false);
    return fits;
}
