#include "sim/alloc/exec/protocol.h"

#include "sim/metrics/figures.h"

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
                 ARENA_NEW(replay->arena, Word, nodes * cluster->most_gpu_words)};
    if (!mirror->millicpus || !mirror->memory || !mirror->gpus)
        return false;
    for (uint32_t node = 0; node < nodes; node++) {
        const Hardware *hardware = cluster->nodes.items[node].hardware;
        mirror->millicpus[node] = (int64_t)hardware->cpus * MILLI;
        mirror->memory[node] =
            hardware->memory == MEMORY_NOT_COUNTED ? AMPLE_MEMORY : hardware->memory;
        bits_add_range(mirrored_gpus(mirror, cluster, node), 0, hardware->gpu_count);
    }
    return true;
}

static json_t *domain_json(const Hardware *hardware, const Domain *domain)
{
    json_t *gpus = json_array();
    json_t *sizes = json_array();
    for (uint32_t position = 0; position < domain->count; position++)
        gpus = json_append(gpus, json_integer(domain_gpu_at(domain, position)));
    for (size_t i = 0; i < domain->layout.sizes.count; i++)
        sizes = json_append(sizes, json_integer(domain->layout.sizes.items[i]));
    return json_pack("{sososo}", "type", json_text(domain->type), "gpus", gpus, "chunk_sizes",
                     sizes);
}

static json_t *numbers_json(const int16_t *numbers, size_t count)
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
        links = json_append(links, numbers_json(hardware->links + gpu * gpus, gpus));
    return json_pack("{sIsosososo}", "cpus", (json_int_t)hardware->cpus, "memory",
                     hardware->memory == MEMORY_NOT_COUNTED ? json_null()
                                                            : json_integer(hardware->memory),
                     "domains", domains, "links", links, "gpu_sockets",
                     hardware->gpu_socket ? numbers_json(hardware->gpu_socket, gpus) : json_null());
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

static json_t *changes_json(Mirror *mirror, const State *state)
{
    json_t *changes = json_array();
    for (uint32_t index = 0; index < cluster_node_count(state->cluster); index++) {
        const NodeState *node = &state->nodes[index];
        uint32_t words = node->hardware->gpu_words;
        Word *gpus = mirrored_gpus(mirror, state->cluster, index);
        if (mirror->millicpus[index] == node->free_millicpus &&
            mirror->memory[index] == node->free_memory &&
            bits_is_subset(gpus, node->free_gpus, words) &&
            bits_is_subset(node->free_gpus, gpus, words))
            continue;
        mirror->millicpus[index] = node->free_millicpus;
        mirror->memory[index] = node->free_memory;
        bits_copy(gpus, node->free_gpus, words);
        changes = json_append(changes, json_pack("{sIsososo}", "node", (json_int_t)index,
                                                 "free_gpus", json_bits(gpus, words), "free_cpus",
                                                 json_amount((double)node->free_millicpus / MILLI),
                                                 "free_memory",
                                                 node->hardware->memory == MEMORY_NOT_COUNTED
                                                     ? json_null()
                                                     : json_integer(node->free_memory)));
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
    return json_pack("{sIsososososIsIso}", "id", (json_int_t)job->id, "name",
                     json_text(job->spec.name), "user", json_text(job->spec.user), "submit",
                     json_time(job->spec.submit), "time_limit", json_time(job->time_limit), "nodes",
                     (json_int_t)shape->demand.min_nodes, "gpus", (json_int_t)shape->least_gpus,
                     "gpu_type",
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
        shares = json_append(shares, json_pack("{sIso}", "node", (json_int_t)share->node, "gpus",
                                               json_bits(share->gpus, job->placement.gpu_words)));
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

json_t *answer_parse(AnswerKind kind, Span line, const char **problem)
{
    static const char *const WANTED[] = {
        [ANSWER_HELLO] = "{\"protocol\": 1}",
        [ANSWER_NODES] = "{\"nodes\": [NUMBER, ...]}",
        [ANSWER_GPUS] = "{\"gpus\": [NUMBER, ...]} or {\"rule\": \"best-chunk\"}",
    };
    json_t *answer = json_loadb(line.start, line.length, 0, NULL);
    *problem = WANTED[kind];
    return json_if(answer, is_answer(kind, answer));
}
