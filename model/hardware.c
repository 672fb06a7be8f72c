#include "model/hardware.h"

#include <inttypes.h>
#include <string.h>

static void add_numbers(Text *key, const Numbers *numbers)
{
    text_printf(key, "%zu:", numbers->count);
    text_add_bytes(key, numbers->items, numbers->count * sizeof *numbers->items);
}

/* Writes all that tells one kind of node from another. */
static void write_key(const Hardware *draft, Text *key)
{
    size_t gpus = draft->gpu_count;
    text_printf(key, "%u %u %u %u %" PRId64 " %u %u %d %d", draft->sockets, draft->cores_per_socket,
                draft->threads_per_core, draft->cpus, draft->memory, draft->domain_count,
                draft->counted_count, draft->gpu_socket != NULL, draft->links != NULL);
    for (uint32_t i = 0; i < draft->domain_count; i++) {
        text_printf(key, "%c%s%c%u ", 0, draft->domains[i].type, 0, draft->domains[i].count);
        add_numbers(key, &draft->domains[i].layout.sizes);
        add_numbers(key, &draft->domains[i].layout.order);
    }
    for (uint32_t i = 0; i < draft->counted_count; i++) {
        text_printf(key, "%c%s%c%" PRId64 " ", 0, draft->counted[i].name, 0,
                    draft->counted[i].count);
        add_numbers(key, &draft->counted[i].chunk_sizes);
    }
    if (draft->gpu_socket)
        text_add_bytes(key, draft->gpu_socket, gpus * sizeof *draft->gpu_socket);
    if (draft->links)
        text_add_bytes(key, draft->links, gpus * gpus * sizeof *draft->links);
}

static bool own_numbers(Numbers *numbers, Arena *arena)
{
    numbers->items = arena_copy(arena, numbers->items, numbers->count, sizeof *numbers->items);
    numbers->capacity = numbers->count;
    return numbers->items != NULL;
}

/* Keeps the first fault only, as a node has one reason. */
static bool keep_fault(Hardware *hardware, Arena *arena, const Error *fault)
{
    if (!hardware->layout_fault)
        hardware->layout_fault = arena_strdup(arena, fault->text);
    return hardware->layout_fault != NULL;
}

static bool set_unfit_layout_aside(Hardware *hardware, Domain *domain, Arena *arena)
{
    const Counted *sharing = domain->layout.sizes.count > 0 ? hardware_sharing(hardware) : NULL;
    Error fault = ERROR_INIT;
    if (sharing)
        error_set(&fault, FAULT_INPUT, NOWHERE, "GPUs cannot have chunk sizes on a node with %s",
                  sharing->name);
    else if (chunk_layout_fits(&domain->layout, domain->count, NOWHERE, &fault))
        return true;
    domain->unfit_layout = domain->layout;
    domain->layout = (ChunkLayout){0};
    return keep_fault(hardware, arena, &fault);
}

static bool own_domains(Hardware *hardware, Arena *arena)
{
    Domain *domains = ARENA_NEW(arena, Domain, hardware->domain_count + 1);
    if (!domains)
        return false;
    hardware->has_chunks = false;
    for (uint32_t i = 0; i < hardware->domain_count; i++) {
        Domain *domain = &domains[i];
        *domain = hardware->domains[i];
        domain->type = arena_strdup(arena, domain->type);
        if (!domain->type || !own_numbers(&domain->layout.sizes, arena) ||
            !own_numbers(&domain->layout.order, arena) ||
            !set_unfit_layout_aside(hardware, domain, arena) || !domain_prepare(domain, arena))
            return false;
        hardware->has_chunks |= domain_is_chunked(domain);
    }
    domains[hardware->domain_count] = (Domain){.type = "", .count = hardware->gpu_count};
    hardware->domains = domains;
    hardware->any_domain = hardware->domain_count == 1 ? 0 : hardware->domain_count;
    return hardware->domain_count > 0 || domain_prepare(domains, arena);
}

static bool sort_gpus_by_socket(Hardware *hardware, Arena *arena)
{
    size_t words = hardware->gpu_words;
    Word *sets = ARENA_NEW(arena, Word, (hardware->sockets + 1) * words);
    for (uint32_t gpu = 0; sets && gpu < hardware->gpu_count; gpu++)
        bits_add(&sets[(size_t)(hardware->gpu_socket[gpu] - NO_SOCKET) * words], gpu);
    hardware->socket_gpus = sets;
    return sets != NULL;
}

static bool own_sockets(Hardware *hardware, Arena *arena)
{
    const int16_t *sockets = hardware->gpu_socket;
    hardware->gpu_socket = NULL;
    for (uint32_t gpu = 0; sockets && gpu < hardware->gpu_count; gpu++) {
        if (sockets[gpu] != NO_SOCKET) {
            hardware->gpu_socket = arena_copy(arena, sockets, hardware->gpu_count, sizeof *sockets);
            return hardware->gpu_socket && sort_gpus_by_socket(hardware, arena);
        }
    }
    return true;
}

static bool own_links(Hardware *hardware, Arena *arena)
{
    size_t gpus = hardware->gpu_count;
    if (!hardware->links)
        return true;
    int16_t *links = arena_copy(arena, hardware->links, gpus * gpus, sizeof *links);
    hardware->written_links = arena_copy(arena, hardware->links, gpus * gpus, sizeof *links);
    if (!links || !hardware->written_links)
        return false;
    bool any_row_left = false;
    for (uint32_t gpu = 0; gpu < gpus; gpu++) {
        if (domain_is_chunked(hardware_domain_of(hardware, gpu)))
            memset(&links[gpu * gpus], 0, gpus * sizeof *links);
        else
            any_row_left = true;
        links[gpu * gpus + gpu] = -1;
    }
    hardware->links = any_row_left ? links : NULL;
    return true;
}

static bool own_counted(Hardware *hardware, Arena *arena)
{
    Counted *counted =
        arena_copy(arena, hardware->counted, hardware->counted_count, sizeof *counted);
    for (uint32_t i = 0; counted && i < hardware->counted_count; i++) {
        counted[i].name = arena_strdup(arena, counted[i].name);
        if (!counted[i].name || !own_numbers(&counted[i].chunk_sizes, arena))
            return false;
        if (counted[i].chunk_sizes.count > 0) {
            Error fault = ERROR_INIT;
            error_set(&fault, FAULT_INPUT, NOWHERE, "%s cannot have chunk sizes", counted[i].name);
            if (!keep_fault(hardware, arena, &fault))
                return false;
        }
    }
    hardware->counted = counted;
    return counted != NULL;
}

const Hardware *hardware_intern(HardwareTable *table, Arena *arena, const Hardware *draft)
{
    Text key = {0};
    write_key(draft, &key);
    uint32_t kind = key.failed ? NONE : interner_add(&table->keys, arena, key.bytes, key.length);
    text_free(&key);
    if (kind == NONE)
        return NULL;
    if (kind < table->kinds.count)
        return table->kinds.items[kind];

    Hardware *hardware = arena_copy(arena, draft, 1, sizeof *draft);
    if (!hardware)
        return NULL;
    hardware->gpu_words = max_u32(1, bits_words(hardware->gpu_count));
    if (!own_domains(hardware, arena) || !own_sockets(hardware, arena) ||
        !own_links(hardware, arena) || !own_counted(hardware, arena) ||
        !VECTOR_PUSH(arena, &table->kinds, hardware))
        return NULL;
    return hardware;
}

void hardware_draft_begin(HardwareDraft *draft, const Hardware *model)
{
    *draft = (HardwareDraft){.hardware = model ? *model : (Hardware){.memory = MEMORY_NOT_COUNTED}};
    Hardware *hardware = &draft->hardware;
    for (uint32_t i = 0; model && i < model->domain_count; i++) {
        const Domain *domain = &model->domains[i];
        draft->domains[i] = (Domain){.type = domain->type,
                                     .first = domain->first,
                                     .count = domain->count,
                                     .layout = *domain_written_layout(domain)};
    }
    for (uint32_t i = 0; model && i < model->counted_count; i++)
        draft->counted[i] = model->counted[i];
    hardware->domains = draft->domains;
    hardware->counted = draft->counted;
    hardware->links = hardware->written_links;
    hardware->layout_fault = NULL;
}

bool hardware_draft_count(HardwareDraft *draft, Loader *loader, Place place, const char *name,
                          int64_t count)
{
    Hardware *hardware = &draft->hardware;
    uint32_t index = hardware_find_counted(hardware, name);
    if (name[0] == '\0' || !gres_name_is_plain(name))
        return FAIL(loader->error, place,
                    "'%.200s' cannot name a resource; leave out spaces and any of , : = | ;", name);
    if (index == NONE && hardware->counted_count == MAX_COUNTED)
        return FAIL(loader->error, place, "a node can have at most %d resources besides GPUs",
                    MAX_COUNTED);
    if (index == NONE) {
        index = hardware->counted_count++;
        draft->counted[index].name = name;
    }
    if (count > MAX_COUNTED_AMOUNT - draft->counted[index].count)
        return FAIL(loader->error, place, "a node can have at most %" PRId64 " of '%.200s'",
                    MAX_COUNTED_AMOUNT, name);
    draft->counted[index].count += count;
    return true;
}

bool hardware_draft_sockets(Hardware *draft, Arena *arena)
{
    if (draft->gpu_socket)
        return true;
    draft->gpu_socket = ARENA_NEW(arena, int16_t, draft->gpu_count);
    for (uint32_t gpu = 0; draft->gpu_socket && gpu < draft->gpu_count; gpu++)
        draft->gpu_socket[gpu] = NO_SOCKET;
    return draft->gpu_socket != NULL;
}

bool hardware_draft_links(Hardware *draft, Loader *loader, Place place)
{
    if (draft->gpu_count > MAX_LINKED_GPUS)
        return FAIL(loader->error, place, "links can be given on nodes with at most %d GPUs",
                    MAX_LINKED_GPUS);
    if (!draft->links)
        draft->links =
            ARENA_NEW(loader->arena, int16_t, (size_t)draft->gpu_count * draft->gpu_count);
    return draft->links != NULL;
}

uint32_t hardware_find_domain(const Hardware *hardware, const char *type)
{
    if (!type)
        return hardware->any_domain;
    Span rest = span_of(type);
    for (Span one; span_next_word(&rest, "|", &one);)
        for (uint32_t i = 0; i < hardware->domain_count; i++)
            if (span_equals(one, hardware->domains[i].type))
                return i;
    return NONE;
}

uint32_t hardware_find_counted(const Hardware *hardware, const char *name)
{
    for (uint32_t i = 0; i < hardware->counted_count; i++)
        if (strcmp(hardware->counted[i].name, name) == 0)
            return i;
    return NONE;
}

bool gres_name_is_plain(const char *name)
{
    return name[strcspn(name, " ,:=|;")] == '\0';
}

bool hardware_table_counts(const HardwareTable *table, const char *name)
{
    for (size_t i = 0; i < table->kinds.count; i++)
        if (hardware_find_counted(table->kinds.items[i], name) != NONE)
            return true;
    return false;
}

bool counted_shares_gpus(const Counted *counted)
{
    return span_is(span_of(counted->name), "mps") || span_is(span_of(counted->name), "shard");
}

const Counted *hardware_sharing(const Hardware *hardware)
{
    for (uint32_t i = 0; i < hardware->counted_count; i++)
        if (counted_shares_gpus(&hardware->counted[i]))
            return &hardware->counted[i];
    return NULL;
}

uint32_t hardware_sharing_milli(const Hardware *hardware, const Counted *asked)
{
    uint32_t index = hardware_find_counted(hardware, asked->name);
    if (index == NONE || hardware->gpu_count == 0)
        return 0;
    int64_t per_gpu = divide_up(hardware->counted[index].count, hardware->gpu_count);
    if (asked->count > per_gpu)
        return 0;
    return max_u32((uint32_t)((double)asked->count * MILLI / (double)per_gpu), 1);
}

void hardware_describe_chunks(const Hardware *hardware, Text *out)
{
    const char *separator = "";
    for (uint32_t i = 0; i < hardware->domain_count; i++) {
        if (domain_is_chunked(&hardware->domains[i])) {
            text_add(out, separator);
            domain_describe(&hardware->domains[i], out);
            separator = ",";
        }
    }
}
