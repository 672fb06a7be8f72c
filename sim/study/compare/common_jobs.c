#include "sim/study/compare/common_jobs.h"

#include "sim/metrics/figures.h"
#include "sim/metrics/sample.h"

typedef struct {
    Arena arena;
    Sample common, others;
    Interner sizes;
    VECTOR(Sample) by_size; /* by number in `sizes` */
} Waits;

/* A job's place counts the rows before its window too, so that it is the same in every window. */
static const JobOutcome *outcome_at(const Trial *trial, size_t place)
{
    size_t job = place - trial->rows_before;
    return place >= trial->rows_before && job < trial->jobs.count ? &trial->jobs.items[job] : NULL;
}

static bool all_started(const Trial *trials, size_t count, size_t place)
{
    for (const Trial *trial = trials; trial < trials + count; trial++)
        if (!outcome_at(trial, place) || outcome_at(trial, place)->wait == NO_WAIT)
            return false;
    return true;
}

static bool add_common(Waits *waits, uint32_t gpus, Time wait)
{
    uint32_t size = interner_add(&waits->sizes, &waits->arena, &gpus, sizeof gpus);
    return size != NONE &&
           (size < waits->by_size.count ||
            VECTOR_PUSH(&waits->arena, &waits->by_size, (Sample){0})) &&
           sample_add(&waits->by_size.items[size], &waits->arena, wait) &&
           sample_add(&waits->common, &waits->arena, wait);
}

json_t *common_jobs_json(const Trial *trials, size_t count, const Trial *trial)
{
    Waits waits = {0};
    bool ok = true;
    for (size_t job = 0; ok && job < trial->jobs.count; job++) {
        Time wait = trial->jobs.items[job].wait;
        size_t place = trial->rows_before + job;
        if (all_started(trials, count, place))
            ok = add_common(&waits, outcome_at(trials, place)->gpus, wait);
        else if (wait != NO_WAIT)
            ok = sample_add(&waits.others, &waits.arena, wait);
    }
    json_t *json = json_pack("{soso}", "wait", sample_summary(&waits.common), "others",
                             sample_summary(&waits.others));
    for (uint32_t size = 0; ok && json && size < waits.by_size.count; size++)
        ok = figure_put(json, sample_summary(&waits.by_size.items[size]), "wait.by_size.%u",
                        *(const uint32_t *)waits.sizes.keys.items[size].bytes);
    arena_free(&waits.arena);
    return json_if(json, ok);
}
