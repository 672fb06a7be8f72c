#include "sim/report/text/decision.h"

#include "sim/json/writing.h"
#include "sim/metrics/figures.h"
#include "sim/report/model_json.h"
#include "sim/report/text/picture.h"

enum { MOST_SHARES_TOLD = 8, MOST_NODES_DRAWN = 6 };

bool decision_is_sound(const json_t *decision)
{
    const json_t *shares = json_object_get(decision, "placement");
    for (size_t i = 0; i < json_array_size(shares); i++) {
        const json_t *share = json_array_get(shares, i);
        if (!figure_string(share, "node") || !json_is_array(json_object_get(share, "gpus")) ||
            !json_is_number(json_object_get(share, "cpus")))
            return false;
    }
    return json_object_size(decision) == 3 && json_is_number(json_object_get(decision, "at")) &&
           figure_string(decision, "job") &&
           (json_is_array(shares) || figure_string(decision, "rejected"));
}

static void describe_share(Text *out, const json_t *share)
{
    const json_t *gpus = json_object_get(share, "gpus");
    text_add_printable(out, figure_string(share, "node"));
    if (json_array_size(gpus) > 0) {
        text_add(out, " gpus ");
        text_add_json(out, gpus, false);
    }
    text_printf(out, " cpus %.15g", figure_number(share, "cpus"));
}

void decision_describe(Text *out, const char *label, const json_t *decision, const char *otherwise)
{
    if (!decision) {
        text_printf(out, "  %s  %s\n", label, otherwise);
        return;
    }
    const char *rule = figure_string(decision, "rejected");
    const json_t *shares = json_object_get(decision, "placement");
    text_printf(out, "  %s  at %.15g s, job ", label, figure_number(decision, "at"));
    text_add_printable(out, figure_string(decision, "job"));
    text_add(out, rule ? " is rejected: " : " gets ");
    text_add_printable(out, rule ? rule : "");
    for (size_t i = 0; i < json_array_size(shares) && i < MOST_SHARES_TOLD; i++) {
        text_add(out, i > 0 ? "; " : "");
        describe_share(out, json_array_get(shares, i));
    }
    if (json_array_size(shares) > MOST_SHARES_TOLD)
        text_printf(out, "; and %zu more nodes", json_array_size(shares) - MOST_SHARES_TOLD);
    text_add(out, "\n");
}

static const json_t *share_on(const json_t *shares, const char *node)
{
    for (size_t i = 0; i < json_array_size(shares); i++)
        if (span_equals(span_of(node), figure_string(json_array_get(shares, i), "node")))
            return json_array_get(shares, i);
    return NULL;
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
                             const json_t *new_shares, const json_t *old_shares)
{
    const Cluster *cluster = holders->replay->cluster;
    size_t drawn = 0;
    for (uint32_t node = 0; node < cluster->nodes.count && drawn < MOST_NODES_DRAWN; node++) {
        const char *name = cluster->nodes.items[node].name;
        const json_t *old = share_on(old_shares, name);
        const json_t *now = share_on(new_shares, name);
        if ((!old && !now) || json_equal(old, now) ||
            cluster->nodes.items[node].hardware->gpu_count == 0)
            continue;
        if (drawn++ == 0)
            text_printf(out, "just before (GPU:job; . is free%s)\n",
                        new_shares ? ", * is chosen now" : "");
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
    if ((shares || !is_starting) && holders_find(&holders, replay, &scratch))
        draw_differences(out, &holders, placement, shares, old_shares);
    else
        out->failed = true;
    arena_free(&scratch);
    json_decref(shares);
}
