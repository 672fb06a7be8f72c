/* How long the jobs that started had waited, overall and by their number of GPUs. */
#include "model/base/hints.h"
#include "sim/metrics/figures.h"
#include "sim/metrics/metric.h"
#include "sim/metrics/sample.h"

typedef struct {
    VECTOR(Sample *) by_size; /* NULL for a size that no job had */
} Waits;

static bool add_size(Waits *waits, Arena *arena, uint32_t size)
{
    while (waits->by_size.count <= size)
        if (!VECTOR_PUSH(arena, &waits->by_size, NULL))
            return false;
    waits->by_size.items[size] = ARENA_NEW(arena, Sample, 1);
    return waits->by_size.items[size] != NULL;
}

static inline Sample *sample_of(const Waits *waits, uint32_t size)
{
    return size < waits->by_size.count ? waits->by_size.items[size] : NULL;
}

APART static void grow_and_add(Waits *waits, Replay *replay, uint32_t size, Time wait)
{
    replay_require(replay, (sample_of(waits, size) || add_size(waits, replay->arena, size)) &&
                               sample_add(sample_of(waits, size), replay->arena, wait));
}

static void add_wait(void *self, Replay *replay, Job *job)
{
    if (!job_has_started(job))
        return;
    Time wait = job->start - job->spec.submit;
    Sample *sample = sample_of(self, job->placement.gpus);
    if (LIKELY(sample && sample_has_room(sample)))
        sample_append(sample, wait);
    else
        grow_and_add(self, replay, job->placement.gpus, wait);
}

/* The sample of all sizes together. NULL when memory runs out. */
static Sample *unite(const Waits *waits, Arena *scratch)
{
    if (waits->by_size.count == 1)
        return waits->by_size.items[0];
    Sample *all = ARENA_NEW(scratch, Sample, 1);
    for (size_t size = 0; all && size < waits->by_size.count; size++)
        if (waits->by_size.items[size] && !sample_merge(all, scratch, waits->by_size.items[size]))
            return NULL;
    return all;
}

static bool report_waits(void *self, Replay *replay, json_t *report)
{
    Waits *waits = self;
    Arena scratch = {0};
    Sample *all = unite(waits, &scratch);
    bool ok = all && figure_put(report, sample_summary(all), "wait") &&
              figure_put(report, json_object(), "wait.by_size");
    arena_free(&scratch);
    for (size_t size = 0; ok && size < waits->by_size.count; size++)
        ok = !waits->by_size.items[size] ||
             figure_put(report, sample_summary(waits->by_size.items[size]), "wait.by_size.%zu",
                        size);
    return ok;
}

const Metric WAITS_METRIC = {
    .self_size = sizeof(Waits),
    .observer.at = {[JOB_RETIRED] = add_wait},
    .report = report_waits,
};
