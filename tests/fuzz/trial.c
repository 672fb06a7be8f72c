#include "tests/fuzz/trial.h"

#include "sim/report/cluster/emit.h"

enum { MOST_PROGRESS_CALLS = 4 };

static const char SAMPLE[] =
    "nodes = [\n"
    "  { names = 'n[1-2]', cpus = 16, memory = '64G', features = 'a,ib', gpus = [\n"
    "    { type = 'h100', count = 8, chunk_sizes = [1, 2, 4, 8] }] },\n"
    "  { names = 'n3', cpus = 8, memory = '32G', features = 'b,ib', gpus = [\n"
    "    { type = 'v100', count = 2, links = [[-1, 1, 0], [1, -1, 0]] },\n"
    "    { type = 't4', count = 1 }] },\n"
    "  { names = 'n4', cpus = 4, features = 'c' },\n"
    "]\n"
    "partitions = [{ name = 'train', nodes = 'n[1-4]' }, { name = 'batch', nodes = 'n[2-3]' }]\n"
    "jobs = [\n"
    "  { name = 'pair', gpus = 2, duration = 10 },\n"
    "  { name = 'wide', at = 1, sbatch = '-N2 --gres=gpu:h100:4', duration = 10 },\n"
    "  { name = 'odd', at = 2, sbatch = '--gres=gpu:h100:3', duration = 10 },\n"
    "  { name = 'whole', at = 3, gpus = 8, duration = 10 },\n"
    "]\n";

void trial_load_sample(Scenario *scenario, Override *override)
{
    Error error = ERROR_INIT;
    ScenarioInputs inputs = {.path = "sample.toml",
                             .text = SAMPLE,
                             .overrides = {.items = override, .count = override ? 1 : 0}};
    HOLDS_FOR(scenario_load(scenario, &inputs, &error), error.text);
}

const Scenario *trial_sample(void)
{
    static Scenario sample;
    if (!sample.document)
        trial_load_sample(&sample, NULL);
    return &sample;
}

void trial_check_emission(Fuzz *fuzz, const Scenario *scenario)
{
    Text first = {0};
    Text second = {0};
    Scenario again;
    emit_toml(&first, &scenario->cluster, &scenario->site);
    const char *path = fuzz_write(fuzz, "as-emitted.toml", span_of(text_string(&first)));
    ScenarioInputs inputs = {.clusters = {.items = &path, .count = 1},
                             .allocator = scenario->allocator.allocator};
    HOLDS_FOR(scenario_load(&again, &inputs, fuzz->loader.error), fuzz->loader.error->text);
    emit_toml(&second, &again.cluster, &again.site);
    HOLDS_FOR(strcmp(text_string(&first), text_string(&second)) == 0, text_string(&second));
    HOLDS(again.cluster.total_cpus == scenario->cluster.total_cpus);
    HOLDS(again.cluster.total_gpus == scenario->cluster.total_gpus);
    HOLDS(text_free(&first) && text_free(&second));
    scenario_free(&again);
}

static bool has_time_left(void *calls, uint64_t jobs, double seconds)
{
    return ++*(int *)calls <= MOST_PROGRESS_CALLS;
}

bool trial_replay(Fuzz *fuzz, Run *run, const Scenario *scenario, const BoundObserver *observer)
{
    RunOptions options = {.progress = has_time_left,
                          .progress_context = ARENA_NEW(fuzz->loader.arena, int, 1),
                          .observers = observer,
                          .observer_count = observer ? 1 : 0};
    HOLDS(options.progress_context);
    bool ok = run_scenario(run, scenario, &options, fuzz->loader.error);
    HOLDS_FOR(ok == error_is_fresh(fuzz->loader.error), fuzz->loader.error->text);
    return ok;
}
