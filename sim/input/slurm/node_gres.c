#include "sim/input/slurm/node_gres.h"

#include <string.h>

#include "model/base/units.h"

/* One item of the list, such as "gpu:a100:4(S:0)". */
typedef struct {
    Span name, type;
    int64_t count;
    int64_t socket; /* if scontrol shows exactly one */
    bool is_consumed;
} GresItem;

/* Cuts the next item off the list. The commas in "(S:0,2)" end none. */
static bool next_item(const char **list, Span *item)
{
    const char *at = *list + strspn(*list, ", ");
    item->start = at;
    for (bool is_inside = false; *at != '\0' && (is_inside || *at != ','); at++)
        is_inside = *at == '(' || (is_inside && *at != ')');
    item->length = (size_t)(at - item->start);
    *list = at;
    return item->length > 0;
}

static bool parse_item(Span text, GresItem *item)
{
    *item = (GresItem){.type = span_of(""), .count = 1, .socket = NO_SOCKET, .is_consumed = true};
    Span rest = {0};
    Span socket = {0};
    span_split(&text, "(", &rest);
    if (text.start && span_take(&text, "S:") && span_split(&text, ")", &socket) &&
        !parse_digits(socket, MAX_TRACKED_SOCKETS - 1, &item->socket))
        item->socket = NO_SOCKET;
    span_split(&rest, ":", &item->name);
    for (Span part; span_split(&rest, ":", &part);) {
        if (!rest.start && parse_gres_count(part, &item->count))
            break;
        /* A last part such as "4x" or "-1" is a bad count, where "1g.5gb" could be a type. */
        if (part.length == 0 || part.start[0] == '-' || (!rest.start && is_digit(part.start[0])))
            return false;
        if (span_is(part, "no_consume"))
            item->is_consumed = false;
        else if (item->type.length > 0)
            return false;
        else
            item->type = part;
    }
    return item->name.length > 0 && !is_digit(item->name.start[0]);
}

static Domain *find_domain(const Hardware *hardware, Span type)
{
    for (uint32_t i = 0; i < hardware->domain_count; i++)
        if (span_is(type, hardware->domains[i].type))
            return &hardware->domains[i];
    return NULL;
}

static bool add_gpus(Loader *loader, const Field *field, const GresItem *item, Hardware *hardware)
{
    Domain *domain = find_domain(hardware, item->type);
    if ((!domain && hardware->domain_count == MAX_DOMAINS) ||
        item->count > MAX_NODE_GPUS - hardware->gpu_count)
        return FAIL(loader->error, field->place, "a node can have at most %d GPUs, of %d types",
                    MAX_NODE_GPUS, MAX_DOMAINS);
    if (!domain) {
        domain = &hardware->domains[hardware->domain_count++];
        domain->type = arena_strndup(loader->arena, item->type.start, item->type.length);
    }
    domain->count += (uint32_t)item->count;
    hardware->gpu_count += (uint32_t)item->count;
    return domain->type &&
           (gres_name_is_plain(domain->type) ||
            field_must_be(loader, field, "a list whose types have no spaces or any of = | ;"));
}

static bool add_counted(Loader *loader, const Field *field, const GresItem *item,
                        HardwareDraft *draft)
{
    const char *name = arena_strndup(loader->arena, item->name.start, item->name.length);
    return name && hardware_draft_count(draft, loader, field->place, name, item->count);
}

static bool count_items(Site *site, const Field *field, HardwareDraft *draft)
{
    Loader *loader = site->loader;
    Hardware *hardware = &draft->hardware;
    const char *list = field->value;
    for (Span text; next_item(&list, &text);) {
        GresItem item;
        if (!parse_item(text, &item))
            return field_must_be(loader, field, "a list such as gpu:a100:8,nvme:2T");
        if (!item.is_consumed && !site_note_unmodelled(site, field, "no_consume"))
            return false;
        if (item.count > 0 &&
            !(span_is(item.name, "gpu") ? add_gpus(loader, field, &item, hardware)
                                        : add_counted(loader, field, &item, draft)))
            return false;
    }
    for (uint32_t i = 1; i < hardware->domain_count; i++)
        hardware->domains[i].first =
            hardware->domains[i - 1].first + hardware->domains[i - 1].count;
    return true;
}

/* scontrol names the sockets of a whole type, which places its GPUs only if there is just one. */
static bool tie_to_sockets(Loader *loader, const char *list, Hardware *hardware)
{
    if (hardware->sockets == 1 || hardware->sockets > MAX_TRACKED_SOCKETS)
        return true;
    GresItem item;
    for (Span text; next_item(&list, &text) && parse_item(text, &item);) {
        const Domain *domain = span_is(item.name, "gpu") ? find_domain(hardware, item.type) : NULL;
        if (!domain || domain->count != item.count || item.socket == NO_SOCKET ||
            item.socket >= hardware->sockets)
            continue;
        if (!hardware_draft_sockets(hardware, loader->arena))
            return false;
        for (uint32_t i = 0; i < domain->count; i++)
            hardware->gpu_socket[domain->first + i] = (int16_t)item.socket;
    }
    return true;
}

bool chunk_layout_read(Loader *loader, const Field *sizes, const Field *order, ChunkLayout *layout)
{
    return field_numbers(loader, sizes, &layout->sizes) &&
           field_numbers(loader, order, &layout->order) &&
           (!sizes || chunk_sizes_check(&layout->sizes, sizes->place, loader->error)) &&
           (!order || chunk_order_check(layout, order->place, loader->error));
}

/* Reads "gpu:a100:sizes=2/4;order=0/2/1/3" for each chunked type. */
static bool read_chunks(Loader *loader, const Field *field, Hardware *hardware)
{
    static const char WANTED[] = "like gpu:a100:sizes=2/4;order=0/2/1/3, for types in Gres";
    Span rest = span_of(field->value);
    for (Span item; span_next_word(&rest, ",", &item);) {
        Span type = span_of("");
        if (!span_take(&item, "gpu:"))
            return field_must_be(loader, field, WANTED);
        if (memchr(item.start, ':', item.length))
            span_split(&item, ":", &type);
        Field list = {field->key, arena_strndup(loader->arena, item.start, item.length),
                      field->place};
        Record parts = {0};
        if (!list.value || !record_add_list(&parts, loader, &list))
            return false;
        Domain *domain = find_domain(hardware, type);
        const Field *sizes = record_get(&parts, "sizes");
        if (!domain || !sizes || domain->layout.sizes.count > 0)
            return field_must_be(loader, field, WANTED);
        if (!chunk_layout_read(loader, sizes, record_get(&parts, "order"), &domain->layout))
            return false;
    }
    return true;
}

bool node_gres_read(Site *site, const Record *record, HardwareDraft *draft)
{
    const Field *gres = record_get(record, "Gres");
    const Field *chunks = record_get(record, "GresChunks");
    return (!gres || (count_items(site, gres, draft) &&
                      tie_to_sockets(site->loader, gres->value, &draft->hardware))) &&
           (!chunks || read_chunks(site->loader, chunks, &draft->hardware));
}
