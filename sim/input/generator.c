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

/* Bursts come at random, and each job ends its burst with the same chance. */
static double draw_gap(Generator *generator)
{
    const Recipe *recipe = generator->recipe;
    if (recipe->burst > 1 && random_unit(&generator->arrivals) * recipe->burst > 1)
        return 0;
    return -recipe->mean_gap * recipe->burst * log(random_unit(&generator->arrivals));
}

static const JobSize *draw_size(Generator *generator)
{
    const Recipe *recipe = generator->recipe;
    double draw = random_unit(&generator->sizes);
    size_t index = 0;
    for (size_t i = 0; i + 1 < recipe->sizes.count; i++)
        index += draw >= recipe->sizes.items[i].cumulative;
    return &recipe->sizes.items[index];
}

static Time to_time(double milliseconds)
{
    return milliseconds < (double)MAX_TIME ? (Time)milliseconds : MAX_TIME;
}

static void draw_arrivals(Generator *generator)
{
    for (size_t i = 0; i < GENERATOR_BATCH; i++) {
        if (i > 0 || generator->given > 0)
            generator->clock += draw_gap(generator);
        generator->batch[i].submit = to_time(generator->clock);
    }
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
    for (size_t i = 0; i < GENERATOR_BATCH; i++)
        generator->batch[i].duration = to_time(lengths[i]);
}

/* What a job of a known duration asks for. */
static void draw_wishes(Generator *generator, JobSpec *job)
{
    const Recipe *recipe = generator->recipe;
    const JobSize *size = draw_size(generator);
    job->request = size->request;
    job->amounts = AMOUNTS_UNSET;
    job->watch = NONE;
    if (recipe->overestimate[1] > 0) {
        double factor =
            draw_between(&generator->limits, recipe->overestimate[0], recipe->overestimate[1]);
        job->amounts.time_limit = max_i64(1, to_time(factor * (double)job->duration));
    }
    if (recipe->memory_per_gpu[1] > 0) {
        double each = draw_between(&generator->memory, (double)recipe->memory_per_gpu[0],
                                   (double)recipe->memory_per_gpu[1]);
        job->amounts.memory = (int64_t)fmin(each * max_u32(size->gpus, 1), (double)MAX_MEMORY);
    }
}

APART static void draw_batch(Generator *generator)
{
    draw_arrivals(generator);
    draw_durations(generator);
    for (size_t i = 0; i < GENERATOR_BATCH; i++)
        draw_wishes(generator, &generator->batch[i]);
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
