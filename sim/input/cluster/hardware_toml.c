#include "sim/input/cluster/hardware_toml.h"

#include <string.h>

#include "model/base/units.h"

const char *const NODE_KEYS[] = {
    "cpus",     "sockets", "cores_per_socket", "threads_per_core", "memory", "gpus",
    "features", "weight",  "system_cores",     "resources",        NULL};

typedef struct {
    Loader *loader;
    HardwareDraft *parts;
    const Value *tables[MAX_DOMAINS];
} Draft;

static bool read_cpus(Loader *loader, const Value *table, Hardware *hardware)
{
    const Value *cpus = value_get(table, "cpus");
    const Value *cores = value_get(table, "cores_per_socket");
    hardware->sockets = hardware->cores_per_socket = hardware->threads_per_core = 1;
    if (!read_count(loader, cpus, 1, MAX_NODE_CPUS, &hardware->cpus) ||
        !read_count(loader, value_get(table, "sockets"), 1, MAX_NODE_CPUS, &hardware->sockets) ||
        !read_count(loader, cores, 1, MAX_NODE_CPUS, &hardware->cores_per_socket) ||
        !read_count(loader, value_get(table, "threads_per_core"), 1, 64,
                    &hardware->threads_per_core))
        return false;
    if (!cpus && !cores)
        return FAIL(loader->error, table->place,
                    "these nodes have no CPUs; give 'cpus', or 'sockets' and 'cores_per_socket'");
    if (!cores)
        hardware->cores_per_socket =
            hardware->cpus / hardware->sockets / hardware->threads_per_core;
    int64_t product =
        (int64_t)hardware->sockets * hardware->cores_per_socket * hardware->threads_per_core;
    if (cpus && product != hardware->cpus)
        return FAIL(loader->error, cpus->place,
                    "%u CPUs are not sockets times cores times threads; give 'cpus' or "
                    "'cores_per_socket', not both",
                    hardware->cpus);
    hardware->cpus = (uint32_t)product;
    return product <= MAX_NODE_CPUS ||
           FAIL(loader->error, table->place, "a node can have at most %d CPUs", MAX_NODE_CPUS);
}

static bool read_system_cores(Loader *loader, const Value *value, Hardware *hardware)
{
    uint32_t kept = 0;
    if (!read_count(loader, value, 0, hardware->cpus / hardware->threads_per_core - 1, &kept))
        return false;
    hardware->cpus -= kept * hardware->threads_per_core;
    return true;
}

static bool read_resources(Loader *loader, const Value *table, HardwareDraft *draft)
{
    if (table && table->kind != TOML_TABLE)
        return value_must_be(loader, table, "a table, such as { nvme = \"2T\" }");
    for (size_t i = 0; table && i < table->children.count; i++) {
        const Value *value = table->children.items[i];
        int64_t count = 0;
        if (span_is(span_of(value->key), "gpu"))
            return FAIL(loader->error, value->place, "give GPUs in [[nodes.gpus]] tables");
        bool has_suffix =
            value->kind == TOML_STRING && parse_gres_count(span_of(value->string), &count);
        if (!(has_suffix || read_integer(loader, value, 0, MAX_COUNTED_AMOUNT, &count)) ||
            !hardware_draft_count(draft, loader, value->place, value->key, count))
            return false;
    }
    return true;
}

static bool read_layout(Loader *loader, const Value *table, Domain *domain)
{
    const Value *sizes = value_get(table, "chunk_sizes");
    const Value *order = value_get(table, "chunk_order");
    ChunkLayout *layout = &domain->layout;
    if (sizes && !(read_numbers(loader, sizes, &layout->sizes) &&
                   chunk_sizes_check(&layout->sizes, sizes->place, loader->error) &&
                   chunk_layout_fits(layout, domain->count, sizes->place, loader->error)))
        return false;
    return !order || (read_numbers(loader, order, &layout->order) &&
                      chunk_order_check(layout, order->place, loader->error) &&
                      chunk_layout_fits(layout, domain->count, order->place, loader->error));
}

static bool read_domain(void *context, const Value *table)
{
    Draft *draft = context;
    Loader *loader = draft->loader;
    Hardware *hardware = &draft->parts->hardware;
    Domain domain = {.type = "", .first = hardware->gpu_count};
    if (!read_keys(loader, table,
                   KEYS("type", "count", "chunk_sizes", "chunk_order", "socket", "links"), NULL) ||
        !read_string(loader, value_get(table, "type"), &domain.type) ||
        !read_required(loader, table, "count") ||
        !read_count(loader, value_get(table, "count"), 1, MAX_NODE_GPUS, &domain.count) ||
        !read_layout(loader, table, &domain))
        return false;
    if (!gres_name_is_plain(domain.type))
        return value_must_be(loader, value_get(table, "type"),
                             "a name without spaces or any of , : = | ;");
    for (uint32_t i = 0; i < hardware->domain_count; i++)
        if (strcmp(draft->parts->domains[i].type, domain.type) == 0)
            return FAIL(
                loader->error, table->place,
                "these GPUs have the same type as an earlier table's; give each type one table");
    if (hardware->domain_count == MAX_DOMAINS || hardware->gpu_count + domain.count > MAX_NODE_GPUS)
        return FAIL(loader->error, table->place, "a node can have at most %d GPUs, of %d types",
                    MAX_NODE_GPUS, MAX_DOMAINS);
    draft->tables[hardware->domain_count] = table;
    draft->parts->domains[hardware->domain_count++] = domain;
    hardware->gpu_count += domain.count;
    return true;
}

/* Reads exactly `count` numbers from -1 to `most`. */
static bool read_row(Loader *loader, const Value *row, uint32_t count, int64_t most,
                     int16_t *numbers)
{
    if (row->kind != TOML_ARRAY || row->children.count != count)
        return FAIL(loader->error, row->place,
                    "'%s' needs an array of %u numbers here, one for each GPU", row->key, count);
    for (uint32_t i = 0; i < count; i++) {
        int64_t number = 0;
        if (!read_integer(loader, row->children.items[i], -1, most, &number))
            return false;
        numbers[i] = (int16_t)number;
    }
    return true;
}

static bool read_sockets(Draft *draft, const Domain *domain, const Value *sockets)
{
    Hardware *hardware = &draft->parts->hardware;
    if (hardware->sockets > MAX_TRACKED_SOCKETS)
        return FAIL(draft->loader->error, sockets->place, "GPUs can be tied to at most %d sockets",
                    MAX_TRACKED_SOCKETS);
    return hardware_draft_sockets(hardware, draft->loader->arena) &&
           read_row(draft->loader, sockets, domain->count, hardware->sockets - 1,
                    hardware->gpu_socket + domain->first);
}

static bool read_links(Draft *draft, const Domain *domain, const Value *links)
{
    Loader *loader = draft->loader;
    Hardware *hardware = &draft->parts->hardware;
    if (links->kind != TOML_ARRAY || links->children.count != domain->count)
        return FAIL(loader->error, links->place,
                    "'links' needs %u rows, one for each GPU of this table", domain->count);
    if (!hardware_draft_links(hardware, loader, links->place))
        return false;
    for (uint32_t i = 0; i < domain->count; i++) {
        const Value *row = links->children.items[i];
        uint32_t gpu = domain->first + i;
        int16_t *counts = &hardware->links[(size_t)gpu * hardware->gpu_count];
        if (!read_row(loader, row, hardware->gpu_count, INT16_MAX, counts))
            return false;
        for (uint32_t other = 0; other < hardware->gpu_count; other++)
            if ((counts[other] < 0) != (other == gpu))
                return FAIL(loader->error, row->place,
                            "this is the row of GPU %u, so it has -1 in that column and no other",
                            gpu);
    }
    return domain->layout.sizes.count == 0 ||
           NOTE(loader, links->place, "links are dropped, since these GPUs have chunk sizes");
}

static bool read_wiring(Draft *draft)
{
    for (uint32_t i = 0; i < draft->parts->hardware.domain_count; i++) {
        const Value *sockets = value_get(draft->tables[i], "socket");
        const Value *links = value_get(draft->tables[i], "links");
        if ((sockets && !read_sockets(draft, &draft->parts->domains[i], sockets)) ||
            (links && !read_links(draft, &draft->parts->domains[i], links)))
            return false;
    }
    return true;
}

bool node_toml_read(ClusterReading *reading, const Value *table, Node *node)
{
    Loader *loader = reading->loader;
    HardwareDraft parts;
    hardware_draft_begin(&parts, NULL);
    Draft draft = {.loader = loader, .parts = &parts};
    const char *features = "";
    if (!read_cpus(loader, table, &parts.hardware) ||
        !read_system_cores(loader, value_get(table, "system_cores"), &parts.hardware) ||
        !read_resources(loader, value_get(table, "resources"), &parts) ||
        !read_memory(loader, value_get(table, "memory"), &parts.hardware.memory) ||
        !read_tables(loader, value_get(table, "gpus"), read_domain, &draft) ||
        !read_wiring(&draft) ||
        !read_count(loader, value_get(table, "weight"), 0, UINT32_MAX, &node->weight) ||
        !read_list(loader, value_get(table, "features"), &features) ||
        !read_features(loader, table->place, features, &node->features))
        return false;
    node->hardware = hardware_intern(&reading->cluster->hardware, loader->arena, &parts.hardware);
    return node->hardware && (!node->hardware->layout_fault ||
                              FAIL(loader->error, table->place, "%s; remove one or the other",
                                   node->hardware->layout_fault));
}
