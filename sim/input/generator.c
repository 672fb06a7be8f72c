#include "sim/input/generator.h"

#include <math.h>

#include "model/base/hints.h"
#include "model/base/units.h"

bool generator_makes(const Recipe *recipe, const char *name)
{
    int64_t number = 0;
    return name[0] != '0' && parse_digits(span_of(name), recipe->jobs, &number);
}

void generator_start(Generator *generator, const Recipe *recipe, uint64_t seed)
{
    *generator = (Generator){
        .recipe = recipe,
        .arrivals = random_stream(seed, "arrivals"),
        .sizes = random_stream(seed, "sizes"),
        .durations = random_stream(seed, "durations"),
        .limits = random_stream(seed, "limits"),
        .memory = random_stream(seed, "memory"),
        .number.first = sizeof generator->number.digits - 1,
    };
}

static double draw_between(Random *random, double least, double most)
{
    return least + (most - least) * random_unit(random);
}

/* Marsaglia's polar method: each point that falls within the unit circle gives two. */
static void draw_normals(Random *random, double *normals)
{
    for (double *point = normals; point < normals + GENERATOR_BATCH;) {
        double x = point[0] = draw_between(random, -1, 1);
        double y = point[1] = draw_between(random, -1, 1);
        point += (ptrdiff_t)2 * (x * x + y * y < 1);
    }
    for (double *point = normals; point < normals + GENERATOR_BATCH; point += 2) {
        double square = point[0] * point[0] + point[1] * point[1];
        double scale = sqrt(-2 * log(square) / square);
        point[0] *= scale;
        point[1] *= scale;
    }
}

static void draw_lognormals(const Recipe *recipe, Random *random, double *lengths)
{
    double log_median = log(recipe->mean_duration) - recipe->sigma * recipe->sigma / 2;
    draw_normals(random, lengths);
    for (size_t i = 0; i < GENERATOR_BATCH; i++)
        lengths[i] = exp(log_median + recipe->sigma * lengths[i]);
}

static double draw_by_simple_law(const Recipe *recipe, Random *random)
{
    switch (recipe->law) {
    case DURATION_UNIFORM:
        return draw_between(random, recipe->least_duration,
                            2 * recipe->mean_duration - recipe->least_duration);
    case DURATION_EXPONENTIAL:
        return -recipe->mean_duration * log(random_unit(random));
    default:
        return recipe->mean_duration;
    }
}

static Time to_time(double milliseconds)
{
    return (Time)(milliseconds < (double)MAX_TIME ? milliseconds : (double)MAX_TIME);
}

/*
 * Bursts come at random, and each job ends its burst with the same chance. Here and below, a loop
 * works on copies, which the compiler need not read again after each write to the batch.
 */
static void draw_arrivals(Generator *generator)
{
    const double burst = generator->recipe->burst;
    const double mean_pause = generator->recipe->mean_gap * burst;
    Random random = generator->arrivals;
    double clock = generator->clock;
    for (size_t i = generator->given == 0; i < GENERATOR_BATCH; i++) { /* the first job is at 0 */
        if (burst <= 1 || random_unit(&random) * burst <= 1)
            clock -= mean_pause * log(random_unit(&random));
        generator->batch[i].submit = to_time(clock);
    }
    generator->arrivals = random;
    generator->clock = clock;
}

static void draw_durations(Generator *generator)
{
    const Recipe *recipe = generator->recipe;
    double lengths[GENERATOR_BATCH] = {0};
    if (recipe->law == DURATION_LOGNORMAL)
        draw_lognormals(recipe, &generator->durations, lengths);
    else
        for (size_t i = 0; i < GENERATOR_BATCH; i++)
            lengths[i] = draw_by_simple_law(recipe, &generator->durations);
#pragma GCC unroll 4
    for (size_t i = 0; i < GENERATOR_BATCH; i++)
        generator->batch[i].duration = to_time(lengths[i]);
}

static void draw_limits(Generator *generator)
{
    const double least = generator->recipe->overestimate[0];
    const double most = generator->recipe->overestimate[1];
    Random random = generator->limits;
    for (JobSpec *job = generator->batch; job < generator->batch + GENERATOR_BATCH; job++) {
        double factor = draw_between(&random, least, most);
        job->amounts.time_limit = max_i64(1, to_time(factor * (double)job->duration));
    }
    generator->limits = random;
}

static int64_t draw_memory(Generator *generator, const JobSize *size)
{
    const int64_t *range = generator->recipe->memory_per_gpu;
    double each = draw_between(&generator->memory, (double)range[0], (double)range[1]);
    return (int64_t)fmin(each * max_u32(size->gpus, 1), (double)MAX_MEMORY);
}

static void draw_requests(Generator *generator)
{
    const JobSize *first = generator->recipe->sizes.items;
    const JobSize *last = first + generator->recipe->sizes.count - 1;
    const bool has_memory = generator->recipe->memory_per_gpu[1] > 0;
    Random random = generator->sizes;
    for (JobSpec *job = generator->batch; job < generator->batch + GENERATOR_BATCH; job++) {
        double draw = random_unit(&random);
        size_t index = 0;
        for (const JobSize *size = first; size < last; size++)
            index += draw >= size->cumulative;
        job->request = first[index].request;
        job->amounts = AMOUNTS_UNSET;
        job->watch = NONE;
        if (has_memory)
            job->amounts.memory = draw_memory(generator, &first[index]);
    }
    generator->sizes = random;
}

APART static void draw_batch(Generator *generator)
{
    draw_arrivals(generator);
    draw_durations(generator);
    draw_requests(generator);
    if (generator->recipe->overestimate[1] > 0)
        draw_limits(generator);
}

static const char *count_up(JobNumber *number)
{
    size_t place = sizeof number->digits - 2;
    for (; number->digits[place] == '9'; place--)
        number->digits[place] = '0';
    if (place < number->first)
        number->digits[--number->first] = '0';
    number->digits[place]++;
    return &number->digits[number->first];
}

JobSpec *generator_next(Generator *generator)
{
    if (generator->given == generator->recipe->jobs)
        return NULL;
    JobSpec *job = &generator->batch[(uint64_t)generator->given % GENERATOR_BATCH];
    if (job == generator->batch)
        draw_batch(generator);
    generator->given++;
    job->name = count_up(&generator->number);
    return job;
}

const JobSpec *generator_last(const Generator *generator)
{
    return generator->given > 0
               ? &generator->batch[(uint64_t)(generator->given - 1) % GENERATOR_BATCH]
               : NULL;
}
