/* Keys that have their default values are left out. */
#include <inttypes.h>
#include <string.h>

#include "model/node_classes.h"
#include "sim/report/cluster/emit.h"

static void add_quoted(Text *out, const char *string)
{
    text_add(out, "\"");
    while (*string != '\0') {
        size_t length = utf8_length(string);
        if (length == 0)
            text_add(out, "?");
        else if (*string == '"' || *string == '\\')
            text_printf(out, "\\%c", *string);
        else if (utf8_control(string) != 0)
            text_printf(out, "\\u%04x", utf8_control(string));
        else
            text_add_bytes(out, string, length);
        string += length > 0 ? length : 1;
    }
    text_add(out, "\"");
}

static void put_string(Text *out, const char *key, const char *string, const char *usual)
{
    if (usual && strcmp(string, usual) == 0)
        return;
    text_printf(out, "%s = ", key);
    add_quoted(out, string);
    text_add(out, "\n");
}

static void put_strings(Text *out, const char *key, const Strings *strings)
{
    if (strings->count == 0)
        return;
    text_printf(out, "%s = [", key);
    for (size_t i = 0; i < strings->count; i++) {
        text_add(out, i > 0 ? ", " : "");
        add_quoted(out, strings->items[i]);
    }
    text_add(out, "]\n");
}

static void put_integer(Text *out, const char *key, int64_t integer, int64_t usual)
{
    if (integer != usual)
        text_printf(out, "%s = %" PRId64 "\n", key, integer);
}

static void put_boolean(Text *out, const char *key, bool boolean, bool usual)
{
    if (boolean != usual)
        text_printf(out, "%s = %s\n", key, boolean ? "true" : "false");
}

static void put_time(Text *out, const char *key, Time time, Time usual)
{
    static const struct {
        Time length;
        const char *name;
    } UNITS[] = {{DAY, "d"}, {HOUR, "h"}, {MINUTE, "m"}, {SECOND, "s"}, {1, "ms"}};
    size_t unit = 0;
    while (time % UNITS[unit].length != 0)
        unit++;
    if (time != usual)
        text_printf(out, "%s = \"%" PRId64 "%s\"\n", key, time / UNITS[unit].length,
                    UNITS[unit].name);
}

static void put_numbers(Text *out, const char *key, const Numbers *numbers)
{
    if (numbers->count == 0)
        return;
    text_printf(out, "%s = [", key);
    numbers_describe(numbers, ", ", out);
    text_add(out, "]\n");
}

static void put_nodes(Text *out, const char *key, const Cluster *cluster, const NodeList *nodes)
{
    Text list = {0};
    node_list_describe(nodes, cluster, &list);
    if (nodes->count == 0)
        text_printf(out, "%s = []\n", key);
    else
        put_string(out, key, text_string(&list), NULL);
    out->failed |= !text_free(&list);
}

static void add_row(Text *out, const int16_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        text_printf(out, "%s%d", i > 0 ? ", " : "[", numbers[i]);
    text_add(out, "]");
}

static void add_site(Text *out, const Cluster *cluster, const SiteScheduler *scheduler)
{
    const Policy *policy = &scheduler->policy;
    text_add(out, "\n[site]\n");
    put_string(out, "allocator", scheduler->allocator, NULL);
    put_string(out, "queue", scheduler->queue, NULL);
    put_boolean(out, "requeue", policy->requeues, POLICY_DEFAULT.requeues);
    put_integer(out, "backfill_depth", policy->backfill_depth, POLICY_DEFAULT.backfill_depth);
    put_time(out, "backfill_window", policy->backfill_window, POLICY_DEFAULT.backfill_window);
    put_integer(out, "fast_schedule", policy->trust, POLICY_DEFAULT.trust);
    put_integer(out, "return_to_service", policy->comeback, POLICY_DEFAULT.comeback);
    put_time(out, "boot_time", policy->boot_time, POLICY_DEFAULT.boot_time);
    if (policy->suspend_time == NEVER)
        put_integer(out, "suspend_time", -1, 0);
    else
        put_time(out, "suspend_time", policy->suspend_time, POLICY_DEFAULT.suspend_time);
    put_string(out, "over_limits", LIMIT_POLICY_WORDS[cluster->limit_policy],
               LIMIT_POLICY_WORDS[LIMITS_REJECT_IF_ALL]);
    put_boolean(out, "share_memory", cluster->shares_memory, false);
    put_boolean(out, "pack_sockets", cluster->packs_sockets, false);
    put_boolean(out, "one_task_per_core", cluster->gives_whole_cores_to_tasks, false);
    put_boolean(out, "allow_core_spec", cluster->honours_special_cores, false);
}

static void add_domain(Text *out, const Hardware *hardware, const Domain *domain)
{
    text_add(out, "\n[[nodes.gpus]]\n");
    put_string(out, "type", domain->type, "");
    put_integer(out, "count", domain->count, 0);
    put_numbers(out, "chunk_sizes", &domain->layout.sizes);
    put_numbers(out, "chunk_order", &domain->layout.order);
    if (hardware->gpu_socket) {
        text_add(out, "socket = ");
        add_row(out, hardware->gpu_socket + domain->first, domain->count);
        text_add(out, "\n");
    }
    if (!hardware->links || domain_is_chunked(domain))
        return;
    text_add(out, "links = [\n");
    for (size_t gpu = domain->first; gpu < domain->first + domain->count; gpu++) {
        text_add(out, "    ");
        add_row(out, &hardware->links[gpu * hardware->gpu_count], hardware->gpu_count);
        text_add(out, ",\n");
    }
    text_add(out, "]\n");
}

/* All of a node's table but its names. */
static void add_node_keys(Text *out, const Node *node)
{
    const Hardware *hardware = node->hardware;
    uint32_t cores = hardware->sockets * hardware->cores_per_socket;
    put_integer(out, "sockets", hardware->sockets, 1);
    put_integer(out, "cores_per_socket", hardware->cores_per_socket, 0);
    put_integer(out, "threads_per_core", hardware->threads_per_core, 1);
    put_integer(out, "system_cores", cores - hardware->cpus / hardware->threads_per_core, 0);
    put_integer(out, "memory", hardware->memory, MEMORY_NOT_COUNTED);
    put_strings(out, "features", &node->features);
    put_integer(out, "weight", node->weight, 1);
    put_boolean(out, "cloud", node->is_cloud, false);
    put_string(out, "state", NODE_START_WORDS[node->start], NODE_START_WORDS[NODE_STARTS_UP]);
    put_string(out, "reason", node->reason ? node->reason : "", "");
    for (uint32_t i = 0; i < hardware->counted_count; i++) {
        text_add(out, i == 0 ? "resources = { " : ", ");
        add_quoted(out, hardware->counted[i].name);
        text_printf(out, " = %" PRId64 "%s", hardware->counted[i].count,
                    i + 1 == hardware->counted_count ? " }\n" : "");
    }
    for (uint32_t i = 0; i < hardware->domain_count; i++)
        add_domain(out, hardware, &hardware->domains[i]);
}

static bool are_alike(const Node *a, const Node *b)
{
    bool is_same = a->hardware == b->hardware && a->weight == b->weight && a->start == b->start &&
                   a->is_cloud == b->is_cloud &&
                   strcmp(a->reason ? a->reason : "", b->reason ? b->reason : "") == 0 &&
                   a->features.count == b->features.count;
    for (size_t i = 0; is_same && i < a->features.count; i++)
        is_same = strcmp(a->features.items[i], b->features.items[i]) == 0;
    return is_same;
}

/* Only neighbours share a table, since the order of nodes matters. */
static bool add_nodes(Text *out, const Cluster *cluster, Arena *scratch)
{
    NodeList run = {0};
    for (uint32_t index = 0; index < cluster_node_count(cluster); index++) {
        const Node *node = &cluster->nodes.items[index];
        if (!VECTOR_PUSH(scratch, &run, index))
            return false;
        if (index + 1 < cluster_node_count(cluster) && are_alike(node, node + 1))
            continue;
        text_add(out, "\n[[nodes]]\n");
        put_nodes(out, "names", cluster, &run);
        add_node_keys(out, node);
        run.count = 0;
    }
    return true;
}

static void add_partition(Text *out, const Cluster *cluster, const Partition *partition)
{
    const JobDefaults *defaults = &partition->defaults;
    Partition usual = partition_named("");
    text_add(out, "\n[[partitions]]\n");
    put_string(out, "name", partition->name, NULL);
    put_nodes(out, "nodes", cluster, &partition->members);
    put_boolean(out, "default", partition->is_default, false);
    put_string(out, "state", PARTITION_STATE_WORDS[partition->state],
               PARTITION_STATE_WORDS[usual.state]);
    put_boolean(out, "exclusive", partition->is_exclusive, false);
    put_boolean(out, "least_loaded_first", partition->spreads_jobs, false);
    put_integer(out, "priority_tier", partition->tier, usual.tier);
    put_integer(out, "min_nodes", partition->min_nodes, usual.min_nodes);
    put_integer(out, "max_nodes", partition->max_nodes, usual.max_nodes);
    put_time(out, "max_time", partition->max_time, usual.max_time);
    put_time(out, "default_time", partition->default_time, usual.default_time);
    if (defaults->memory_basis == MEMORY_WHOLE_NODE)
        put_string(out, "default_memory", "all", NULL);
    put_integer(
        out, defaults->memory_basis == MEMORY_PER_CPU ? "default_memory_per_cpu" : "default_memory",
        defaults->memory, 0);
    put_integer(out, "default_memory_per_gpu", defaults->memory_per_gpu, 0);
    put_integer(out, "default_cpus_per_gpu", defaults->cpus_per_gpu, 0);
    put_strings(out, "require_one_feature", &partition->required_features);
    for (size_t i = 0; i < partition->groups.count; i++) {
        text_add(out, "groups.");
        add_quoted(out, partition->groups.items[i].name);
        put_nodes(out, "", cluster, &partition->groups.items[i].members);
    }
}

static bool add_topology(Text *out, const Cluster *cluster, Arena *scratch)
{
    const Topology *topology = &cluster->topology;
    Strings *children = ARENA_NEW(scratch, Strings, topology->units.count);
    if (!children)
        return false;
    for (size_t i = 0; i < topology->units.count; i++) {
        const TopologyUnit *unit = &topology->units.items[i];
        if (unit->parent != NONE && !VECTOR_PUSH(scratch, &children[unit->parent], unit->name))
            return false;
    }
    for (size_t i = 0; i < topology->units.count; i++) {
        text_add(out, topology->kind == TOPOLOGY_TREE ? "\n[[switches]]\n" : "\n[[blocks]]\n");
        put_string(out, "name", topology->units.items[i].name, NULL);
        put_strings(out, "switches", &children[i]);
        if (children[i].count == 0)
            put_nodes(out, "nodes", cluster, &topology->units.items[i].members);
    }
    return true;
}

static bool add_reservation(Text *out, const Cluster *cluster, const Reservation *reservation,
                            Arena *scratch)
{
    Strings flags = {0};
    for (uint32_t bit = 0; RESERVATION_FLAG_WORDS[bit]; bit++)
        if ((reservation->flags >> bit & 1U) &&
            !VECTOR_PUSH(scratch, &flags, RESERVATION_FLAG_WORDS[bit]))
            return false;
    text_add(out, "\n[[reservations]]\n");
    put_string(out, "name", reservation->name, NULL);
    put_nodes(out, "nodes", cluster, &reservation->members);
    put_time(out, "start", reservation->start, 0);
    if (reservation->end != NEVER)
        put_time(out, "duration", reservation->end - reservation->start, NEVER);
    put_strings(out, "flags", &flags);
    return true;
}

void emit_toml(Text *out, const Cluster *cluster, const SiteScheduler *scheduler)
{
    Arena scratch = {0};
    put_integer(out, "version", FORMAT_VERSION, 0);
    put_numbers(out, "block_sizes", &cluster->topology.block_sizes);
    add_site(out, cluster, scheduler);
    bool ok = add_nodes(out, cluster, &scratch);
    for (size_t i = 0; i < cluster->partitions.count; i++)
        add_partition(out, cluster, &cluster->partitions.items[i]);
    ok = ok && add_topology(out, cluster, &scratch);
    for (size_t i = 0; ok && i < cluster->reservations.count; i++)
        ok = cluster->reservations.items[i].is_from_event ||
             add_reservation(out, cluster, &cluster->reservations.items[i], &scratch);
    out->failed |= !ok;
    arena_free(&scratch);
}
