#include "sim/study/explain/refusals.h"

#include "model/node_classes.h"
#include "sim/json/values.h"

static void describe_gpus(const Hardware *hardware, Text *out)
{
    for (const Domain *domain = hardware->domains;
         hardware->gpu_count > 0 && domain < hardware->domains + hardware->domain_count; domain++) {
        text_add(out, domain > hardware->domains ? ", gpu:" : "gpu:");
        text_add_printable(out, domain->type);
        text_printf(out, "%s%u%s", domain->type[0] != '\0' ? ":" : "", domain->count,
                    domain_is_chunked(domain) ? " in chunks of " : "");
        numbers_describe(&domain->layout.sizes, ",", out);
    }
    text_add(out, hardware->gpu_count == 0 ? "no GPUs" : "");
}

typedef enum { LACKS_GPUS = 1, LACKS_CPUS = 2, LACKS_MEMORY = 4 } Lack;

/* What a pool's nodes would lack even if they had no chunks; 0 for none of these. */
static Lack find_lack(const Rejection *rejection, const Pool *pool)
{
    const Shape *shape = rejection->shape;
    Hardware hardware = *pool->hardware;
    Pool unchunked = *pool;
    hardware.has_chunks = false;
    unchunked.hardware = &hardware;
    PoolUse use;
    pool_use_settle(&use, &unchunked, shape->request, &shape->demand);
    for (uint32_t kind = 0; kind < shape->demand.gpu_kinds; kind++)
        if (use.domains[kind] == NONE ||
            hardware.domains[use.domains[kind]].count < max_u32(use.least_gpus[kind], 1))
            return LACKS_GPUS;
    if (use.least_millicpus > (int64_t)hardware.cpus * MILLI)
        return LACKS_CPUS;
    Attempt attempt = {.shape = shape,
                       .memory = demand_memory(&shape->demand, rejection->amounts.memory)};
    return hardware.memory != MEMORY_NOT_COUNTED &&
                   hardware.memory <
                       attempt_memory(&attempt, &hardware, use.least_millicpus, use.least_gpu_sum)
               ? LACKS_MEMORY
               : 0;
}

/* For a node that no rule turns down, and yet does not get the job admitted. */
static const char *shortcoming(const Shape *shape, uint32_t node)
{
    return shape->eligible && bits_has(shape->eligible, node)
               ? "could use them, but they are not enough"
               : "rules them out by its constraint, node lists or reservation";
}

static json_t *refusal_json(const Rejection *rejection, const NodeList *nodes, const char *key)
{
    const Cluster *cluster = rejection->admission->maker.cluster;
    Span rest = span_of(key);
    Span gpus = {0};
    Span rule = {0};
    span_split(&rest, "\t", &gpus);
    span_split(&rest, "\t", &rule);
    Text names = {0};
    node_list_describe(nodes, cluster, &names);
    json_t *json = json_pack("{sososs%ss}", "nodes", json_text(text_string(&names)), "gpus",
                             json_stringn(gpus.start, gpus.length), "rule", rule.start, rule.length,
                             "meaning", rest.start);
    return json_if(json, text_free(&names));
}

static void describe_refusal(const Rejection *rejection, uint32_t node, Text *key)
{
    const Cluster *cluster = rejection->admission->maker.cluster;
    const Pool *pool = &cluster->pools.items[cluster->nodes.items[node].pool];
    PoolUse use;
    Rule rule = pool_use_settle(&use, pool, rejection->shape->request, &rejection->shape->demand);
    Lack lack = find_lack(rejection, pool);
    const char *meaning = rule_meaning(rule);
    if (lack == LACKS_CPUS || lack == LACKS_MEMORY) {
        rule = RULE_NODE_CONFIGURATION;
        meaning = lack == LACKS_CPUS ? "needs more CPUs than they have"
                                     : "needs more memory than they have";
    } else if (rule == RULE_NODE_CONFIGURATION) {
        meaning = "needs GPUs or other resources that they lack";
    } else if (rule == RULE_NONE) {
        rule = RULE_NODE_CONFIGURATION;
        meaning = shortcoming(rejection->shape, node);
    }
    describe_gpus(pool->hardware, key);
    text_printf(key, "\t%s\t%s", rule_name(rule), meaning);
}

static bool reached_the_nodes(const Rejection *rejection)
{
    const Shape *shape = rejection->shape;
    return rejection->rule <= RULE_LINKS && shape->refusal <= RULE_LINKS &&
           shape->over_limit == RULE_NONE && shape->demand.min_nodes > 0;
}

const char *refusals_obstacle(const Rejection *rejection)
{
    const Cluster *cluster = rejection->admission->maker.cluster;
    const Word *nodes = cluster->partitions.items[rejection->shape->partition].nodes;
    unsigned lacks = 0;
    for (size_t i = 0; reached_the_nodes(rejection) && i < cluster->pools.count; i++) {
        if (pool_count_in(&cluster->pools.items[i], nodes) == 0)
            continue;
        Lack lack = find_lack(rejection, &cluster->pools.items[i]);
        if (lack == 0)
            return NULL;
        lacks |= lack;
    }
    if (lacks & LACKS_CPUS)
        return lacks & LACKS_MEMORY ? "CPUs or memory" : "CPUs";
    return lacks & LACKS_MEMORY ? "memory" : NULL;
}

json_t *refusals_json(const Rejection *rejection)
{
    const Cluster *cluster = rejection->admission->maker.cluster;
    const Shape *shape = rejection->shape;
    json_t *refusals = json_array();
    if (!reached_the_nodes(rejection))
        return refusals;
    Arena scratch = {0};
    NodeClasses classes = {0};
    Text key = {0};
    bool ok = true;
    FOR_EACH_BIT (node, cluster->partitions.items[shape->partition].nodes, cluster->node_words) {
        text_clear(&key);
        describe_refusal(rejection, node, &key);
        ok = ok && !key.failed && node_classes_add(&classes, &scratch, text_string(&key), node);
    }
    for (uint32_t i = 0; ok && i < classes.members.count; i++)
        refusals = json_append(refusals, refusal_json(rejection, &classes.members.items[i],
                                                      interner_string(&classes.names, i)));
    text_free(&key);
    arena_free(&scratch);
    return json_if(refusals, ok);
}
