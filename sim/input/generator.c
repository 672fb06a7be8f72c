#include "sim/input/generator.h"

#include <math.h>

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
        .log_median = log(recipe->mean_duration) - recipe->sigma * recipe->sigma / 2,
        .job = {.name = generator->name + sizeof generator->name - 1},
    };
}

static double draw_between(Random *random, double least, double most)
{
    return least + (most - least) * random_unit(random);
}

/* Marsaglia's polar method, which gives two at a time. */
static double draw_normal(Generator *generator)
{
    generator->has_spare_normal = !generator->has_spare_normal;
    if (!generator->has_spare_normal)
        return generator->spare_normal;
    for (;;) {
        double x = draw_between(&generator->durations, -1, 1);
        double y = draw_between(&generator->durations, -1, 1);
        double square = x * x + y * y;
        if (square < 1) {
            double scale = sqrt(-2 * log(square) / square);
            generator->spare_normal = y * scale;
            return x * scale;
        }
    }
}

static double draw_duration(Generator *generator)
{
    const Recipe *recipe = generator->recipe;
    switch (recipe->law) {
    case DURATION_UNIFORM:
        return draw_between(&generator->durations, recipe->least_duration,
                            2 * recipe->mean_duration - recipe->least_duration);
    case DURATION_EXPONENTIAL:
        return -recipe->mean_duration * log(random_unit(&generator->durations));
    case DURATION_LOGNORMAL:
        return exp(generator->log_median + recipe->sigma * draw_normal(generator));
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

static void count_up_name(Generator *generator)
{
    char *digit = generator->name + sizeof generator->name - 2;
    for (; *digit == '9'; digit--)
        *digit = '0';
    if (*digit == '\0') {
        *digit = '0';
        generator->job.name = digit;
    }
    ++*digit;
}

JobSpec *generator_next(Generator *generator)
{
    const Recipe *recipe = generator->recipe;
    JobSpec *job = &generator->job;
    if (generator->made == recipe->jobs)
        return NULL;
    if (generator->made++ > 0)
        generator->clock += draw_gap(generator);
    count_up_name(generator);

    const JobSize *size = draw_size(generator);
    job->request = size->request;
    job->submit = to_time(generator->clock);
    job->duration = to_time(draw_duration(generator));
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
    return job;
}
