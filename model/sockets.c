#include "model/sockets.h"

/* One job on one node. */
typedef struct {
    const Attempt *attempt;
    const Demand *demand;
    const NodeState *node;
    const PoolUse *use;
    uint32_t sockets;
} Site;

/* Measuring the room has read the node's record, so that is being kept. */
static Site site_of(const Attempt *attempt, const Room *room)
{
    const NodeState *node = state_peek(attempt->state, room->node);
    return (Site){attempt, &attempt->shape->demand, node, shape_use(attempt->shape, node->pool),
                  node->hardware->sockets};
}

static inline uint32_t count_on_socket(const NodeState *node, const Domain *domain, int socket)
{
    const Word *tied = hardware_gpus_on(node->hardware, socket);
    uint32_t end = domain->first + domain->count;
    uint32_t count = 0;
    for (uint32_t i = domain->first / WORD_BITS; i * WORD_BITS < end; i++)
        if (tied[i] != 0)
            count +=
                word_count(node->free_gpus[i] & tied[i] & word_of_range(i, domain->first, end));
    return count;
}

uint32_t sockets_count_near_gpus(const NodeState *node, const Domain *domain)
{
    uint32_t count = count_on_socket(node, domain, NO_SOCKET);
    for (int socket = 0; socket < (int)node->hardware->sockets; socket++)
        count += node->free_units[socket] > 0 ? count_on_socket(node, domain, socket) : 0;
    return count;
}

/* The socket among `sockets` with most cores, the first on a tie. NO_SOCKET if there is none. */
static int fullest(const int64_t *cores, uint64_t sockets)
{
    int best = NO_SOCKET;
    for (; sockets != 0; sockets &= sockets - 1)
        if (best == NO_SOCKET || cores[word_lowest(sockets)] > cores[best])
            best = (int)word_lowest(sockets);
    return best;
}

static uint64_t all_sockets(const Site *site)
{
    return word_of_range(0, 0, site->sockets);
}

/* How many of a kind's GPUs one socket can give. Near their cores, those must be there too. */
static uint32_t socket_supply(const Site *site, uint32_t kind, int socket, bool stays_near)
{
    uint32_t gpus = count_on_socket(
        site->node, &site->use->hardware->domains[site->use->domains[kind]], socket);
    int64_t millicpus = site->node->free_units[socket] * site->use->millicpus_per_core;
    if (stays_near)
        gpus = (uint32_t)min_i64(gpus, site->use->millicpus_per_gpu > 0
                                           ? millicpus / site->use->millicpus_per_gpu
                                           : millicpus);
    uint32_t per_socket = site->attempt->shape->request->gpus[kind].per_socket;
    if (per_socket > 0)
        return gpus >= per_socket ? per_socket : 0;
    return gpus;
}

/* Adds the sockets for one kind to `near`, and returns how many GPUs they cover. */
static uint32_t keep_sockets(const Site *site, uint32_t kind, uint32_t wanted, bool stays_near,
                             uint64_t *near)
{
    uint32_t covered = count_on_socket(
        site->node, &site->use->hardware->domains[site->use->domains[kind]], NO_SOCKET);
    if (covered > 0)
        *near = all_sockets(site);
    for (uint64_t left = all_sockets(site); left != 0 && covered < wanted;) {
        int socket = fullest(site->node->free_units, left);
        uint32_t supply = socket_supply(site, kind, socket, stays_near);
        left &= ~((uint64_t)1 << (unsigned)socket);
        *near |= (uint64_t)(supply > 0) << (unsigned)socket;
        covered += supply;
    }
    return covered;
}

static void offer_free_cores(const Site *site, uint64_t sockets, CoreOffer *offer)
{
    offer->total = 0;
    for (int socket = 0; socket < (int)site->sockets; socket++) {
        offer->cores[socket] =
            has_socket(sockets, socket) ? max_i64(site->node->free_units[socket], 0) : 0;
        offer->total += offer->cores[socket];
    }
}

/* As if cores went one at a time from the fullest near socket, the first on a tie. */
static void level_down(CoreOffer *offer, int64_t target)
{
    while (offer->total > target && offer->near != 0) {
        int64_t most = offer->cores[fullest(offer->cores, offer->near)];
        int64_t next = 0;
        int64_t ties = 0;
        for (uint64_t left = offer->near; left != 0; left &= left - 1) {
            int64_t cores = offer->cores[word_lowest(left)];
            ties += cores == most;
            next = cores < most ? max_i64(next, cores) : next;
        }
        int64_t step = max_i64(min_i64(most - next, (offer->total - target) / max_i64(ties, 1)), 1);
        for (uint64_t left = offer->near; left != 0 && offer->total > target; left &= left - 1) {
            int64_t dropped = offer->cores[word_lowest(left)] == most ? step : 0;
            offer->cores[word_lowest(left)] -= dropped;
            offer->total -= dropped;
        }
    }
}

/* Cores far from the GPUs go first. */
static void trim(const Site *site, CoreOffer *offer, int64_t target)
{
    bool has_gpus = site->demand->gpu_kinds > 0;
    for (uint32_t i = 0; i < site->sockets && offer->total > target; i++) {
        int socket = (int)(has_gpus ? i : site->sockets - 1 - i);
        int64_t dropped = has_socket(offer->near, socket)
                              ? 0
                              : min_i64(offer->cores[socket], offer->total - target);
        offer->cores[socket] -= dropped;
        offer->total -= dropped;
    }
    level_down(offer, target);
}

static bool must_touch_each(const Site *site)
{
    return site->use->needs_binding && !site->demand->is_whole_node;
}

/* Cuts the offer to what the most tasks would use. A bound job has a core on each of `touched`. */
static bool fit_to_tasks(const Site *site, const Room *room, uint64_t touched, CoreOffer *offer)
{
    int64_t core = site->use->millicpus_per_core;
    int64_t usable = room_size(site->attempt, room, offer->total * core);
    int64_t target = divide_up(max_i64(usable, site->use->least_millicpus), core);
    if (must_touch_each(site))
        target = max_i64(target, word_count(touched));
    bool is_enough =
        offer->total >= target && room_millicpus(site->attempt, site->node) >= target * core;
    trim(site, offer, target);
    return is_enough;
}

bool sockets_offer(const Attempt *attempt, const Room *room, bool stays_near, CoreOffer *offer)
{
    Site site = site_of(attempt, room);
    bool is_covered = true;
    offer->near = 0;
    for (uint32_t kind = 0; kind < site.demand->gpu_kinds; kind++)
        is_covered &= keep_sockets(&site, kind, room->gpus[kind], stays_near, &offer->near) >=
                      room->gpus[kind];
    offer_free_cores(
        &site, stays_near && site.demand->gpu_kinds > 0 ? offer->near : all_sockets(&site), offer);
    bool has_untied = must_touch_each(&site) &&
                      count_on_socket(site.node, &site.use->hardware->domains[site.use->domains[0]],
                                      NO_SOCKET) > 0;
    return fit_to_tasks(&site, room, has_untied ? 0 : offer->near, offer) && is_covered;
}

static uint64_t sockets_under(const Site *site, const Word *gpus, bool *has_untied)
{
    const Hardware *hardware = site->use->hardware;
    uint64_t sockets = 0;
    for (uint32_t i = 0; i < hardware->gpu_words; i++) {
        *has_untied |= (gpus[i] & hardware_gpus_on(hardware, NO_SOCKET)[i]) != 0;
        for (uint32_t socket = 0; socket < site->sockets; socket++)
            sockets |= (uint64_t)((gpus[i] & hardware_gpus_on(hardware, (int)socket)[i]) != 0)
                       << socket;
    }
    return sockets;
}

void sockets_offer_around(const Attempt *attempt, const Room *room, const Word *gpus,
                          CoreOffer *offer)
{
    Site site = site_of(attempt, room);
    bool has_untied = false;
    offer->near = sockets_under(&site, gpus, &has_untied);
    offer_free_cores(
        &site, must_touch_each(&site) && !has_untied ? offer->near : all_sockets(&site), offer);
    /* A node's part of a job with open counts may have more tasks than these sockets hold. */
    if (offer->total * site.use->millicpus_per_core <
        pool_use_millicpus(site.use, room->tasks, room_gpus(room)))
        offer_free_cores(&site, all_sockets(&site), offer);
    if (must_touch_each(&site))
        fit_to_tasks(&site, room, offer->near, offer);
}

static void deal_from(CoreOffer *offer, int socket, int64_t cores, int64_t *count, Word *dealt)
{
    cores = min_i64(min_i64(cores, *count), offer->cores[socket]);
    offer->cores[socket] -= cores;
    dealt[socket] += (Word)cores;
    *count -= cores;
}

/* The smallest socket that holds all that is left, or else the largest. */
static void deal_packed(const Site *site, CoreOffer *offer, int64_t count, Word *dealt)
{
    for (uint32_t round = 0; round < site->sockets && count > 0; round++) {
        int best = fullest(offer->cores, all_sockets(site));
        for (int socket = (int)site->sockets; socket-- > 0;)
            if (offer->cores[socket] >= count && offer->cores[socket] <= offer->cores[best])
                best = socket;
        deal_from(offer, best, count, &count, dealt);
    }
}

/* How many times over every socket that has a task's cores could take a task; at least once. */
static int64_t count_turns(const Site *site, const CoreOffer *offer, int64_t count, int64_t task)
{
    if (count <= task * site->sockets)
        return 1;
    int64_t takers = 0;
    int64_t fewest = count;
    for (uint32_t socket = 0; socket < site->sockets; socket++) {
        takers += offer->cores[socket] >= task;
        fewest = offer->cores[socket] >= task ? min_i64(fewest, offer->cores[socket]) : fewest;
    }
    /* The last task is left to a turn of its own, since a smaller socket may hold what is left. */
    return takers == 0 ? 1 : max_i64(min_i64(fewest, (count - task) / takers) / task, 1);
}

/* Sockets take whole tasks in turn, and then single cores in turn. */
static void deal_in_turn(const Site *site, CoreOffer *offer, int64_t count, Word *dealt)
{
    int64_t task = divide_up(site->use->millicpus_per_task, site->use->millicpus_per_core);
    while (count > 0 && task > 0) {
        int64_t before = count;
        int64_t turns = count_turns(site, offer, count, task);
        for (int socket = 0; socket < (int)site->sockets; socket++)
            if (offer->cores[socket] >= min_i64(task, count))
                deal_from(offer, socket, turns * task, &count, dealt);
        if (count == before)
            task = task > 1 ? 1 : 0;
    }
}

void sockets_deal(const Attempt *attempt, const Room *room, CoreOffer *offer, int64_t count,
                  Word *dealt)
{
    Site site = site_of(attempt, room);
    for (int socket = 0; must_touch_each(&site) && socket < (int)site.sockets; socket++)
        if (has_socket(offer->near, socket))
            deal_from(offer, socket, 1, &count, dealt);
    if (attempt->state->cluster->packs_sockets ||
        (attempt->shape->request->flags & ASK_PACK_SOCKETS))
        deal_packed(&site, offer, count, dealt);
    else
        deal_in_turn(&site, offer, count, dealt);
}

void sockets_narrow_offer(const Attempt *attempt, const Room *room, CoreOffer *offer, int64_t count)
{
    Site site = site_of(attempt, room);
    int64_t near_cores = 0;
    for (int socket = 0; socket < (int)site.sockets; socket++)
        near_cores += has_socket(offer->near, socket) ? offer->cores[socket] : 0;
    if (offer->near != 0)
        trim(&site, offer, max_i64(count, near_cores));
}

bool sockets_can_serve(const Attempt *attempt, const Room *room, const Word *gpus)
{
    Site site = site_of(attempt, room);
    bool has_untied = false;
    uint64_t sockets = sockets_under(&site, gpus, &has_untied);
    for (int socket = 0; socket < (int)site.sockets; socket++)
        if (has_socket(sockets, socket) && site.node->free_units[socket] <= 0)
            return false;
    CoreOffer offer;
    offer.near = sockets;
    offer_free_cores(&site, has_untied ? all_sockets(&site) : sockets, &offer);
    return fit_to_tasks(&site, room, sockets, &offer);
}

bool sockets_may_suffice(const Attempt *attempt, const Room *room)
{
    Site site = site_of(attempt, room);
    const Hardware *hardware = site.use->hardware;
    Word free = site.node->free_gpus[0];
    if (attempt->state->cluster->takes_no_shortcuts || hardware->gpu_words > 1 ||
        (free & *hardware_gpus_on(hardware, NO_SOCKET)) != 0)
        return true;
    int64_t most = 0;
    int64_t total = 0;
    for (int socket = 0; socket < (int)site.sockets; socket++) {
        bool has_gpus = (free & *hardware_gpus_on(hardware, socket)) != 0;
        int64_t cores = max_i64(site.node->free_units[socket], 0) * has_gpus;
        most = max_i64(most, cores);
        total += cores;
    }
    return min_i64(total, most * room_gpus(room)) * site.use->millicpus_per_core >=
           site.use->least_millicpus;
}
