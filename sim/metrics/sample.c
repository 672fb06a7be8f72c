#include "sim/metrics/sample.h"

#include "model/base/select.h"
#include "sim/json/values.h"

bool sample_merge(Sample *sample, Arena *arena, const Sample *other)
{
    if (!VECTOR_RESERVE(arena, &sample->above_zero,
                        sample->above_zero.count + other->above_zero.count))
        return false;
    for (size_t i = 0; i < other->above_zero.count; i++)
        sample->above_zero.items[sample->above_zero.count++] = other->above_zero.items[i];
    sample->count += other->count;
    sample->sum += other->sum;
    return true;
}

/* Selecting leaves the values below a rank before it, so the first `*passed` can be left out. */
static Time next_percentile(Sample *sample, int percent, size_t *passed)
{
    int64_t zeros = sample->count - (int64_t)sample->above_zero.count;
    int64_t rank = divide_up(sample->count * percent, 100);
    if (rank <= zeros)
        return 0;
    size_t first = *passed;
    *passed = (size_t)(rank - zeros - 1);
    return select_rank(sample->above_zero.items + first, sample->above_zero.count - first,
                       *passed - first);
}

static Percentiles find_percentiles(Sample *sample)
{
    Percentiles found = {.count = sample->count};
    size_t passed = 0;
    found.p50 = next_percentile(sample, 50, &passed);
    found.p95 = next_percentile(sample, 95, &passed);
    found.p99 = next_percentile(sample, 99, &passed);
    found.most = next_percentile(sample, 100, &passed);
    return found;
}

json_t *sample_summary(Sample *sample)
{
    double mean = sample->count > 0 ? sample->sum / (double)sample->count / SECOND : 0;
    Percentiles *found = &sample->last_found;
    if (found->count != sample->count)
        *found = find_percentiles(sample);
    return json_pack("{sIsIsososososo}", "jobs", (json_int_t)sample->count, "waited",
                     (json_int_t)sample->above_zero.count, "mean", json_amount(mean), "p50",
                     json_time(found->p50), "p95", json_time(found->p95), "p99",
                     json_time(found->p99), "max", json_time(found->most));
}
