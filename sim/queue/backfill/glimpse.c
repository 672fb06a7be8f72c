#include "sim/queue/backfill/glimpse.h"

#include "sim/queue/backfill/stake.h"

/* Where fewer jobs than this run for each node wanted, moving a forecast costs less. */
enum { JOBS_PER_NODE = 8 };

const NodeList *glimpse_nodes(Openings *openings, const Entry *entry)
{
    const Replay *replay = openings->agenda->replay;
    const Shape *shape = entry->lane->shape;
    if (openings->agenda->job_count < JOBS_PER_NODE * openings->quest.wanted ||
        !replay->placer.is_complete || !shape->has_steady_fit ||
        !minds_only_roomy_nodes(replay, shape) || shape->claims_blocks || replay->state.claims > 0)
        return NULL;
    const NodeList *nodes = openings_list(openings);
    return nodes->count > 0 ? nodes : NULL;
}

/* Frees what the jobs that end by a time hold on the nodes, and opens those. Or undoes that. */
static void shift(Glimpse *glimpse, const Agenda *agenda, const NodeList *nodes, Time at,
                  bool is_ahead)
{
    State *state = &agenda->replay->state;
    for (size_t i = 0; i < nodes->count; i++) {
        uint32_t node = nodes->items[i];
        const Page *page = &agenda->pages[node];
        (is_ahead ? bits_remove : bits_add)(glimpse->others, node);
        for (size_t j = 0; j < page->tenancies.count; j++) {
            const Tenancy *tenancy = &page->tenancies.items[j];
            if (tenancy->until > at)
                break;
            (is_ahead ? state_release_share : state_take_share)(state, tenancy->placement,
                                                                tenancy->share);
        }
    }
}

bool glimpse_fits(Glimpse *glimpse, const Agenda *agenda, const Entry *entry, const NodeList *nodes,
                  Time at)
{
    Replay *replay = agenda->replay;
    if (!glimpse->others) {
        glimpse->others = cluster_node_set(replay->cluster, replay->arena, NULL);
        if (!replay_require(replay, glimpse->others != NULL))
            return false;
        bits_add_range(glimpse->others, 0, cluster_node_count(replay->cluster));
    }
    Attempt attempt = placer_attempt(&replay->placer, entry, &replay->state, glimpse->others);
    shift(glimpse, agenda, nodes, at, true);
    bool fits = placer_try(replay, entry, &attempt, at);
    shift(glimpse, agenda, nodes, at, false);
    return fits;
}
