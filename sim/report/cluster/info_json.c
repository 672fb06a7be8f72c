#include "model/chunk_search.h"
#include "sim/core/job_life.h"
#include "sim/core/node_life.h"
#include "sim/input/cluster/words.h"
#include "sim/metrics/figures.h"
#include "sim/report/cluster/info.h"
#include "sim/report/model_json.h"

typedef struct {
    int64_t nodes, millicpus, gpus;
} Amount;

typedef struct {
    Replay *replay;
    uint32_t partition;
    const char *feature; /* or NULL */
    const Word *nodes;
} Row;

static json_t *node_json(const Replay *replay, uint32_t index)
{
    const Node *node = &replay->cluster->nodes.items[index];
    const NodeState *state = state_node(&replay->state, index);
    Text chunks = {0};
    hardware_describe_chunks(node->hardware, &chunks);
    json_t *json = json_pack(
        "{sosssssosososIsIsosIsIsI}", "name", json_text(node->name), "power",
        power_state(replay, index), "state", NODE_STATE_NAMES[node_condition(replay, index)],
        "reason", json_text(replay->health[index].reason), "features",
        json_strings(&node->features), "gres_chunks",
        chunks.failed ? NULL : json_text(text_string(&chunks)), "weight", (json_int_t)node->weight,
        "total_cpus", (json_int_t)node->hardware->cpus, "free_cpus",
        json_amount(node_free_cpus(state)), "total_gpus", (json_int_t)node->hardware->gpu_count,
        "free_gpus", (json_int_t)state->domains[node->hardware->any_domain].free, "spare_gpu_milli",
        (json_int_t)node_spare_milli(state));
    text_free(&chunks);
    return json;
}

static void add_up_nodes(const Row *row, Amount *free, Amount *total, int64_t *chunks, Word *sizes)
{
    FOR_EACH_BIT (index, row->nodes, row->replay->cluster->node_words) {
        const NodeState *node = state_node(&row->replay->state, index);
        const Hardware *hardware = node->hardware;
        total->nodes++;
        total->millicpus += (int64_t)hardware->cpus * MILLI;
        total->gpus += hardware->gpu_count;
        if (node->in_service) {
            free->nodes += node->jobs == 0;
            free->millicpus += max_i64(node->free_millicpus, 0);
            free->gpus += node->domains[hardware->any_domain].free;
        }
        for (uint32_t i = 0; i < hardware->domain_count; i++) {
            for (uint32_t level = 0; level < hardware->domains[i].level_count; level++) {
                bits_add(sizes, hardware->domains[i].levels[level].size);
                chunks[hardware->domains[i].levels[level].size] +=
                    node->in_service
                        ? chunk_count(&hardware->domains[i], node->domains[i].positions, level)
                        : 0;
            }
        }
    }
}

static bool put_resources(json_t *json, const Row *row)
{
    Amount free = {0};
    Amount total = {0};
    int64_t chunks[MAX_CHUNKED_DEVICES + 1] = {0};
    Word sizes[CHUNK_WORDS + 1] = {0};
    add_up_nodes(row, &free, &total, chunks, sizes);
    bool ok = figure_put(json, json_integer(free.nodes), "free_nodes") &&
              figure_put(json, json_integer(total.nodes), "total_nodes") &&
              figure_put(json, json_amount((double)free.millicpus / MILLI), "free_cpus") &&
              figure_put(json, json_integer(total.millicpus / MILLI), "total_cpus") &&
              figure_put(json, json_integer(free.gpus), "free_gpus") &&
              figure_put(json, json_integer(total.gpus), "total_gpus") &&
              figure_put(json, json_object(), "free_chunks");
    FOR_EACH_BIT (size, sizes, COUNT_OF(sizes))
        ok = ok && figure_put(json, json_integer(chunks[size]), "free_chunks.%u", size);
    return ok;
}

/* A job is pending in each row of its partitions that has nodes for it. */
static bool is_pending_in(const Row *row, const Job *job)
{
    for (size_t i = 0; i == 0 || i < job->entries.count; i++) {
        const Shape *shape =
            job->entries.count > 0 ? job->entries.items[i].lane->shape : job->shape;
        if (shape->partition == row->partition && shape->eligible &&
            bits_overlap(shape->eligible, row->nodes, row->replay->cluster->node_words))
            return true;
    }
    return false;
}

static bool put_pending(json_t *json, const Row *row)
{
    int64_t jobs = 0;
    int64_t gpus = 0;
    double cpus[2] = {0}; /* by whether it waits for resources or priority */
    for (const Job *job = NULL; (job = jobs_next(&row->replay->jobs, job, JOB_PENDING));) {
        if (!is_pending_in(row, job))
            continue;
        Reason reason = job_reason(row->replay, job);
        jobs++;
        gpus += job->shape->least_gpus;
        cpus[reason == REASON_RESOURCES || reason == REASON_PRIORITY] +=
            (double)job->shape->least_millicpus / MILLI;
    }
    return figure_put(json, json_integer(jobs), "pending_jobs") &&
           figure_put(json, json_integer(gpus), "pending_gpus") &&
           figure_put(json, json_amount(cpus[true]), "pending_cpus") &&
           figure_put(json, json_amount(cpus[false]), "pending_other_cpus");
}

static bool put_limits(json_t *json, const Row *row)
{
    const Cluster *cluster = row->replay->cluster;
    const Partition *partition = &cluster->partitions.items[row->partition];
    int64_t cpus = 0;
    int64_t memory = MEMORY_NOT_COUNTED;
    FOR_EACH_BIT (node, row->nodes, cluster->node_words) {
        cpus = max_i64(cpus, cluster->nodes.items[node].hardware->cpus);
        memory = max_i64(memory, cluster->nodes.items[node].hardware->memory);
    }
    return figure_put(json, json_integer(max_u32(partition->min_nodes, 1)), "min_nodes") &&
           figure_put(json,
                      partition->max_nodes == NONE ? json_null()
                                                   : json_integer(partition->max_nodes),
                      "max_nodes") &&
           figure_put(json, json_time(partition->max_time), "max_time") &&
           figure_put(json, json_integer(cpus), "max_node_cpus") &&
           figure_put(json, memory < 0 ? json_null() : json_integer(memory), "max_node_memory");
}

static json_t *row_json(const Row *row)
{
    const Cluster *cluster = row->replay->cluster;
    json_t *json =
        json_pack("{sososssb}", "name", json_text(cluster->partitions.items[row->partition].name),
                  "feature", json_text(row->feature), "state",
                  PARTITION_STATE_WORDS[cluster->partitions.items[row->partition].state], "default",
                  row->partition == cluster->default_partition);
    return json_if(json,
                   put_resources(json, row) && put_pending(json, row) && put_limits(json, row));
}

/* Appends a row for each of the features that the partition has, then one for its other nodes. */
static json_t *add_rows(json_t *rows, Replay *replay, uint32_t partition, Span features,
                        Arena *scratch)
{
    const Cluster *cluster = replay->cluster;
    uint32_t words = cluster->node_words;
    const Word *all = cluster->partitions.items[partition].nodes;
    Word *others = arena_copy(scratch, all, words, sizeof *all);
    for (Span name; others && span_next_word(&features, ",", &name);) {
        uint32_t feature = interner_find(&cluster->feature_names, name.start, name.length);
        if (feature == NONE)
            continue;
        Word *nodes = cluster_node_set(cluster, scratch, &cluster->feature_nodes.items[feature]);
        if (!nodes)
            return json_if(rows, false);
        bits_intersect(nodes, all, words);
        bits_subtract(others, nodes, words);
        if (bits_count(nodes, words) > 0)
            rows = json_append(
                rows, row_json(&(Row){replay, partition,
                                      interner_string(&cluster->feature_names, feature), nodes}));
    }
    if (others && (bits_count(others, words) > 0 || bits_count(all, words) == 0))
        rows = json_append(rows, row_json(&(Row){replay, partition, NULL, others}));
    return json_if(rows, others != NULL);
}

json_t *info_json(Replay *replay, const InfoOptions *options)
{
    const Cluster *cluster = replay->cluster;
    Arena scratch = {0};
    json_t *rows = json_array();
    Text required = {0};
    for (uint32_t i = 0; i < cluster->partitions.count; i++) {
        text_clear(&required);
        text_add_strings(&required, &cluster->partitions.items[i].required_features, ",");
        rows = add_rows(rows, replay, i,
                        span_of(options->by_feature ? options->by_feature : text_string(&required)),
                        &scratch);
    }
    rows = json_if(rows, text_free(&required));
    arena_free(&scratch);
    json_t *nodes = json_array();
    for (uint32_t node = 0; node < cluster_node_count(cluster); node++)
        nodes = json_append(nodes, node_json(replay, node));
    return json_pack("{sisosososo}", "version", 1, "at", json_time(replay->now), "totals",
                     cluster_totals_json(cluster), "partitions", rows, "nodes", nodes);
}
