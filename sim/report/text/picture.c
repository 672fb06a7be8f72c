#include "sim/report/text/picture.h"

enum { MOST_GPUS_DRAWN_SINGLY = 128 };

bool holders_find(Holders *holders, const Replay *replay, Arena *arena)
{
    const Cluster *cluster = replay->cluster;
    *holders = (Holders){replay, ARENA_NEW(arena, size_t, cluster->nodes.count + 1),
                         ARENA_NEW(arena, const Job *, (size_t)cluster->total_gpus),
                         ARENA_NEW(arena, uint32_t, (size_t)cluster->total_gpus)};
    if (!holders->first_gpu || !holders->jobs || !holders->counts)
        return false;
    for (size_t node = 0; node < cluster->nodes.count; node++)
        holders->first_gpu[node + 1] =
            holders->first_gpu[node] + cluster->nodes.items[node].hardware->gpu_count;
    for (const Job *job = NULL; (job = jobs_next(&replay->jobs, job, JOB_RUNNING));) {
        for (uint32_t i = 0; i < job->placement.count; i++) {
            const Share *share = placement_share(&job->placement, i);
            FOR_EACH_BIT (gpu, share->gpus, job->placement.gpu_words) {
                holders->jobs[holders->first_gpu[share->node] + gpu] = job;
                holders->counts[holders->first_gpu[share->node] + gpu]++;
            }
        }
    }
    return true;
}

/* A bar for each size above 1 whose chunks have a border before this position. */
static void add_border(Text *out, const Domain *domain, uint32_t position)
{
    size_t bars = 0;
    for (size_t level = 0; level < domain->layout.sizes.count; level++)
        bars += domain->levels[level].size > 1 && position % domain->levels[level].size == 0;
    text_add(out, " ");
    text_repeat(out, "|", bars);
    text_add(out, bars > 0 ? " " : "");
}

/* "+2(75%)" for a GPU with two more jobs, of which three quarters are held. */
static void add_sharing(Text *out, const Holders *holders, uint32_t node, uint32_t gpu)
{
    uint32_t jobs = holders->counts[holders->first_gpu[node] + gpu];
    uint32_t milli = state_node(&holders->replay->state, node)->shared_milli[gpu];
    if (jobs > 1)
        text_printf(out, "+%u", jobs - 1);
    if (milli > 0)
        text_printf(out, "(%g%%)", 100.0 * milli / MILLI);
}

/* All that is drawn of one GPU but its index. */
typedef struct {
    const Job *job;
    bool is_free, is_marked, is_shared;
} Look;

static Look look_of(const Holders *holders, uint32_t node, uint32_t gpu, const Word *marked)
{
    const NodeState *state = state_node(&holders->replay->state, node);
    return (Look){.job = holders->jobs[holders->first_gpu[node] + gpu],
                  .is_free = bits_has(state->free_gpus, gpu),
                  .is_marked = marked && bits_has(marked, gpu),
                  .is_shared = state->shared_milli[gpu] > 0};
}

static bool look_alike(Look a, Look b)
{
    return a.job == b.job && a.is_free == b.is_free && a.is_marked == b.is_marked && !a.is_shared &&
           !b.is_shared;
}

/* Shortens a range to whole chunks of one size, or to part of one, so that its borders show. */
static uint32_t fit_to_chunks(const Domain *domain, uint32_t position, uint32_t length)
{
    for (size_t level = 0; level < domain->layout.sizes.count; level++) {
        uint32_t size = domain->levels[level].size;
        if (position % size != 0)
            return min_u32(length, size - position % size);
        if (length >= size)
            length -= length % size;
    }
    return length;
}

/* How many GPUs from a position on are drawn as one range. */
static uint32_t measure_run(const Holders *holders, uint32_t node, const Domain *domain,
                            uint32_t position, const Word *marked)
{
    uint32_t gpu = domain_gpu_at(domain, position);
    Look look = look_of(holders, node, gpu, marked);
    uint32_t length = 1;
    while (domain->count > MOST_GPUS_DRAWN_SINGLY && position + length < domain->count &&
           domain_gpu_at(domain, position + length) == gpu + length &&
           look_alike(look, look_of(holders, node, gpu + length, marked)))
        length++;
    return fit_to_chunks(domain, position, length);
}

static void picture_domain(Text *out, const Holders *holders, uint32_t node, const Domain *domain,
                           const Word *marked)
{
    text_add_printable(out, domain->type);
    text_add(out, domain->type[0] != '\0' ? " [" : "[");
    for (uint32_t position = 0, length; position < domain->count; position += length) {
        uint32_t gpu = domain_gpu_at(domain, position);
        Look look = look_of(holders, node, gpu, marked);
        length = measure_run(holders, node, domain, position, marked);
        if (position > 0)
            add_border(out, domain, position);
        text_printf(out, "%s%u", look.is_marked ? "*" : "", gpu);
        if (length > 1)
            text_printf(out, "-%u", gpu + length - 1);
        text_add(out, ":");
        const char *vacancy = look.is_free ? "." : "x";
        text_add_printable(out, look.job ? look.job->spec.name : vacancy);
        add_sharing(out, holders, node, gpu);
    }
    text_add(out, "]");
}

void picture_node(Text *out, const Holders *holders, uint32_t node, const Word *marked)
{
    const Hardware *hardware = holders->replay->cluster->nodes.items[node].hardware;
    for (uint32_t i = 0; i < hardware->domain_count; i++) {
        text_add(out, i > 0 ? "  " : "");
        picture_domain(out, holders, node, &hardware->domains[i], marked);
    }
}

void picture_breach(Text *out, const Replay *replay)
{
    const Job *job = replay->placer.breaching_job;
    uint32_t node = replay->placer.breach.node;
    if (!job || node == NONE)
        return;
    const Word *proposed = NULL;
    for (uint32_t i = 0; i < job->placement.count; i++)
        if (placement_share(&job->placement, i)->node == node)
            proposed = placement_share(&job->placement, i)->gpus;

    Arena scratch = {0};
    Holders holders;
    if (holders_find(&holders, replay, &scratch)) {
        text_add(out, "  ");
        text_add_printable(out, replay->cluster->nodes.items[node].name);
        text_add(out, "  ");
        picture_node(out, &holders, node, proposed);
        text_printf(out, "\n  (GPU:job; . is free%s)", proposed ? ", * was proposed" : "");
    }
    arena_free(&scratch);
}
