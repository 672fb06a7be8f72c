#include "sim/input/scenario/scenario.h"

#include <string.h>

#include "model/rechunk.h"

#include "sim/input/allocator_choice.h"
#include "sim/input/cloudai/cloudai.h"
#include "sim/input/cluster/cluster_file.h"
#include "sim/input/scenario/fill.h"
#include "sim/input/scenario/parts.h"
#include "sim/queue/queues.h"

enum { MOST_SLOWDOWN = 100 };

static const char *const SCENARIO_KEYS[] = {"version", "about",     "cluster",  "until",
                                            "seed",    "scheduler", "workload", "jobs",
                                            "events",  "expect",    "baseline", NULL};

static Value *parse_file(Loader *loader, const InputFile *file)
{
    Value *document = toml_parse(loader, (Place){file->path, 1}, file->exact);
    if (!document && !error_is_fresh(loader->error) && cluster_file_is_foreign(file->text))
        error_append(loader->error, "If this is a cluster, give it with --cluster.");
    return document;
}

static Value *read_document(Loader *loader, const ScenarioInputs *inputs)
{
    InputFile file = {.text = span_of(inputs->text ? inputs->text : "")};
    if (inputs->path && !inputs->text)
        return file_read(&file, loader, NOWHERE, inputs->path, FILE_WHOLE)
                   ? parse_file(loader, &file)
                   : NULL;
    file.path = inputs->path ? arena_strdup(loader->arena, inputs->path) : "scenario";
    return file.path ? toml_parse(loader,
                                  (Place){inputs->path || inputs->text ? file.path : NULL,
                                          inputs->text != NULL},
                                  file.text)
                     : NULL;
}

static bool is_only_cluster(const Value *document)
{
    bool has_tables = false;
    for (size_t i = 0; i < document->children.count; i++) {
        const char *key = document->children.items[i]->key;
        has_tables |= keys_have(CLUSTER_KEYS, key);
        if (!keys_have(CLUSTER_KEYS, key) && !keys_have(KEYS("version", "about"), key))
            return false;
    }
    return has_tables;
}

static bool read_named_cluster(ClusterReading *reading, const Value *name)
{
    const char *path = NULL;
    if (!read_string(reading->loader, name, &path))
        return false;
    path = file_resolve(reading->loader->arena, name->place, path);
    return path && cluster_file_read(reading, name->place, path);
}

static bool read_own_cluster(ClusterReading *reading, const Value *document)
{
    const Value *names = value_get(document, "cluster");
    if (names && names->kind != TOML_ARRAY && !read_named_cluster(reading, names))
        return false;
    for (size_t i = 0; names && i < names->children.count; i++)
        if (!read_named_cluster(reading, names->children.items[i]))
            return false;
    return cluster_toml_read_tables(reading, document);
}

static bool is_within(const Override *override, const char *table)
{
    Span rest = span_of(override->key);
    Span first = {0};
    span_split(&rest, ".", &first);
    return span_equals(span_trim(first), table);
}

static bool note_if_replaced(Loader *loader, const Override *override)
{
    bool is_replaced = false;
    for (const char *const *table = CLUSTER_KEYS; *table; table++)
        is_replaced |=
            is_within(override, *table) && !keys_have(KEYS("nodes", "reservations"), *table);
    return !is_replaced ||
           NOTE(loader, (Place){override->flag, 0},
                "'%.200s' is passed over, since --cluster gives the cluster", override->key);
}

/* --cluster replaces a scenario's [site], but a key that was typed beside it is meant for it. */
static bool read_typed_site(ClusterReading *reading, const ScenarioInputs *inputs)
{
    Value typed = {.kind = TOML_TABLE};
    for (size_t i = 0; i < inputs->overrides.count; i++) {
        const Override *override = &inputs->overrides.items[i];
        if (is_within(override, "site") ? !override_apply(reading->loader, &typed, override)
                                        : !note_if_replaced(reading->loader, override))
            return false;
    }
    return site_toml_read(reading, &typed);
}

static bool read_cluster(ClusterReading *reading, const ScenarioInputs *inputs,
                         const Value *document)
{
    for (size_t i = 0; i < inputs->clusters.count; i++)
        if (!cluster_file_read(reading, NOWHERE, inputs->clusters.items[i]))
            return false;
    if (inputs->clusters.count == 0 && !read_own_cluster(reading, document))
        return false;
    const Value *nodes = value_get(document, "nodes");
    if (inputs->clusters.count > 0 && nodes &&
        !NOTE(reading->loader, nodes->place,
              "these nodes are passed over, since --cluster gives the cluster"))
        return false;
    if (reading->cluster->nodes.count > 0)
        return inputs->clusters.count == 0 ||
               (cluster_toml_read_reservations(reading, document, true) &&
                read_typed_site(reading, inputs));
    if (inputs->clusters.count > 0)
        return FAIL(reading->loader->error, (Place){inputs->clusters.items[0], 1},
                    "the cluster has no nodes; add [[nodes]] tables");
    return FAIL(reading->loader->error, document->place,
                "there is no cluster; give --cluster FILE, or a scenario with 'cluster' or "
                "[[nodes]] tables");
}

/* Checked before anything is laid out for each GPU. */
static bool check_gpu_total(const Cluster *cluster, const ScenarioInputs *inputs,
                            const Value *document, Error *error)
{
    int64_t gpus = 0;
    for (size_t i = 0; i < cluster->nodes.count; i++)
        gpus += cluster->nodes.items[i].hardware->gpu_count;
    return gpus <= MAX_CLUSTER_GPUS ||
           FAIL(error,
                inputs->clusters.count > 0 ? (Place){inputs->clusters.items[0], 1}
                                           : document->place,
                "a cluster can have at most %d GPUs", MAX_CLUSTER_GPUS);
}

static bool read_scheduler(Scenario *scenario, const ClusterReading *site,
                           const ScenarioInputs *inputs, const Value *table)
{
    Loader *loader = site->loader;
    const Value *allocator = value_get(table, "allocator");
    const Value *queue = value_get(table, "queue");
    const char *allocator_name = site->allocator;
    const char *queue_name = site->queue;
    const Value *sizes = value_get(table, "chunk_sizes");
    Numbers chunk_sizes = {0};
    scenario->site = (SiteScheduler){site->allocator, site->queue, scenario->policy};
    if (!read_keys(loader, table, SCHEDULER_KEYS, KEYS("chunk_sizes")) ||
        !policy_toml_read(loader, table, &scenario->policy) ||
        !read_numbers(loader, sizes, &chunk_sizes) ||
        (sizes && !cluster_rechunk(&scenario->cluster, loader, sizes->place, &chunk_sizes)) ||
        !read_string(loader, allocator, &allocator_name) ||
        !read_string(loader, queue, &queue_name) ||
        !queue_find(site->queue, site->named_at, loader->error))
        return false;
    scenario->queue = queue_find(queue_name, queue ? queue->place : NOWHERE, loader->error);
    scenario->allocator =
        (AllocatorChoice){.allocator = inputs->allocator,
                          .place = allocator ? allocator->place : site->allocator_at,
                          .terms = inputs->terms};
    return scenario->queue &&
           (inputs->allocator || allocator_find(&scenario->allocator, loader, allocator_name));
}

static bool read_failures(Loader *loader, const Value *table, FailureRates *rates)
{
    const Value *between = value_get(table, "mean_time_between");
    rates->repair_time = HOUR;
    return !table ||
           (read_keys(loader, table, KEYS("mean_time_between", "repair_time", "gpu_loss"), NULL) &&
            read_required(loader, table, "mean_time_between") &&
            read_time(loader, between, &rates->mean_time_between) &&
            (rates->mean_time_between >= MINUTE ||
             value_must_be(loader, between, "a minute or more")) &&
            read_time(loader, value_get(table, "repair_time"), &rates->repair_time) &&
            read_real(loader, value_get(table, "gpu_loss"), 0, 1, &rates->gpu_loss));
}

static bool read_slowdowns(Loader *loader, const Value *table, double *factors)
{
    if (!read_keys(loader, table, FLAW_NAMES, NULL))
        return false;
    for (Flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        if (!read_real(loader, value_get(table, FLAW_NAMES[flaw]), 1, MOST_SLOWDOWN,
                       &factors[flaw]))
            return false;
    return true;
}

static bool read_workload(Scenario *scenario, Loader *loader, const Value *table)
{
    const Value *trace = value_get(table, "trace");
    const Value *generate = value_get(table, "generate");
    const char *path = NULL;
    if (!read_keys(loader, table,
                   KEYS("trace", "columns", "skip_bad_rows", "generate", "failures", "round_up",
                        "slowdown"),
                   KEYS("from", "to", "load_scale", "fill", "dates")) ||
        !fill_read(scenario, loader, table) || !window_read(&scenario->window, loader, table) ||
        !read_failures(loader, value_get(table, "failures"), &scenario->failure_rates) ||
        !read_boolean(loader, value_get(table, "round_up"), &scenario->policy.rounds_up) ||
        !read_slowdowns(loader, value_get(table, "slowdown"), scenario->policy.slowdowns) ||
        !read_string(loader, trace, &path) || !trace_read_keys(&scenario->trace, loader, table))
        return false;
    if (!trace)
        return !generate || recipe_read(&scenario->recipe, loader, &scenario->requests,
                                        &scenario->cluster, generate);
    if (generate && trace->place.line > 0)
        return FAIL(loader->error, generate->place,
                    "a workload has a trace or a generator, not both");
    scenario->trace.cluster = &scenario->cluster;
    path = file_resolve(loader->arena, trace->place, path);
    return path && trace_load(&scenario->trace, loader, trace->place, path);
}

static bool note_even_sharing(const Cluster *cluster, Loader *loader)
{
    for (size_t i = 0; i < cluster->pools.count; i++)
        if (hardware_sharing(cluster->pools.items[i].hardware))
            return NOTE(loader, NOWHERE,
                        "shard and mps are taken to be spread evenly over all the GPUs of a node");
    return true;
}

/* Parts of a GPU are whole thousandths, so under some counts too many or too few fit on one. */
static bool note_inexact_sharing(const Cluster *cluster, Loader *loader)
{
    for (size_t i = 0; i < cluster->nodes.count; i++) {
        const Node *node = &cluster->nodes.items[i];
        const Counted *sharing = hardware_sharing(node->hardware);
        uint32_t milli = sharing
                             ? hardware_sharing_milli(node->hardware,
                                                      &(Counted){.name = sharing->name, .count = 1})
                             : 0;
        int64_t per_gpu = milli > 0 ? divide_up(sharing->count, node->hardware->gpu_count) : 0;
        if (milli > 0 && MILLI / milli != per_gpu)
            return NOTE(
                loader, NOWHERE,
                "a GPU of node '%s' has %.0f of %s, but %u jobs that ask for one fit on it, "
                "since parts are whole thousandths; a count that divides 1000 is exact",
                node->name, (double)per_gpu, sharing->name, (unsigned)(MILLI / milli));
    }
    return true;
}

static bool read_settings(Scenario *scenario, Loader *loader, const Value *document)
{
    int64_t seed = 1;
    bool ok = toml_read_version(loader, document) &&
              read_keys(loader, document, SCENARIO_KEYS, CLUSTER_KEYS) &&
              read_string(loader, value_get(document, "about"), &scenario->about) &&
              read_time(loader, value_get(document, "until"), &scenario->until) &&
              read_integer(loader, value_get(document, "seed"), 0, INT64_MAX, &seed);
    scenario->seed = (uint64_t)seed;
    return ok;
}

bool scenario_load(Scenario *scenario, const ScenarioInputs *inputs, Error *error)
{
    *scenario = (Scenario){
        .policy = POLICY_DEFAULT, .until = NEVER, .requests = {.arena = &scenario->arena}};
    Loader loader = {&scenario->arena, &scenario->notes, error, &scenario->sources};
    Value *document = read_document(&loader, inputs);
    if (!document)
        return false;
    scenario->document = document;
    scenario->is_only_cluster = is_only_cluster(document) || cloudai_is_system(document);
    if (cloudai_is_system(document))
        return FAIL(error, document->place, "this is a CloudAI system; give it with --cluster");
    Value *tests = NULL;
    if (!cloudai_take_tests(&loader, document, &tests))
        return false;
    for (size_t i = 0; i < inputs->overrides.count; i++)
        if (!override_apply(&loader, document, &inputs->overrides.items[i]))
            return false;

    ClusterReading cluster = {.loader = &loader,
                              .cluster = &scenario->cluster,
                              .policy = &scenario->policy,
                              .allocator = "aligned-best-fit",
                              .queue = "fifo"};
    ScenarioReading parts = {&loader, scenario};
    return read_settings(scenario, &loader, document) && read_cluster(&cluster, inputs, document) &&
           check_gpu_total(&scenario->cluster, inputs, document, error) &&
           read_scheduler(scenario, &cluster, inputs, value_get(document, "scheduler")) &&
           cluster_finish(&scenario->cluster, &scenario->arena) &&
           note_even_sharing(&scenario->cluster, &loader) &&
           note_inexact_sharing(&scenario->cluster, &loader) &&
           read_workload(scenario, &loader, value_get(document, "workload")) &&
           cloudai_read_tests(&parts, tests, &cluster) &&
           scenario_read_jobs(&parts, value_get(document, "jobs")) &&
           scenario_read_events(&parts, value_get(document, "events")) &&
           scenario_read_expectations(&parts, value_get(document, "expect")) &&
           (!tests || VECTOR_PUSH(&scenario->arena, &document->children, tests));
}

bool inputs_add_override(ScenarioInputs *inputs, Arena *arena, Override override)
{
    inputs->overrides.items =
        arena_copy(arena, inputs->overrides.items, inputs->overrides.count, sizeof override);
    inputs->overrides.capacity = inputs->overrides.count;
    if (strcmp(override.key, "scheduler.allocator") == 0)
        inputs->allocator = NULL;
    if (strcmp(override.key, "cluster") == 0)
        inputs->clusters.count = 0;
    return inputs->overrides.items && VECTOR_PUSH(arena, &inputs->overrides, override);
}

void scenario_free(Scenario *scenario)
{
    allocator_release(&scenario->allocator);
    arena_free(&scenario->arena);
}
