/* NodeName and DownNodes records. */
#include <string.h>

#include "model/rechunk.h"
#include "sim/input/slurm/node_gres.h"

static bool read_layout(Site *site, const Record *record, uint32_t cpus, Hardware *hardware)
{
    Loader *loader = site->loader;
    const Field *sockets = record_get(record, "Sockets|SocketsPerBoard");
    uint32_t boards = 1;
    hardware->sockets = hardware->cores_per_socket = hardware->threads_per_core = 1;
    if (!field_count(loader, record_get(record, "Boards"), 1, MAX_NODE_CPUS, &boards) ||
        !field_count(loader, sockets, 1, MAX_NODE_CPUS, &hardware->sockets) ||
        !field_count(loader, record_get(record, "CoresPerSocket"), 1, MAX_NODE_CPUS,
                     &hardware->cores_per_socket) ||
        !field_count(loader, record_get(record, "ThreadsPerCore"), 1, MAX_CORE_THREADS,
                     &hardware->threads_per_core))
        return false;
    uint32_t per_socket = hardware->cores_per_socket * hardware->threads_per_core;
    /* Slurm's manual takes Sockets for those of one board, but scontrol and its code for all. */
    bool counts_all_boards = site->is_scontrol || (!record_get(record, "SocketsPerBoard") &&
                                                   cpus == (int64_t)hardware->sockets * per_socket);
    if (!sockets)
        hardware->sockets = max_u32(cpus / per_socket, boards);
    else if (!counts_all_boards)
        hardware->sockets *= boards;
    return (int64_t)hardware->sockets * per_socket <= MAX_NODE_CPUS ||
           FAIL(loader->error, record_head(record)->place, "a node can have at most %d CPUs",
                MAX_NODE_CPUS);
}

/* Takes the cores that are kept for the system from those that jobs can use. */
static bool keep_system_cores(Loader *loader, const Record *record, Hardware *hardware)
{
    const Field *field = record_get(record, "CoreSpecCount|CpuSpecList");
    uint32_t threads = hardware->threads_per_core;
    uint32_t cores = hardware->cpus / threads;
    uint32_t kept = 0;
    Numbers bounds = {0};
    if (!field)
        return true;
    if (!field_count(loader, record_get(record, "CoreSpecCount"), 0, cores - 1, &kept) ||
        !field_ranges(loader, record_get(record, "CpuSpecList"), &bounds))
        return false;
    Word listed[MAX_NODE_CPUS / WORD_BITS + 1] = {0};
    for (size_t i = 0; i < bounds.count; i += 2)
        bits_add_range(listed, (uint32_t)bounds.items[i] / threads,
                       (uint32_t)bounds.items[i + 1] / threads + 1);
    kept = max_u32(kept, bits_count_range(listed, 0, cores));
    if (kept == cores)
        return field_must_be(loader, field, "a list that leaves a core for jobs");
    hardware->cpus -= kept * threads;
    return true;
}

static bool read_cpus(Site *site, const Record *record, Hardware *hardware)
{
    const Field *field = record_get(record, "CPUs|Procs|CPUTot");
    uint32_t cpus = 0;
    if (!field_count(site->loader, field, 1, MAX_NODE_CPUS, &cpus) ||
        !read_layout(site, record, cpus, hardware))
        return false;
    uint32_t cores = hardware->sockets * hardware->cores_per_socket;
    /* CPUs may count cores or even sockets, and then nothing smaller is handed out. */
    if (cpus == cores || cpus == hardware->sockets)
        hardware->threads_per_core = 1;
    if (cpus == hardware->sockets)
        hardware->cores_per_socket = 1;
    hardware->cpus = hardware->sockets * hardware->cores_per_socket * hardware->threads_per_core;
    if (field && cpus != hardware->cpus &&
        !NOTE(
            site->loader, field->place,
            "%u CPUs are not the count of sockets, cores or threads, so %u are taken, as in Slurm",
            cpus, hardware->cpus))
        return false;
    return keep_system_cores(site->loader, record, hardware);
}

static bool read_real_memory(Site *site, const Record *record, Hardware *hardware)
{
    Loader *loader = site->loader;
    const Field *real = record_get(record, "RealMemory");
    const Field *special = record_get(record, "MemSpecLimit");
    int64_t kept = 0;
    hardware->memory = 1;
    if (!field_memory(loader, real, &hardware->memory) || !field_memory(loader, special, &kept))
        return false;
    /* scontrol shows Slurm's default of 1 MiB for a node whose memory was never given. */
    if (site->is_scontrol ? hardware->memory == 1 : !real && site->cluster->shares_memory) {
        hardware->memory = MEMORY_NOT_COUNTED;
        return true;
    }
    if (!real)
        return NOTE(loader, (Place){site->path, 0},
                    "memory is tracked, so a node without RealMemory has 1 MiB, as in Slurm; give "
                    "RealMemory, or SelectTypeParameters=CR_Core");
    if (kept > 0 && kept >= hardware->memory)
        return field_must_be(loader, special, "less than RealMemory");
    hardware->memory -= kept;
    return true;
}

/* A node that power saving has turned off does not respond either, but it takes jobs. */
static bool is_silent(const char *state)
{
    return (strchr(state, '*') || strstr(state, "NOT_RESPONDING")) && !strstr(state, "POWER") &&
           !strpbrk(state, "~#%");
}

static bool read_state(const Site *site, const Record *record, Node *node)
{
    static const char OUT_OF_SERVICE[] = "DRAIN|DRAINED|DRAINING|FAIL|FAILING|INVALID_REG";
    static const char IN_SERVICE[] = "UNKNOWN|IDLE|CLOUD|UP|ALLOCATED|MIXED|POWER_SAVE";
    const Field *state = record_get(record, "State");
    const char *reason = record_value(record, "Reason");
    Span rest = span_of(state ? state->value : "");
    for (Span word; state && span_next_word(&rest, "+,*~#!%$@^", &word);) {
        node->is_cloud |= span_is(word, site->is_scontrol ? "POWERED_DOWN" : "CLOUD");
        if (word_is_among(word, "FUTURE"))
            node->start = NODE_STARTS_FUTURE;
        else if (word_is_among(word, "DOWN"))
            node->start = NODE_STARTS_DOWN;
        else if (word_is_among(word, OUT_OF_SERVICE) && node->start == NODE_STARTS_UP)
            node->start = NODE_STARTS_DRAINED;
        else if (!site->is_scontrol && !word_is_among(word, OUT_OF_SERVICE) &&
                 !word_is_among(word, IN_SERVICE))
            return field_must_be(site->loader, state,
                                 "UNKNOWN, CLOUD, DOWN, DRAIN, FAIL, FAILING or FUTURE");
    }
    if (site->is_scontrol && state && node->start == NODE_STARTS_UP && is_silent(state->value)) {
        node->start = NODE_STARTS_DOWN;
        node->reason = NOT_RESPONDING;
    }
    if (node->start != NODE_STARTS_UP && reason[0] != '\0')
        node->reason = reason;
    return true;
}

static bool note_unmodelled(Site *site, const Record *record)
{
    const Field *kept = record_get(record, "RestrictedCoresPerGPU");
    return site_note_idle_time(site, record) &&
           (!kept || list_has(kept->value, "0") ||
            site_note_unmodelled(site, kept, "keeping cores for GPU jobs"));
}

bool site_add_nodes(Site *site, const Record *record)
{
    Loader *loader = site->loader;
    const Field *names = record_head(record);
    HardwareDraft draft;
    hardware_draft_begin(&draft, NULL);
    Node node = {.weight = 1};
    if (!read_cpus(site, record, &draft.hardware) ||
        !read_real_memory(site, record, &draft.hardware) || !node_gres_read(site, record, &draft) ||
        !read_state(site, record, &node) ||
        !field_count(loader, record_get(record, "Weight"), 0, UINT32_MAX, &node.weight) ||
        !read_features(loader, names->place,
                       record_value(record, "Feature|Features|AvailableFeatures"),
                       &node.features) ||
        !note_unmodelled(site, record))
        return false;
    const Hardware *hardware =
        hardware_intern(&site->cluster->hardware, loader->arena, &draft.hardware);
    if (!hardware)
        return false;
    node_set_hardware(&node, hardware);
    return cluster_add_nodes(site->cluster, loader, names->place, names->value, &node);
}

bool site_mark_down(Site *site, const Record *record)
{
    NodeList nodes = {0};
    Node model = {.start = record_get(record, "State") ? NODE_STARTS_UP : NODE_STARTS_DOWN};
    if (!record_check_keys(record, site->loader, "State|Reason") ||
        !site_list_nodes(site, record_head(record), &nodes, NULL) ||
        !read_state(site, record, &model))
        return false;
    for (size_t i = 0; model.start != NODE_STARTS_UP && i < nodes.count; i++) {
        site->cluster->nodes.items[nodes.items[i]].start = model.start;
        site->cluster->nodes.items[nodes.items[i]].reason = model.reason;
    }
    return true;
}

bool site_note_layout_faults(const Site *site, Place place)
{
    NodeClasses faults = {0};
    for (uint32_t node = site->first_node; node < cluster_node_count(site->cluster); node++) {
        const char *fault = site->cluster->nodes.items[node].hardware->layout_fault;
        if (fault && !node_classes_add(&faults, site->loader->arena, fault, node))
            return false;
    }
    return node_classes_note(&faults, site->cluster, site->loader, place, "drained, since ");
}
