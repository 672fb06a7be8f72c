/* Each edit makes a specimen simpler in its `n`th way, or returns false if it has no such way. */
#include <string.h>

#include "sim/study/hunt/specimen.h"

typedef bool Edit(Specimen *specimen, uint32_t n);

static bool remove_jobs(Specimen *specimen, uint32_t first, uint32_t count)
{
    if (count == 0 || first + count > specimen->job_count || count == specimen->job_count)
        return false;
    specimen->job_count -= count;
    memmove(&specimen->jobs[first], &specimen->jobs[first + count],
            (specimen->job_count - first) * sizeof(SpecimenJob));
    return true;
}

static bool drop_late_jobs(Specimen *specimen, uint32_t n)
{
    uint32_t count = n < 4 ? specimen->job_count >> (n + 1) : 0;
    return remove_jobs(specimen, specimen->job_count - count, count);
}

static bool drop_early_jobs(Specimen *specimen, uint32_t n)
{
    return remove_jobs(specimen, 0, n < 4 ? specimen->job_count >> (n + 1) : 0);
}

static bool drop_job(Specimen *specimen, uint32_t n)
{
    return remove_jobs(specimen, n, 1);
}

/* Two neighbours of one size become one job of twice that. */
static bool merge_jobs(Specimen *specimen, uint32_t n)
{
    if (n / 2 + 1 >= specimen->job_count)
        return false;
    SpecimenJob *job = &specimen->jobs[n / 2];
    if (job[0].gpus != job[1].gpus)
        return false;
    job[n % 2].gpus *= 2;
    return remove_jobs(specimen, n / 2 + 1 - n % 2, 1);
}

static bool simplify_job(Specimen *specimen, uint32_t n)
{
    if (n / 4 >= specimen->job_count)
        return false;
    SpecimenJob *job = &specimen->jobs[n / 4];
    bool is_simple[] = {job->cpus == 1 && job->nodes == 1, !job->has_limit, job->end == 0,
                        job->gpus == 1};
    if (n % 4 == 0)
        job->cpus = job->nodes = 1;
    job->has_limit &= n % 4 != 1;
    job->end = n % 4 == 2 ? 0 : job->end;
    job->gpus = n % 4 == 3 ? max_u32(job->gpus / 2, 1) : job->gpus;
    return !is_simple[n % 4];
}

static bool drop_node(Specimen *specimen, uint32_t n)
{
    if (n >= specimen->kind_count || (specimen->kind_count == 1 && specimen->kinds[0].nodes == 1))
        return false;
    if (--specimen->kinds[n].nodes == 0)
        specimen->kinds[n] = specimen->kinds[--specimen->kind_count];
    return true;
}

static bool unshuffle(Specimen *specimen, uint32_t n)
{
    if (n >= specimen->kind_count || specimen->kinds[n].shuffle == 0)
        return false;
    specimen->kinds[n].shuffle = 0;
    return true;
}

/* Cuts the nodes down to their next smaller chunk; in the second way, halves the jobs too. */
static bool narrow_nodes(Specimen *specimen, uint32_t n)
{
    SpecimenKind *kind = &specimen->kinds[n % SPECIMEN_KINDS];
    if (n >= 2 * SPECIMEN_KINDS || n % SPECIMEN_KINDS >= specimen->kind_count || kind->gpus == 1)
        return false;
    if (kind->levels > 0 && kind->sizes[kind->levels - 1] == kind->gpus)
        kind->levels--;
    kind->gpus = kind->levels > 0 ? kind->sizes[kind->levels - 1] : kind->gpus / 2;
    kind->shuffle = 0;
    for (uint32_t i = 0; n >= SPECIMEN_KINDS && i < specimen->job_count; i++)
        specimen->jobs[i].gpus = max_u32(specimen->jobs[i].gpus / 2, 1);
    return true;
}

/* Moves all that happens after time `n` one second earlier. */
static bool close_gap(Specimen *specimen, uint32_t n)
{
    bool has_moved = false;
    for (SpecimenJob *job = specimen->jobs; job < specimen->jobs + specimen->job_count; job++) {
        if (job->at == n && job->end == n + 1)
            return false;
        has_moved |= job->at > n || job->end > n;
        job->at -= job->at > n;
        job->end -= job->end > n;
    }
    return has_moved;
}

void specimen_shrink(Specimen *specimen, SpecimenTest *test, void *context)
{
    static Edit *const EDITS[] = {drop_late_jobs, drop_early_jobs, drop_node,
                                  drop_job,       unshuffle,       narrow_nodes,
                                  merge_jobs,     simplify_job,    close_gap};
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        for (size_t edit = 0; edit < COUNT_OF(EDITS); edit++) {
            for (uint32_t n = 0; n < 4 * SPECIMEN_JOBS;) {
                Specimen candidate = *specimen;
                bool is_kept = EDITS[edit](&candidate, n) && test(context, &candidate);
                if (is_kept)
                    *specimen = candidate;
                has_shrunk |= is_kept;
                n += !is_kept;
            }
        }
    }
}
