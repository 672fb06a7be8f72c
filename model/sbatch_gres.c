/* The options that ask for GPUs and other generic resources. */
#include <string.h>

#include "model/base/units.h"
#include "model/sbatch_options.h"

static uint32_t *count_field(GpuAsk *ask, size_t offset)
{
    return (uint32_t *)((char *)ask + offset);
}

/* Forgets the counts of one form, since a repeated option replaces the earlier one. */
static void clear_form(Request *request, size_t offset)
{
    uint32_t kept = 0;
    for (uint32_t kind = 0; kind < request->gpu_kinds; kind++) {
        GpuAsk ask = request->gpus[kind];
        request->gpus[kind] = (GpuAsk){0};
        *count_field(&ask, offset) = 0;
        if (ask.per_node + ask.per_job + ask.per_task + ask.per_socket > 0)
            request->gpus[kept++] = ask;
    }
    request->gpu_kinds = kept;
}

/* Splits "TYPE:COUNT", "TYPE=COUNT", "TYPE" or "COUNT". */
static bool split_type_and_count(Span text, Span *type, int64_t *count)
{
    *count = 1;
    *type = (Span){0};
    if (!text.start || parse_gres_count(text, count))
        return true;
    span_split(&text, ":=", type);
    return type->length > 0 && type->start[0] != '-' &&
           (!text.start || parse_gres_count(text, count));
}

static bool add_gpus(OptionState *state, Span text, size_t offset)
{
    Request *request = state->request;
    Span type_name = {0};
    const char *type = NULL;
    int64_t count = 0;
    if (!split_type_and_count(text, &type_name, &count) || count > MAX_COUNT)
        return option_refuse(state, RULE_INVALID_GRES);
    if (count == 0) {
        request->flags |= state->source->command == COMMAND_SRUN ? ASK_NO_GPUS : 0;
        return true;
    }
    if (!request_set_string(state->source->requests, &type, type_name))
        return false;

    uint32_t kind = 0;
    while (kind < request->gpu_kinds && request->gpus[kind].type != type)
        kind++;
    if (kind == MAX_KINDS)
        return option_refuse(state, RULE_INVALID_GRES);
    request->gpu_kinds = max_u32(request->gpu_kinds, kind + 1);
    request->gpus[kind].type = type;
    *count_field(&request->gpus[kind], offset) = (uint32_t)count;
    return true;
}

static bool add_counted(OptionState *state, Span name, Span rest)
{
    Request *request = state->request;
    Span type = {0};
    Counted counted = {0};
    if (!split_type_and_count(rest, &type, &counted.count) || name.length == 0)
        return option_refuse(state, RULE_INVALID_GRES);
    if (!request_set_string(state->source->requests, &counted.name, name))
        return false;
    uint32_t kind = 0;
    while (kind < request->counted_kinds && request->counted[kind].name != counted.name)
        kind++;
    if (kind == MAX_KINDS)
        return option_refuse(state, RULE_INVALID_GRES);
    if (counted.count > 0) {
        request->counted_kinds = max_u32(request->counted_kinds, kind + 1);
        request->counted[kind] = counted;
    }
    return !counted_shares_gpus(&counted) ||
           request_set_string(state->source->requests, &request->sharing_type, type);
}

/* Cuts the resource's name off "gres/gpu:a100:2" and its like. */
static Span take_name(Span *item)
{
    Span name = {0};
    if (!span_take(item, "gres/"))
        span_take(item, "gres:");
    span_split(item, ":=", &name);
    return name;
}

bool option_gres(OptionState *state, Span value)
{
    Request *request = state->request;
    if (state->has_gres_gpus)
        clear_form(request, offsetof(GpuAsk, per_node));
    state->has_gres_gpus = false;
    request->counted_kinds = 0;
    memset(request->counted, 0, sizeof request->counted);
    if (span_is(value, "none"))
        return add_gpus(state, span_of("0"), 0);

    for (Span item; span_next_word(&value, ",", &item);) {
        Span name = take_name(&item);
        bool is_gpu = span_equals(name, "gpu");
        state->has_gres_gpus |= is_gpu;
        if (!(is_gpu ? add_gpus(state, item, offsetof(GpuAsk, per_node))
                     : add_counted(state, name, item)))
            return false;
    }
    return true;
}

bool option_gpus(OptionState *state, Span value)
{
    size_t offset = state->option->detail;
    state->has_gpus_per_node |= offset == offsetof(GpuAsk, per_node);
    clear_form(state->request, offset);
    for (Span item; span_split(&value, ",", &item);)
        if (!add_gpus(state, item, offset))
            return false;
    return true;
}

bool option_tres_per_task(OptionState *state, Span value)
{
    const OptionSource *source = state->source;
    for (Span item; span_next_word(&value, ",", &item);) {
        Span name = take_name(&item);
        int64_t cpus = 0;
        bool has_memory = true;
        if (span_equals(name, "gpu"))
            has_memory = add_gpus(state, item, offsetof(GpuAsk, per_task));
        else if (!span_equals(name, "cpu"))
            has_memory = NOTE(source->loader, source->place,
                              "--tres-per-task is modelled for CPUs and GPUs only");
        else if (parse_digits(item, MAX_COUNT, &cpus) && cpus > 0)
            state->request->cpus_per_task = (uint32_t)cpus;
        else
            option_refuse(state, RULE_INVALID_OPTION);
        if (!has_memory)
            return false;
    }
    return true;
}

bool option_gres_flags(OptionState *state, Span value)
{
    static const struct {
        const char *name;
        uint32_t flag;
    } FLAGS[] = {
        {"enforce-binding", ASK_ENFORCE_BINDING},
        {"disable-binding", ASK_DISABLE_BINDING},
        {"enforce-links", ASK_ENFORCE_LINKS},
        {"ignore-links", ASK_IGNORE_LINKS},
        {"one-task-per-sharing", 0},
        {"multiple-tasks-per-sharing", 0},
        {"allow-task-sharing", 0},
    };
    for (Span word; span_next_word(&value, ",", &word);) {
        size_t i = 0;
        while (i < COUNT_OF(FLAGS) && !span_is(word, FLAGS[i].name))
            i++;
        if (i == COUNT_OF(FLAGS))
            return option_refuse(state, RULE_INVALID_OPTION);
        state->request->flags |= FLAGS[i].flag;
    }
    return true;
}
