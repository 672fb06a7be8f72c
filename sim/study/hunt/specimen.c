#include "sim/study/hunt/specimen.h"

static uint32_t between(Random *random, uint32_t least, uint32_t most)
{
    return least + random_below(random, max_u32(most - least + 1, 1));
}

static bool one_in(Random *random, uint32_t odds)
{
    return random_below(random, odds) == 0;
}

static SpecimenKind draw_kind(Random *random)
{
    static const SpecimenKind LAYOUTS[] = {
        {1, 8, 4, {1, 2, 4, 8}, 0},
        {1, 8, 4, {1, 2, 4, 8}, 0},
        {1, 8, 4, {1, 2, 4, 8}, 0},
        {1, 4, 3, {1, 2, 4}, 0},
        {1, 16, 5, {1, 2, 4, 8, 16}, 0},
        {1, 6, 3, {1, 2, 6}, 0},
        {1, 12, 3, {1, 3, 6}, 0},
        {1, 8, 2, {2, 4}, 0},
        {1, 8, 0, {0}, 0},
    };
    SpecimenKind kind = LAYOUTS[random_below(random, COUNT_OF(LAYOUTS))];
    kind.nodes = one_in(random, 2) ? 1 : between(random, 2, 3);
    kind.shuffle = kind.levels > 0 && one_in(random, 4) ? between(random, 1, 1000) : 0;
    return kind;
}

/* Small jobs are the commonest, since they are what breaks chunks up. */
static SpecimenJob draw_job(Random *random, const SpecimenKind *kind, uint32_t at,
                            uint32_t lifetime)
{
    SpecimenJob job = {.at = at, .nodes = 1, .cpus = 1};
    uint32_t choices = kind->levels > 0 ? kind->levels : kind->gpus;
    uint32_t choice = random_below(random, choices);
    choice = min_u32(choice, random_below(random, choices));
    job.gpus = kind->levels > 0 ? kind->sizes[choice] : choice + 1;
    job.end = at + between(random, 1, lifetime);
    job.has_limit = one_in(random, 2);
    if (one_in(random, 15))
        job.cpus = between(random, 1, SPECIMEN_CPUS);
    if (kind->nodes > 1 && one_in(random, 15)) {
        job.nodes = 2;
        job.gpus = kind->gpus;
    }
    return job;
}

void specimen_draw(Specimen *specimen, Random *random)
{
    const uint32_t kinds = one_in(random, 5) ? 2 : 1;
    *specimen = (Specimen){.kind_count = kinds};
    uint32_t gpus = 0;
    for (uint32_t i = 0; i < specimen->kind_count; i++) {
        specimen->kinds[i] = draw_kind(random);
        gpus += specimen->kinds[i].nodes * specimen->kinds[i].gpus;
    }
    specimen->job_count = between(random, 4, SPECIMEN_JOBS);
    uint32_t lifetime = between(random, gpus / 2, gpus);
    for (uint32_t i = 0; i < specimen->job_count; i++)
        specimen->jobs[i] =
            draw_job(random, &specimen->kinds[random_below(random, kinds)], i, lifetime);
}

static void add_list(Text *out, const char *key, const uint32_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        text_printf(out, "%s%s%u%s", i == 0 ? key : ", ", i == 0 ? " = [" : "", numbers[i],
                    i + 1 == count ? "]\n" : "");
}

static void write_kind(const SpecimenKind *kind, uint32_t first_node, Text *out)
{
    if (kind->nodes == 1)
        text_printf(out, "\n[[nodes]]\nnames = \"n%u\"\n", first_node);
    else
        text_printf(out, "\n[[nodes]]\nnames = \"n[%u-%u]\"\n", first_node,
                    first_node + kind->nodes - 1);
    text_printf(out, "cpus = %d\n\n[[nodes.gpus]]\ncount = %u\n", SPECIMEN_CPUS, kind->gpus);
    add_list(out, "chunk_sizes", kind->sizes, kind->levels);
    uint32_t order[SPECIMEN_GPUS] = {0};
    Random random = {kind->shuffle};
    for (uint32_t i = 0; i < kind->gpus; i++) {
        uint32_t other = random_below(&random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    add_list(out, "chunk_order", order, kind->shuffle != 0 ? kind->gpus : 0);
}

static void write_job(const SpecimenJob *job, uint32_t number, Text *out)
{
    text_printf(out, "\n[[jobs]]\nname = \"j%u\"\nat = %u\ngpus = %u\n", number, job->at,
                job->gpus * job->nodes);
    if (job->nodes > 1)
        text_printf(out, "nodes = %u\n", job->nodes);
    if (job->cpus > 1)
        text_printf(out, "cpus = %u\n", job->cpus * job->nodes);
    if (job->end > 0)
        text_printf(out, "duration = %u\n", job->end - job->at);
    if (job->end > 0 && job->has_limit)
        text_printf(out, "time_limit = %u\n", job->end - job->at);
}

void specimen_write(const Specimen *specimen, Text *out)
{
    for (uint32_t i = 0, first_node = 1; i < specimen->kind_count;
         first_node += specimen->kinds[i++].nodes)
        write_kind(&specimen->kinds[i], first_node, out);
    for (uint32_t i = 0; i < specimen->job_count; i++)
        write_job(&specimen->jobs[i], i + 1, out);
}
