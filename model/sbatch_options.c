#include "model/sbatch_options.h"

#include <string.h>

#include "model/base/units.h"

bool option_refuse(OptionState *state, Rule rule)
{
    if (state->request->refusal == RULE_NONE)
        state->request->refusal = rule;
    return true;
}

static void *request_field(const OptionState *state)
{
    return (char *)state->request + state->option->detail;
}

static bool set_count(OptionState *state, Span value)
{
    int64_t count = 0;
    if (!parse_digits(value, MAX_COUNT, &count) || count == 0)
        return option_refuse(state, RULE_INVALID_OPTION);
    *(uint32_t *)request_field(state) = (uint32_t)count;
    return true;
}

static bool set_string(OptionState *state, Span value)
{
    return request_set_string(state->source->requests, request_field(state), value);
}

static bool set_condition(OptionState *state, Span value)
{
    void *field = (char *)state->submission + state->option->detail;
    return request_set_string(state->source->requests, field, value);
}

static bool set_flag(OptionState *state, Span value)
{
    (void)value;
    state->request->flags |= (uint32_t)state->option->detail;
    return true;
}

static bool not_modelled(OptionState *state, Span value)
{
    (void)value;
    return NOTE(state->source->loader, (Place){.file = state->source->place.file},
                "--%s is not modelled; jobs run as if it were not given", state->option->name);
}

static bool set_count_per_core(OptionState *state, Span value)
{
    int64_t count = 0;
    if (!parse_digits(value, MAX_COUNT, &count) || count == 0)
        return option_refuse(state, RULE_INVALID_OPTION);
    state->has_count_per_core = true;
    return count == 1 ? set_flag(state, value)
                      : NOTE(state->source->loader, (Place){.file = state->source->place.file},
                             "--%s is modelled only as 1; jobs may use every thread of a core",
                             state->option->name);
}

static bool set_requeue(OptionState *state, Span value)
{
    state->request->flags &= ~(uint32_t)(ASK_REQUEUE | ASK_NO_REQUEUE);
    return set_flag(state, value);
}

static bool set_special_cores(OptionState *state, Span value)
{
    int64_t count = 0;
    if (!parse_digits(value, MAX_COUNT, &count))
        return option_refuse(state, RULE_INVALID_OPTION);
    state->request->flags |= ASK_SPECIAL_CORES;
    return NOTE(state->source->loader, (Place){.file = state->source->place.file},
                "the count of --%s is not modelled; where the site allows the option, jobs take "
                "whole nodes",
                state->option->name);
}

/* Takes a count or a range into the bounds so far. A range may have a step, as in 2-8:2. */
static bool add_node_range(Span text, int64_t *least, int64_t *most)
{
    Span range = {0};
    Span first = {0};
    int64_t low = 0;
    int64_t high = 0;
    int64_t step = 1;
    span_split(&text, ":", &range);
    span_split(&range, "-", &first);
    if (!parse_gres_count(first, &low) || !parse_gres_count(range.start ? range : first, &high) ||
        (text.start && !parse_digits(text, MAX_COUNT, &step)) || low == 0 || step == 0 ||
        high < low || high > MAX_COUNT)
        return false;
    *least = min_i64(*least, low);
    *most = max_i64(*most, high - (high - low) % step);
    return true;
}

static bool set_nodes(OptionState *state, Span value)
{
    bool is_list = value.length > 0 && (memchr(value.start, ',', value.length) ||
                                        memchr(value.start, ':', value.length));
    int64_t least = MAX_COUNT;
    int64_t most = 0;
    for (Span part = {0}; span_split(&value, ",", &part);)
        if (!add_node_range(part, &least, &most))
            return option_refuse(state, RULE_NODE_COUNT);
    if (most == 0)
        return option_refuse(state, RULE_NODE_COUNT);
    state->request->min_nodes = (uint32_t)least;
    state->request->max_nodes = (uint32_t)most;
    return !is_list || NOTE(state->source->loader, (Place){.file = state->source->place.file},
                            "a list of sizes in --nodes is not modelled; jobs may get any count "
                            "from its least to its most");
}

static bool set_memory(OptionState *state, Span value)
{
    MemoryBasis basis = (MemoryBasis)state->option->detail;
    MemoryBasis earlier = state->request->memory_basis;
    earlier = earlier == MEMORY_WHOLE_NODE ? MEMORY_PER_NODE : earlier;
    int64_t *memory = &state->submission->amounts.memory;
    if (!parse_memory(value, memory) || (earlier != MEMORY_UNSET && earlier != basis))
        return option_refuse(state, RULE_INVALID_OPTION);
    state->request->memory_basis = *memory == 0 ? MEMORY_WHOLE_NODE : basis;
    return true;
}

/* Slurm keeps limits in whole minutes, and takes 0 for none. */
static bool set_time_limit(OptionState *state, Span value)
{
    Time limit = 0;
    if (!parse_slurm_time(value, &limit))
        return option_refuse(state, RULE_INVALID_OPTION);
    bool is_unlimited = limit == 0 || limit == NEVER;
    state->submission->amounts.time_limit =
        is_unlimited ? NEVER : divide_up(limit, MINUTE) * MINUTE;
    state->request->flags &= ~(uint32_t)ASK_UNLIMITED_TIME;
    state->request->flags |= is_unlimited ? ASK_UNLIMITED_TIME : 0;
    return true;
}

static bool set_priority(OptionState *state, Span value)
{
    int64_t *priority = &state->submission->amounts.priority;
    state->has_priority = true;
    if (span_is(value, "top"))
        *priority = MAX_PRIORITY;
    else if (!parse_digits(value, MAX_PRIORITY, priority))
        return option_refuse(state, RULE_INVALID_OPTION);
    return true;
}

static bool set_nice(OptionState *state, Span value)
{
    int64_t nice = 100;
    bool is_negative = span_take(&value, "-");
    if (value.length > 0 && !parse_digits(value, MAX_PRIORITY, &nice))
        return option_refuse(state, RULE_INVALID_OPTION);
    if (!state->has_priority)
        state->submission->amounts.priority = is_negative ? nice : -nice;
    return true;
}

static bool set_exclusive(OptionState *state, Span value)
{
    uint32_t *flags = &state->request->flags;
    *flags &= ~(uint32_t)(ASK_EXCLUSIVE | ASK_EXCLUSIVE_BLOCK);
    if (value.length == 0 || span_is(value, "exclusive") || span_is(value, "allocation"))
        *flags |= ASK_EXCLUSIVE;
    else if (span_is(value, "topo"))
        *flags |= ASK_EXCLUSIVE_BLOCK;
    else if (span_is(value, "user") || span_is(value, "mcs"))
        return NOTE(state->source->loader, (Place){.file = state->source->place.file},
                    "--exclusive=%.*s keeps nobody out: all jobs count as one owner's",
                    SPAN_ARGS(value));
    else
        return option_refuse(state, RULE_INVALID_OPTION);
    return true;
}

static bool set_hint(OptionState *state, Span value)
{
    for (Span hint = {0}; span_split(&value, ",", &hint);) {
        state->hints_one_thread = span_is(hint, "nomultithread") || span_is(hint, "memory_bound") ||
                                  span_is(hint, "compute_bound");
        if (!state->hints_one_thread && !span_is(hint, "multithread"))
            return option_refuse(state, RULE_INVALID_OPTION);
    }
    return true;
}

static bool set_kill_if_never_met(OptionState *state, Span value)
{
    state->submission->is_killed_if_never_met = span_is(value, "yes");
    return span_is(value, "yes") || span_is(value, "no") ||
           option_refuse(state, RULE_INVALID_OPTION);
}

/* Only the second part, over sockets, bears on what a job is given. */
static bool set_distribution(OptionState *state, Span value)
{
    Span over_nodes = {0};
    span_split(&value, ":", &over_nodes);
    if (span_take(&value, "block"))
        state->request->flags |= ASK_PACK_SOCKETS;
    return span_take(&over_nodes, "block") || span_take(&over_nodes, "*") ||
           not_modelled(state, value);
}

static bool has_both(uint32_t flags, uint32_t one, uint32_t other)
{
    return (flags & one) && (flags & other);
}

void options_finish(OptionState *state)
{
    Request *request = state->request;
    /* As in Slurm, the options that say more about cores overrule a hint. */
    if (state->hints_one_thread && !state->has_count_per_core && request->sockets_per_node == 0)
        request->flags |= ASK_ONE_THREAD_A_CORE;
    if ((request->cpus_per_task > 0 && request->cpus_per_gpu > 0) ||
        (state->has_gres_gpus && state->has_gpus_per_node) ||
        has_both(request->flags, ASK_ENFORCE_LINKS, ASK_IGNORE_LINKS) ||
        has_both(request->flags, ASK_ENFORCE_BINDING, ASK_DISABLE_BINDING))
        option_refuse(state, RULE_INVALID_OPTION);
}

#define COUNT(field) VALUE_REQUIRED, set_count, offsetof(Request, field), false
#define STRING(field) VALUE_REQUIRED, set_string, offsetof(Request, field), false
#define CONDITION(field) VALUE_REQUIRED, set_condition, offsetof(Submission, field), false
#define GPUS(field) VALUE_REQUIRED, option_gpus, offsetof(GpuAsk, field), false
#define FLAG(need, flag) need, set_flag, flag, false
#define HANDLED(need, handler) need, handler, 0, false
#define UNMODELLED(need) need, not_modelled, 0, false
#define IGNORED(need) need, NULL, 0, false
#define SRUN_IGNORED(need) need, NULL, 0, true

const Option OPTIONS[] = {
    {"array", 'a', CONDITION(array)},
    {"begin", 'b', CONDITION(begin)},
    {"constraint", 'C', STRING(constraint)},
    {"contiguous", 0, FLAG(VALUE_NONE, ASK_CONTIGUOUS)},
    {"core-spec", 'S', HANDLED(VALUE_REQUIRED, set_special_cores)},
    {"cpus-per-gpu", 0, COUNT(cpus_per_gpu)},
    {"cpus-per-task", 'c', COUNT(cpus_per_task)},
    {"dependency", 'd', CONDITION(dependency)},
    {"distribution", 'm', HANDLED(VALUE_REQUIRED, set_distribution)},
    {"exclude", 'x', STRING(exclude)},
    {"exclusive", 0, HANDLED(VALUE_OPTIONAL, set_exclusive)},
    {"gpus", 'G', GPUS(per_job)},
    {"gpus-per-node", 0, GPUS(per_node)},
    {"gpus-per-socket", 0, GPUS(per_socket)},
    {"gpus-per-task", 0, GPUS(per_task)},
    {"gres", 0, HANDLED(VALUE_REQUIRED, option_gres)},
    {"gres-flags", 0, HANDLED(VALUE_REQUIRED, option_gres_flags)},
    {"hint", 0, HANDLED(VALUE_REQUIRED, set_hint)},
    {"kill-on-invalid-dep", 0, HANDLED(VALUE_REQUIRED, set_kill_if_never_met)},
    {"mem", 0, VALUE_REQUIRED, set_memory, MEMORY_PER_NODE, false},
    {"mem-per-cpu", 0, VALUE_REQUIRED, set_memory, MEMORY_PER_CPU, false},
    {"mem-per-gpu", 0, VALUE_REQUIRED, set_memory, MEMORY_PER_GPU, false},
    {"mincpus", 0, COUNT(min_cpus)},
    {"nice", 0, HANDLED(VALUE_OPTIONAL, set_nice)},
    {"no-requeue", 0, VALUE_NONE, set_requeue, ASK_NO_REQUEUE, false},
    {"nodelist", 'w', STRING(nodelist)},
    {"nodes", 'N', HANDLED(VALUE_REQUIRED, set_nodes)},
    {"ntasks", 'n', COUNT(tasks)},
    {"ntasks-per-core", 0, VALUE_REQUIRED, set_count_per_core, ASK_ONE_TASK_A_CORE, false},
    {"ntasks-per-gpu", 0, COUNT(tasks_per_gpu)},
    {"ntasks-per-node", 0, COUNT(tasks_per_node)},
    {"partition", 'p', STRING(partition)},
    {"prefer", 0, STRING(prefer)},
    {"priority", 0, HANDLED(VALUE_REQUIRED, set_priority)},
    {"requeue", 0, VALUE_OPTIONAL, set_requeue, ASK_REQUEUE, false},
    {"reservation", 0, STRING(reservation)},
    {"segment", 0, COUNT(segment)},
    {"sockets-per-node", 0, COUNT(sockets_per_node)},
    {"tasks-per-node", 0, COUNT(tasks_per_node)},
    {"thread-spec", 0, HANDLED(VALUE_REQUIRED, set_special_cores)},
    {"threads-per-core", 0, VALUE_REQUIRED, set_count_per_core, ASK_ONE_THREAD_A_CORE, false},
    {"time", 't', HANDLED(VALUE_REQUIRED, set_time_limit)},
    {"tres-per-task", 0, HANDLED(VALUE_REQUIRED, option_tres_per_task)},
    {"use-min-nodes", 0, FLAG(VALUE_NONE, ASK_FEWEST_NODES)},

    {"batch", 0, UNMODELLED(VALUE_REQUIRED)},
    {"bb", 0, UNMODELLED(VALUE_REQUIRED)},
    {"bbf", 0, UNMODELLED(VALUE_REQUIRED)},

    {"cluster-constraint", 0, UNMODELLED(VALUE_REQUIRED)},
    {"clusters", 'M', UNMODELLED(VALUE_REQUIRED)},
    {"consolidate-segments", 0, UNMODELLED(VALUE_NONE)},
    {"cores-per-socket", 0, UNMODELLED(VALUE_REQUIRED)},
    {"deadline", 0, UNMODELLED(VALUE_REQUIRED)},

    {"extra-node-info", 'B', UNMODELLED(VALUE_REQUIRED)},
    {"hold", 'H', UNMODELLED(VALUE_NONE)},
    {"licenses", 'L', UNMODELLED(VALUE_REQUIRED)},
    {"mem-update", 0, UNMODELLED(VALUE_REQUIRED)},
    {"no-kill", 'k', UNMODELLED(VALUE_OPTIONAL)},

    {"nodefile", 'F', UNMODELLED(VALUE_REQUIRED)},
    {"ntasks-per-socket", 0, UNMODELLED(VALUE_REQUIRED)},
    {"overcommit", 'O', UNMODELLED(VALUE_NONE)},
    {"oversubscribe", 's', UNMODELLED(VALUE_NONE)},
    {"qos", 'q', UNMODELLED(VALUE_REQUIRED)},
    {"reboot", 0, UNMODELLED(VALUE_NONE)},

    {"resources", 0, UNMODELLED(VALUE_REQUIRED)},
    {"spread-job", 0, UNMODELLED(VALUE_NONE)},
    {"spread-segments", 0, UNMODELLED(VALUE_NONE)},
    {"switches", 0, UNMODELLED(VALUE_REQUIRED)},
    {"test-only", 0, UNMODELLED(VALUE_NONE)},
    {"time-min", 0, UNMODELLED(VALUE_REQUIRED)},
    {"tmp", 0, UNMODELLED(VALUE_REQUIRED)},

    {"account", 'A', IGNORED(VALUE_REQUIRED)},
    {"acctg-freq", 0, IGNORED(VALUE_REQUIRED)},
    {"chdir", 'D', IGNORED(VALUE_REQUIRED)},
    {"comment", 0, IGNORED(VALUE_REQUIRED)},
    {"container", 0, IGNORED(VALUE_REQUIRED)},
    {"container-id", 0, IGNORED(VALUE_REQUIRED)},
    {"cpu-freq", 0, IGNORED(VALUE_REQUIRED)},
    {"delay-boot", 0, IGNORED(VALUE_REQUIRED)},
    {"error", 'e', IGNORED(VALUE_REQUIRED)},
    {"export", 0, IGNORED(VALUE_REQUIRED)},
    {"export-file", 0, IGNORED(VALUE_REQUIRED)},
    {"extra", 0, IGNORED(VALUE_REQUIRED)},
    {"get-user-env", 0, IGNORED(VALUE_OPTIONAL)},
    {"gid", 0, IGNORED(VALUE_REQUIRED)},
    {"gpu-bind", 0, IGNORED(VALUE_REQUIRED)},
    {"gpu-freq", 0, IGNORED(VALUE_REQUIRED)},
    {"help", 'h', IGNORED(VALUE_NONE)},
    {"ignore-pbs", 0, IGNORED(VALUE_NONE)},
    {"input", 'i', IGNORED(VALUE_REQUIRED)},
    {"job-name", 'J', IGNORED(VALUE_REQUIRED)},
    {"mail-type", 0, IGNORED(VALUE_REQUIRED)},
    {"mail-user", 0, IGNORED(VALUE_REQUIRED)},
    {"mcs-label", 0, IGNORED(VALUE_REQUIRED)},
    {"mem-bind", 0, IGNORED(VALUE_REQUIRED)},
    {"network", 0, IGNORED(VALUE_REQUIRED)},
    {"oom-kill-step", 0, IGNORED(VALUE_OPTIONAL)},
    {"open-mode", 0, IGNORED(VALUE_REQUIRED)},
    {"output", 'o', IGNORED(VALUE_REQUIRED)},
    {"parsable", 0, IGNORED(VALUE_NONE)},
    {"profile", 0, IGNORED(VALUE_REQUIRED)},
    {"propagate", 0, IGNORED(VALUE_OPTIONAL)},
    {"quiet", 'Q', IGNORED(VALUE_NONE)},
    {"resv-ports", 0, IGNORED(VALUE_OPTIONAL)},
    {"runtime", 0, IGNORED(VALUE_REQUIRED)},
    {"signal", 0, IGNORED(VALUE_REQUIRED)},
    {"stepmgr", 0, IGNORED(VALUE_NONE)},
    {"tres-bind", 0, IGNORED(VALUE_REQUIRED)},
    {"uid", 0, IGNORED(VALUE_REQUIRED)},
    {"usage", 0, IGNORED(VALUE_NONE)},
    {"verbose", 'v', IGNORED(VALUE_NONE)},
    {"version", 'V', IGNORED(VALUE_NONE)},
    {"wait", 'W', IGNORED(VALUE_NONE)},
    {"wait-all-nodes", 0, IGNORED(VALUE_REQUIRED)},
    {"wckey", 0, IGNORED(VALUE_REQUIRED)},
    {"wrap", 0, IGNORED(VALUE_REQUIRED)},

    {"overlap", 0, VALUE_NONE, set_flag, ASK_OVERLAP, true},
    {"async", 0, SRUN_IGNORED(VALUE_NONE)},
    {"bcast", 0, SRUN_IGNORED(VALUE_OPTIONAL)},
    {"bcast-exclude", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"bell", 0, SRUN_IGNORED(VALUE_NONE)},
    {"compress", 0, SRUN_IGNORED(VALUE_OPTIONAL)},
    {"cpu-bind", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"cpu_bind", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"disable-status", 'X', SRUN_IGNORED(VALUE_NONE)},
    {"epilog", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"exact", 0, SRUN_IGNORED(VALUE_NONE)},
    {"external-launcher", 0, SRUN_IGNORED(VALUE_NONE)},
    {"het-group", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"ignore-signals", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"immediate", 'I', SRUN_IGNORED(VALUE_OPTIONAL)},
    {"jobid", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"kill-command", 0, SRUN_IGNORED(VALUE_OPTIONAL)},
    {"kill-on-bad-exit", 'K', SRUN_IGNORED(VALUE_OPTIONAL)},
    {"label", 'l', SRUN_IGNORED(VALUE_NONE)},
    {"mpi", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"msg-timeout", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"multi-prog", 0, SRUN_IGNORED(VALUE_NONE)},
    {"no-allocate", 'Z', SRUN_IGNORED(VALUE_NONE)},
    {"no-bell", 0, SRUN_IGNORED(VALUE_NONE)},
    {"no-shell", 0, SRUN_IGNORED(VALUE_NONE)},
    {"preserve-env", 'E', SRUN_IGNORED(VALUE_NONE)},
    {"prolog", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"pty", 0, SRUN_IGNORED(VALUE_OPTIONAL)},
    {"quit-on-interrupt", 0, SRUN_IGNORED(VALUE_NONE)},
    {"relative", 'r', SRUN_IGNORED(VALUE_REQUIRED)},
    {"send-libs", 0, SRUN_IGNORED(VALUE_OPTIONAL)},
    {"slurmd-debug", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"task-epilog", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"task-prolog", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"threads", 'T', SRUN_IGNORED(VALUE_REQUIRED)},
    {"treewidth", 0, SRUN_IGNORED(VALUE_REQUIRED)},
    {"unbuffered", 'u', SRUN_IGNORED(VALUE_NONE)},
    {"wait-for-children", 0, SRUN_IGNORED(VALUE_NONE)},
    {"whole", 0, SRUN_IGNORED(VALUE_NONE)},
    {"x11", 0, SRUN_IGNORED(VALUE_OPTIONAL)},

    {NULL, 0, IGNORED(VALUE_NONE)},
};
