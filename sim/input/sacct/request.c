#include "sim/input/sacct/request.h"

#include "model/sbatch.h"

/* Cuts "sbatch", "/usr/bin/srun" or their like off a line. */
static bool take_command(Span *line, Command *command)
{
    static const char *const NAMES[] = {
        [COMMAND_SBATCH] = "sbatch", [COMMAND_SALLOC] = "salloc", [COMMAND_SRUN] = "srun"};
    Span path = {0};
    Span name = {0};
    span_split(line, " ", &path);
    while (path.start)
        span_split(&path, "/", &name);
    *line = line->start ? *line : span_of("");
    for (*command = COMMAND_SBATCH; *command <= COMMAND_SRUN; ++*command)
        if (span_equals(name, NAMES[*command]))
            return true;
    return false;
}

static bool pass_on_notes(Loader *loader, const Notes *notes)
{
    for (uint32_t i = 0; i < interner_count(&notes->messages); i++) {
        const char *note = interner_string(&notes->messages, i);
        if (!NOTE(loader, NOWHERE, "%s", note))
            return false;
    }
    return true;
}

/* ROW_SKIPPED for options that would be refused: the job ran, so they were not read as meant. */
static RowResult parse_options(TraceReader *reader, Command command, Span options,
                               Submission *submission)
{
    Arena scratch = {0};
    Notes notes = {0};
    Error error = ERROR_INIT;
    Loader loader = {&scratch, &notes, &error, NULL};
    OptionSource source = {
        &loader, &reader->requests, {.file = reader->trace->file.path}, command, true};
    const char *text = arena_strndup(&scratch, options.start, options.length);
    *submission = (Submission){.amounts = AMOUNTS_UNSET};
    RowResult result = ROW_SKIPPED;
    if (!text || !sbatch_parse(&source, text, submission))
        result = error.fault == FAULT_INPUT ? ROW_SKIPPED : ROW_FAILED;
    else if (submission->request.refusal == RULE_NONE)
        result = pass_on_notes(&reader->loader, &notes) ? ROW_READ : ROW_FAILED;
    arena_free(&scratch);
    return result;
}

static Span before_wrap(Span options)
{
    for (size_t i = 0; i < options.length; i++) {
        Span rest = span_after(options, i);
        if ((i == 0 || options.start[i - 1] == ' ') && span_take(&rest, "--wrap"))
            return (Span){options.start, i};
    }
    return options;
}

/*
 * Slurm records the line without its quotes, so what follows --wrap may be either's options. They
 * count as sbatch's only if they are needed to account for the job's GPUs.
 */
static RowResult parse_line(TraceReader *reader, Span line, bool has_gpus, Submission *submission)
{
    Command command = COMMAND_SBATCH;
    if (!take_command(&line, &command))
        return ROW_SKIPPED;
    Span certain = before_wrap(line);
    RowResult result = parse_options(reader, command, certain, submission);
    if (result != ROW_READ || certain.length == line.length || !has_gpus ||
        submission->request.gpu_kinds > 0)
        return result;
    Submission whole;
    result = parse_options(reader, command, line, &whole);
    if (result == ROW_READ && whole.request.gpu_kinds > 0)
        *submission = whole;
    return result == ROW_FAILED ? ROW_FAILED : ROW_READ;
}

/* Whether the line's GPU options could have given what the record shows. */
static bool agrees_with(const Request *request, const Resources *resources)
{
    int64_t nodes = max_i64(resources->nodes, 1);
    int64_t gpus = 0;
    for (uint32_t kind = 0; kind < request->gpu_kinds; kind++) {
        const GpuAsk *ask = &request->gpus[kind];
        int64_t each = ask->per_task > 0 ? ask->per_task : ask->per_socket;
        if (ask->per_job == 0 && ask->per_node == 0)
            return resources->gpus % each == 0;
        gpus += ask->per_job > 0 ? ask->per_job : ask->per_node * nodes;
    }
    return resources->gpus == 0 || gpus == resources->gpus ||
           (gpus < resources->gpus && (request->flags & ASK_EXCLUSIVE));
}

/* Follows the use of a record's CPUs in place of the line's. */
static void count_threads_once(Request *request, const Resources *resources)
{
    if (resources->counts_threads)
        request->flags &= ~(uint32_t)ASK_ONE_THREAD_A_CORE;
}

/* The options in a batch script are not on the line, so the record stands in for them. */
static void complete_line(Request *request, Amounts *amounts, const Resources *resources)
{
    int64_t nodes = max_i64(resources->nodes, 1);
    uint32_t per_task = request->gpus[0].per_task;
    if (request->min_nodes == 0 && nodes > 1 &&
        (request_tasks_on(request, nodes) == 0 || request->gpus[0].per_node > 0))
        request->min_nodes = request->max_nodes = (uint32_t)nodes;
    if (per_task > 0 && request_tasks_on(request, nodes) == 0)
        request->tasks = (uint32_t)(resources->gpus / per_task);
    int64_t tasks = request_tasks_on(request, nodes);
    if (request->cpus_per_gpu == 0 && request->tasks_per_gpu == 0) {
        if (request->cpus_per_task == 0) {
            request->cpus_per_task = (uint32_t)(resources->cpus / max_i64(tasks, nodes));
            count_threads_once(request, resources);
        } else if (tasks == 0 && resources->cpus / nodes > request->cpus_per_task) {
            request->min_cpus = (uint32_t)(resources->cpus / nodes);
            count_threads_once(request, resources);
        }
    }
    if (request->memory_basis == MEMORY_UNSET && resources->memory > 0) {
        request->memory_basis = MEMORY_PER_NODE;
        amounts->memory = divide_up(resources->memory, nodes);
    }
}

/* Several types can be asked for only node by node. */
static bool ask_for_types(RequestTable *table, Request *request, const Resources *resources)
{
    int64_t nodes = max_i64(resources->nodes, 1);
    for (uint32_t kind = 0; kind < resources->kinds; kind++)
        if (resources->kinds > 1 && resources->typed[kind].count % nodes != 0)
            return true;
    for (uint32_t kind = 0; kind < resources->kinds; kind++) {
        GpuAsk *ask = &request->gpus[kind];
        if (resources->kinds > 1)
            *ask = (GpuAsk){.per_node = (uint32_t)(resources->typed[kind].count / nodes)};
        if (!request_set_string(table, &ask->type, resources->typed[kind].type))
            return false;
    }
    if (resources->kinds > 1) {
        request->gpu_kinds = resources->kinds;
        request->min_nodes = request->max_nodes = (uint32_t)nodes;
        request->cpus_per_task = (uint32_t)divide_up(resources->cpus, nodes);
        request->flags &= ~(uint32_t)ASK_AS_TOTALS;
    }
    return true;
}

/* Takes the sizes from the record, and keeps only what the line says about where to run. */
static bool ask_as_totals(RequestTable *table, Request *request, Amounts *amounts,
                          const Resources *resources)
{
    Request line = *request;
    *request = (Request){
        .partition = line.partition,
        .reservation = line.reservation,
        .constraint = line.constraint,
        .prefer = line.prefer,
        .nodelist = line.nodelist,
        .exclude = line.exclude,
        .sharing_type = line.sharing_type,
        .gpus[0].per_job = (uint32_t)resources->gpus,
        .gpu_kinds = resources->gpus > 0,
        .counted_kinds = line.counted_kinds,
        .min_nodes = resources->nodes > 0 ? (uint32_t)resources->nodes : line.min_nodes,
        .segment = line.segment,
        .total_cpus = (uint32_t)resources->cpus,
        .flags = (line.flags & ~(uint32_t)ASK_NO_GPUS) | ASK_AS_TOTALS,
        .memory_basis = resources->memory > 0 ? MEMORY_PER_JOB : line.memory_basis,
    };
    memcpy(request->counted, line.counted, sizeof line.counted);
    count_threads_once(request, resources);
    request->max_nodes = request->min_nodes;
    amounts->memory = resources->memory > 0 ? resources->memory : amounts->memory;
    return ask_for_types(table, request, resources);
}

/* For a line that names none, since --gres lists them all. False when memory runs out. */
static bool ask_for_others(TraceReader *reader, Request *request, const OtherResources *others,
                           RequestFindings *findings)
{
    findings->is_resource_left_out = others->has_more;
    for (uint32_t i = 0; i < others->count; i++) {
        Counted counted = {.count = others->items[i].per_node};
        if (!request_set_string(&reader->requests, &counted.name, others->items[i].name))
            return false;
        bool is_known =
            counted.name && hardware_table_counts(&reader->trace->cluster->hardware, counted.name);
        bool shares_gpus = is_known && counted_shares_gpus(&counted);
        findings->is_resource_left_out |= !is_known;
        if (!is_known || (shares_gpus && (request->gpu_kinds > 0 || request_sharing(request))))
            continue;
        request->counted[request->counted_kinds++] = counted;
        if (shares_gpus &&
            !request_set_string(&reader->requests, &request->sharing_type, others->items[i].type))
            return false;
    }
    return true;
}

/* A table may cut a partition's name short, which does no harm if only one begins that way. */
static const char *complete_partition(const Cluster *cluster, Span cut)
{
    const char *found = NULL;
    for (size_t i = 0; i < cluster->partitions.count; i++) {
        const char *name = cluster->partitions.items[i].name;
        if (strlen(name) <= cut.length || memcmp(name, cut.start, cut.length - 1) != 0)
            continue;
        if (found)
            return NULL;
        found = name;
    }
    return found;
}

static RowResult read_whereabouts(TraceReader *reader, const Account *account, Request *request,
                                  RequestFindings *findings)
{
    static const SacctColumn COLUMNS[] = {SACCT_PARTITION, SACCT_CONSTRAINTS, SACCT_RESERVATION};
    const char **strings[] = {&request->partition, &request->constraint, &request->reservation};
    const Cluster *cluster = reader->trace->cluster;
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        Span field = account->fields[COLUMNS[i]];
        if (account->is_cut[COLUMNS[i]]) {
            const char *whole = i == 0 ? complete_partition(cluster, field) : NULL;
            if (!whole)
                return sacct_bad_field(reader, account, COLUMNS[i], "whole");
            field = span_of(whole);
        }
        if (field.length > 0 && !request_set_string(&reader->requests, strings[i], field))
            return ROW_FAILED;
    }
    Span partitions = span_of(request->partition ? request->partition : "");
    for (Span name; span_next_word(&partitions, ",", &name);)
        findings->is_partition_unknown |= cluster_find_partition(cluster, name) == NONE;
    findings->is_reservation_unknown =
        request->reservation &&
        interner_find_string(&cluster->reservation_names, request->reservation) == NONE;
    if (findings->is_reservation_unknown)
        request->reservation = NULL;
    return ROW_READ;
}

/* The parts of a heterogeneous job share one line, which begins with the first one's options. */
static bool is_later_part(Span id)
{
    Span leader = {0};
    span_split(&id, "+", &leader);
    return id.length > 0 && !span_equals(id, "0");
}

RowResult sacct_read_request(TraceReader *reader, const Account *account, RequestFindings *findings)
{
    Resources resources = {0};
    RowResult result = sacct_read_resources(reader, account, &resources);
    if (result != ROW_READ)
        return result;
    Span line = account->fields[SACCT_SUBMIT_LINE];
    Submission submission = {.amounts = AMOUNTS_UNSET};
    Request *request = &submission.request;
    if (line.length > 0 && !is_later_part(account->fields[SACCT_JOB_ID])) {
        result = account->is_cut[SACCT_SUBMIT_LINE]
                     ? ROW_SKIPPED
                     : parse_line(reader, line, resources.gpus > 0, &submission);
        if (result == ROW_FAILED)
            return result;
        findings->is_line_unread =
            result != ROW_READ || (request->gpu_kinds > 0 && !agrees_with(request, &resources));
    }
    if (findings->is_line_unread)
        submission = (Submission){.amounts = AMOUNTS_UNSET};
    findings->is_form_assumed = request->gpu_kinds == 0 && resources.gpus > 0;
    if (request->gpu_kinds > 0)
        complete_line(request, &submission.amounts, &resources);
    else if (!ask_as_totals(&reader->requests, request, &submission.amounts, &resources))
        return ROW_FAILED;
    if (request->counted_kinds == 0 &&
        !ask_for_others(reader, request, &resources.others, findings))
        return ROW_FAILED;
    request->flags &= ~(uint32_t)ASK_UNLIMITED_TIME; /* it ran, so its partition took it */
    request->flags |= resources.is_exclusive ? ASK_EXCLUSIVE : 0;
    result = read_whereabouts(reader, account, request, findings);
    reader->job.amounts = submission.amounts;
    reader->job.request = request_intern(&reader->requests, request);
    return reader->job.request ? result : ROW_FAILED;
}
