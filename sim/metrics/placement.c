/* The placements that were made: how many were misaligned, and a digest of them all. */
#include <inttypes.h>

#include "model/base/hints.h"
#include "model/checker.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"

typedef struct {
    int64_t misaligned;
    uint64_t digest; /* but for its last fold */
} Placements;

/*
 * hash_mix() with each fold put off to the next step. hash_spread() joins its arguments by XOR, so
 * the value can join during the fold's shift. A wide job takes as long as this chain of steps does.
 */
static inline uint64_t mix(uint64_t digest, uint64_t value)
{
    return hash_spread(settled(digest ^ value), digest >> HASH_FOLD_SHIFT);
}

/* A node, and what a job has there: its CPUs and the first word of its GPUs. */
static inline uint64_t mix_node(uint64_t digest, uint32_t node, uint32_t millicpus, Word gpus)
{
    return mix(mix(digest, (uint64_t)node << 32U | millicpus), gpus);
}

static inline uint64_t mix_share(uint64_t digest, const Share *share)
{
    return mix_node(digest, share->node, share->millicpus, share->gpus[0]);
}

INLINED uint64_t mix_shares(uint64_t digest, const Placement *placement, bool has_more_of_gpus)
{
    FOR_EACH_SHARE (share, placement) {
        digest = mix_share(digest, share);
        for (uint32_t word = 1; has_more_of_gpus && word < placement->gpu_words; word++)
            digest = mix(digest, share->gpus[word]);
        if (has_more_of_gpus && share->gpu_milli > 0)
            digest = mix(digest, share->gpu_milli);
    }
    return digest;
}

/* The same for a placement that was made in bulk, whose shares need then never be written. */
static inline uint64_t mix_batches(uint64_t digest, const Placement *placement)
{
    uint32_t millicpus = placement_share(placement, 0)->millicpus;
    const NodeBatch *batch = placement_batches(placement);
    for (const NodeBatch *end = batch + placement->batch_count; batch != end; batch++)
        for (Word left = batch->bits; left != 0; left &= left - 1)
            digest = mix_node(digest, batch->word * WORD_BITS + word_lowest(left), millicpus, 0);
    return digest;
}

static void add_to_digest(void *self, Replay *replay, Job *job)
{
    Placements *placements = self;
    const Placement *placement = &job->placement;
    uint64_t digest = mix(mix(placements->digest, job->id + 1), (uint64_t)job->start);
    if (placement->shape->is_solo)
        placements->digest = mix_share(digest, placement_share(placement, 0));
    else if (placement->batch_count > 0)
        placements->digest = mix_batches(digest, placement);
    else if (LIKELY(placement->gpu_words == 1 && placement->shape->demand.gpu_milli == 0))
        placements->digest = mix_shares(digest, placement, false);
    else
        placements->digest = mix_shares(digest, placement, true);
}

static void count_misaligned(void *self, Replay *replay, Job *job)
{
    Placements *placements = self;
    if (!job_has_started(job))
        return;
    bool is_aligned = true;
    for (uint32_t i = 0; is_aligned && i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        is_aligned =
            share_is_aligned(share, job->placement.shape, metric_layout(replay, share->node));
    }
    placements->misaligned += !is_aligned;
}

static bool start(void *self, Replay *replay)
{
    bool is_checked = replay->placer.is_aligned && !replay->setup.layout;
    return is_checked || replay_add_hook(replay, JOB_RETIRED, count_misaligned, self);
}

static bool report_placements(void *self, Replay *replay, json_t *report)
{
    const Placements *placements = self;
    return figure_put(report, json_integer(placements->misaligned), "placement.misaligned") &&
           figure_put(report, json_sprintf("%016" PRIx64, hash_fold(placements->digest)), "digest");
}

const Metric PLACEMENT_METRIC = {
    .self_size = sizeof(Placements),
    .start = start,
    .observer.at = {[JOB_STARTING] = add_to_digest},
    .report = report_placements,
};
