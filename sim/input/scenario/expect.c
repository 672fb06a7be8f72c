/* The expectations that a scenario lists. Each key of an entry becomes one Expectation. */
#include <stdlib.h>
#include <string.h>

#include "model/base/units.h"
#include "sim/core/node_life.h"
#include "sim/input/scenario/parts.h"

/* Appends what a value wants, in the form that is observed. */
typedef bool Phrase(ScenarioReading *reading, const Value *value, Text *wanted);

static bool phrase_string(ScenarioReading *reading, const Value *value, Text *wanted)
{
    const char *text = "";
    bool ok = read_string(reading->loader, value, &text);
    text_add(wanted, text);
    return ok;
}

static bool phrase_choice(ScenarioReading *reading, const Value *value, const char *const *words,
                          Text *wanted)
{
    uint32_t choice = 0;
    if (!read_choice(reading->loader, value, words, &choice))
        return false;
    text_add(wanted, words[choice]);
    return true;
}

static bool phrase_job_state(ScenarioReading *reading, const Value *value, Text *wanted)
{
    const char *words[JOB_STATE_COUNT + 1] = {0};
    for (JobState state = 0; state < JOB_STATE_COUNT; state++)
        words[state] = job_state_name(state);
    return phrase_choice(reading, value, words, wanted);
}

static bool phrase_rule(ScenarioReading *reading, const Value *value, Text *wanted)
{
    const char *words[RULE_COUNT] = {0};
    for (Rule rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
        words[rule - 1] = rule_name(rule);
    return phrase_choice(reading, value, words, wanted);
}

static bool phrase_node_state(ScenarioReading *reading, const Value *value, Text *wanted)
{
    return phrase_choice(reading, value, NODE_STATE_NAMES, wanted);
}

static bool phrase_time(ScenarioReading *reading, const Value *value, Text *wanted)
{
    Time time = 0;
    bool ok = read_time(reading->loader, value, &time);
    text_add_thousandths(wanted, time);
    return ok;
}

static bool phrase_nodes(ScenarioReading *reading, const Value *value, Text *wanted)
{
    const Cluster *cluster = &reading->scenario->cluster;
    NodeList list = {0};
    const Word *nodes = read_nodes(reading->loader, value, cluster, &list)
                            ? cluster_node_set(cluster, reading->loader->arena, &list)
                            : NULL;
    if (nodes)
        cluster_describe_nodes(cluster, nodes, wanted);
    return nodes != NULL;
}

static bool phrase_gpus(ScenarioReading *reading, const Value *value, Text *wanted)
{
    Word gpus[GPU_WORDS] = {0};
    if (value->kind != TOML_ARRAY)
        return value_must_be(reading->loader, value, "an array of GPU indexes, such as [0, 1]");
    for (size_t i = 0; i < value->children.count; i++) {
        uint32_t gpu = 0;
        if (!read_count(reading->loader, value->children.items[i], 0, MAX_NODE_GPUS - 1, &gpu))
            return false;
        bits_add(gpus, gpu);
    }
    text_add(wanted, "[");
    text_add_bits(wanted, gpus, GPU_WORDS, ", ");
    text_add(wanted, "]");
    return true;
}

static bool phrase_cpus(ScenarioReading *reading, const Value *value, Text *wanted)
{
    double cpus = 0;
    bool ok = read_real(reading->loader, value, 0, MAX_NODE_CPUS, &cpus);
    text_add_thousandths(wanted, (int64_t)(cpus * MILLI + 0.5));
    return ok;
}

static bool phrase_features(ScenarioReading *reading, const Value *value, Text *wanted)
{
    const char *list = "";
    Strings features = {0};
    bool ok = read_list(reading->loader, value, &list) &&
              read_features(reading->loader, value->place, list, &features);
    text_add_strings(wanted, &features, ",");
    return ok;
}

typedef struct {
    const char *key;
    Phrase *phrase; /* NULL for a number */
    Subject subject;
    Field field;
    bool is_by_node, is_any_of;
} Key;

static const Key EXPECT_KEYS[] = {
    {"state", phrase_job_state, ABOUT_JOB, FIELD_JOB_STATE, false, false},
    {"start", phrase_time, ABOUT_JOB, FIELD_START, false, false},
    {"end", phrase_time, ABOUT_JOB, FIELD_END, false, false},
    {"nodes", phrase_nodes, ABOUT_JOB, FIELD_NODES, false, false},
    {"gpus", phrase_gpus, ABOUT_JOB, FIELD_GPUS, true, false},
    {"gpus_any_of", phrase_gpus, ABOUT_JOB, FIELD_GPUS, true, true},
    {"visible_devices", phrase_string, ABOUT_JOB, FIELD_VISIBLE_DEVICES, true, false},
    {"cpus", phrase_cpus, ABOUT_JOB, FIELD_CPUS, true, false},
    {"reason", phrase_string, ABOUT_JOB, FIELD_REASON, false, false},
    {"rule", phrase_rule, ABOUT_JOB, FIELD_RULE, false, false},
    {"state", phrase_node_state, ABOUT_NODE, FIELD_NODE_STATE, false, false},
    {"features", phrase_features, ABOUT_NODE, FIELD_FEATURES, false, false},
    {"gres_chunks", phrase_string, ABOUT_NODE, FIELD_GRES_CHUNKS, false, false},
    {"min", NULL, ABOUT_METRIC, FIELD_MIN, false, false},
    {"max", NULL, ABOUT_METRIC, FIELD_MAX, false, false},
    {"equals", NULL, ABOUT_METRIC, FIELD_EQUALS, false, false},
};

/* By Subject. */
static const char *const SUBJECTS[] = {"job", "node", "metric", NULL};

static bool add_wanted(ScenarioReading *reading, Phrase *phrase, const Value *value,
                       Expectation *expectation)
{
    Text wanted = {0};
    bool ok = phrase(reading, value, &wanted);
    const char *kept = text_keep(&wanted, reading->loader->arena);
    return ok && kept && VECTOR_PUSH(reading->loader->arena, &expectation->wanted, kept);
}

/* A bound is a number or a time. What a figure equals may also be a string, such as a digest. */
static bool read_bound(ScenarioReading *reading, const Value *value, Expectation *expectation)
{
    Time time = 0;
    if (value->kind != TOML_STRING)
        return read_real(reading->loader, value, -1e300, 1e300, &expectation->number);
    bool is_time = parse_time(span_of(value->string), &time);
    expectation->number = is_time ? time_seconds(time) : -1;
    if (expectation->field == FIELD_EQUALS)
        return add_wanted(reading, phrase_string, value, expectation);
    return is_time || value_must_be(reading->loader, value, "a number, or a time such as \"1h\"");
}

static bool add_expectation(ScenarioReading *reading, const Key *key, const Value *value,
                            Expectation expectation)
{
    Scenario *scenario = reading->scenario;
    expectation.place = value->place;
    expectation.order = scenario->expectations.count;
    if (key->is_any_of && (value->kind != TOML_ARRAY || value->children.count == 0))
        return value_must_be(reading->loader, value,
                             "an array of choices, such as [[0, 1], [2, 3]]");
    for (size_t i = 0; key->is_any_of && i < value->children.count; i++)
        if (!add_wanted(reading, key->phrase, value->children.items[i], &expectation))
            return false;
    if (!key->is_any_of && !(key->phrase ? add_wanted(reading, key->phrase, value, &expectation)
                                         : read_bound(reading, value, &expectation)))
        return false;
    return VECTOR_PUSH(&scenario->arena, &scenario->expectations, expectation);
}

static bool add_for_nodes(ScenarioReading *reading, const Key *key, const Value *value,
                          const NodeList *nodes, Expectation expectation)
{
    for (size_t i = 0; i < nodes->count; i++) {
        expectation.node = nodes->items[i];
        if (expectation.subject == ABOUT_NODE)
            expectation.name = reading->scenario->cluster.nodes.items[expectation.node].name;
        if (!add_expectation(reading, key, value, expectation))
            return false;
    }
    return true;
}

static bool read_key(ScenarioReading *reading, const Key *key, const Value *value,
                     const NodeList *nodes, Expectation expectation)
{
    expectation.field = key->field;
    expectation.key = key->is_any_of ? "gpus" : key->key;
    if (key->subject == ABOUT_NODE)
        return add_for_nodes(reading, key, value, nodes, expectation);
    if (!key->is_by_node || value->kind != TOML_TABLE)
        return add_expectation(reading, key, value, expectation);
    for (size_t i = 0; i < value->children.count; i++) {
        const Value *entry = value->children.items[i];
        NodeList named = {0};
        if (!cluster_list_nodes(&reading->scenario->cluster, reading->loader, entry->place,
                                entry->key, &named) ||
            !add_for_nodes(reading, key, entry, &named, expectation))
            return false;
    }
    return true;
}

static bool read_subject(ScenarioReading *reading, const Value *table, Expectation *expectation,
                         NodeList *nodes)
{
    Loader *loader = reading->loader;
    while (SUBJECTS[expectation->subject] && !value_get(table, SUBJECTS[expectation->subject]))
        expectation->subject++;
    const char *subject = SUBJECTS[expectation->subject];
    const char *known[COUNT_OF(EXPECT_KEYS) + 1] = {0};
    for (size_t i = 0, count = 0; i < COUNT_OF(EXPECT_KEYS); i++)
        if (!subject || EXPECT_KEYS[i].subject == expectation->subject)
            known[count++] = EXPECT_KEYS[i].key;
    if (!subject)
        return read_keys(loader, table, KEYS("job", "node", "metric", "at"), known) &&
               FAIL(loader->error, table->place,
                    "say what this expectation is about, with 'job', 'node' or 'metric'");
    if (!read_keys(loader, table, KEYS(subject, expectation->subject == ABOUT_METRIC ? NULL : "at"),
                   known))
        return false;

    const Value *name = value_get(table, subject);
    if (expectation->subject == ABOUT_NODE)
        return read_nodes(loader, name, &reading->scenario->cluster, nodes);
    if (expectation->subject == ABOUT_METRIC)
        return read_string(loader, name, &expectation->name);
    if (!scenario_watch(reading, name, &expectation->watch))
        return false;
    expectation->name = interner_string(&reading->scenario->watched, expectation->watch);
    return reading->scenario->watches.items[expectation->watch].tasks == 0 ||
           FAIL(loader->error, name->place, "'%s' is an array; name one of its tasks, such as '%s'",
                expectation->name,
                interner_string(&reading->scenario->watched, expectation->watch + 1));
}

static bool read_expectation(void *context, const Value *table)
{
    ScenarioReading *reading = context;
    size_t before = reading->scenario->expectations.count;
    Expectation expectation = {.at = NEVER, .node = NONE};
    NodeList nodes = {0};
    if (!read_subject(reading, table, &expectation, &nodes) ||
        !read_time(reading->loader, value_get(table, "at"), &expectation.at))
        return false;
    for (const Key *key = EXPECT_KEYS; key < EXPECT_KEYS + COUNT_OF(EXPECT_KEYS); key++) {
        const Value *value =
            key->subject == expectation.subject ? value_get(table, key->key) : NULL;
        if (value && !read_key(reading, key, value, &nodes, expectation))
            return false;
    }
    return reading->scenario->expectations.count > before ||
           FAIL(reading->loader->error, table->place,
                "this expectation checks nothing; add a key such as '%s'",
                expectation.subject == ABOUT_METRIC ? "max" : "state");
}

static int compare_expectations(const void *left, const void *right)
{
    const Expectation *a = left;
    const Expectation *b = right;
    return a->at != b->at ? compare_i64(a->at, b->at)
                          : compare_i64((int64_t)a->order, (int64_t)b->order);
}

bool scenario_read_expectations(ScenarioReading *reading, const Value *tables)
{
    Scenario *scenario = reading->scenario;
    if (!read_tables(reading->loader, tables, read_expectation, reading))
        return false;
    if (scenario->expectations.count > 1)
        qsort(scenario->expectations.items, scenario->expectations.count, sizeof(Expectation),
              compare_expectations);
    return true;
}
