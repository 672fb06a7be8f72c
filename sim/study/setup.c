#include "sim/study/setup.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/units.h"
#include "sim/alloc/registry.h"
#include "sim/input/cluster/cluster_file.h"
#include "sim/input/values.h"
#include "sim/report/whole_file.h"
#include "sim/study/publish.h"

chunksim_setup *chunksim_setup_new(void)
{
    chunksim_setup *setup = calloc(1, sizeof *setup);
    if (setup)
        *setup = (chunksim_setup){.at = -1, .inputs.terms.timeout = 10 * SECOND};
    return setup;
}

void chunksim_setup_free(chunksim_setup *setup)
{
    if (setup)
        arena_free(&setup->arena);
    free(setup);
}

void chunksim_setup_on_progress(chunksim_setup *setup, chunksim_progress *progress, void *context)
{
    setup->progress = progress;
    setup->progress_context = context;
}

void chunksim_setup_on_note(chunksim_setup *setup, chunksim_note_taker *take_note, void *context)
{
    setup->take_note = take_note;
    setup->note_context = context;
}

void chunksim_setup_watch_plugins(chunksim_setup *setup, chunksim_plugin_watcher *watcher,
                                  void *context)
{
    setup->inputs.terms.watcher = watcher;
    setup->inputs.terms.watcher_context = context;
}

void chunksim_setup_use_allocator(chunksim_setup *setup, const chunksim_allocator *allocator)
{
    setup->inputs.allocator = allocator;
}

bool setup_check_allocator(const chunksim_setup *setup, Error *error)
{
    return !setup->inputs.allocator || allocator_check(setup->inputs.allocator, NOWHERE, error);
}

bool setup_single_inputs(const chunksim_setup *setup, ScenarioInputs *inputs, Error *error)
{
    *inputs = setup->inputs;
    if (!setup_check_allocator(setup, error))
        return false;
    inputs->path = setup->paths.count > 0 ? setup->paths.items[0] : NULL;
    return setup->paths.count <= 1 ||
           FAIL(error, NOWHERE, "give one scenario, not %zu; only 'test' takes several",
                setup->paths.count);
}

bool setup_spares_file(const chunksim_setup *setup, const char *input, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < setup->outputs.count; i++)
        ok = whole_file_spares(setup->outputs.items[i], input, error);
    return ok;
}

bool setup_spares_scenario(const chunksim_setup *setup, const Scenario *scenario, Error *error)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < interner_count(&scenario->sources); i++)
        ok = setup_spares_file(setup, interner_string(&scenario->sources, i), error);
    for (size_t i = 0; ok && i < scenario->allocator.files.count; i++)
        ok = setup_spares_file(setup, scenario->allocator.files.items[i], error);
    return ok;
}

/* A key without its table would be judged among the top-level keys, and get a useless hint. */
bool setup_check_key(const char *flag, const char *key, Error *error)
{
    const char *table = NULL;
    if (keys_have(SCHEDULER_KEYS, key) || strcmp(key, "chunk_sizes") == 0)
        table = "scheduler";
    else if (keys_have(KEYS("trace", "round_up", "load_scale", "fill", "from", "to"), key))
        table = "workload";
    return !table || FAIL(error, (Place){flag, 0}, "unknown key '%s'; did you mean '%s.%s'?", key,
                          table, key);
}

typedef struct Option Option;

/* One option being added. Its value lives as long as the setup. */
typedef struct {
    chunksim_setup *setup;
    const Option *option;
    const char *value;
    Error *error;
} Addition;

struct Option {
    const char *flag;
    bool (*add)(const Addition *addition);
    const char *key; /* the scenario key that it sets */
    size_t field;    /* or the setup's field */
    bool is_flag;
};

static void *field_of(const Addition *addition)
{
    return (char *)addition->setup + addition->option->field;
}

static bool must_be(const Addition *addition, const char *what)
{
    return FAIL(addition->error, (Place){addition->option->flag, 0}, "'%.200s' is not %s",
                addition->value, what);
}

static bool add_override(const Addition *addition, Override override)
{
    return VECTOR_PUSH(&addition->setup->arena, &addition->setup->inputs.overrides, override);
}

static bool set_string_key(const Addition *addition)
{
    return add_override(
        addition, (Override){addition->option->flag, addition->option->key, addition->value, true});
}

static bool set_value_key(const Addition *addition)
{
    return add_override(addition, (Override){addition->option->flag, addition->option->key,
                                             addition->value, false});
}

static bool set_any_key(const Addition *addition)
{
    const char *equals = strchr(addition->value, '=');
    if (!equals || equals == addition->value)
        return must_be(addition, "KEY=VALUE, such as scheduler.queue=easy");
    const char *key =
        arena_strndup(&addition->setup->arena, addition->value, (size_t)(equals - addition->value));
    return key && setup_check_key(addition->option->flag, key, addition->error) &&
           add_override(addition, (Override){addition->option->flag, key, equals + 1, false});
}

static bool set_column(const Addition *addition)
{
    Span name = span_of(addition->value);
    Span column = {0};
    span_split(&name, "=", &column);
    if (!name.start || column.length == 0)
        return must_be(addition, "COLUMN=NAME, such as submit=queued_at");
    Text path = {0};
    text_printf(&path, "workload.columns.%.*s", SPAN_ARGS(column));
    const char *key = text_keep(&path, &addition->setup->arena);
    return key && add_override(addition, (Override){addition->option->flag, key, name.start, true});
}

static bool append_string(const Addition *addition)
{
    Strings *strings = field_of(addition);
    return VECTOR_PUSH(&addition->setup->arena, strings, addition->value);
}

static bool set_string(const Addition *addition)
{
    *(const char **)field_of(addition) = addition->value;
    return true;
}

static bool set_flag(const Addition *addition)
{
    *(bool *)field_of(addition) = true;
    return true;
}

static bool set_time(const Addition *addition)
{
    return parse_time(span_of(addition->value), field_of(addition)) ||
           must_be(addition, "a time, such as 90 or 1h30m");
}

static bool set_count(const Addition *addition)
{
    int64_t count = 0;
    if (!parse_digits(span_of(addition->value), MAX_COUNT, &count) || count == 0)
        return must_be(addition, "a whole number from 1 to 100000000");
    *(uint32_t *)field_of(addition) = (uint32_t)count;
    return true;
}

static bool set_shard(const Addition *addition)
{
    Span rest = span_of(addition->value);
    Span first = {0};
    int64_t index = 0;
    int64_t count = 0;
    span_split(&rest, "/", &first);
    if (!rest.start || !parse_digits(rest, MOST_SHARDS, &count) ||
        !parse_digits(first, count, &index) || index == 0)
        return must_be(addition, "I/N with I from 1 to N, such as 2/8");
    *(Shard *)field_of(addition) = (Shard){(uint32_t)index, (uint32_t)count};
    return true;
}

static bool set_emission(const Addition *addition)
{
    bool is_toml = strcmp(addition->value, "toml") == 0;
    if (!is_toml && strcmp(addition->value, "gres.conf") != 0)
        return must_be(addition, "toml or gres.conf");
    *(Emission *)field_of(addition) = is_toml ? EMIT_TOML : EMIT_GRES_CONF;
    return true;
}

#define FIELD(name) .field = offsetof(chunksim_setup, name)

static const Option OPTIONS[] = {
    {"--scenario", append_string, FIELD(paths)},
    {"--cluster", append_string, FIELD(inputs.clusters)},
    {"--output", append_string, FIELD(outputs)},
    {"--trace", set_string_key, .key = "workload.trace"},
    {"--column", set_column, .key = NULL},
    {"--allocator", set_string_key, .key = "scheduler.allocator"},
    {"--allow-plugins", set_flag, FIELD(inputs.terms.trusts_files), .is_flag = true},
    {"--allocator-timeout", set_time, FIELD(inputs.terms.timeout)},
    {"--against", set_string, FIELD(against)},
    {"--tries", set_count, FIELD(tries)},
    {"--topo", set_string, FIELD(tune.topo)},
    {"--chunk-sizes", set_string, FIELD(tune.chunk_sizes)},
    {"--queue", set_string_key, .key = "scheduler.queue"},
    {"--seed", set_value_key, .key = "seed"},
    {"--skip-bad-rows", set_value_key, .key = "workload.skip_bad_rows", .is_flag = true},
    {"--set", set_any_key, .key = NULL},
    {"--threads", set_count, FIELD(threads)},
    {"--update", set_flag, FIELD(test.updates), .is_flag = true},
    {"--filter", append_string, FIELD(test.filters)},
    {"--junit", set_string, FIELD(test.junit)},
    {"--watch", set_flag, FIELD(test.watches), .is_flag = true},
    {"--allocators", append_string, FIELD(compare.allocators)},
    {"--vary", append_string, FIELD(compare.varied)},
    {"--seeds", set_count, FIELD(compare.seeds)},
    {"--layout", set_string, FIELD(compare.layout)},
    {"--shard", set_shard, FIELD(compare.shard)},
    {"--merge", set_flag, FIELD(compare.merges), .is_flag = true},
    {"--at", set_time, FIELD(at)},
    {"--by-feature", set_string, FIELD(info.by_feature)},
    {"--emit", set_emission, FIELD(info.emits)},
    {"--nodes", set_flag, FIELD(info.draws_nodes), .is_flag = true},
};

static bool add_option(chunksim_setup *setup, const char *name, const char *value, Error *error)
{
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (strcmp(option->flag + 2, name) != 0)
            continue;
        if (option->is_flag != (value == NULL))
            return FAIL(error, (Place){option->flag, 0}, "this option %s",
                        value ? "takes no value" : "needs a value");
        Addition addition = {setup, option, arena_strdup(&setup->arena, value ? value : "true"),
                             error};
        return addition.value && option->add(&addition);
    }
    return FAIL(error, NOWHERE, "unknown option '%.200s'", name);
}

bool chunksim_setup_add(chunksim_setup *setup, const char *option, const char *value,
                        chunksim_error *error)
{
    Error failure = ERROR_INIT;
    return result_publish(add_option(setup, option, value, &failure), &failure, error);
}
