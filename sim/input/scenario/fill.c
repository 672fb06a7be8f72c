/*
 * All jobs arrive at time 0 and never end. The greedy queue then tries each once, in order, and one
 * that does not fit at its turn never will.
 */
#include "sim/input/scenario/fill.h"

#include <math.h>

#include "model/base/random.h"
#include "model/survey.h"
#include "sim/queue/queues.h"

enum { MOST_FILL = 100 };

bool fill_read(Scenario *scenario, Loader *loader, const Value *table)
{
    const Value *fill = value_get(table, "fill");
    if (!fill)
        return true;
    if (!value_get(table, "trace"))
        return FAIL(loader->error, fill->place, "'fill' draws its jobs from a trace; give one");
    for (const char *const *key = KEYS("from", "to", "load_scale", "failures"); *key; key++)
        if (value_get(table, *key))
            return FAIL(loader->error, fill->place, "'fill' has no clock; remove it or '%s'", *key);
    if (scenario->cluster.total_gpus == 0)
        return FAIL(loader->error, fill->place, "'fill' needs a cluster with GPUs");
    const Queue *chosen = scenario->queue;
    scenario->queue = queue_find("greedy", fill->place, loader->error);
    scenario->trace.is_timeless = true;
    return read_real(loader, fill, 0.001, MOST_FILL, &scenario->policy.fill) &&
           (chosen == scenario->queue ||
            !value_get(value_get(scenario->document, "scheduler"), "queue") ||
            NOTE(loader, fill->place, "'fill' tries each job once, so the queue is greedy, not %s",
                 chosen->name));
}

static int64_t asked_milli(const Cluster *cluster, const JobSpec *job)
{
    const Request *request = job->request;
    int64_t part = max_u32(request->gpu_milli, survey_sharing_milli(cluster, request, NULL));
    if (part > 0)
        return part * max_u32(request->min_nodes, 1);
    /* No cluster has more, and a sum of larger ones could overflow. */
    return min_i64(request_asked_gpus(request), MAX_COUNT) * MILLI;
}

static void shuffle(TraceRows *rows, Random *random)
{
    for (size_t left = rows->count; left > 1; left--) {
        SortedRow *drawn = &rows->items[random_below(random, (uint32_t)left)];
        SortedRow last = rows->items[left - 1];
        rows->items[left - 1] = *drawn;
        *drawn = last;
    }
}

/* As in the paper, the draw that ends it is judged by one of its GPUs, not by all. */
static bool pad(TraceRows *rows, int64_t lack, Random *random, const Scenario *scenario,
                Loader *loader)
{
    for (size_t originals = rows->count; rows->count < MAX_FILL_JOBS;) {
        SortedRow copy = rows->items[random_below(random, (uint32_t)originals)];
        int64_t asked = asked_milli(&scenario->cluster, &copy.job);
        if (min_i64(asked, MILLI) > lack)
            return true;
        lack -= asked;
        Text name = {0};
        text_printf(&name, "%s+%zu", copy.job.name, rows->count - originals + 1);
        copy.job.name = text_keep(&name, loader->arena);
        copy.job.is_copy = true;
        if (!copy.job.name || !VECTOR_PUSH(loader->arena, rows, copy))
            return false;
    }
    return FAIL(loader->error, (Place){scenario->trace.file.path, 1},
                "'fill' would take over %d of these jobs; lower it", MAX_FILL_JOBS);
}

bool fill_arrange(TraceRows *rows, const Scenario *scenario, Loader *loader)
{
    int64_t total = 0;
    for (size_t i = 0; i < rows->count; i++) {
        JobSpec *job = &rows->items[i].job;
        job->submit = job->amounts.priority = 0;
        job->duration = job->amounts.time_limit = NEVER;
        job->recording = (Recording){0};
        job->is_timeless = true;
        total += asked_milli(&scenario->cluster, job);
    }
    if (total == 0)
        return FAIL(loader->error, (Place){scenario->trace.file.path, 1},
                    "no job asks for a GPU; 'fill' needs some that do");
    int64_t target = llround(scenario->policy.fill * (double)scenario->cluster.total_gpus * MILLI);
    Random random = random_stream(scenario->seed, "fill");
    shuffle(rows, &random);
    if (total < target)
        return pad(rows, target - total, &random, scenario, loader);
    while (total > target)
        total -= asked_milli(&scenario->cluster, &rows->items[--rows->count].job);
    return true;
}
