#include "sim/study/explain/refusals.h"

#include "model/node_classes.h"
#include "sim/metrics/figures.h"

static void describe_gpus(const Hardware *hardware, Text *out)
{
    for (const Domain *domain = hardware->domains;
         hardware->gpu_count > 0 && domain < hardware->domains + hardware->domain_count; domain++) {
        text_printf(out, "%sgpu:%s%s%u%s", domain > hardware->domains ? ", " : "", domain->type,
                    domain->type[0] != '\0' ? ":" : "", domain->count,
                    domain_is_chunked(domain) ? " in chunks of " : "");
        numbers_describe(&domain->layout.sizes, ",", out);
    }
    text_add(out, hardware->gpu_count == 0 ? "no GPUs" : "");
}

/* For a node that no rule turns down, and yet does not get the job admitted. */
static const char *shortcoming(const Rejection *rejection, uint32_t node)
{
    const Shape *shape = rejection->shape;
    const Cluster *cluster = rejection->admission->maker.cluster;
    const Pool *pool = &cluster->pools.items[cluster->nodes.items[node].pool];
    PoolUse use;
    pool_use_settle(&use, pool, shape->request, &shape->demand);
    Attempt attempt = {.shape = shape,
                       .memory = demand_memory(&shape->demand, rejection->amounts.memory)};
    if (pool->hardware->memory != MEMORY_NOT_COUNTED &&
        pool->hardware->memory <
            attempt_memory(&attempt, pool->hardware, use.least_millicpus, use.least_gpu_sum))
        return "needs more memory than they have";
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
    const char *meaning = rule == RULE_NONE ? shortcoming(rejection, node) : rule_meaning(rule);
    describe_gpus(pool->hardware, key);
    text_printf(key, "\t%s\t%s", rule_name(rule == RULE_NONE ? RULE_NODE_CONFIGURATION : rule),
                rule == RULE_NODE_CONFIGURATION
                    ? "needs GPUs, CPUs or other resources that they lack"
                    : meaning);
}

json_t *refusals_json(const Rejection *rejection)
{
    const Cluster *cluster = rejection->admission->maker.cluster;
    const Shape *shape = rejection->shape;
    json_t *refusals = json_array();
    if (shape->refusal > RULE_LINKS || shape->over_limit != RULE_NONE ||
        shape->demand.min_nodes == 0)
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
