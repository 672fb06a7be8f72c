/* Reads the generator's settings. */
#include "model/base/units.h"
#include "sim/input/generator.h"

static bool add_size(Recipe *recipe, Loader *loader, uint32_t gpus, double weight)
{
    double before =
        recipe->sizes.count > 0 ? recipe->sizes.items[recipe->sizes.count - 1].cumulative : 0;
    return weight <= 0 ||
           VECTOR_PUSH(loader->arena, &recipe->sizes, (JobSize){gpus, before + weight, NULL});
}

static bool add_default_sizes(Recipe *recipe, Loader *loader)
{
    return add_size(recipe, loader, 1, 60) && add_size(recipe, loader, 2, 15) &&
           add_size(recipe, loader, 4, 15) && add_size(recipe, loader, 8, 10);
}

static bool read_sizes(Recipe *recipe, Loader *loader, const Value *mix)
{
    static const char WANTED[] =
        "a table of GPU counts and their weights, such as { 1 = 70, 4 = 20, 8 = 10 }";
    if (!mix)
        return add_default_sizes(recipe, loader);
    for (size_t i = 0; mix->kind == TOML_TABLE && i < mix->children.count; i++) {
        const Value *entry = mix->children.items[i];
        int64_t gpus = 0;
        double weight = 0;
        if (!parse_digits(span_of(entry->key), MAX_COUNT, &gpus))
            return value_must_be(loader, mix, WANTED);
        if (!read_real(loader, entry, 0, 1e12, &weight) ||
            !add_size(recipe, loader, (uint32_t)gpus, weight))
            return false;
    }
    return recipe->sizes.count > 0 || value_must_be(loader, mix, WANTED);
}

/* Turns the weights into shares, and returns the mean GPUs a job. */
static double weigh_sizes(Recipe *recipe)
{
    double total = recipe->sizes.items[recipe->sizes.count - 1].cumulative;
    double mean = 0;
    double before = 0;
    for (JobSize *size = recipe->sizes.items; size < recipe->sizes.items + recipe->sizes.count;
         size++) {
        size->cumulative /= total;
        mean += (size->cumulative - before) * size->gpus;
        before = size->cumulative;
    }
    return mean;
}

static bool read_uniform(Recipe *recipe, Loader *loader, const Value *table)
{
    Time least = 0;
    Time most = 0;
    if (!read_keys(loader, table, KEYS("distribution", "min", "max"), NULL) ||
        !read_required(loader, table, "max") ||
        !read_time(loader, value_get(table, "min"), &least) ||
        !read_time(loader, value_get(table, "max"), &most))
        return false;
    recipe->least_duration = (double)least;
    recipe->mean_duration = (double)(least + most) / 2;
    return least <= most || value_must_be(loader, value_get(table, "max"), "at least 'min'");
}

static bool read_durations(Recipe *recipe, Loader *loader, const Value *value)
{
    bool is_plain_time = value && value->kind != TOML_TABLE;
    uint32_t law = is_plain_time ? DURATION_FIXED : DURATION_LOGNORMAL;
    if (value_get(value, "max"))
        law = DURATION_UNIFORM;
    Time mean = HOUR;
    if (!read_choice(loader, value_get(value, "distribution"),
                     KEYS("fixed", "uniform", "exponential", "lognormal"), &law))
        return false;
    recipe->law = (DurationLaw)law;
    recipe->sigma = 1.5;
    if (law == DURATION_UNIFORM)
        return read_uniform(recipe, loader, value);
    bool ok = (is_plain_time || read_keys(loader, value, KEYS("distribution", "mean"),
                                          law == DURATION_LOGNORMAL ? KEYS("sigma") : NULL)) &&
              read_time(loader, is_plain_time ? value : value_get(value, "mean"), &mean) &&
              read_real(loader, value_get(value, "sigma"), 0, 10, &recipe->sigma);
    recipe->mean_duration = (double)mean;
    return ok;
}

/* One end of a range, which is a pair or a single value for both. */
static const Value *range_end(const Value *range, size_t end)
{
    return range && range->kind == TOML_ARRAY && range->children.count == 2
               ? range->children.items[end]
               : range;
}

static bool read_ranges(Recipe *recipe, Loader *loader, const Value *table)
{
    const Value *overestimate = value_get(table, "overestimate");
    const Value *memory = value_get(table, "memory_per_gpu");
    for (size_t end = 0; end < 2; end++)
        if (!read_real(loader, range_end(overestimate, end), 0.01, 1e6,
                       &recipe->overestimate[end]) ||
            !read_memory(loader, range_end(memory, end), &recipe->memory_per_gpu[end]))
            return false;
    if (recipe->overestimate[0] > recipe->overestimate[1])
        return value_must_be(loader, overestimate, "a pair with the smaller first");
    return recipe->memory_per_gpu[0] <= recipe->memory_per_gpu[1] ||
           value_must_be(loader, memory, "a pair with the smaller first");
}

static bool read_pace(Recipe *recipe, Loader *loader, const Cluster *cluster, const Value *table)
{
    const Value *rate = value_get(table, "jobs_per_hour");
    double load = 0.85;
    double per_hour = 1;
    double mean_gpus = weigh_sizes(recipe);
    recipe->burst = 1;
    if (!read_real(loader, value_get(table, "load"), 1e-6, 1000, &load) ||
        !read_real(loader, rate, 1e-6, 1e12, &per_hour) ||
        !read_real(loader, value_get(table, "burst"), 1, 1e6, &recipe->burst))
        return false;
    if (rate && value_get(table, "load"))
        return FAIL(loader->error, rate->place, "give 'load' or 'jobs_per_hour', not both");
    if (!rate && (cluster->total_gpus == 0 || mean_gpus <= 0))
        return FAIL(loader->error, table->place,
                    "a load is a share of the GPUs, and there are none; give 'jobs_per_hour'");
    recipe->mean_gap =
        rate ? HOUR / per_hour
             : mean_gpus * recipe->mean_duration / (load * (double)cluster->total_gpus);
    return true;
}

static bool make_requests(Recipe *recipe, Loader *loader, RequestTable *requests,
                          const Value *table)
{
    uint32_t cpus_per_gpu = 0;
    if (!read_count(loader, value_get(table, "cpus_per_gpu"), 1, MAX_NODE_CPUS, &cpus_per_gpu))
        return false;
    for (JobSize *size = recipe->sizes.items; size < recipe->sizes.items + recipe->sizes.count;
         size++) {
        PlainRequest plain = {
            .gpus = size->gpus,
            .cpus = (uint32_t)min_i64((int64_t)size->gpus * cpus_per_gpu, MAX_COUNT),
            .has_memory = recipe->memory_per_gpu[1] > 0,
        };
        size->request = request_from_plain(requests, &plain);
        if (!size->request)
            return false;
    }
    return true;
}

bool recipe_read(Recipe *recipe, Loader *loader, RequestTable *requests, const Cluster *cluster,
                 const Value *table)
{
    return read_keys(loader, table,
                     KEYS("jobs", "load", "jobs_per_hour", "burst", "gpus", "duration",
                          "overestimate", "cpus_per_gpu", "memory_per_gpu"),
                     NULL) &&
           read_required(loader, table, "jobs") &&
           read_integer(loader, value_get(table, "jobs"), 1, MAX_GENERATED_JOBS, &recipe->jobs) &&
           read_sizes(recipe, loader, value_get(table, "gpus")) &&
           read_durations(recipe, loader, value_get(table, "duration")) &&
           read_ranges(recipe, loader, table) && read_pace(recipe, loader, cluster, table) &&
           make_requests(recipe, loader, requests, table);
}
