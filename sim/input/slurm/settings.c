/* The site-wide keys of slurm.conf. Those that are in neither table pass in silence. */
#include "model/base/suggest.h"
#include "sim/input/slurm/site.h"

Site site_begin(ClusterReading *reading, const InputFile *file)
{
    return (Site){.reading = reading,
                  .loader = reading->loader,
                  .cluster = reading->cluster,
                  .path = file->path,
                  .first_node = cluster_node_count(reading->cluster)};
}

bool site_note_unmodelled(Site *site, const Field *field, const char *subject)
{
    return interner_find_string(&site->unmodelled, subject) != NONE ||
           (intern_string(&site->unmodelled, site->loader->arena, subject) &&
            NOTE(site->loader, field->place, "%s is not modelled, so %s=%.200s has no effect",
                 subject, field->key, field->value));
}

static const struct {
    const char *key;
    const char *harmless; /* the values that ask for nothing */
    const char *subject;
} UNMODELLED[] = {
    {"PreemptType", "preempt/none", "preemption"},
    {"PreemptMode", "OFF", "preemption"},
    {"PriorityType", "priority/basic", "multifactor priority"},
    {"PriorityWeightAge", "0", "multifactor priority"},
    {"PriorityWeightFairshare", "0", "multifactor priority"},
    {"PriorityWeightJobSize", "0", "multifactor priority"},
    {"PriorityWeightPartition", "0", "multifactor priority"},
    {"PriorityWeightQOS", "0", "multifactor priority"},
    {"AccountingStorageEnforce", "0|none|associations|wckeys|nojobs|nosteps",
     "enforcement of QOS limits"},
    {"QOS", "N/A", "enforcement of QOS limits"},
    {"OverSubscribe", "NO|EXCLUSIVE|FORCE:1", "oversubscription"},
    {"Shared", "NO|EXCLUSIVE|FORCE:1", "oversubscription"},
    {"Exclusive", "NO|NODE", "a partition's exclusivity by user or topology"},
    {"ExclusiveUser", "NO", "a partition's exclusivity by user or topology"},
    {"ExclusiveTopo", "NO", "a partition's exclusivity by user or topology"},
    {"MaxMemPerCPU", "0|UNLIMITED", "a cap on a job's memory"},
    {"MaxMemPerNode", "0|UNLIMITED", "a cap on a job's memory"},
    {"MaxCPUsPerNode", "UNLIMITED|INFINITE", "a cap on a partition's CPUs"},
    {"MaxCPUsPerSocket", "UNLIMITED|INFINITE", "a cap on a partition's CPUs"},
    {"OverTimeLimit", "0|NONE", "running past the time limit"},
    {"JobSubmitPlugins", "none", "rewriting of jobs at submission"},
    {"Alternate", "N/A", "moving jobs to another partition"},
    {"ReqResv", "NO", "a partition's need of a reservation"},
    {"TopologyParam", "RoutePart|RouteTree", "tuning of the topology"},
    {"DependencyParameters", "disable_remote_singleton", "a site's rules for dependencies"},
};

bool site_note_record(Site *site, const Record *record)
{
    for (size_t i = 0; i < COUNT_OF(UNMODELLED); i++) {
        const Field *field = record_get(record, UNMODELLED[i].key);
        Span rest = span_of(field ? field->value : "");
        for (Span word; field && span_next_word(&rest, ",", &word);)
            if (!word_is_among(word, UNMODELLED[i].harmless) &&
                !site_note_unmodelled(site, field, UNMODELLED[i].subject))
                return false;
    }
    return true;
}

bool site_note_idle_time(Site *site, const Record *record)
{
    const Field *idle = record_get(record, "SuspendTime");
    /* scontrol shows one for every node, also where nothing is ever powered down. */
    return !idle || (site->is_scontrol && list_has(idle->value, "INFINITE|GLOBAL")) ||
           site_note_unmodelled(site, idle, "a node's or a partition's own idle time");
}

bool job_defaults_read(Loader *loader, const Record *record, JobDefaults *defaults)
{
    const Field *field = record_get(record, "DefMemPerCPU|DefMemPerNode");
    int64_t memory = 0;
    if (!field_memory(loader, field, &memory))
        return false;
    if (memory > 0) {
        bool is_per_cpu = span_is(span_of(field->key), "DefMemPerCPU");
        defaults->memory_basis = is_per_cpu ? MEMORY_PER_CPU : MEMORY_PER_NODE;
        defaults->memory = memory;
    }
    return field_memory(loader, record_get(record, "DefMemPerGPU"), &defaults->memory_per_gpu) &&
           field_count(loader, record_get(record, "DefCpuPerGPU"), 0, MAX_NODE_CPUS,
                       &defaults->cpus_per_gpu);
}

static bool read_select_type(Site *site, const Field *field)
{
    bool is_linear = span_is(span_of(field->value), "select/linear");
    site->cluster->shares_memory = site->reading->habits.is_linear = is_linear;
    return is_linear || word_is_among(span_of(field->value), "select/cons_tres|select/cons_res") ||
           site_note_unmodelled(site, field, "this way of selecting nodes");
}

static bool read_select_parameters(Site *site, const Field *field)
{
    static const char WITH_MEMORY[] = "CR_Memory|CR_CPU_Memory|CR_Core_Memory|CR_Socket_Memory";
    static const char WITHOUT_MEMORY[] = "CR_CPU|CR_Core|CR_Socket";
    static const char OTHERS[] = "CR_CORE_DEFAULT_DIST_BLOCK|CR_ONE_TASK_PER_CORE|CR_LLN|NONE";
    Cluster *cluster = site->cluster;
    const char *list = field->value;
    if (list_has(list, WITH_MEMORY) || list_has(list, WITHOUT_MEMORY))
        cluster->shares_memory = !list_has(list, WITH_MEMORY);
    cluster->packs_sockets = list_has(list, "CR_CPU|CR_CPU_Memory|CR_CORE_DEFAULT_DIST_BLOCK");
    cluster->gives_whole_cores_to_tasks = list_has(list, "CR_ONE_TASK_PER_CORE");
    site->reading->habits.spreads_jobs = list_has(list, "CR_LLN");
    Span rest = span_of(list);
    for (Span word; span_next_word(&rest, ",", &word);)
        if (!word_is_among(word, WITH_MEMORY) && !word_is_among(word, WITHOUT_MEMORY) &&
            !word_is_among(word, OTHERS) &&
            !NOTE(site->loader, field->place, "%.*s is not modelled", SPAN_ARGS(word)))
            return false;
    return !list_has(list, "CR_Socket|CR_Socket_Memory") ||
           NOTE(site->loader, field->place,
                "allocation by whole sockets is not modelled; jobs get cores");
}

static bool read_scheduler_type(Site *site, const Field *field)
{
    if (span_is(span_of(field->value), "sched/builtin"))
        site->reading->queue = "fifo";
    return word_is_among(span_of(field->value), "sched/builtin|sched/backfill") ||
           site_note_unmodelled(site, field, "this scheduler");
}

/* Those that change who starts or where. Most others only pace the scheduler. */
static bool note_scheduler_parameters(Site *site, const Field *field)
{
    static const char WEIGHTY[] =
        "bf_busy_nodes|bf_job_part_count_reserve|bf_max_job_assoc|bf_max_job_part|"
        "bf_max_job_start|bf_max_job_user|bf_max_job_user_part|bf_min_age_reserve|"
        "bf_min_prio_reserve|bf_one_resv_per_job|pack_serial_at_end";
    Span rest = span_of(field->value);
    for (Span word; span_next_word(&rest, ",", &word);) {
        Span name = {0};
        span_split(&word, "=", &name);
        if (word_is_among(name, WEIGHTY) &&
            !NOTE(site->loader, field->place, "%.*s is not modelled", SPAN_ARGS(name)))
            return false;
    }
    return true;
}

static bool read_scheduler_parameters(Site *site, const Field *field)
{
    Loader *loader = site->loader;
    Policy *policy = site->reading->policy;
    Record parameters = {0};
    uint32_t minutes = (uint32_t)(policy->backfill_window / MINUTE);
    if (!record_add_list(&parameters, loader, field) ||
        !field_count(loader, record_get(&parameters, "bf_max_job_test"), 1, MAX_COUNT,
                     &policy->backfill_depth) ||
        !field_count(loader, record_get(&parameters, "bf_window"), 1, MAX_COUNT, &minutes))
        return false;
    policy->backfill_window = minutes * MINUTE;
    return note_scheduler_parameters(site, field);
}

static bool read_requeue(Site *site, const Field *field)
{
    return field_boolean(site->loader, field, &site->reading->policy->requeues);
}

static bool read_limit_policy(Site *site, const Field *field)
{
    Span value = span_of(field->value);
    if (span_is(value, "ALL"))
        site->cluster->limit_policy = LIMITS_REJECT_IF_ANY;
    else if (word_is_among(value, "ANY|YES|UP|TRUE|1"))
        site->cluster->limit_policy = LIMITS_REJECT_IF_ALL;
    else if (!word_is_among(value, "NO|DOWN|FALSE|0"))
        return field_must_be(site->loader, field, "ALL, ANY or NO");
    return true;
}

static bool read_special_cores(Site *site, const Field *field)
{
    return field_boolean(site->loader, field, &site->cluster->honours_special_cores);
}

/* Applied in this order. A key without a reader is read where it matters. */
static const struct {
    const char *key;
    bool (*read)(Site *site, const Field *field);
} SETTINGS[] = {
    {"SelectType", read_select_type},
    {"SelectTypeParameters", read_select_parameters},
    {"SchedulerType", read_scheduler_type},
    {"SchedulerParameters", read_scheduler_parameters},
    {"JobRequeue", read_requeue},
    {"EnforcePartLimits", read_limit_policy},
    {"AllowSpecResourcesUsage", read_special_cores},
    {"FastSchedule", site_read_fast_schedule},
    {"SlurmdParameters", site_read_slurmd_parameters},
    {"ReturnToService", site_read_return_to_service},
    {"SuspendTime", NULL},
    {"SuspendExcNodes", NULL},
    {"SuspendExcParts", NULL},
    {"DefCpuPerGPU", NULL},
    {"DefMemPerCPU", NULL},
    {"DefMemPerGPU", NULL},
    {"DefMemPerNode", NULL},
    {"TopologyPlugin", NULL},
};

bool site_check_setting(const Site *site, const Field *field)
{
    static const char OF_RECORDS[] =
        "NodeName|CPUs|Procs|Sockets|CoresPerSocket|ThreadsPerCore|RealMemory|Gres|Feature|"
        "Features|"
        "Weight|State|PartitionName|Nodes|Default|DefaultTime|MaxNodes|MaxTime|PriorityTier";
    Suggestion suggestion = {.typed = span_of(field->key)};
    if (word_is_among(suggestion.typed, OF_RECORDS))
        return FAIL(site->loader->error, field->place,
                    "%s belongs on a line that begins with NodeName or PartitionName; to continue "
                    "a line, end it with a backslash",
                    field->key);
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        if (span_is(suggestion.typed, SETTINGS[i].key))
            return true;
        suggestion_consider(&suggestion, SETTINGS[i].key);
    }
    /* Some of Slurm's real keys are only two letters apart. */
    return !suggestion.nearest || suggestion.distance > 1 ||
           NOTE(site->loader, field->place, "the unknown key '%s' is passed over%s", field->key,
                suggestion_phrase(&suggestion));
}

bool site_apply_settings(Site *site)
{
    site->reading->habits = (PartitionHabits){0};
    site->reading->allocator = "slurm";
    site->reading->queue = site->is_scontrol ? "fifo" : "backfill";
    site->cluster->limit_policy = LIMITS_HOLD;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        const Field *field = record_get(&site->settings, SETTINGS[i].key);
        if (field && field->value[0] != '\0' && SETTINGS[i].read && !SETTINGS[i].read(site, field))
            return false;
    }
    if (!site->is_scontrol && !site->cluster->shares_memory)
        site->reading->habits.defaults.memory_basis = MEMORY_WHOLE_NODE;
    return job_defaults_read(site->loader, &site->settings, &site->reading->habits.defaults) &&
           site_note_record(site, &site->settings);
}
