#include "sim/alloc/exec/protocol.h"

#include <string.h>

#include "sim/json/values.h"

static Word *mirrored_gpus(const Mirror *mirror, const Cluster *cluster, uint32_t node)
{
    return mirror->gpus + (size_t)node * cluster->most_gpu_words;
}

bool mirror_init(Mirror *mirror, const Replay *replay)
{
    const Cluster *cluster = replay->cluster;
    size_t nodes = cluster->nodes.count;
    *mirror =
        (Mirror){ARENA_NEW(replay->arena, int64_t, nodes), ARENA_NEW(replay->arena, int64_t, nodes),
                 ARENA_NEW(replay->arena, Word, nodes * cluster->most_gpu_words),
                 ARENA_NEW(replay->arena, uint16_t *, nodes)};
    if (!mirror->millicpus || !mirror->memory || !mirror->gpus || !mirror->shared_milli)
        return false;
    for (uint32_t node = 0; node < nodes; node++) {
        const Hardware *hardware = cluster->nodes.items[node].hardware;
        mirror->millicpus[node] = (int64_t)hardware->cpus * MILLI;
        mirror->memory[node] = idle_memory(hardware);
        bits_add_range(mirrored_gpus(mirror, cluster, node), 0, hardware->gpu_count);
        mirror->shared_milli[node] = ARENA_NEW(replay->arena, uint16_t, hardware->gpu_count);
        if (!mirror->shared_milli[node])
            return false;
    }
    return true;
}

static json_t *domain_json(const Hardware *hardware, const Domain *domain)
{
    json_t *gpus = json_array();
    for (uint32_t position = 0; position < domain->count; position++)
        gpus = json_append(gpus, json_integer(domain_gpu_at(domain, position)));
    return json_pack("{sososo}", "type", json_text(domain->type), "gpus", gpus, "chunk_sizes",
                     json_numbers(&domain->layout.sizes));
}

static json_t *by_gpu_json(const int16_t *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = json_append(array, json_integer(numbers[i]));
    return array;
}

static json_t *hardware_json(const Hardware *hardware)
{
    size_t gpus = hardware->gpu_count;
    json_t *domains = json_array();
    json_t *links = hardware->links ? json_array() : json_null();
    for (uint32_t i = 0; i < hardware->domain_count; i++)
        domains = json_append(domains, domain_json(hardware, &hardware->domains[i]));
    for (size_t gpu = 0; hardware->links && gpu < gpus; gpu++)
        links = json_append(links, by_gpu_json(hardware->links + gpu * gpus, gpus));
    return json_pack("{sIsosososo}", "cpus", (json_int_t)hardware->cpus, "memory",
                     hardware->memory == MEMORY_NOT_COUNTED ? json_null()
                                                            : json_integer(hardware->memory),
                     "domains", domains, "links", links, "gpu_sockets",
                     hardware->gpu_socket ? by_gpu_json(hardware->gpu_socket, gpus) : json_null());
}

json_t *message_hello(const Replay *replay)
{
    const Cluster *cluster = replay->cluster;
    json_t *kinds = json_array();
    json_t *nodes = json_array();
    for (size_t i = 0; i < cluster->pools.count; i++)
        kinds = json_append(kinds, hardware_json(cluster->pools.items[i].hardware));
    for (const Node *node = cluster->nodes.items;
         node < cluster->nodes.items + cluster->nodes.count; node++)
        nodes = json_append(nodes,
                            json_pack("{sosIsI}", "name", json_text(node->name), "kind",
                                      (json_int_t)node->pool, "weight", (json_int_t)node->weight));
    return json_pack("{sssisIsoso}", "type", "hello", "protocol", PROTOCOL_VERSION, "seed",
                     (json_int_t)replay->setup.seed, "kinds", kinds, "nodes", nodes);
}

static json_t *change_json(const NodeState *node, uint32_t index)
{
    const Hardware *hardware = node->hardware;
    json_t *shared = json_array();
    for (uint32_t gpu = 0; gpu < hardware->gpu_count; gpu++)
        if (node->shared_milli[gpu] > 0)
            shared = json_append(shared, json_pack("{sIsI}", "gpu", (json_int_t)gpu, "free_milli",
                                                   (json_int_t)node_free_milli(node, gpu)));
    return json_pack("{sIsosososo}", "node", (json_int_t)index, "free_gpus",
                     json_bits(node->free_gpus, hardware->gpu_words), "shared_gpus", shared,
                     "free_cpus", json_amount(node_free_cpus(node)), "free_memory",
                     hardware->memory == MEMORY_NOT_COUNTED ? json_null()
                                                            : json_integer(node->free_memory));
}

static json_t *changes_json(Mirror *mirror, const State *state)
{
    json_t *changes = json_array();
    for (uint32_t index = 0; index < cluster_node_count(state->cluster); index++) {
        const NodeState *node = state_node(state, index);
        uint32_t words = node->hardware->gpu_words;
        Word *gpus = mirrored_gpus(mirror, state->cluster, index);
        size_t shared_size = node->hardware->gpu_count * sizeof *node->shared_milli;
        if (mirror->millicpus[index] == node->free_millicpus &&
            mirror->memory[index] == node->free_memory &&
            memcmp(mirror->shared_milli[index], node->shared_milli, shared_size) == 0 &&
            bits_is_subset(gpus, node->free_gpus, words) &&
            bits_is_subset(node->free_gpus, gpus, words))
            continue;
        mirror->millicpus[index] = node->free_millicpus;
        mirror->memory[index] = node->free_memory;
        bits_copy(gpus, node->free_gpus, words);
        memcpy(mirror->shared_milli[index], node->shared_milli, shared_size);
        changes = json_append(changes, change_json(node, index));
    }
    return changes;
}

static json_t *candidates_json(chunksim_plan *plan)
{
    json_t *ranges = json_array();
    uint32_t node = chunksim_plan_first(plan, CHUNKSIM_NODE_ORDER);
    while (node != NONE) {
        uint32_t first = node;
        uint32_t last = node;
        while ((node = chunksim_plan_next(plan)) == last + 1)
            last = node;
        ranges = json_append(ranges, json_pack("[II]", (json_int_t)first, (json_int_t)last));
    }
    return ranges;
}

static json_t *job_json(const Job *job, const Shape *shape)
{
    return json_pack("{sIsososososIsIsIso}", "id", (json_int_t)job->id, "name",
                     json_text(job->spec.name), "user", json_text(job->spec.user), "submit",
                     json_time(job->spec.submit), "time_limit", json_time(job->time_limit), "nodes",
                     (json_int_t)shape->demand.min_nodes, "gpus", (json_int_t)shape->least_gpus,
                     "gpu_milli", (json_int_t)demand_gpu_milli(&shape->demand), "gpu_type",
                     json_text(shape->demand.is_whole_node ? NULL : shape->demand.gpus[0].type));
}

json_t *message_nodes(Mirror *mirror, const chunksim_view *view, chunksim_plan *plan)
{
    return json_pack("{sssosbsososo}", "type", "nodes", "time", json_time(view->now), "trial",
                     view->is_trial, "job", job_json(view->job, view->attempt->shape), "changes",
                     changes_json(mirror, view->state), "candidates", candidates_json(plan));
}

json_t *message_gpus(const Pick *pick)
{
    Word allowed[GPU_WORDS];
    pick_candidates(pick, allowed);
    return json_pack("{sssIsIsosb}", "type", "gpus", "node", (json_int_t)pick->share->node, "count",
                     (json_int_t)pick->count, "allowed",
                     json_bits(allowed, pick->node->hardware->gpu_words), "must_be_linked",
                     pick->needs_links);
}

json_t *message_news(const char *type, const chunksim_view *view, const Job *job)
{
    json_t *shares = json_array();
    for (uint32_t i = 0; i < job->placement.count; i++) {
        const Share *share = placement_share(&job->placement, i);
        shares = json_append(
            shares, json_pack("{sIsosI}", "node", (json_int_t)share->node, "gpus",
                              json_bits(share->gpus, job->placement.gpu_words), "gpu_milli",
                              (json_int_t)(share->gpu_milli > 0 ? share->gpu_milli : MILLI)));
    }
    return json_pack("{sssososo}", "type", type, "time", json_time(view->now), "job",
                     job_json(job, job->shape), "placement", shares);
}

static bool is_list_of_indexes(const json_t *list)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (list, index, item)
        if (!json_is_integer(item) || json_integer_value(item) < 0 ||
            json_integer_value(item) >= NONE)
            return false;
    return json_is_array(list);
}

static bool is_answer(AnswerKind kind, const json_t *answer)
{
    if (kind == ANSWER_HELLO)
        return json_integer_value(json_object_get(answer, "protocol")) == PROTOCOL_VERSION;
    if (kind == ANSWER_NODES)
        return is_list_of_indexes(json_object_get(answer, "nodes"));
    const char *rule = json_string_value(json_object_get(answer, "rule"));
    if (rule)
        return span_equals(span_of(rule), "lowest") || span_equals(span_of(rule), "first-chunk") ||
               span_equals(span_of(rule), "best-chunk");
    return is_list_of_indexes(json_object_get(answer, "gpus"));
}

json_t *answer_parse(AnswerKind kind, Span line, const char **wanted)
{
    static const char *const WANTED[] = {
        [ANSWER_HELLO] = "{\"protocol\": 1}",
        [ANSWER_NODES] = "{\"nodes\": [NUMBER, ...]}",
        [ANSWER_GPUS] = "{\"gpus\": [NUMBER, ...]} or {\"rule\": \"best-chunk\"}",
    };
    json_t *answer = json_loadb(line.start, line.length, 0, NULL);
    *wanted = WANTED[kind];
    return json_if(answer, is_answer(kind, answer));
}
