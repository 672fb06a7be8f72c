#include "sim/report/text/decision.h"

#include "sim/json/writing.h"
#include "sim/metrics/figures.h"
#include "sim/report/model_json.h"
#include "sim/report/text/picture.h"
#include "sim/report/text/style.h"

enum { MOST_SHARES_TOLD = 8, MOST_GPUS_TOLD_SINGLY = 16, MOST_NODES_DRAWN = 6 };

static bool share_is_sound(const json_t *share)
{
    const json_t *gpus = json_object_get(share, "gpus");
    for (size_t i = 0; i < json_array_size(gpus); i++)
        if (!json_is_integer(json_array_get(gpus, i)))
            return false;
    return figure_string(share, "node") && json_is_array(gpus) &&
           json_is_number(json_object_get(share, "cpus"));
}

bool decision_is_sound(const json_t *decision)
{
    const json_t *shares = json_object_get(decision, "placement");
    for (size_t i = 0; i < json_array_size(shares); i++)
        if (!share_is_sound(json_array_get(shares, i)))
            return false;
    return json_object_size(decision) == 3 && json_is_number(json_object_get(decision, "at")) &&
           figure_string(decision, "job") &&
           (json_is_array(shares) || figure_string(decision, "rejected"));
}

static json_int_t gpu_at(const json_t *gpus, size_t index)
{
    return json_integer_value(json_array_get(gpus, index));
}

static void add_gpu_ranges(Text *out, const json_t *gpus)
{
    for (size_t first = 0, end = 1; first < json_array_size(gpus); first = end++) {
        while (end < json_array_size(gpus) && gpu_at(gpus, end) > 0 &&
               gpu_at(gpus, end) - 1 == gpu_at(gpus, end - 1))
            end++;
        text_printf(out, "%s%" JSON_INTEGER_FORMAT, first > 0 ? "," : "[", gpu_at(gpus, first));
        if (end > first + 1)
            text_printf(out, "-%" JSON_INTEGER_FORMAT, gpu_at(gpus, end - 1));
    }
    text_add(out, "]");
}

static void describe_share(Text *out, const json_t *share)
{
    const json_t *gpus = json_object_get(share, "gpus");
    text_add_printable(out, figure_string(share, "node"));
    text_add(out, json_array_size(gpus) > 0 ? " gpus " : "");
    if (json_array_size(gpus) > MOST_GPUS_TOLD_SINGLY)
        add_gpu_ranges(out, gpus);
    else if (json_array_size(gpus) > 0)
        text_add_json(out, gpus, false);
    text_printf(out, " cpus %.15g", figure_number(share, "cpus"));
}

/* Tells a few shares, from the one at `first` on, and counts the others. */
static void describe_shares(Text *out, const json_t *shares, size_t first)
{
    size_t end = min_u64(first + MOST_SHARES_TOLD, json_array_size(shares));
    if (first > 0)
        text_printf(out, "%zu nodes that both lines share", first);
    for (size_t i = first; i < end; i++) {
        text_add(out, i > 0 ? "; " : "");
        describe_share(out, json_array_get(shares, i));
    }
    if (end < json_array_size(shares)) {
        text_add(out, "; and ");
        text_add_counted(out, (double)(json_array_size(shares) - end), "more node");
    }
}

/* Where to begin, so that the first share in which two decisions differ is told. */
static size_t first_share_to_tell(const json_t *was, const json_t *now)
{
    const json_t *old_shares = json_object_get(was, "placement");
    const json_t *new_shares = json_object_get(now, "placement");
    size_t same = 0;
    while (json_equal(json_array_get(old_shares, same), json_array_get(new_shares, same)))
        same++;
    return same < MOST_SHARES_TOLD || json_equal(old_shares, new_shares) ? 0 : same;
}

static void describe(Text *out, const json_t *decision, size_t first_share, const char *otherwise)
{
    if (!decision) {
        text_add(out, otherwise);
        return;
    }
    const char *rule = figure_string(decision, "rejected");
    text_printf(out, "at %.15g s, job ", figure_number(decision, "at"));
    text_add_printable(out, figure_string(decision, "job"));
    text_add(out, rule ? " is rejected: " : " gets ");
    text_add_printable(out, rule ? rule : "");
    describe_shares(out, json_object_get(decision, "placement"), first_share);
}

void decision_describe_change(Text *out, const json_t *was, const json_t *now)
{
    size_t first_share = first_share_to_tell(was, now);
    text_add(out, "  was  ");
    describe(out, was, first_share, "no further decision");
    text_add(out, "\n  now  ");
    describe(out, now, first_share, "that job never starts");
    text_add(out, "\n");
}

/* By node, its share or NULL. The array is NULL when memory runs out. */
static const json_t **shares_by_node(const json_t *shares, const Cluster *cluster, Arena *arena)
{
    const json_t **by_node = ARENA_NEW(arena, const json_t *, cluster->nodes.count);
    for (size_t i = 0; by_node && i < json_array_size(shares); i++) {
        const json_t *share = json_array_get(shares, i);
        uint32_t node = cluster_find_node(cluster, figure_string(share, "node"));
        if (node != NONE)
            by_node[node] = share;
    }
    return by_node;
}

/* The job already counts as running, but the picture is of the moment before. */
static const Word *take_back(Holders *holders, const Placement *placement, uint32_t node)
{
    for (uint32_t i = 0; i < placement->count; i++) {
        const Share *share = placement_share(placement, i);
        if (share->node != node)
            continue;
        FOR_EACH_BIT (gpu, share->gpus, placement->gpu_words)
            holders->jobs[holders->first_gpu[node] + gpu] = NULL;
        return share->gpus;
    }
    return NULL;
}

static void draw_differences(Text *out, Holders *holders, const Placement *placement,
                             const json_t *const *new_shares, const json_t *const *old_shares)
{
    const Cluster *cluster = holders->replay->cluster;
    size_t drawn = 0;
    for (uint32_t node = 0; node < cluster->nodes.count && drawn < MOST_NODES_DRAWN; node++) {
        const char *name = cluster->nodes.items[node].name;
        const json_t *old = old_shares[node];
        const json_t *now = new_shares[node];
        if ((!old && !now) || json_equal(old, now) ||
            cluster->nodes.items[node].hardware->gpu_count == 0)
            continue;
        if (drawn++ == 0)
            text_printf(out, "just before (GPU:job; . is free%s)\n",
                        placement->count > 0 ? ", * is chosen now" : "");
        text_add(out, "  ");
        text_add_printable(out, name);
        text_add(out, "  ");
        picture_node(out, holders, node, take_back(holders, placement, node));
        text_add(out, "\n");
    }
}

void decision_draw_nodes(Text *out, const Replay *replay, const Job *job, const json_t *old)
{
    const Placement none = {0};
    bool is_starting = job && job->state == JOB_RUNNING;
    const Placement *placement = is_starting ? &job->placement : &none;
    json_t *shares = is_starting ? placement_json(placement, replay->cluster) : NULL;
    /* If another job now takes the very same place, that place is still worth showing. */
    const json_t *old_shares = json_object_get(old, "placement");
    bool is_other_job =
        job && old && !span_equals(span_of(job->spec.name), figure_string(old, "job"));
    if (is_other_job && json_equal(shares, old_shares))
        old_shares = NULL;
    Arena scratch = {0};
    Holders holders;
    const json_t **now = shares_by_node(shares, replay->cluster, &scratch);
    const json_t **was = shares_by_node(old_shares, replay->cluster, &scratch);
    if ((shares || !is_starting) && now && was && holders_find(&holders, replay, &scratch))
        draw_differences(out, &holders, placement, now, was);
    else
        out->failed = true;
    arena_free(&scratch);
    json_decref(shares);
}
